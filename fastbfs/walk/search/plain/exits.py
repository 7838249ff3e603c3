"""The plain search's table: for each cell, the steps out of it that are safe and not yet taken.

An entry has a nibble for each direction of arrival, and in it a bit for each direction of leaving:

    arriving   down    up      right   left
    leaving    D.RL    .URL    DUR.    DU.L        a dot would be a step straight back

The table is filled as the search spreads, in one *band* of cells. STOP, which no real entry can be, marks
the goal and a row's worth of cells on either side of the band. A *slot* is a cell's place in the table.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Shorts
from fastbfs.jit.bits import bit_length, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import interleave, load, select, store, to_bits
from fastbfs.model.moves import DOWN, LEFT, RIGHT, UP
from fastbfs.walk.search.joins import around, joins_of

STOP = -1
STRIDE = 32  # cells filled at once
EVERY_ARRIVAL = 0x1111
STOPS = np.full(STRIDE, STOP, np.int16)
L, R, U, D = (1 << direction for direction in (LEFT, RIGHT, UP, DOWN))


@inline
def slots_for(rows: int, cols: int) -> int:
    return (rows + 2) * (cols + 1) + 8 * STRIDE


@inline
def first_slot(pitch: int) -> int:
    """The slot of the grid's first cell. It leaves room for a row of STOP, and for a vector before that."""
    return (pitch + 2 * STRIDE) & -STRIDE


@inline
def fill(exits: Shorts, start: int, stop: int, pool: Bytes, at: int, pitch: int, k: int) -> None:
    """Fill `exits[start:stop]`, for the cells from `pool[at]` on."""
    for slot in range(start, stop, STRIDE):
        cell = at + slot - start
        here = load(pool, cell, STRIDE)
        across, upright, left_up, left_down, right_up, right_down = joins_of(
            around(pool, cell, pitch, here), k
        )
        none = here & 0
        # A walk that arrives going left has come from the cell on the right, and so on.
        level = (
            select(across, L | R << 4, none)
            | select(right_up, U, none)
            | select(right_down, D, none)
            | select(left_up, U << 4, none)
            | select(left_down, D << 4, none)
        )
        steep = (
            select(upright, U | D << 4, none)
            | select(left_down, L, none)
            | select(right_down, R, none)
            | select(left_up, L << 4, none)
            | select(right_up, R << 4, none)
        )
        store(exits, slot, interleave(level, steep))


@inline
def fence(exits: Shorts, start: int, pitch: int) -> None:
    """A row's worth of STOP, in whole strides."""
    for slot in range(start, start + pitch, STRIDE):
        store(exits, slot, load(STOPS, 0, STRIDE))


@inline
def tunnel_ahead(exits: Shorts, slot: int, arrival: int, step: int, most: int) -> int:
    """For how many cells, up to `most`, a walk can only go straight on, and no other can join it."""
    relevant, straight = 15 << 4 * arrival | EVERY_ARRIVAL << arrival, 1 << 5 * arrival
    length = 0
    if arrival >= UP:
        while length < most and exits[unsigned(slot)] & relevant == straight:
            slot, length = slot + step, length + 1
        return length
    while length < most:
        first = slot + length if arrival == RIGHT else slot - length - (STRIDE - 1)
        others = to_bits(load(exits, first, STRIDE) & relevant != straight)
        if others:
            return min(
                length + (lowest_bit(others) if arrival == RIGHT else STRIDE - bit_length(others)), most
            )
        length += STRIDE
    return most
