"""The first few tilts of many small boards at once, one in each byte lane: no tables, and no seen states.

Move sequences alternate between the axes (waves/search.py says why), so they form two binary trees that are
the same for every board. Over half of all random boards are won within four tilts, and need no other search.

A *line* is the row or the column that a marble is about to roll along, and a *place* a cell in it. Each is a
byte with one bit set, so a *marble* is two vectors, and they swap roles after every tilt. A marble that falls
stays in the hole. So a lost move sequence needs no test: blue falls again in every later tilt.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Workspace, scratch
from fastbfs.jit.bits import low_bits, lowest_bit, unsigned, without_lowest
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import (
    Mask,
    Vector,
    concatenate,
    every_other,
    load,
    load_widest,
    select,
    store,
    to_bits,
    widest,
)
from fastbfs.tilt.search.spelling import spelled
from fastbfs.tilt.search.undecided import Undecided, hand_on

MOST_LANES, MOST_TILTS = 64, 5
# The vectors of `boards`: eight rows of walls and eight columns, then a row and a column for each piece.
ROWS, COLUMNS, RED, BLUE, HOLE = 0, 8, 16, 18, 20
FALLS, ANSWERS, PATHS = 22, 26, 27  # FALLS: for each axis and side, the places that roll into the hole
RECORD_BYTES, RED_BYTE = 16, 10  # in a record (tilt/packed.py); blue and the hole are two bytes on each
NOT_WON = 255  # -1
VERTICAL = 6  # a bit of a path. Those below it are the number of the winning state.

Marble = tuple[Vector, Vector]  # line and place


@dataclass(frozen=True)
class Tree(Workspace):
    boards: Bytes
    states: Bytes  # two marbles each. State n leads to 2n by a tilt left or up, and to 2n + 1 by the other.


def tree_space() -> Tree:
    return Tree(scratch((PATHS + 1) * MOST_LANES, np.int8), scratch(4 * MOST_LANES << MOST_TILTS, np.int8))


@kernel
def search_tree(
    records: Table, limit: int, depth: int, answers: Ints, tracing: int, left: Undecided, space: Tree
) -> int:
    """Returns how many boards are `left` after `depth` tilts. If `tracing`, answers are `spelled`."""
    boards, depth, count = space.boards, min(limit, depth), 0
    for first in range(0, len(records), widest()):
        used = min(widest(), len(records) - first)
        write_lanes(records, first, used, boards, space.states)
        write_falls(boards)
        least = vector_at(boards, ANSWERS) | NOT_WON
        for axis in range(1, -1, -1):
            least = explore(space, axis, depth, tracing, least)
        put(boards, ANSWERS, least)
        for lane in range(used):
            answers[unsigned(first + lane)] = boards[unsigned(ANSWERS * widest() + lane)]
        for lane in range(used if tracing else 0):
            path, answer = boards[unsigned(PATHS * widest() + lane)], answers[unsigned(first + lane)]
            answers[unsigned(first + lane)] = spelled(answer, path >> VERTICAL & 1, path & 63)  # -1 stays
        undecided = to_bits(least == NOT_WON) & low_bits(used) if depth < limit else 0
        while undecided:
            hand_on(records, first + lowest_bit(undecided), left, count)
            count, undecided = count + 1, without_lowest(undecided)
    return count


@inline
def write_lanes(records: Table, first: int, used: int, boards: Bytes, spare: Bytes) -> None:
    """Make a vector of each byte of the records, by separating even bytes from odd ones four times."""
    for lane in range(used):
        store(boards, lane * RECORD_BYTES, load(records, 2 * (first + lane), 2))
    for _ in range(2):
        part_bytes(boards, spare)
        part_bytes(spare, boards)
    for piece in range(3):
        cell = vector_at(boards, RED_BYTE + 2 * piece)
        put(boards, RED + 2 * piece, 1 << (cell >> 3 & 7))
        put(boards, RED + 2 * piece + 1, 1 << (cell & 7))
    # The columns are the rows with blocks of bits swapped across the diagonal, as in `bits.transposed`.
    for line in range(8):
        put(boards, COLUMNS + line, vector_at(boards, ROWS + line))
    for half, low_halves in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        for line in range(COLUMNS, COLUMNS + 8):
            if not line & half:
                upper, lower = vector_at(boards, line), vector_at(boards, line + half)
                differing = (upper >> half ^ lower) & low_halves
                put(boards, line, upper ^ differing << half)
                put(boards, line + half, lower ^ differing)


@inline
def part_bytes(source: Bytes, target: Bytes) -> None:
    for number in range(RECORD_BYTES // 2):
        pairs = concatenate(vector_at(source, 2 * number), vector_at(source, 2 * number + 1))
        put(target, number, every_other(pairs, 0))
        put(target, RECORD_BYTES // 2 + number, every_other(pairs, 1))


@inline
def write_falls(boards: Bytes) -> None:
    """The hole's own place is among them. Taking one bit from a higher one sets those between."""
    for axis in range(2):
        line, place = piece_at(boards, HOLE, axis)
        first, last = stops_round(walls_of(boards, COLUMNS * axis, line), place, place & 0)
        put(boards, FALLS + 2 * axis, (last << 1) - place)
        put(boards, FALLS + 2 * axis + 1, (place << 1) - first)


@inline
def explore(space: Tree, axis: int, depth: int, tracing: int, least: Vector) -> Vector:
    """Lower `least` to the first win in the tree that begins along `axis`, which is 0 for the rows."""
    boards, states = space.boards, space.states
    store_state(states, 1, piece_at(boards, RED, axis), piece_at(boards, BLUE, axis))
    vertical = axis << VERTICAL
    for tilts in range(1, depth + 1):
        hole, won, path = piece_at(boards, HOLE, axis), least != least, least
        for state in range((1 << tilts) - 1, (1 << tilts - 1) - 1, -1):  # the least winner is noted last
            red, blue = piece_at(states, 4 * state, 0), piece_at(states, 4 * state + 2, 0)
            wins_back = falls(boards, axis, 0, red, hole) & ~falls(boards, axis, 0, blue, hole)
            wins_forth = falls(boards, axis, 1, red, hole) & ~falls(boards, axis, 1, blue, hole)
            won |= wins_back | wins_forth
            if tracing:
                path = select(
                    wins_back, vertical | 2 * state, select(wins_forth, vertical | 2 * state + 1, path)
                )
            if tilts < depth:
                tilt_both_ways(space, axis, state, red, blue, hole)
        put(boards, PATHS, select(won & (least > tilts), path, vector_at(boards, PATHS)))
        least, axis = select(won & (least > tilts), tilts, least), 1 - axis
    return least


@inline
def falls(boards: Bytes, axis: int, side: int, marble: Marble, hole: Marble) -> Mask:
    return (marble[0] == hole[0]) & (marble[1] & vector_at(boards, FALLS + 2 * axis + side) != 0)


@inline
def tilt_both_ways(space: Tree, axis: int, state: int, red: Marble, blue: Marble, hole: Marble) -> None:
    """Marbles that would end on one cell share a run, and the one behind stops a cell short."""
    red_back, red_forth, _ = roll(space.boards, COLUMNS * axis, red, hole)
    blue_back, blue_forth, blue_hole = roll(space.boards, COLUMNS * axis, blue, hole)
    share_line, red_is_first = red[0] == blue[0], red[1] < blue[1]
    meet = share_line & (red_back == blue_back) & (blue_back != blue_hole)
    red_back = select(meet & ~red_is_first, red_back << 1, red_back)
    blue_back = select(meet & red_is_first, blue_back << 1, blue_back)
    meet = share_line & (red_forth == blue_forth) & (blue_forth != blue_hole)
    red_forth = select(meet & red_is_first, red_forth >> 1, red_forth)
    blue_forth = select(meet & ~red_is_first, blue_forth >> 1, blue_forth)
    store_state(space.states, 2 * state, (red_back, red[0]), (blue_back, blue[0]))
    store_state(space.states, 2 * state + 1, (red_forth, red[0]), (blue_forth, blue[0]))


@inline
def roll(boards: Bytes, first_line: int, marble: Marble, hole: Marble) -> tuple[Vector, Vector, Vector]:
    """The places where a marble alone would end, back and forth; and the hole's, or 0 if it is elsewhere."""
    line, place = marble
    own_hole = select(line == hole[0], hole[1], 0)
    back, forth = stops_round(walls_of(boards, first_line, line), place, own_hole)
    return back, forth, own_hole


@inline
def stops_round(walls: Vector, place: Vector, hole: Vector) -> tuple[Vector, Vector]:
    behind = (walls << 1 | 1 | hole) & (place << 1) - 1
    ahead = (walls >> 1 | 128 | hole) & 0 - place
    for reach in (1, 2, 4):
        behind |= behind >> reach
    return behind ^ behind >> 1, ahead & 0 - ahead


@inline
def walls_of(boards: Bytes, first: int, line: Vector) -> Vector:
    """In each lane, one of eight vectors, chosen by halving."""
    is_even, is_low_pair = line & 0xAA == 0, line & 0xCC == 0
    a = select(is_even, vector_at(boards, first), vector_at(boards, first + 1))
    b = select(is_even, vector_at(boards, first + 2), vector_at(boards, first + 3))
    c = select(is_even, vector_at(boards, first + 4), vector_at(boards, first + 5))
    d = select(is_even, vector_at(boards, first + 6), vector_at(boards, first + 7))
    return select(line & 0xF0 == 0, select(is_low_pair, a, b), select(is_low_pair, c, d))


@inline
def vector_at(vectors: Bytes, number: int) -> Vector:
    return load_widest(vectors, number * widest())


@inline
def put(vectors: Bytes, number: int, vector: Vector) -> None:
    store(vectors, number * widest(), vector)


@inline
def piece_at(vectors: Bytes, first: int, axis: int) -> Marble:
    return vector_at(vectors, first + axis), vector_at(vectors, first + 1 - axis)


@inline
def store_state(states: Bytes, state: int, red: Marble, blue: Marble) -> None:
    for part in range(2):
        put(states, 4 * state + part, red[part])
        put(states, 4 * state + 2 + part, blue[part])
