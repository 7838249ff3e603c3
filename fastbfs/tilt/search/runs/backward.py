"""Any number of tilts on the runs: the set of states that can be won grows backward until it settles.

It follows wide.py, and uses the same tables. The states of one axis are a *matrix* of 32x32 bits in two
vectors. One marble's run chooses a lane, and the other's a bit:

    byte `32 * (j >> 3) + i`, bit `j & 7`      the *lane marble* is in run i, and the *bit marble* in run j

A state is in the set if a tilt leads to one that is. So a step looks up the lanes by the table of ends,
transposes the matrix, and looks up the lanes again. That swaps the marbles' roles: along the rows, the lane
marble is red, and along the columns it is blue.

The diagonal is for marbles that share a run, where their order matters. So a *set* is two matrices that
differ only there: in one the lane marble is first, and in the other the bit marble is.

Each step changes the axis. A solution whose last tilt is along the axis of the first step is found at its
length, and any other a step late. So one pass tells whether a board can be won, and two give its answer.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import choose, lowest_bit, unsigned, without_lowest
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, look_up_wide, reinterpret, select, to_bits, turn_bits
from fastbfs.tilt.search.runs.rules import GROUP
from fastbfs.tilt.search.runs.wide_tables import (
    END,
    HALF,
    LANES,
    SHORT_OF_END,
    START,
    lane_numbers,
    put,
    vector_at,
)

# The vectors of one board and axis: a set, and then for each side the look-ups that lead to it.
LANE_FIRST, BIT_FIRST, STEPS = 0, 2, 4
BEFORE_TURNING, AFTER_TURNING, SHARED_BYTE, SHARED_BIT, SIDE = range(5)
AXIS = STEPS + 2 * SIDE
VECTORS = 2 * AXIS

Matrix = tuple[Vector, Vector]


def _matrix(is_set: np.ndarray) -> Bytes:
    return np.packbits(is_set, axis=1, bitorder="little").T.ravel().view(np.int8)


_lane_run, _bit_run = np.indices((HALF, HALF))
DIAGONAL = _matrix(_lane_run == _bit_run)
BIT_RUN_IS_LOWER = _matrix(_bit_run < _lane_run)
BIT_RUN_IS_HIGHER = _matrix(_bit_run > _lane_run)
# Red is in the hole and blue is not: along the rows, and then along the columns.
WON = np.concatenate([_matrix((_lane_run == 0) & (_bit_run > 0)), _matrix((_bit_run == 0) & (_lane_run > 0))])
BITS = (1 << np.arange(LANES) % 8).astype(np.int8)


@dataclass(frozen=True)
class Sweeping(Workspace):
    vectors: Bytes
    playing: Words  # the slots whose sets still grow
    boards: Words  # the board of the group that is in each slot
    lengths: Words  # for each slot, the shortest solution so far, or NO_LIMIT
    starts: Words  # for each slot and axis, the number of the start's bit in `vectors`


def backward_space() -> Sweeping:
    vectors = scratch(GROUP * VECTORS * LANES, np.int8)
    playing, boards, lengths = scratch((3, GROUP), np.int64)
    return Sweeping(vectors, playing, boards, lengths, scratch(2 * GROUP, np.int64))


@kernel
def sweep_backward(
    boards: int,
    tables: Bytes,
    pitch: int,
    masks: Words,
    limit: int,
    tracing: int,
    places: Ints,
    answers: Ints,
    space: Sweeping,
) -> int:
    """Answer the boards of a group whose bits are set. Each has `pitch` vectors in `tables`.

    It finds no moves. So if `tracing`, it returns a bit for each board that can be won.
    """
    count = 0
    while boards:
        board = space.boards[count] = lowest_bit(boards)
        for axis in range(2):
            write_steps(tables, board * pitch, axis, space.vectors, count * VECTORS + axis * AXIS)
            start = masks[unsigned(START * GROUP + board)] >> 32 * axis
            space.starts[2 * count + axis] = (count * VECTORS + axis * AXIS) * LANES * 8 + bit_of(start, axis)
        space.lengths[count] = NO_LIMIT
        count, boards = count + 1, without_lowest(boards)
    for first_axis in range(1 if tracing else 2):
        one_pass(count, first_axis, space)
    can_be_won = 0
    for slot in range(count):
        board, length = space.boards[slot], space.lengths[slot]
        answers[unsigned(places[unsigned(board)])] = choose(length <= min(limit, NO_LIMIT - 1), length, -1)
        can_be_won |= (length != NO_LIMIT) << board
    return can_be_won if tracing else 0


@inline
def one_pass(count: int, first_axis: int, space: Sweeping) -> None:
    """The second pass is only for the boards that the first has won."""
    vectors, playing, slots = space.vectors, space.playing, 0
    for slot in range(count):
        for part in range(STEPS):
            won = vector_at(WON, 2 * (1 - first_axis) + (part & 1))
            put(vectors, slot * VECTORS + (1 - first_axis) * AXIS + part, won)
        playing[unsigned(slots)] = slot
        slots += (first_axis == 0) | (space.lengths[slot] != NO_LIMIT)
    length, axis = 1, first_axis
    while slots:
        before, slots = slots, 0
        for turn in range(before):
            slot = playing[unsigned(turn)]
            has_grown = step(vectors, slot * VECTORS + (1 - axis) * AXIS, slot * VECTORS + axis * AXIS)
            start, shortest = space.starts[unsigned(2 * slot + axis)], space.lengths[unsigned(slot)]
            is_won = vectors[unsigned(start >> 3)] >> (start & 7) & 1 != 0
            shortest = space.lengths[unsigned(slot)] = choose(is_won, length, shortest)
            playing[unsigned(slots)] = slot
            slots += (has_grown | (length == 1)) & (length + 1 < shortest)
        length, axis = length + 1, 1 - axis


@inline
def step(vectors: Bytes, source: int, target: int) -> bool:
    """Make the set at `target` from the one at `source`. Returns whether it has changed."""
    lane_first, bit_first = matrix_at(vectors, source + LANE_FIRST), matrix_at(vectors, source + BIT_FIRST)
    back, forth = target + STEPS, target + STEPS + SIDE
    shared = shared_wins(vectors, back, lane_first) | shared_wins(vectors, forth, lane_first)
    shared_in_other_order = look_up_wide(lane_numbers() ^ HALF, shared)
    changes = shared & 0
    for part in range(2):
        # Of two marbles that end in one run, the one from the lower run is first. Their roles have swapped.
        apart = tilted(vectors, back, forth, lane_first, part) & vector_at(BIT_RUN_IS_LOWER, part)
        apart |= tilted(vectors, back, forth, bit_first, part) & vector_at(BIT_RUN_IS_HIGHER, part)
        for number, diagonal in ((LANE_FIRST, shared), (BIT_FIRST, shared_in_other_order)):
            grown = apart | select(diagonal != 0, vector_at(DIAGONAL, part), 0)
            changes |= grown ^ vector_at(vectors, target + number + part)
            put(vectors, target + number + part, grown)
    return to_bits(changes != 0) != 0


@inline
def tilted(vectors: Bytes, back: int, forth: int, matrix: Matrix, part: int) -> Vector:
    """One vector of the states from which a tilt to either side leads into `matrix`."""
    found = matrix[0] & 0
    for side in (back, forth):
        order = vector_at(vectors, side + BEFORE_TURNING)
        low, high = turned(look_up_wide(order, matrix[0])), turned(look_up_wide(order, matrix[1]))
        found |= look_up_wide(vector_at(vectors, side + AFTER_TURNING) + 16 * part, low, high)
    return found


@inline
def turned(vector: Vector) -> Vector:
    return reinterpret(turn_bits(reinterpret(vector, 64)), 8)


@inline
def shared_wins(vectors: Bytes, side: int, matrix: Matrix) -> Vector:
    """Not 0 in the lanes whose shared run leads into `matrix`."""
    found = look_up_wide(vector_at(vectors, side + SHARED_BYTE), matrix[0], matrix[1])
    return found & vector_at(vectors, side + SHARED_BIT)


@inline
def write_steps(tables: Bytes, first_table: int, axis: int, vectors: Bytes, at: int) -> None:
    lanes = lane_numbers()
    runs = lanes & HALF - 1 | axis * HALF
    # Each shared run has two lanes, one for each order. This is the lane that has its bit of the diagonal.
    is_for_lane_first = (lanes ^ lanes << 2) & HALF == 0
    for side in range(2):
        end = look_up_wide(runs, vector_at(tables, first_table + END + side)) & HALF - 1
        short = look_up_wide(runs, vector_at(tables, first_table + SHORT_OF_END + side)) & HALF - 1
        steps = at + STEPS + side * SIDE
        # `turn_bits` transposes each eight lanes if they come in reverse.
        put(vectors, steps + BEFORE_TURNING, look_up_wide(lanes ^ 7, end) | lanes & HALF)
        put(vectors, steps + AFTER_TURNING, end >> 3 << 5 | lanes >> 5 << 3 | end & 7)
        leads = ~is_for_lane_first if side else is_for_lane_first
        bit_run, lane_run = select(leads, end, short), select(leads, short, end)
        put(vectors, steps + SHARED_BYTE, bit_run >> 3 << 5 | lane_run)
        put(vectors, steps + SHARED_BIT, look_up_wide(bit_run, vector_at(BITS, 0)))


@inline
def bit_of(start: int, axis: int) -> int:
    """The number of a state's bit in its set."""
    red, blue, red_is_first = start & HALF - 1, start >> 8 & HALF - 1, start >> 23 & 1
    lane_run, bit_run = (blue, red) if axis else (red, blue)
    matrix = choose(red_is_first != axis, LANE_FIRST, BIT_FIRST)
    return (matrix * LANES + (bit_run >> 3) * HALF + lane_run) * 8 + (bit_run & 7)


@inline
def matrix_at(vectors: Bytes, number: int) -> Matrix:
    return vector_at(vectors, number), vector_at(vectors, number + 1)
