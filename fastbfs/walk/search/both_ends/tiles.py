"""The search for many walks among many detours: a grid of any size, *tiled* with blocks (blocks.py) of 16x32.

A *round* is a level of the walks from the start, and then one of those from home. It visits only the blocks
that they have just stepped in or into (leads.py).

A visit costs the same whether the block holds one walk or many. Where they are few, the search gives up.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import CACHE_LINE, Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import count_bits, is_raised, prefetch, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.lanes import LANES
from fastbfs.jit.vectors import load, to_bits, union
from fastbfs.model.moves import DOWN, LEFT, RIGHT, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, cell_at, extent_of, hazard_limit, place_of
from fastbfs.walk.search import routes
from fastbfs.walk.search.both_ends.blocks import (
    BLOCK,
    BLOCK_BITS,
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
from fastbfs.walk.search.both_ends.leads import (
    HEIGHT,
    WIDTH,
    Queue,
    first_lead,
    follow_leads,
    lead_of,
    queue_for,
    take,
)
from fastbfs.walk.search.joins import Four, around, join_bits
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves, steps_from_home

READ_AHEAD = 2**14  # bytes of the next grid, a cache line with each visit
ENDLESS_CREDIT = 2**62


@dataclass(frozen=True)
class Tiles(Workspace):
    sets: Ints  # between searches, every gone set is empty
    queue: Queue
    has_joins: Bytes  # for each block
    used: Words  # the blocks to clear afterwards


@inline
def blocks_in(rows: int, cols: int) -> int:
    return ((rows + HEIGHT - 1) // HEIGHT + 2) * ((cols + WIDTH - 1) // WIDTH)


def tiles_for(count: int) -> Tiles:
    sets = sets_for(count, LANES, np.int32)
    has_joins = scratch(count, np.int8, zeroed=True)
    return Tiles(sets, queue_for(count), has_joins, scratch(count, np.int64))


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
            answer, slot, steps = spread(task, record, blocks, space)
            task.answers[unsigned(index)] = answer
            if answer == GAVE_UP:
                handed_to |= hand_on(task, index, routes.PLAIN)
            elif task.tracing and answer > 0:
                write_moves(blocks, slot, steps, answer, task.letters, room_for_moves(task, index))
    return handed_to


@inline
def begin(blocks: Blocks, space: Tiles, end: int, place: Place, directions: int) -> None:
    """Take the first steps from one end."""
    slot = slot_of(blocks, place) + end
    set_out(blocks, slot, place, directions)
    space.queue.leads[end // END], space.used[end // END] = first_lead(slot, place, directions), slot // BLOCK


@inline
def spread(task: Task, record: Words, blocks: Blocks, space: Tiles) -> tuple[int, int, int]:
    """The answer or GAVE_UP; the slot in which walks met, and the steps made from the start."""
    queue, count, used, steps, home_steps = space.queue, 2, 2, 1, 1
    answer = slot = 0
    credit = ENDLESS_CREDIT if task.is_forced else routes.FIRST_CREDIT
    ahead = next_grid = record[OFFSET] + extent_of(record[ROWS], record[COLS])
    while not answer:
        home_goes_on = used <= routes.BLOCKS_FOR_BOTH_ENDS
        while not home_goes_on and queue.slots[unsigned(count - 1)] & END:
            count -= 1
        count = follow_leads(queue, count, blocks.across)
        if not count or queue.slots[0] & END or (home_goes_on and not queue.slots[unsigned(count - 1)] & END):
            answer = -1  # one end is shut in
            break
        if credit < 0 or is_raised(task.cancel):
            answer = GAVE_UP
            break
        for at in range(count):
            slot, ahead = take(queue, at), min(ahead + CACHE_LINE, next_grid + READ_AHEAD)
            prefetch(task.pool, ahead)
            block = unsigned(slot >> BLOCK_BITS)
            if not space.has_joins[block]:
                prepare(blocks, slot & -BLOCK, record, task.pool)
                space.has_joins[block], space.used[unsigned(used)], used = 1, block, used + 1
            arrived = arrivals_in(blocks, slot)
            met = meetings(arrived, get_four(blocks, slot ^ END))
            if union(any_way(met)):
                put_four(blocks, first_join(slot), met)
                steps += slot & END != 0
                answer = steps + home_steps - 1
                break
            if task.tracing:  # with a constant, the code that does not trace needs fewer registers
                walks, queue.leads[at] = go_on(blocks, slot, arrived, True)
            else:
                walks, queue.leads[at] = go_on(blocks, slot, arrived, False)
            credit += walks * routes.CREDIT_PER_WALK - routes.COST_OF_A_VISIT
        else:
            steps, home_steps = steps + 1, home_steps + home_goes_on
    clear(blocks, space, count, used)
    return answer, slot, steps


@inline
def clear(blocks: Blocks, space: Tiles, queued: int, used: int) -> None:
    for at in range(queued):
        take(space.queue, at)
    for at in range(used):
        space.has_joins[unsigned(space.used[at])], first = 0, space.used[at] * BLOCK
        for gone in range(first, first + JOINS):
            put(blocks, gone, blocks.nothing)
            put(blocks, gone + COLOUR, blocks.nothing)


@inline
def arrivals_in(blocks: Blocks, slot: int) -> Four:
    """From the block's own cells of the other colour, and from those of the four blocks round it."""
    source, row = slot ^ COLOUR, blocks.across * BLOCK
    from_below, from_above = get(blocks, source + row + UP), get(blocks, source - row + DOWN)
    left, right, up, down = arrivals(
        get_four(blocks, source), from_below, from_above, ~upper_rows(blocks, slot)
    )
    left |= get(blocks, source + BLOCK + LEFT) << WIDTH - 1
    return left, right | get(blocks, source - BLOCK + RIGHT) >> WIDTH - 1, up, down


@inline
def go_on(blocks: Blocks, slot: int, arrived: Four, tracing: bool) -> tuple[int, int]:
    """Returns how many lanes have new walks in them, and the lead."""
    _, fresh = leave(blocks, slot, arrived, tracing)
    walks = count_bits(to_bits(any_way(fresh) != 0))
    return walks, lead_of(slot, fresh, upper_rows(blocks, slot), walks != 0)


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
def write_moves(blocks: Blocks, slot: int, steps: int, length: int, letters: Bytes, stop: int) -> None:
    place, direction = first_meeting(blocks, slot)
    if slot & END:
        place, direction = beside(place, direction ^ 1), direction ^ 1
    middle = stop - length + steps - 1
    trace(blocks, 0, place, direction, letters, middle, stop - length - 1)
    trace(blocks, END, beside(place, direction ^ 1), direction ^ 1, letters, middle, stop)
