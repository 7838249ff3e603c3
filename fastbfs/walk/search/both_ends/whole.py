"""The search for grids of up to 32x32: the whole grid at a time, from both ends at once.

A block (blocks.py) holds its rows twice, side by side. The walks from the start are in the left half and
those from home in the right, so a level makes the walk two steps longer. Both halves are always on the same
colour: where the ends differ, the walks from home wait for one level.

    up to 16x16   one block of 16 rows, in lanes of 32 bits
    up to 32x32   up to four blocks of 8 rows, in lanes of 64 bits
"""

from typing import Any

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.jit.bits import choose, low_bits, prefetch, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, concatenate, count_all_bits, load, union
from fastbfs.model.moves import DOWN, EVERY_MOVE, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, WALL, K, extent_of, hazard_limit
from fastbfs.walk.search import routes
from fastbfs.walk.search.both_ends.blocks import (
    BLOCK,
    COLOUR,
    EVEN_COLUMNS,
    JOINS,
    Blocks,
    Place,
    any_way,
    arrivals,
    beside,
    first_join,
    first_meeting,
    get,
    get_four,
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
from fastbfs.walk.search.joins import join_bits
from fastbfs.walk.search.routes import MOSTLY_SHUT_IN
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves, steps_from_home

RECIPROCALS = 2**20 // np.maximum(np.arange(34), 1) + 1  # to divide a cell by a pitch


def whole_spaces() -> tuple[Any, Any]:
    return sets_for(2, 8, np.int32), sets_for(5, 4, np.int64)


@kernel
def search_16(task: Task, sets: Ints) -> int:
    return search(task, routes.WHOLE_16, Blocks(sets, load(sets, 0, 8) & 0, 8, 32, 1), load(task.pool, 0, 16))


@kernel
def search_32(task: Task, sets: Words) -> int:
    return search(task, routes.WHOLE_32, Blocks(sets, load(sets, 0, 4) & 0, 4, 64, 1), load(task.pool, 0, 32))


@inline
def search(task: Task, own: int, blocks: Blocks, like_a_row: Vector) -> int:
    handed_to = 0
    for index in range(len(task.records)):
        if task.waits_for[unsigned(index)] == own:
            record = task.records[unsigned(index)]
            start, home = place_of(record[START], record[COLS] + 1), place_of(record[HOME], record[COLS] + 1)
            answer = answer_at_a_glance(task, index, home[0] - start[0], home[1] - start[1])
            slot = 0
            if answer == GAVE_UP:
                answer, slot = solve(task, index, start, home, blocks, like_a_row)
            task.answers[unsigned(index)] = answer
            if answer == GAVE_UP:
                handed_to |= hand_on(task, index, routes.PLAIN)
            elif task.tracing and answer > 0:
                write_moves(blocks, slot, answer, task.letters, room_for_moves(task, index))
    return handed_to


@inline
def place_of(cell: int, pitch: int) -> Place:
    """As in walk/packed.py, without the division."""
    row = cell * RECIPROCALS[unsigned(pitch)] >> 20
    return row - 1, cell - row * pitch


@inline
def is_one_block(blocks: Blocks) -> bool:
    return 2 * blocks.lanes == blocks.width // 2


@inline
def solve(task: Task, index: int, start: Place, home: Place, blocks: Blocks, like: Vector) -> tuple[int, int]:
    """The answer or GAVE_UP, and the slot in which walks met."""
    record, height = task.records[unsigned(index)], 2 * blocks.lanes
    count = 1 if is_one_block(blocks) else (record[ROWS] + height - 1) // height
    for block in range(count):
        prepare(blocks, block, record, task.pool, like)
    if not is_one_block(blocks):  # the CPU does not guess that the next grid will be read
        extent = extent_of(record[ROWS], record[COLS])
        for at in range(extent, 2 * extent, 64):
            prefetch(task.pool, record[OFFSET] + at)
    slot, home_slot = slot_of(blocks, start), slot_of(blocks, home)
    set_out(blocks, slot, start, first_steps(task, index))
    set_out(blocks, home_slot, (home[0], home[1] + blocks.width // 2), steps_from_home(task, index))
    colour, home_waits = slot & COLOUR, (slot ^ home_slot) & COLOUR != 0
    may_give_up = count > 1 and not task.is_forced
    if task.tracing:  # with a constant, the code that does not trace needs fewer registers
        return spread(blocks, count, colour, home_waits, may_give_up, True)
    return spread(blocks, count, colour, home_waits, may_give_up, False)


@inline
def prepare(blocks: Blocks, block: int, record: Words, pool: Bytes, like: Vector) -> None:
    """A lane first gets an even row in its left half and an odd row in its right, and is then folded."""
    top, slot, half = 2 * blocks.lanes * block, (block + 1) * BLOCK, blocks.width // 2
    pitch, k = record[COLS] + 1, hazard_limit(record)
    cell = record[OFFSET] + (top + 1) * pitch
    for lane in range(min(record[ROWS] - top + 1 >> 1, blocks.lanes)):
        left, right = two_rows(pool, cell - 1, pitch, like), two_rows(pool, cell + 1, pitch, like)
        up, down = two_rows(pool, cell - pitch, pitch, like), two_rows(pool, cell + pitch, pitch, like)
        joins = join_bits((two_rows(pool, cell, pitch, like), left, right, up, down), k)
        for join in range(6):
            blocks.sets[unsigned((slot + JOINS + join) * blocks.lanes + lane)] = joins[join]
        cell += 2 * pitch
    for join in range(slot + JOINS, slot + JOINS + 6):
        pairs = get(blocks, join)
        swapped = pairs << half | pairs >> half
        differing = (pairs ^ swapped) & (EVEN_COLUMNS ^ ~low_bits(half))
        put(blocks, join, swapped ^ differing)
        put(blocks, join + COLOUR, pairs ^ differing)
    for gone in range(slot, slot + 4):
        put(blocks, gone, blocks.nothing)
        put(blocks, gone + COLOUR, blocks.nothing)


@inline
def two_rows(pool: Bytes, cell: int, pitch: int, like: Vector) -> Vector:
    return concatenate(load(pool, cell, like), load(pool, cell + pitch, like))


@inline
def spread(
    blocks: Blocks, count: int, colour: int, home_waits: bool, may_give_up: bool, tracing: bool
) -> tuple[int, int]:
    gone, upper = get_four(blocks, BLOCK + colour), upper_rows(blocks, colour)
    length, half, last = 2 - home_waits, blocks.width // 2, count * BLOCK
    while True:
        moving = from_above = blocks.nothing
        colour ^= COLOUR
        for slot in range(BLOCK + colour, last + colour + 1, BLOCK):
            if not is_one_block(blocks):  # which keeps its walks in registers
                gone = get_four(blocks, slot ^ COLOUR)
            from_below = get(blocks, (slot ^ COLOUR) + BLOCK + UP) if slot < last else blocks.nothing
            arrived, from_above = arrivals(gone, from_below, from_above, upper), gone[DOWN]
            gone, fresh = leave(blocks, slot, arrived, tracing)
            met = meetings(arrived, (gone[0] >> half, gone[1] >> half, gone[2] >> half, gone[3] >> half))
            if union(any_way(met)):
                if tracing:
                    put_four(blocks, first_join(slot), met)
                return length, slot
            moving |= any_way(fresh)
        if not union(moving & low_bits(half)) or (not union(moving & ~low_bits(half)) and length > 1):
            return -1, 0
        is_checked = may_give_up and length + home_waits == routes.FEW_WALKS_AT
        if is_checked and count_all_bits(moving) <= routes.FEW_WALKS:
            return GAVE_UP, 0
        length, upper = length + 2, ~upper


@inline
def write_moves(blocks: Blocks, slot: int, length: int, letters: Bytes, stop: int) -> None:
    (row, col), direction = first_meeting(blocks, slot)
    middle, in_right_half = stop - length + (length - 1) // 2, (row, col + blocks.width // 2)
    trace(blocks, 0, (row, col), direction, letters, middle, stop - length - 1)
    trace(blocks, 0, beside(in_right_half, direction ^ 1), direction ^ 1, letters, middle, stop)


@inline
def answer_at_a_glance(task: Task, index: int, down: int, across: int) -> int:
    """An answer that needs no search, or GAVE_UP. On a small grid, setting up a search is half of the work.

    Home lies that many rows `down` from the start, and that many columns `across`.
    """
    record = task.records[unsigned(index)]
    may_be_shut_in = record[K] <= MOSTLY_SHUT_IN and abs(down) + abs(across) > 1
    if may_be_shut_in and not (first_steps(task, index) and steps_from_home(task, index)):
        return -1
    if task.tracing or task.first_moves[unsigned(index)] != EVERY_MOVE:
        return GAVE_UP
    if goes_straight(task.pool, record, down, across):
        return abs(down) + abs(across)
    return -1 if min(record[ROWS], record[COLS]) == 1 else GAVE_UP  # a single line has no way round


@inline
def goes_straight(pool: Bytes, record: Words, down: int, across: int) -> bool:
    """Whether it is safe to step toward home every time, onto the lower hazard. No walk could be shorter."""
    cell, k, pitch = record[OFFSET] + record[START], hazard_limit(record), record[COLS] + 1
    upright, sideways = choose(down < 0, -pitch, pitch), choose(across < 0, -1, 1)
    rows, cols, behind, here = abs(down), abs(across), 0, 0
    while rows + cols:
        by_row = choose(rows > 0, pool[unsigned(cell + upright)], WALL)
        by_col = choose(cols > 0, pool[unsigned(cell + sideways)], WALL)
        if behind + here + min(by_row, by_col) > k:
            return False
        behind, here, is_upright = here, min(by_row, by_col), by_row < by_col
        cell += choose(is_upright, upright, sideways)
        rows, cols = rows - is_upright, cols - (not is_upright)
    return True
