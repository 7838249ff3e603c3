"""The search on runs, for CPUs that look up 16 bytes at a time (AVX2, SSSE3 and NEON).

Each half of a vector has its own tables, with the runs of one axis numbered from 1. The halves swap tables
after each tilt. Within a half, the four bits of a lane's number are the sides of the first four tilts.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit import cpu
from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace, scratch
from fastbfs.jit.bits import count_bits, lowest_bit, shift_down, transposed, unsigned, wrapping_multiply
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel, kernel_if
from fastbfs.jit.vectors import Vector, load, look_up, permute, reinterpret, select, store, to_bits
from fastbfs.tilt.packed import FIRST_COLUMN, METADATA, WALLS, pieces_of
from fastbfs.tilt.search.runs.rules import (
    GROUP,
    MOST_RUNS,
    MOST_TILTS,
    Ends,
    States,
    across,
    after_tilt,
    answer_at,
    firsts_of,
    keep_for_the_waves,
    lanes_that_have_won,
    lanes_that_win,
    lasts_of,
    outlook_of,
    red_follows,
    winning_ways,
)
from fastbfs.tilt.search.spelling import spelled
from fastbfs.tilt.search.undecided import Undecided

LANES = 32

# The vectors of one board. In FIRSTS, LASTS and BEFORE, each half has a byte for each row, or each column.
FIRSTS, LASTS, BEFORE = range(3)  # the first and the last cell of each run, and the runs in earlier lines
RED_BYTE, BLUE_BYTE, HOLE_LINE_BYTE, ORDER_BYTE = range(8, 12)  # further on in each half of FIRSTS
END, SHORT_OF_END = 0, 2  # tables of two vectors each, for one side: where a marble ends, and one behind it
SIDE, AXIS = 4, 8  # from the tables for left or up to the others, and from even levels to odd ones
MOVES, OUTLOOK, STATES, VECTORS = 3, 19, 21, 36  # five sets of states: one for level 4, and four for level 6

LANE_NUMBERS = np.tile(np.arange(16, dtype=np.int8), 2)
BIT_COUNTS = np.bitwise_count(LANE_NUMBERS).astype(np.int8)
BITS_UP_TO = ((2 << LANE_NUMBERS.astype(int)) - 1).astype(np.int8)
OTHER_HALF = np.array([2, 3, 0, 1], np.int64)


@dataclass(frozen=True)
class Runs(Workspace):
    vectors: Bytes
    playing: Words  # the boards of the group that have no answer yet


def runs_space() -> Runs:
    return Runs(scratch(GROUP * VECTORS * LANES, np.int8, zeroed=True), scratch(GROUP, np.int64))


@kernel_if(cpu.may_be_narrow)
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
                answer, place = answer_at(level, ways, limit), unsigned(left.places[unsigned(first + board)])
                answers[place] = answer
                if tracing and answer > 0:
                    answers[place] = trace(vectors, board * VECTORS, answer, lanes_that_win(ways, answer))
                playing[unsigned(boards)] = board
                boards += answer < 0
        for turn in range(boards if limit > MOST_TILTS else 0):
            for_the_waves |= 1 << playing[unsigned(turn)]
        kept = keep_for_the_waves(left, first, for_the_waves, kept)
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
        lane = lowest_bit(lanes_that_win(ways_to_win(vectors, at, states), answer) >> half)
        states, sides = in_all_lanes(states, lane), sides << level - 4 | lane >> 8 - level
    if answer & 1:
        goes_back = to_bits(ways_to_win(vectors, at, states) & 1 != 0) >> half & 1
        return spelled(answer, vertical, sides << 1 | 1 - goes_back)
    wins = lanes_that_have_won(two_tilts(vectors, at, 0, states))
    return spelled(answer, vertical, sides << 2 | lowest_bit(wins >> half) >> 2)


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
    tables, (red, blue, _) = at + MOVES + axis * AXIS + side * SIDE, states
    red_ends = entries(vectors, tables + END, red), entries(vectors, tables + SHORT_OF_END, red)
    return after_tilt(states, red_follows(states, side), red_ends, entries(vectors, tables + END, blue))


@inline
def ways_to_win(vectors: Bytes, at: int, states: States) -> Vector:
    red, blue, _ = states
    return winning_ways(states, entries(vectors, at + OUTLOOK, red), entries(vectors, at + OUTLOOK, blue))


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
    firsts = firsts_of(floor)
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
    store(vectors, at + LASTS * LANES, lasts_of(floor))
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
        back = ways_after(vectors, at + MOVES + part, low, high)
        forth = ways_after(vectors, at + MOVES + part + SIDE, low, high)
        outlook = outlook_of(vector_at(vectors, at + OUTLOOK + part), back, forth)
        store(vectors, (at + OUTLOOK + part) * LANES, outlook)


@inline
def ways_after(vectors: Bytes, tables: int, low: Vector, high: Vector) -> Ends:
    end, short_of_end = vector_at(vectors, tables + END), vector_at(vectors, tables + SHORT_OF_END)
    return look_up(end, low, high), look_up(short_of_end, low, high)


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
