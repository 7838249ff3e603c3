"""A short cut: stepping toward home every time, onto the lower hazard. If that is safe, no walk is shorter.

A grid is in each lane, and a step looks at two cells. So a tally need not draw the others.
"""

from typing import Any

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, gather, load, select, to_bits, union
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, WALL, hazard_limit, place_of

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


@kernel
def answer_stored(records: Table, pool: Bytes, answers: Ints) -> int:
    """For grids that have been made already, so that `verify` can check the rule. It uses one lane."""
    lane = load(LANE_NUMBERS, 0, 1)
    for index in range(len(records)):
        record, pitch = records[index], records[index, COLS] + 1
        start, home = place_of(record[START], pitch), place_of(record[HOME], pitch)
        upright = way_between(lane | start[0], lane | home[0], pitch)
        sideways = way_between(lane | start[1], lane | home[1], 1)
        at = lane | record[OFFSET] + record[START]
        lengths = straight_lengths(stored_hazards, pool, at, upright, sideways, hazard_limit(record))
        answers[index] = union(lengths)
    return 0


@inline
def stored_hazards(pool: Bytes, at: Vector) -> Vector:
    return gather(pool, at) & 255
