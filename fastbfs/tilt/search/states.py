"""How the search packs a state, and the memory that it works in.

A *wave* is up to 32 boards that are searched together. A *cell* is `row << column bits | column`, counted
inside the border, with as many bits as the wave's largest board needs. A *state* is an int32:

    board << cell bits | blue    vertical          red
    31 ...................... 16    15      14 ....... 0        0 is no state: both marbles are on one cell

Red and blue lie 16 bits apart, so that one addition moves both. `vertical` is the axis to tilt along next.
A *link* is a tilt of a queued state: `place in the queue << 1 | side`, where side 0 is left or up.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.core.threads import per_thread
from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector

WAVE, LANES = 32, 8
BLUE, VERTICAL = 16, 1 << 15
BOTH = 1 << BLUE | 1  # times a number, that number for each marble
MOST_CELL_BITS = 12
SEEN_BITS = 1 << 2 * MOST_CELL_BITS  # one board of the largest size, or a wave of smaller ones
FIRST_CAPACITY = 2**18  # enough for any wave of small boards
SPARE_LETTERS = 2**18

Shape = tuple[int, int]  # a wave's row bits and column bits


@dataclass(frozen=True)
class Waves(Workspace):
    rolls: Bytes  # for small boards; see rolls.py
    lines: Words  # for large ones, and
    holes: Ints
    seen: Words  # a bit for each state, whichever its axis; all clear between waves
    queue: Ints  # every level so far
    links: Ints  # the tilt that led to each queued state
    found: Ints  # where each tilt of the current level leads, or 0
    picks: Ints  # the places in `found` that are worth a look
    picked: Ints  # for each pick, its state
    fresh: Bytes  # and whether that is new
    wins: Ints  # the current level's winning links
    last_links: Ints  # each board's first winning link
    letters: Bytes  # the moves of the boards solved in one call


def waves_for(capacity: int) -> Waves:
    """Room for `capacity` states in a wave."""
    queue, links, found, picks, picked, wins = (scratch(capacity + 4 * LANES, np.int32) for _ in range(6))
    return Waves(
        rolls=scratch(WAVE * 128 + LANES, np.int8),
        lines=scratch(WAVE * 128, np.int64, zeroed=True),
        holes=scratch(WAVE * 2, np.int32),
        seen=scratch(SEEN_BITS // 64, np.int64, zeroed=True),
        queue=queue,
        links=links,
        found=found,
        picks=picks,
        picked=picked,
        fresh=scratch(len(picks), np.int8),
        wins=wins,
        last_links=scratch(WAVE, np.int32),
        letters=scratch(capacity + SPARE_LETTERS, np.int8),
    )


@inline
def board_of(state: Vector, shape: Shape) -> Vector:
    return state >> BLUE + shape[0] + shape[1]


@inline
def seen_word(state: int, shape: Shape) -> int:
    """Which word of `seen` has the state's bit, `state & 63`. A cell has at least six bits."""
    cell_bits = shape[0] + shape[1]
    return unsigned(state >> BLUE << cell_bits - 6 | (state & (1 << cell_bits) - 1) >> 6)


@inline
def queue_start(space: Waves, board: int, red: int, blue: int, shape: Shape, first_axis: int) -> None:
    """A start is queued once for each axis. Of equally short solutions, one along `first_axis` is found."""
    state = (board << shape[0] + shape[1] | blue) << BLUE | red
    space.queue[unsigned(2 * board)] = state | first_axis
    space.queue[unsigned(2 * board + 1)] = state | first_axis ^ VERTICAL
    space.seen[seen_word(state, shape)] = 1 << (red & 63)


own_waves = per_thread(lambda: waves_for(FIRST_CAPACITY))
