"""The search on runs, for CPUs that can look up 64 bytes at once. wide_tables.py says how runs are numbered.

The number of a lane says which tilts it makes:

    bit 5       4 ......... 0
    vertical    the sides of the first five tilts
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit import cpu
from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import has_bit, low_bits, lowest_bit, shift_down, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel, kernel_if
from fastbfs.jit.vectors import Vector, look_up_wide, select
from fastbfs.tilt.search.runs.backward import Sweeping, backward_space, sweep_backward
from fastbfs.tilt.search.runs.rules import (
    GROUP,
    MOST_TILTS,
    Ends,
    States,
    after_tilt,
    answer_at,
    keep_for_the_waves,
    lanes_that_have_won,
    lanes_that_win,
    outlook_of,
    red_follows,
    winning_ways,
)
from fastbfs.tilt.search.runs.wide_tables import (
    END,
    HALF,
    LANES,
    MASKS,
    SHORT_OF_END,
    START,
    TABLES,
    in_all_words,
    lane_numbers,
    put,
    vector_at,
    write_masks,
    write_tables,
)
from fastbfs.tilt.search.spelling import spelled
from fastbfs.tilt.search.undecided import Undecided

# The vectors of one board, after its tables. A level up to 4 takes three, and level 6 twice as many.
OUTLOOK = TABLES
STATES = TABLES + 1
STATES_AT_6 = TABLES + 4
VECTORS = TABLES + 10


@dataclass(frozen=True)
class WideRuns(Workspace):
    vectors: Bytes
    masks: Words
    backward: Sweeping
    playing: Words  # the boards of the group that have no answer yet
    winners: Words  # those that the last level has won
    winning_lanes: Words  # of each winner


def wide_runs_space() -> WideRuns:
    vectors = scratch(GROUP * VECTORS * LANES, np.int8)
    masks = scratch(MASKS * GROUP, np.int64)
    return WideRuns(vectors, masks, backward_space(), *scratch((3, GROUP), np.int64))


@kernel_if(cpu.may_be_wide)
def search_wide_runs(
    left: Undecided,
    count: int,
    tried: int,
    limit: int,
    fewest_runs: int,
    tracing: int,
    answers: Ints,
    space: WideRuns,
) -> int:
    """Answer the first `count` boards that are `left`. Returns how many still are, for the waves.

    The arguments are those of `narrow.search_runs`. Each step is a loop of its own over a group, because one
    loop for all would wait on its own results.
    """
    vectors, playing, kept = space.vectors, space.playing, 0
    for first in range(0, count, GROUP):
        size, places = min(GROUP, count - first), left.places[first:]
        boards = for_the_waves = 0
        for board in range(0, size, 8):
            for_the_waves |= write_masks(left, first + board, fewest_runs, space.masks, board) << board
        for_the_waves &= low_bits(size)
        for board in range(size):
            playing[unsigned(boards)] = board
            boards += 1 - has_bit(for_the_waves, board)
        for turn in range(boards):
            write_tables(space.masks, playing[turn], vectors, playing[turn] * VECTORS)
        for turn in range(boards):
            write_outlook(vectors, playing[turn] * VECTORS)
            write_start(space.masks, playing[turn], vectors, playing[turn] * VECTORS)
        for level in range(0, min(limit, MOST_TILTS), 2):
            for turn in range(boards if 0 < level <= 4 else 0):
                advance(vectors, playing[turn] * VECTORS, level)
            if level + 2 <= tried:
                continue
            before, boards = boards, 0
            for turn in range(before):
                board = playing[unsigned(turn)]
                ways = ways_at(vectors, board * VECTORS, level)
                answer = answers[unsigned(places[unsigned(board)])] = answer_at(level, ways, limit)
                if tracing:
                    space.winners[unsigned(turn - boards)] = board
                    space.winning_lanes[unsigned(turn - boards)] = lanes_that_win(ways, answer)
                playing[unsigned(boards)] = board
                boards += answer < 0
            if tracing:
                trace(before - boards, level, places, answers, space)
        if boards and limit > MOST_TILTS:
            deep = 0
            for turn in range(boards):
                deep |= 1 << playing[turn]
            for_the_waves |= sweep_backward(
                deep, vectors, VECTORS, space.masks, limit, tracing, places, answers, space.backward
            )
        kept = keep_for_the_waves(left, first, for_the_waves, kept)
    return kept


@kernel
def trace(winners: int, level: int, places: Ints, answers: Ints, space: WideRuns) -> int:
    """Spell the wins from this level. A board's first winning lane has the sides up to level 4.

    The state of that lane is then put in all lanes, whose six bits choose the sides of the other tilts.
    """
    vectors, known = space.vectors, min(level, 4)
    for turn in range(winners):
        board, lanes = space.winners[turn], space.winning_lanes[turn]
        at, place = board * VECTORS, unsigned(places[unsigned(board)])
        answer, vertical = answers[place], int(shift_down(lanes, HALF) != 0)
        lane = lowest_bit(shift_down(lanes, HALF * vertical))
        states = in_all_lanes(states_at(vectors, at + STATES), HALF * vertical + lane)
        wins = 0
        for made in range(level + 2 - known):
            states = tilted_by_lane(vectors, at, 5 - made, states)
            wins = wins or lanes_that_have_won(states)
        sides = (lane >> 5 - known) << 6 | lowest_bit(wins)
        answers[place] = spelled(answer, vertical, sides >> known + 6 - answer)
    return 0


@inline
def write_start(masks: Words, board: int, vectors: Bytes, at: int) -> None:
    start, own_bytes = in_all_words(masks, START * GROUP + board), lane_numbers() >> 5 << 2
    for part in range(3):
        put(vectors, at + STATES + part, look_up_wide(own_bytes + part, start))


@inline
def write_outlook(vectors: Bytes, at: int) -> None:
    one_tilt = lane_numbers() & 0
    for side in range(2):
        one_tilt |= select(vector_at(vectors, at + END + side) == 0, 1 << side, one_tilt & 0)
    back, forth = ways_after(vectors, at, 0, one_tilt), ways_after(vectors, at, 1, one_tilt)
    put(vectors, at + OUTLOOK, outlook_of(one_tilt, back, forth))


@inline
def ways_after(vectors: Bytes, at: int, side: int, one_tilt: Vector) -> Ends:
    end, short_of_end = vector_at(vectors, at + END + side), vector_at(vectors, at + SHORT_OF_END + side)
    return look_up_wide(end, one_tilt), look_up_wide(short_of_end, one_tilt)


@inline
def advance(vectors: Bytes, at: int, level: int) -> None:
    """Bring the board whose vectors begin at `at` to level 2 or 4."""
    states = states_at(vectors, at + STATES)
    for more in range(2):
        states = tilted_by_lane(vectors, at, 6 - level - more, states)
    store_states(vectors, at + STATES, states)


@inline
def ways_at(vectors: Bytes, at: int, level: int) -> Vector:
    """The ways to win from this level. Level 6 is made here, and level 8 is never stored."""
    states = states_at(vectors, at + STATES)
    if level <= 4:
        return ways_to_win(vectors, at, states)
    ways = states[0] & 0
    if level == 6:
        states = tilted_by_lane(vectors, at, 0, states)
        for side in range(2):
            after = tilted(vectors, at, side, states)
            store_states(vectors, at + STATES_AT_6 + 3 * side, after)
            ways |= ways_to_win(vectors, at, after)
        return ways
    for number in range(2):
        for side in range(2):
            between = tilted(vectors, at, side, states_at(vectors, at + STATES_AT_6 + 3 * number))
            for last_side in range(2):
                ways |= ways_to_win(vectors, at, tilted(vectors, at, last_side, between))
    return ways


@inline
def tilted(vectors: Bytes, at: int, side: int, states: States) -> States:
    ends, shorts = vector_at(vectors, at + END + side), vector_at(vectors, at + SHORT_OF_END + side)
    red_ends = look_up_wide(states[0], ends), look_up_wide(states[0], shorts)
    return after_tilt(states, red_follows(states, side), red_ends, look_up_wide(states[1], ends))


@inline
def tilted_by_lane(vectors: Bytes, at: int, bit: int, states: States) -> States:
    """That bit of a lane's number is its side. As bit 6 of an index, it chooses between two tables."""
    sides = select(lane_numbers() & 1 << bit == 0, states[0] & 0, LANES)
    reds, blues = states[0] | sides, states[1] | sides
    red_ends = entries(vectors, at + END, reds), entries(vectors, at + SHORT_OF_END, reds)
    red_is_behind = states[2] ^ sides << 1 < 128
    return after_tilt(states, red_is_behind, red_ends, entries(vectors, at + END, blues))


@inline
def ways_to_win(vectors: Bytes, at: int, states: States) -> Vector:
    outlook = vector_at(vectors, at + OUTLOOK)
    return winning_ways(states, look_up_wide(states[0], outlook), look_up_wide(states[1], outlook))


@inline
def in_all_lanes(states: States, lane: int) -> States:
    chosen = states[0] & 0 | lane
    return look_up_wide(chosen, states[0]), look_up_wide(chosen, states[1]), look_up_wide(chosen, states[2])


@inline
def entries(vectors: Bytes, table: int, indices: Vector) -> Vector:
    return look_up_wide(indices, vector_at(vectors, table), vector_at(vectors, table + 1))


@inline
def states_at(vectors: Bytes, at: int) -> States:
    return vector_at(vectors, at), vector_at(vectors, at + 1), vector_at(vectors, at + 2)


@inline
def store_states(vectors: Bytes, at: int, states: States) -> None:
    for part in range(3):
        put(vectors, at + part, states[part])
