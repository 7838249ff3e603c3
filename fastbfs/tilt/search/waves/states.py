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

from fastbfs.jit.arrays import Bytes, Ints, Spares, Words, Workspace, scratch
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector

WAVE, LANES = 32, 8
BLUE, VERTICAL = 16, 1 << 15
BOTH = 1 << BLUE | 1  # multiply by this to put one number in both marbles' fields
MOST_CELL_BITS, MOST_STAMPED_BITS = 12, 6
SEEN_BITS = 1 << 2 * MOST_CELL_BITS  # one board of the largest size, or a wave of smaller ones
FIRST_CAPACITY = 2**18  # enough for any wave of small boards
SPARE_LETTERS = 2**20

WaveShape = tuple[int, int]  # a wave's row bits and column bits


@dataclass(frozen=True)
class Waves(Workspace):
    rolls: Bytes  # small boards: how far a marble rolls from each cell (rolls.py)
    lines: Words  # large boards: the walls of each row and column
    holes: Ints  # large boards: the hole's line and place, along each axis
    seen: Words  # the states met so far, a bit each (seen.py)
    stamps: Bytes  # the same for small boards, a byte each
    clock: Words  # the current stamp, and how much of `stamps` is in use
    queue: Ints  # every level so far
    links: Ints  # the tilt that led to each queued state
    found: Ints  # where each tilt of the current level leads, or 0
    picked: Ints  # the states in `found` whose boards have no answer yet
    picks: Ints  # the link of each picked state
    marks: Bytes  # what the set of seen states held for each picked state
    wins: Ints  # the current level's winning links
    last_links: Ints  # each board's first winning link
    letters: Bytes  # the moves of the boards solved in one call
    letters_used: Words


def waves_for(capacity: int) -> Waves:
    """Room for `capacity` states in a wave."""
    queue, links, found, picks, picked, wins = (scratch(capacity + 4 * LANES, np.int32) for _ in range(6))
    return Waves(
        rolls=scratch(WAVE * 128 + LANES, np.int8),
        lines=scratch(WAVE * 128, np.int64, zeroed=True),
        holes=scratch(WAVE * 2, np.int32),
        seen=scratch(SEEN_BITS // 64, np.int64, zeroed=True),
        stamps=scratch(WAVE << 2 * MOST_STAMPED_BITS, np.int8, zeroed=True),
        clock=np.zeros(2, np.int64),
        queue=queue,
        links=links,
        found=found,
        picks=picks,
        picked=picked,
        marks=scratch(len(picks), np.int8),
        wins=wins,
        last_links=scratch(WAVE, np.int32),
        letters=scratch(capacity + SPARE_LETTERS, np.int8),
        letters_used=np.zeros(1, np.int64),
    )


@inline
def board_of(state: Vector, shape: WaveShape) -> Vector:
    return state >> BLUE + shape[0] + shape[1]


WAVE_SPACES = Spares(lambda: waves_for(FIRST_CAPACITY))
