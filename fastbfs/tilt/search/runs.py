"""Up to ten tilts of a small board, on the numbers of its runs, with no set of seen states.

A *run* is a stretch of floor along one axis, which ends at a wall or at the hole. Before a tilt, all that
matters about a marble is its run along that axis; and if both marbles share it, which of them is first.
The runs of each axis are numbered from 1 in reading order, and 0 is the hole:

    along rows   1 1 # 2      along columns   1 2 # 4
                 3 3 0 4                      1 2 0 4
                 # 5 5 5                      # 2 3 4

An axis has about 17 runs. So "in which run across does a marble end" is a *table* of 32 bytes, and one
`look_up` tilts 32 marbles. Tilts alternate between the axes (waves/search.py says why), so the move sequences
form two binary trees. The lower half of every vector is for the tree that begins along the rows, and the
upper half for the other. Each half has its own tables, and the halves swap tables after each tilt.

Wins are seen two tilts early, so only the even levels up to 8 are tested. The *outlook* of a run says which
ways of making one or two tilts would drop a lone marble from it. Marbles in different runs do not touch in
the next tilt, and a winning tilt begins with them in different runs. So the wins are the ways that drop red
and not blue. Two more bits say whether marbles that share the run can win in two tilts.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace, scratch
from fastbfs.jit.bits import (
    count_bits,
    lowest_bit,
    shift_down,
    transposed,
    unsigned,
    without_lowest,
    wrapping_multiply,
)
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, load, look_up, permute, reinterpret, select, store, to_bits
from fastbfs.tilt.packed import FIRST_COLUMN, LAST_COLUMN, METADATA, WALLS, pieces_of
from fastbfs.tilt.search.spelling import spelled
from fastbfs.tilt.search.undecided import Undecided, move_up

LANES, MOST_RUNS, MOST_TILTS = 32, 31, 10
GROUP = 32  # boards that take turns, so that their work overlaps in the CPU

# The vectors of one board. In FIRSTS, LASTS and BEFORE, each half has a byte for each row, or each column.
FIRSTS, LASTS, BEFORE = range(3)  # the first and the last cell of each run, and the runs in earlier lines
RED_BYTE, BLUE_BYTE, HOLE_LINE_BYTE, ORDER_BYTE = range(8, 12)  # further on in each half of FIRSTS
END, SHORT_OF_END = 0, 2  # tables of two vectors each, for one side: where a marble ends, and one behind it
SIDE, AXIS = 4, 8  # from the tables for left or up to the others, and from even levels to odd ones
MOVES, OUTLOOK, STATES, VECTORS = 3, 19, 21, 36  # five sets of states: one for level 4, and four for level 6

# The bits of an outlook.
ONE_TILT, TWO_TILTS, RED_FIRST, BLUE_FIRST = 0x03, 0x3C, 0x40, 0x80

LANE_NUMBERS = np.tile(np.arange(16, dtype=np.int8), 2)
BIT_COUNTS = np.bitwise_count(LANE_NUMBERS).astype(np.int8)
BITS_UP_TO = ((2 << LANE_NUMBERS.astype(int)) - 1).astype(np.int8)
OTHER_HALF = np.array([2, 3, 0, 1], np.int64)

# The runs of red and of blue, and a byte whose top bit is set where red comes first in a run that they share.
States = tuple[Vector, Vector, Vector]


@dataclass(frozen=True)
class Runs(Workspace):
    vectors: Bytes
    playing: Words  # the boards of the group that have no answer yet


def runs_space() -> Runs:
    return Runs(scratch(GROUP * VECTORS * LANES, np.int8, zeroed=True), scratch(GROUP, np.int64))


@kernel
def search_runs(
    left: Undecided,
    count: int,
    tried: int,
    limit: int,
    fewest_runs: int,
    tracing: int,
    answers: Ints,
    space: Runs,
) -> int:
    """Answer the first `count` boards that are `left`. Returns how many still are, for the waves.

    Those are the boards with too few runs or too many, and those that may need more than MOST_TILTS. No board
    that is left can be won within `tried` tilts. If `tracing`, answers are `spelled`.
    """
    vectors, playing, kept = space.vectors, space.playing, 0
    for first in range(0, count, GROUP):
        boards, size, for_the_waves = 0, min(GROUP, count - first), 0
        for board in range(size):
            in_rows, in_columns = number_runs(left.records, first + board, vectors, board * VECTORS)
            fits = (in_rows | in_columns <= MOST_RUNS) & (in_rows + in_columns >= fewest_runs)
            playing[unsigned(boards)] = board
            boards, for_the_waves = boards + fits, for_the_waves | (not fits) << board
        for level in range(0, min(limit, MOST_TILTS), 2):
            before, boards = boards, 0
            for turn in range(before):
                board = playing[unsigned(turn)]
                if level <= 4:
                    advance(vectors, board * VECTORS, level)
                    if level + 2 <= tried:
                        boards += 1
                        continue
                ways = ways_at(vectors, board * VECTORS, level)
                is_won = to_bits(ways != 0) != 0
                answer = level + 2 - (to_bits(ways & ONE_TILT != 0) != 0)
                place = left.places[unsigned(first + board)]
                answers[unsigned(place)] = (is_won & (answer <= limit)) * (answer + 1) - 1
                if tracing and is_won and answer <= limit:
                    lanes = to_bits(ways & ways_for(answer) != 0)
                    answers[unsigned(place)] = trace(vectors, board * VECTORS, answer, lanes)
                playing[unsigned(boards)] = board
                boards += not is_won
        for turn in range(boards if limit > MOST_TILTS else 0):
            for_the_waves |= 1 << playing[unsigned(turn)]
        while for_the_waves:
            move_up(left, first + lowest_bit(for_the_waves), kept)
            kept, for_the_waves = kept + 1, without_lowest(for_the_waves)
    return kept


@kernel
def trace(vectors: Bytes, at: int, answer: int, lanes: int) -> int:
    """Spell a win, given the `lanes` that have one. The first of them has the sides up to level 4.

    Its state is then put in all lanes, which tell the next tilts apart in the same way.
    """
    vertical = int(lanes >> 16 != 0)
    level, half = answer - 1 & ~1, 16 * vertical
    lane = lowest_bit(lanes >> half)
    states, sides = in_all_lanes(states_at(vectors, at, 0), lane), lane >> 4 - min(level, 4)
    if level > 4:
        for made in range(0, level - 4, 2):
            states = two_tilts(vectors, at, made, states)
        lane = lowest_bit(to_bits(ways_to_win(vectors, at, states) & ways_for(answer) != 0) >> half)
        states, sides = in_all_lanes(states, lane), sides << level - 4 | lane >> 8 - level
    if answer & 1:
        goes_back = to_bits(ways_to_win(vectors, at, states) & 1 != 0) >> half & 1
        return spelled(answer, vertical, sides << 1 | 1 - goes_back)
    red, blue, _ = two_tilts(vectors, at, 0, states)
    return spelled(answer, vertical, sides << 2 | lowest_bit(to_bits((red == 0) & (blue != 0)) >> half) >> 2)


@inline
def ways_for(answer: int) -> int:
    return ONE_TILT if answer & 1 else 255 - ONE_TILT


@inline
def in_all_lanes(states: States, lane: int) -> States:
    return byte_of(states[0], lane), byte_of(states[1], lane), byte_of(states[2], lane)


@inline
def advance(vectors: Bytes, at: int, level: int) -> None:
    """Bring the board whose vectors begin at `at` to level 0, 2 or 4. Up to there, it needs one vector."""
    if level == 0:
        write_tables(vectors, at)
        firsts = vector_at(vectors, at + FIRSTS)
        states = byte_of(firsts, RED_BYTE), byte_of(firsts, BLUE_BYTE), byte_of(firsts, ORDER_BYTE)
    else:
        states = two_tilts(vectors, at, level - 2, states_at(vectors, at, 0))
    store_states(vectors, at, 0, states)


@inline
def two_tilts(vectors: Bytes, at: int, made: int, states: States) -> States:
    """Each bit of a lane's number, from the top, chooses the side of one tilt. `made` bits are used up."""
    lanes = load(LANE_NUMBERS, 0, LANES)
    for axis in range(2):
        back, forth = tilted(vectors, at, axis, 0, states), tilted(vectors, at, axis, 1, states)
        goes_back = lanes & 8 >> made + axis == 0
        states = select(goes_back, back[0], forth[0]), select(goes_back, back[1], forth[1]), back[2]
    return states


@inline
def ways_at(vectors: Bytes, at: int, level: int) -> Vector:
    """The ways to win from this level. Level 6 is made here, as four vectors, and level 8 is never stored."""
    if level <= 4:
        return ways_to_win(vectors, at, states_at(vectors, at, 0))
    ways = load(LANE_NUMBERS, 0, LANES) & 0
    for number in range(0 if level == 6 else 1, 1 if level == 6 else 5):
        states = states_at(vectors, at, number)
        for side in range(2):
            between = tilted(vectors, at, 0, side, states)
            for last_side in range(2):
                after = tilted(vectors, at, 1, last_side, between)
                if level == 6:
                    store_states(vectors, at, 1 + 2 * side + last_side, after)
                ways |= ways_to_win(vectors, at, after)
    return ways


@inline
def tilted(vectors: Bytes, at: int, axis: int, side: int, states: States) -> States:
    """Marbles that end in one run are in the order of the runs that they left, as runs are numbered."""
    (red, blue, order), tables = states, at + MOVES + axis * AXIS + side * SIDE
    red_follows = order >= 128 if side else order < 128
    behind = entries(vectors, tables + SHORT_OF_END, red)
    return (
        select((red == blue) & red_follows, behind, entries(vectors, tables + END, red)),
        select((red == blue) & ~red_follows, behind, entries(vectors, tables + END, blue)),
        red - blue,
    )


@inline
def ways_to_win(vectors: Bytes, at: int, states: States) -> Vector:
    red, blue, order = states
    if_shared = select(order >= 128, RED_FIRST, order & 0 | BLUE_FIRST)
    if_apart = ~entries(vectors, at + OUTLOOK, blue) & (ONE_TILT | TWO_TILTS)
    return entries(vectors, at + OUTLOOK, red) & select(red == blue, if_shared, if_apart)


@inline
def number_runs(records: Table, index: int, vectors: Bytes, at: int) -> tuple[int, int]:
    """Write FIRSTS, LASTS and BEFORE. Returns how many runs there are along each axis."""
    red, blue, hole = pieces_of(records[unsigned(index), METADATA])
    floor = ~(records[unsigned(index), WALLS] | 1 << hole)
    return (
        number_axis(floor, red, blue, hole, vectors, at * LANES),
        number_axis(transposed(floor), across(red), across(blue), across(hole), vectors, at * LANES + 16),
    )


@inline
def number_axis(floor: int, red: int, blue: int, hole: int, vectors: Bytes, at: int) -> int:
    firsts = floor & ~(floor << 1 & ~FIRST_COLUMN)
    counts = (firsts | shift_down(firsts, 1)) & 0x5555555555555555  # no two firsts touch
    counts = (counts & 0x3333333333333333) + (counts >> 2 & 0x3333333333333333)
    so_far = wrapping_multiply(counts + (counts >> 4) & 0x0F0F0F0F0F0F0F0F, FIRST_COLUMN)
    red_run, blue_run = count_bits(firsts << 63 - red), count_bits(firsts << 63 - blue)
    store(vectors, at + FIRSTS * LANES, firsts)
    store(
        vectors,
        at + FIRSTS * LANES + RED_BYTE,
        (red - blue) << 24 | hole >> 3 << 16 | blue_run << 8 | red_run,
    )
    store(vectors, at + LASTS * LANES, floor & ~(shift_down(floor, 1) & ~LAST_COLUMN))
    store(vectors, at + BEFORE * LANES, so_far << 8)
    return so_far >> 56


@inline
def write_tables(vectors: Bytes, at: int) -> None:
    """A run is in each lane: first the numbers 0 to 15, and then 16 to 31."""
    firsts, before = vector_at(vectors, at + FIRSTS), vector_at(vectors, at + BEFORE)
    hole_line = byte_of(firsts, HOLE_LINE_BYTE)
    for part in range(2):
        run = load(LANE_NUMBERS, 0, LANES) + 16 * part
        line = one_tilt = run & 0
        for step in (4, 2, 1):  # a binary search for the row or column that has the run
            line |= select(look_up(line | step, before) - run >= 128, step, run & 0)
        earlier = run - look_up(line, before) - 1  # runs in that line
        for side in range(2):
            place = nth_place(look_up(line, vector_at(vectors, at + FIRSTS + side)), earlier)
            outward = 2 * side - 1
            falls = (line == hole_line) & (place + outward == swapped(hole_line)) | (run == 0)
            for table, stop in ((END, place), (SHORT_OF_END, place - outward)):
                reached = select(falls, 0, run_across(swapped(firsts), swapped(before), line, stop))
                number = at + MOVES + side * SIDE + table + part
                store(vectors, number * LANES, reached)
                store(vectors, (number + AXIS) * LANES, swapped(reached))
            one_tilt |= select(falls, 1 << side, run & 0)
        store(vectors, (at + OUTLOOK + part) * LANES, one_tilt)
    write_outlook(vectors, at)


@inline
def write_outlook(vectors: Bytes, at: int) -> None:
    """Add the ways of two tilts to the outlook, which has those of one tilt already."""
    low, high = swapped(vector_at(vectors, at + OUTLOOK)), swapped(vector_at(vectors, at + OUTLOOK + 1))
    for part in range(2):
        tables = at + MOVES + part
        back = look_up(vector_at(vectors, tables + END), low, high)
        back_short = look_up(vector_at(vectors, tables + SHORT_OF_END), low, high)
        forth = look_up(vector_at(vectors, tables + SIDE + END), low, high)
        forth_short = look_up(vector_at(vectors, tables + SIDE + SHORT_OF_END), low, high)
        outlook = vector_at(vectors, at + OUTLOOK + part) | back << 2 | forth << 4
        outlook |= select(back & ~back_short | forth_short & ~forth == 0, 0, back & 0 | RED_FIRST)
        outlook |= select(back_short & ~back | forth & ~forth_short == 0, 0, back & 0 | BLUE_FIRST)
        store(vectors, (at + OUTLOOK + part) * LANES, outlook)


@inline
def nth_place(cells: Vector, earlier: Vector) -> Vector:
    """The number of the set bit that has that many set bits below it. A line has four runs at most."""
    for skipped in range(3):
        cells &= cells - select(skipped - earlier >= 128, 1, cells & 0)
    return bit_counts(cells - 1 & ~cells)


@inline
def run_across(firsts: Vector, before: Vector, line: Vector, place: Vector) -> Vector:
    """A cell's run along the other axis. `firsts` and `before` are those of that axis."""
    return look_up(place, before) + bit_counts(
        look_up(place, firsts) & look_up(line, load(BITS_UP_TO, 0, LANES))
    )


@inline
def bit_counts(cells: Vector) -> Vector:
    counts = load(BIT_COUNTS, 0, LANES)
    return look_up(cells & 15, counts) + look_up(cells >> 4, counts)


@inline
def across(cell: int) -> int:
    return cell >> 3 | (cell & 7) << 3


@inline
def swapped(halves: Vector) -> Vector:
    return reinterpret(permute(reinterpret(halves, 64), load(OTHER_HALF, 0, 4)), 8)


@inline
def byte_of(halves: Vector, number: int) -> Vector:
    """That byte of each half, in all of its lanes."""
    return look_up(halves & 0 | number, halves)


@inline
def vector_at(vectors: Bytes, number: int) -> Vector:
    return load(vectors, number * LANES, LANES)


@inline
def entries(vectors: Bytes, table: int, runs: Vector) -> Vector:
    return look_up(runs, vector_at(vectors, table), vector_at(vectors, table + 1))


@inline
def states_at(vectors: Bytes, at: int, number: int) -> States:
    at += STATES + 3 * number
    return vector_at(vectors, at), vector_at(vectors, at + 1), vector_at(vectors, at + 2)


@inline
def store_states(vectors: Bytes, at: int, number: int, states: States) -> None:
    for part in range(3):
        store(vectors, (at + STATES + 3 * number + part) * LANES, states[part])
