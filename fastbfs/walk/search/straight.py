"""A short cut: stepping toward home every time, onto the lower hazard. If that is safe, no walk is shorter.

A grid is in each lane, and a step looks at two cells. So a tally need not draw the others.
"""

from typing import Any

import numpy as np

from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, select, to_bits
from fastbfs.walk.packed import WALL

LANES, UNSETTLED = 8, 0
LANE_NUMBERS = np.arange(LANES, dtype=np.int64)

Way = tuple[Vector, Vector]  # along one axis: how many steps lead to home, and what each adds to a position


@inline
def way_between(start: Vector, home: Vector, step: int) -> Way:
    return select(home < start, start - home, home - start), select(home < start, -step, start & 0 | step)


@inline
def straight_lengths(hazards_at: Any, source: Any, at: Vector, upright: Way, sideways: Way, k: int) -> Vector:
    """The answers, or UNSETTLED. `hazards_at(source, at)` gives the cells at these positions."""
    rows, cols, behind, here = upright[0], sideways[0], at & 0, at & 0
    lengths = rows + cols
    goes_on = lengths > 1  # the step onto home is safe if the one before it is
    while to_bits(goes_on):
        by_row = select(rows != 0, hazards_at(source, at + upright[1]), WALL)
        by_col = select(cols != 0, hazards_at(source, at + sideways[1]), WALL)
        is_upright = by_row < by_col
        hazard = select(is_upright, by_row, by_col)
        is_safe = behind + here + hazard <= k
        lengths = select(goes_on & ~is_safe, UNSETTLED, lengths)
        at = select(goes_on & is_safe, at + select(is_upright, upright[1], sideways[1]), at)
        rows, cols = select(is_upright, rows - 1, rows), select(is_upright, cols, cols - 1)
        behind, here, goes_on = here, hazard, goes_on & is_safe & (rows + cols > 1)
    return lengths
