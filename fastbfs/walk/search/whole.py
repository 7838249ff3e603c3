"""The search for grids of up to 64x64: a whole level at a time, a bit for each cell (blocks.py).

It works on the *band* of blocks that walks have reached. There is a kernel for lanes of 16, 32 and 64 bits.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Shorts, Spares, Words, Workspace, scratch
from fastbfs.jit.bits import has_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import count_all_bits, load, union
from fastbfs.model.moves import DOWN, LEFT, LETTERS, RIGHT, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, hazard_limit, row_step
from fastbfs.walk.search import routes
from fastbfs.walk.search.blocks import (
    ARRIVED,
    EVEN_COLUMNS,
    GOAL,
    GONE,
    LEAVING,
    SETS,
    TURNS,
    Blocks,
    Place,
    arrivals,
    block_of,
    four_at,
    get,
    lane_of,
    leave,
    note_turns,
    only,
    prepare,
    put_four,
    sets_at,
)
from fastbfs.walk.search.joins import arrival_before
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves

LANES_16, LANES_32 = np.arange(16, dtype=np.int16), np.arange(8, dtype=np.int32)
LANES_64 = np.arange(4, dtype=np.int64)
RECIPROCALS = 2**20 // np.maximum(np.arange(66), 1) + 1  # to divide a cell by a pitch


@dataclass(frozen=True)
class Whole(Workspace):
    sets_16: Shorts
    sets_32: Ints
    sets_64: Words


WHOLES = Spares(
    lambda: Whole(scratch(SETS * 16, np.int16), scratch(SETS * 32, np.int32), scratch(SETS * 64, np.int64))
)


@kernel
def search_16(task: Task, space: Whole) -> int:
    blocks = Blocks(space.sets_16, 1, 0, 16, load(LANES_16, 0, 16), load(task.pool, 0, 16))
    return search(task, routes.WHOLE_16, blocks, 0)


@kernel
def search_32(task: Task, space: Whole) -> int:
    blocks = Blocks(space.sets_32, 2, 1, 8, load(LANES_32, 0, 8), load(task.pool, 0, 32))
    return search(task, routes.WHOLE_32, blocks, routes.FEWEST_WALKS_32)


@kernel
def search_64(task: Task, space: Whole) -> int:
    blocks = Blocks(space.sets_64, 8, 1, 4, load(LANES_64, 0, 4), load(task.pool, 0, 64))
    return search(task, routes.WHOLE_64, blocks, routes.FEWEST_WALKS_64)


@inline
def search(task: Task, own: int, blocks: Blocks, fewest_walks: int) -> int:
    handed_to = 0
    for index in range(len(task.records)):
        if task.waits_for[unsigned(index)] == own:
            record, first = task.records[unsigned(index)], first_steps(task, index)
            if not first:
                task.answers[unsigned(index)] = -1
                continue
            start, home = place_of(record[START], record[COLS] + 1), place_of(record[HOME], record[COLS] + 1)
            answer = abs(start[0] - home[0]) + abs(start[1] - home[1])
            # Home has no hazard, so a second step onto it is always safe, and needs no search.
            if answer > 2 or task.tracing or not first & toward(start, home):
                answer = spread(
                    task, record, first, start, home, blocks, 0 if task.is_forced else fewest_walks
                )
            task.answers[unsigned(index)] = answer
            if answer == GAVE_UP:
                handed_to |= hand_on(task, index, routes.PLAIN)
            elif task.tracing and answer > 0:
                trace_back(blocks, home, answer, task.letters, room_for_moves(task, index))
    return handed_to


@inline
def place_of(cell: int, pitch: int) -> Place:
    """As in walk/packed.py, without the division."""
    row = cell * RECIPROCALS[unsigned(pitch)] >> 20
    return row - 1, cell - row * pitch


@inline
def toward(start: Place, home: Place) -> int:
    """A bit for each direction that leads nearer."""
    sideways = (home[1] < start[1]) << LEFT | (home[1] > start[1]) << RIGHT
    return sideways | (home[0] < start[0]) << UP | (home[0] > start[0]) << DOWN


@inline
def spread(
    task: Task, record: Words, first: int, start: Place, home: Place, blocks: Blocks, fewest_walks: int
) -> int:
    """The answer; or GAVE_UP, where there have been fewer walks at once than `fewest_walks` eighths."""
    rows, pitch, k = record[ROWS], record[COLS] + 1, hazard_limit(record)
    first_cell = record[OFFSET] + pitch
    low = high = block_of(blocks, start[0])
    colour, nothing, last = start[0] + start[1] & 1, blocks.lanes & 0, block_of(blocks, rows - 1)
    prepare(blocks, low, task.pool, first_cell, rows, pitch, k, home)
    cell = only(blocks, low, start)
    left, right = cell & -has_bit(first, LEFT), cell & -has_bit(first, RIGHT)
    leaving = left, right, cell & -has_bit(first, UP), cell & -has_bit(first, DOWN)
    put_four(blocks, sets_at(blocks, low, colour), LEAVING, leaving)
    put_four(blocks, sets_at(blocks, low, colour), GONE, leaving)
    steps, next_check, upper_row = 1, routes.FIRST_CHECK, EVEN_COLUMNS << colour
    slides_up, slides_down = nothing | upper_row | blocks.folded - 1, nothing | ~upper_row | blocks.folded - 1
    stride = sets_at(blocks, 1, 0)
    source, target = sets_at(blocks, 0, colour), sets_at(blocks, 0, 1 - colour)
    while True:
        top, bottom = low * stride, high * stride
        if blocks.most > 1:
            goes_up = low > 0 and blocks.sets[unsigned(top + source + (LEAVING + UP) * blocks.size)] != 0
            goes_down = (
                high < last
                and blocks.sets[unsigned(bottom + source + (LEAVING + DOWN + 1) * blocks.size - 1)] != 0
            )
            if goes_up or goes_down:
                low, high = low - goes_up, high + (not goes_up)
                prepare(blocks, low if goes_up else high, task.pool, first_cell, rows, pitch, k, home)
                continue
        reached = at_home = from_above = nothing
        at = top
        while at <= bottom:
            from_below = get(blocks, at + stride + source, LEAVING + UP) if at < bottom else nothing
            if blocks.most > 1:  # a lone block keeps its walks in registers
                leaving = four_at(blocks, at + source, LEAVING)
            arrived, from_above = (
                arrivals(leaving, slides_up, slides_down, from_above, from_below),
                leaving[DOWN],
            )
            here = arrived[LEFT] | arrived[RIGHT] | arrived[UP] | arrived[DOWN]
            reached, at_home = reached | here, at_home | here & get(blocks, at + target, GOAL)
            if task.tracing:
                put_four(blocks, at + target, ARRIVED, arrived)
            leaving = leave(blocks, at + target, arrived)
            if blocks.most > 1 or task.tracing:
                put_four(blocks, at + target, LEAVING, leaving)
            at += stride
        if task.tracing:
            for at in range(top, bottom + 1, stride):
                note_turns(blocks, at + target)
        if union(at_home):
            return steps
        if not union(reached):
            return -1
        if fewest_walks and steps == next_check:
            if 8 * count_states(blocks, low, high) < fewest_walks * steps:
                return GAVE_UP
            next_check *= 2
        source, target, slides_up, slides_down, steps = target, source, slides_down, slides_up, steps + 1


@inline
def count_states(blocks: Blocks, low: int, high: int) -> int:
    count = 0
    for at in range(sets_at(blocks, low, 0), sets_at(blocks, high + 1, 0), SETS * blocks.size):
        for direction in range(4):
            count += count_all_bits(get(blocks, at, GONE + direction))
    return count


@inline
def trace_back(blocks: Blocks, home: Place, length: int, letters: Bytes, end: int) -> None:
    (row, col), direction = home, 0
    while not has_bit(blocks.sets[lane_of(blocks, home) + (ARRIVED + direction) * blocks.size], col):
        direction += 1
    for back in range(length):
        letters[unsigned(end - 1 - back)] = LETTERS[unsigned(direction)]
        row, col = row - row_step(direction), col - row_step(direction ^ 2)
        at = lane_of(blocks, (row, col)) + TURNS * blocks.size
        direction = arrival_before(blocks.sets, at, blocks.size, direction, col)
