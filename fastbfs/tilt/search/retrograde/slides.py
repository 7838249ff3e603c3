"""Where a marble ends from every cell of a small board, for retrograde analysis.

A marble alone rolls to an *end*: `cell << 1`, plus 1 where that cell is the hole. A board's *slides* hold
the four ends of each of its 64 cells, a byte each:

    slides[cell] = down << 24 | up << 16 | right << 8 | left

A direction is that byte's number, so 0 and 1 are one axis and 2 and 3 the other.
"""

import numpy as np

from fastbfs.jit.arrays import Ints
from fastbfs.jit.bits import shift_down
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import (
    from_bits,
    interleave,
    load,
    max_before,
    min_after,
    select,
    store,
)
from fastbfs.tilt.packed import FIRST_COLUMN, FIRST_ROW, LAST_COLUMN, LAST_ROW

DROPS = 1
STEPS = (-1, 1, -8, 8)
PLAIN_ENDS = np.arange(64, dtype=np.int8) << 1


@inline
def stops_of(walls: int) -> tuple[int, int, int, int]:
    """For each direction, the cells with a wall or the border next that way."""
    return (
        walls << 1 | FIRST_COLUMN,
        shift_down(walls, 1) | LAST_COLUMN,
        walls << 8 | FIRST_ROW,
        shift_down(walls, 8) | LAST_ROW,
    )


@inline
def write_slides(slides: Ints, at: int, walls: int, hole: int) -> None:
    """Fill `slides[at : at + 64]`, a lane for each cell.

    Ends grow with the cell's number, so the nearest one to the left is the largest so far. Each line
    starts with a stop, which hides the lines before it.
    """
    holes = 1 << hole
    plain = load(PLAIN_ENDS, 0, 64)
    ends = select(from_bits(holes, 64), plain | DROPS, plain)
    stops = stops_of(walls)
    left = max_before(select(from_bits(stops[0] | holes, 64), ends, 0), 1)
    right = min_after(select(from_bits(stops[1] | holes, 64), ends, 255), 1)
    up = max_before(select(from_bits(stops[2] | holes, 64), ends, 0), 8)
    down = min_after(select(from_bits(stops[3] | holes, 64), ends, 255), 8)
    store(slides, at, interleave(interleave(left, up), interleave(right, down)))
