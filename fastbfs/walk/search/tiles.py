"""The search for many walks among many detours: a grid of any size, *tiled* with blocks (blocks.py) of 16x32.

A *round* is a level of the walks from the start, and then one of those from home. It visits only the blocks
that they have just stepped in or into. Each visit leaves a *lead*, which says where its steps went:

    slot << 3 | *ways*      a bit for each direction in which some step leaves the block, and STAY

A visit costs the same whether the block holds one walk or many. Where they are few, the search gives up.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, chosen_first, scratch
from fastbfs.jit.bits import count_bits, is_raised, prefetch, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, load, permute, store, to_bits, union
from fastbfs.model.moves import COL_STEPS, DOWN, LEFT, RIGHT, ROW_STEPS, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, cell_at, extent_of, hazard_limit, place_of
from fastbfs.walk.search import routes
from fastbfs.walk.search.blocks import (
    BLOCK,
    COLOUR,
    END,
    EVEN_COLUMNS,
    JOINS,
    Blocks,
    Place,
    any_way,
    arrivals,
    beside,
    corner_of,
    first_join,
    first_meeting,
    get,
    get_four,
    lane_of,
    leave,
    meetings,
    put,
    put_four,
    set_out,
    sets_for,
    slot_of,
    trace,
    upper_rows,
)
from fastbfs.walk.search.joins import Four, around, join_bits
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves, steps_from_home

HEIGHT, WIDTH, LANES = 16, 32, 8
LAST_COLUMN, STAY, EVERY_WAY, MET = 1 << WIDTH - 1, 1 << 4, 31, -1
READ_AHEAD = 2**14  # bytes of the next grid, a cache line with each visit
TOP_LANE, BOTTOM_LANE = -np.eye(LANES, dtype=np.int32)[[0, -1]]
# For each of the ways, what it adds to a slot, and what it adds for each block across the grid.
SIDEWAYS, UPRIGHT = (BLOCK * np.array([*steps, 0, 0, 0, 0], np.int32) for steps in (COL_STEPS, ROW_STEPS))
CHOSEN_FIRST = chosen_first(LANES, np.int32)


@dataclass(frozen=True)
class Tiles(Workspace):
    sets: Ints  # between searches, every gone set is empty
    queue: Ints  # the slots of this round
    leads: Ints
    queued_in: Words  # for each slot, the last round that it was queued in
    rounds: Words  # how many there have been, in all searches
    has_joins: Bytes  # for each block
    used: Words  # the blocks to clear afterwards


@inline
def blocks_in(rows: int, cols: int) -> int:
    return ((rows + HEIGHT - 1) // HEIGHT + 2) * ((cols + WIDTH - 1) // WIDTH)


def tiles_for(count: int) -> Tiles:
    return Tiles(
        sets=sets_for(count, LANES, np.int32),
        queue=scratch(2 * count * 5 + LANES, np.int32),
        leads=scratch(2 * count, np.int32),
        queued_in=scratch(count * BLOCK // END, np.int64, zeroed=True),
        rounds=np.zeros(1, np.int64),
        has_joins=scratch(count, np.int8, zeroed=True),
        used=scratch(count, np.int64),
    )


@kernel
def search_tiles(task: Task, space: Tiles) -> int:
    handed_to = 0
    for index in range(len(task.records)):
        if task.waits_for[unsigned(index)] == routes.TILES:
            record = task.records[unsigned(index)]
            across = (record[COLS] + WIDTH - 1) // WIDTH
            blocks = Blocks(space.sets, load(space.sets, 0, LANES) & 0, LANES, WIDTH, across)
            begin(blocks, space, 0, place_of(record[START], record[COLS] + 1), first_steps(task, index))
            begin(blocks, space, END, place_of(record[HOME], record[COLS] + 1), steps_from_home(task, index))
            answer, slot = spread(task, record, blocks, space)
            task.answers[unsigned(index)] = answer
            if answer == GAVE_UP:
                handed_to |= hand_on(task, index, routes.PLAIN)
            elif task.tracing and answer > 0:
                write_moves(blocks, slot, answer, task.letters, room_for_moves(task, index))
    return handed_to


@inline
def begin(blocks: Blocks, space: Tiles, end: int, place: Place, directions: int) -> None:
    """Take the first steps from one end."""
    slot, row, col = slot_of(blocks, place) + end, place[0] % HEIGHT, place[1] % WIDTH
    set_out(blocks, slot, place, directions)
    edges = (col == 0) << LEFT | (col == WIDTH - 1) << RIGHT | (row == 0) << UP | (row == HEIGHT - 1) << DOWN
    space.leads[end // END] = slot << 3 | directions & edges | STAY * (directions != 0)
    space.used[end // END] = slot // BLOCK


@inline
def spread(task: Task, record: Words, blocks: Blocks, space: Tiles) -> tuple[int, int]:
    """The answer or GAVE_UP, and the slot in which walks met."""
    count, used, length, answer, slot = 2, 2, 1, 0, 0
    credit = 2**62 if task.is_forced else routes.FIRST_CREDIT
    ahead = next_grid = record[OFFSET] + extent_of(record[ROWS], record[COLS])
    while not answer:
        count = fill_queue(space, count, blocks.across)
        if not count or space.queue[0] & END == space.queue[unsigned(count - 1)] & END:  # one end is shut in
            answer = -1
            break
        if credit < 0 or is_raised(task.cancel):
            answer = GAVE_UP
            break
        for at in range(count):
            slot, ahead = space.queue[at], min(ahead + 64, next_grid + READ_AHEAD)
            prefetch(task.pool, ahead)
            if not space.has_joins[unsigned(slot // BLOCK)]:
                prepare(blocks, slot & -BLOCK, record, task.pool)
                space.has_joins[unsigned(slot // BLOCK)], space.used[unsigned(used)] = 1, slot // BLOCK
                used += 1
            # A copy of its own has the CPU's registers to itself.
            walks, ways = visit(blocks, slot, True) if task.tracing else visit(blocks, slot, False)
            if walks == MET:
                answer = length + (slot & END != 0)
                break
            space.leads[at] = slot << 3 | ways
            credit += walks * routes.CREDIT_PER_WALK - routes.COST_OF_A_VISIT
        length += 2
    for at in range(used):
        space.has_joins[unsigned(space.used[at])] = 0
        for number in range(JOINS):
            put(blocks, space.used[at] * BLOCK + number, blocks.nothing)
            put(blocks, space.used[at] * BLOCK + COLOUR + number, blocks.nothing)
    return answer, slot


@inline
def fill_queue(space: Tiles, leads: int, across: int) -> int:
    """List the slots that the leads go to, and then drop the repeats. Returns how many are left."""
    offsets, count, kept = load(SIDEWAYS, 0, LANES) + load(UPRIGHT, 0, LANES) * across, 0, 0
    for at in range(leads):
        slot, ways = space.leads[at] >> 3 & -END ^ COLOUR, space.leads[at] & EVERY_WAY
        store(space.queue, count, permute(offsets, load(CHOSEN_FIRST, ways * LANES, LANES)) + slot)
        count += count_bits(ways)
    now = space.rounds[0] = space.rounds[0] + 1
    for at in range(count):
        slot = space.queue[unsigned(kept)] = space.queue[at]
        kept += space.queued_in[unsigned(slot // END)] != now
        space.queued_in[unsigned(slot // END)] = now
    return kept


@inline
def visit(blocks: Blocks, slot: int, tracing: bool) -> tuple[int, int]:
    """One level in one block. Returns the lanes that have new walks in them, or MET; and the ways."""
    source, row, upper = slot ^ COLOUR, blocks.across * BLOCK, upper_rows(blocks, slot)
    from_below, from_above = get(blocks, source + row + UP), get(blocks, source - row + DOWN)
    left, right, up, down = arrivals(get_four(blocks, source), from_below, from_above, ~upper)
    left |= get(blocks, source + BLOCK + LEFT) << WIDTH - 1
    right |= get(blocks, source - BLOCK + RIGHT) >> WIDTH - 1
    met = meetings((left, right, up, down), get_four(blocks, slot ^ END))
    if union(any_way(met)):
        put_four(blocks, first_join(slot), met)
        return MET, 0
    _, fresh = leave(blocks, slot, (left, right, up, down), tracing)
    walks = count_bits(to_bits(any_way(fresh) != 0))
    return walks, edges_crossed(fresh, upper) | STAY * (walks != 0)


@inline
def edges_crossed(fresh: Four, upper: Vector) -> int:
    left, right = to_bits(fresh[LEFT] << WIDTH - 1 >= LAST_COLUMN), to_bits(fresh[RIGHT] >= LAST_COLUMN)
    up = union(fresh[UP] & upper & load(TOP_LANE, 0, LANES))
    down = union(fresh[DOWN] & ~upper & load(BOTTOM_LANE, 0, LANES))
    return (left != 0) << LEFT | (right != 0) << RIGHT | (up != 0) << UP | (down != 0) << DOWN


@inline
def prepare(blocks: Blocks, slot: int, record: Words, pool: Bytes) -> None:
    """Even rows are written as colour 0 and odd rows as colour 1. Folding then swaps their odd columns."""
    (top, left_edge), pitch, k = corner_of(blocks, slot), record[COLS] + 1, hazard_limit(record)
    cell = record[OFFSET] + cell_at(top, left_edge, pitch)
    for row in range(min(HEIGHT, record[ROWS] - top)):
        joins = join_bits(around(pool, cell, pitch, load(pool, cell, WIDTH)), k)
        at, cell = lane_of(blocks, slot + JOINS + (row & 1) * COLOUR, row), cell + pitch
        for join in range(6):
            blocks.sets[unsigned(at + join * LANES)] = joins[join]
    for join in range(slot + JOINS, slot + JOINS + 6):
        upper, lower = get(blocks, join), get(blocks, join + COLOUR)
        differing = (upper ^ lower) & ~EVEN_COLUMNS
        put(blocks, join, upper ^ differing)
        put(blocks, join + COLOUR, lower ^ differing)


@inline
def write_moves(blocks: Blocks, slot: int, length: int, letters: Bytes, stop: int) -> None:
    place, direction = first_meeting(blocks, slot)
    if slot & END:
        place, direction = beside(place, direction ^ 1), direction ^ 1
    middle = stop - length + length // 2
    trace(blocks, 0, place, direction, letters, middle, stop - length - 1)
    trace(blocks, END, beside(place, direction ^ 1), direction ^ 1, letters, middle, stop)
