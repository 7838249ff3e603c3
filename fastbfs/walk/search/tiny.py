"""The search for grids of up to 8x8, whose cells fit one word: a whole level is a few dozen operations.

 0  1 ..  7        Bits beyond a smaller grid stand for nothing,
 8  9 .. 15        and lie behind its frame of walls.
56 57 .. 63
"""

from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import has_bit, shift_down, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load_rows
from fastbfs.model.moves import DOWN, LEFT, LETTERS, RIGHT, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, hazard_limit, place_of, step_of
from fastbfs.walk.search.joins import Six, able_to_leave, arrival_at, arrival_before, join_bits, note_turns
from fastbfs.walk.search.task import TINY, Task, first_steps, room_for_moves

TINY_SIDE = 8


@kernel
def search_tiny(task: Task, turns: Words) -> int:
    for index in range(len(task.records)):
        if task.answers[index] == TINY:
            record = task.records[index]
            pitch = record[COLS] + 1
            start, home = bit_of(record[START], pitch), bit_of(record[HOME], pitch)
            joins = joins_in(task.pool, record[OFFSET] + pitch, pitch, hazard_limit(record))
            task.answers[index], direction = spread(
                joins, start, first_steps(task, index), home, task.tracing, turns
            )
            if task.tracing and task.answers[index] > 0:
                end = room_for_moves(task, index)
                for back in range(task.answers[index]):
                    task.letters[unsigned(end - 1 - back)] = LETTERS[unsigned(direction)]
                    home -= step_of(direction, TINY_SIDE)
                    direction = arrival_before(turns, 0, direction, home)
    return 0


@inline
def bit_of(cell: int, pitch: int) -> int:
    row, col = place_of(cell, pitch)
    return row * TINY_SIDE + col


@inline
def joins_in(pool: Bytes, at: int, pitch: int, k: int) -> Six:
    left, right = load_rows(pool, at - 1, pitch), load_rows(pool, at + 1, pitch)
    up, down = load_rows(pool, at - pitch, pitch), load_rows(pool, at + pitch, pitch)
    return join_bits(load_rows(pool, at, pitch), left, right, up, down, k)


@inline
def spread(joins: Six, start: int, first: int, home: int, tracing: int, turns: Words) -> tuple[int, int]:
    """The answer, and the direction of the last step."""
    left, right = has_bit(first, LEFT) << start, has_bit(first, RIGHT) << start
    up, down = has_bit(first, UP) << start, has_bit(first, DOWN) << start
    gone, steps = (left, right, up, down), 1
    while left | right | up | down:
        arrived = shift_down(left, 1), right << 1, shift_down(up, TINY_SIDE), down << TINY_SIDE
        if has_bit(arrived[LEFT] | arrived[RIGHT] | arrived[UP] | arrived[DOWN], home):
            return steps, arrival_at(arrived, home)
        left = able_to_leave(joins, arrived, LEFT) & ~gone[LEFT]
        right = able_to_leave(joins, arrived, RIGHT) & ~gone[RIGHT]
        up = able_to_leave(joins, arrived, UP) & ~gone[UP]
        down = able_to_leave(joins, arrived, DOWN) & ~gone[DOWN]
        if tracing:
            note_turns(turns, 0, joins, arrived, (left, right, up, down))
        gone, steps = (gone[LEFT] | left, gone[RIGHT] | right, gone[UP] | up, gone[DOWN] | down), steps + 1
    return -1, 0
