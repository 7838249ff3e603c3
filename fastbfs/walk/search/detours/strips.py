"""One step of Hadlock's search, for 64 cells at once.

A *strip* is 64 cells of a row, a bit each, with the leftmost in bit 0. It has these words:

    0 to 5                  the cells where each join (joins.py) is safe
    OWNER                   the search that the joins are for; they are computed on its first visit
    GONE + direction        the cells that some walk has left in that direction
    ARRIVED + direction     the cells that walks have entered going that way, and not yet left
    WAITING                 all arrivals together, so not 0 while the strip is in a queue

ARRIVED and WAITING come twice, ROUND apart: for this round and for the next.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words, Workspace, scratch
from fastbfs.jit.bits import reverse_bits, shift_down, unsigned, wrapping_add
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import load
from fastbfs.model.moves import DOWN, LEFT, RIGHT, UP
from fastbfs.walk.search.joins import ACROSS, Four, Six, able_to_leave, around, join_bits
from fastbfs.walk.search.routes import WIDEST_UPRIGHT

OWNER = 6
GONE = 7
ARRIVED = 11
WAITING = 15
ROUND = 5
STRIP_WORDS = ARRIVED + 2 * ROUND
COPY_PITCH = 128


@inline
def prepare(strip: Words, owner: int, pool: Bytes, at: int, pitch: int, k: int) -> None:
    """Compute the joins of the cells from `pool[at]` on. Lanes past the row's end lie behind its wall."""
    cells = around(pool, at, pitch, load(pool, at, 64))
    strip[0], strip[1], strip[2], strip[3], strip[4], strip[5] = join_bits(cells, k)
    strip[OWNER] = owner
    for direction in range(4):
        strip[GONE + direction] = 0


@inline
def copy_columns(pool: Bytes, at: int, pitch: int, rows_left: int, copied: Bytes) -> int:
    """Copy what `prepare` reads for a strip that runs down from `pool[at]`. Returns where it starts."""
    first = COPY_PITCH + 1
    copied[first - 1] = pool[at - pitch]
    copied[first + min(rows_left, 64)] = pool[at + min(rows_left, 64) * pitch]
    for row in range(min(rows_left, 64)):
        for side in range(-1, 2):
            copied[unsigned(first + side * COPY_PITCH + row)] = pool[unsigned(at + row * pitch + side)]
    return first


@inline
def joins_in(strip: Words) -> Six:
    return strip[0], strip[1], strip[2], strip[3], strip[4], strip[5]


@inline
def take_arrivals(strip: Words, now: int) -> Four:
    at = ARRIVED + (now & 7)  # the mask shows LLVM that no index is negative
    arrived = strip[at + LEFT], strip[at + RIGHT], strip[at + UP], strip[at + DOWN]
    for word in range(ROUND):
        strip[at + word] = 0
    return arrived


@inline
def run_on(leaving: int, straight: int, free: int) -> int:
    """The cells `leaving` to the right, and those that walks then cross `straight`, by `free` steps.

    Adding a bit to a run of ones carries to the run's end, and flips exactly the bits on the way.
    """
    track = straight & free << 1
    entered = leaving << 1 & track
    return leaving | ((wrapping_add(track, entered) ^ track | entered) & track)


@inline
def cross(strip: Words, arrived: Four, free_left: int, free_right: int) -> tuple[Four, Four]:
    """Where walks arrive in this strip, free steps along it included, and where they newly leave."""
    joins = joins_in(strip)
    right = run_on(able_to_leave(joins, arrived, RIGHT), joins[ACROSS], free_right) & ~strip[GONE + RIGHT]
    left = able_to_leave(joins, arrived, LEFT)
    if free_left:
        left = reverse_bits(run_on(reverse_bits(left), reverse_bits(joins[ACROSS]), reverse_bits(free_left)))
    left &= ~strip[GONE + LEFT]
    arrived = (
        arrived[LEFT] | shift_down(left & free_left, 1),
        arrived[RIGHT] | (right & free_right) << 1,
        arrived[UP],
        arrived[DOWN],
    )
    up = able_to_leave(joins, arrived, UP) & ~strip[GONE + UP]
    leaving = left, right, up, able_to_leave(joins, arrived, DOWN) & ~strip[GONE + DOWN]
    for direction in range(4):
        strip[GONE + direction] |= leaving[direction]
    return arrived, leaving


@dataclass(frozen=True)
class Sweeps(Workspace):
    strips: Table
    turns: Words  # eight words for each strip
    queues: Table  # a strip is in each at most once
    copied: Bytes  # three columns of an upright grid, laid out as rows
    searches: Words  # how many there have been: this shows if a strip is left over from an earlier search


@inline
def is_upright(rows: int, cols: int) -> bool:
    """Whether strips should run down the columns, as if the grid were mirrored in its diagonal."""
    return cols < WIDEST_UPRIGHT and rows > 2 * cols


@inline
def strips_in(rows: int, cols: int) -> int:
    across, along = (cols, rows) if is_upright(rows, cols) else (rows, cols)
    return (across + 2) * ((along + 63) >> 6)


def sweeps_for(strips: int) -> Sweeps:
    return Sweeps(
        scratch((strips, STRIP_WORDS), np.int64, zeroed=True),
        scratch(strips * 8, np.int64),
        scratch((3, 1 << strips.bit_length()), np.int64),
        scratch(3 * COPY_PITCH, np.int8),
        np.zeros(1, np.int64),
    )
