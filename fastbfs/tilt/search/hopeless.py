"""Finding small boards that can never be won, without following any move sequence: a board in each lane.

A marble ends a tilt at the end of its run, or one cell short of that if the other marble is in the run too.
Collect the cells where each marble could rest, as if the other were in all of its own cells at once. If red
passes the hole from none of its cells, the board is *hopeless*.
"""

from fastbfs.jit.bits import has_bit
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Mask, Vector, concatenate, to_bits
from fastbfs.tilt.packed import FIRST_COLUMN, FIRST_ROW, LAST_COLUMN, LAST_ROW, pieces_of
from fastbfs.tilt.search.undecided import Undecided, eight_boards, move_up

LANES = 16


@kernel
def drop_hopeless(left: Undecided, count: int) -> int:
    """Returns how many of the first `count` boards are still `left`. They keep their order."""
    kept = 0
    for first in range(0, count, LANES):
        low, high = eight_boards(left, first), eight_boards(left, first + 8)
        walls, metadata = concatenate(low[0], high[0]), concatenate(low[1], high[1])
        red, blue, hole = pieces_of(metadata)
        hopeful = to_bits(may_fall(walls, 1 << (red & 63), 1 << (blue & 63), 1 << (hole & 63)))
        for at in range(first, min(first + LANES, count)):
            move_up(left, at, kept)
            kept += has_bit(hopeful, at - first)
    return kept


@inline
def may_fall(walls: Vector, reds: Vector, blues: Vector, hole: Vector) -> Mask:
    passed = reds
    while True:
        reds_before, blues_before = reds, blues
        for step, first_edge, last_edge in ((1, FIRST_COLUMN, LAST_COLUMN), (8, FIRST_ROW, LAST_ROW)):
            back_stops, forth_stops = walls << step | first_edge, walls >> step | last_edge
            red_runs = rolled(reds, ~back_stops, -step) | rolled(reds, ~forth_stops, step)
            blue_runs = rolled(blues, ~back_stops, -step) | rolled(blues, ~forth_stops, step)
            ends = back_stops | forth_stops
            short = red_runs & blue_runs & (back_stops << step | forth_stops >> step)
            reds |= red_runs & ends | short
            blues |= blue_runs & ends | short
            passed |= red_runs
        if not to_bits(((reds != reds_before) | (blues != blues_before)) & (passed & hole == 0)):
            return passed & hole != 0


@inline
def rolled(cells: Vector, rolls_on: Vector, step: int) -> Vector:
    """`cells`, and all that a marble passes from them: one step on, then two more, then four."""
    for _ in range(3):
        cells |= moved(cells & rolls_on, step)
        rolls_on, step = rolls_on & moved(rolls_on, -step), 2 * step
    return cells


@inline
def moved(cells: Vector, step: int) -> Vector:
    return cells << step if step > 0 else cells >> -step
