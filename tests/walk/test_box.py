"""The short cut of a tally: a box round the start and home."""

import numpy as np
import pytest
from support import orientations

from fastbfs import walk
from fastbfs.model.puzzle import find
from fastbfs.walk.generators import generator
from fastbfs.walk.generators.generator import GENERATOR
from fastbfs.walk.search.box import span_of, surest

pytestmark = pytest.mark.kernels

# Within the box of S and H the walk takes 4 steps more than the straight distance. One cell outside it, 2.
ONE_CELL_OUT = ["0000000", "S0X000X", "X0X0X0X", "X000X0H"]
ONLY_OUTSIDE = ["000", "SXH"]
AS_LONG_INSIDE = ["00000", "S0X00", "X000H"]


def cropped(grid, margin):
    """The box of a grid, and the largest answer that it settles."""
    start, home = find(grid, "S"), find(grid, "H")
    rows, cols = (span_of(start[axis], home[axis], margin, grid.size[axis]) for axis in range(2))
    box = walk.Grid((row[slice(*cols)] for row in grid.rows[slice(*rows)]), grid.k)
    return box, surest(start, home, rows, cols, grid.size)


@pytest.mark.parametrize(
    ("rows", "is_settled"), [(ONE_CELL_OUT, False), (ONLY_OUTSIDE, False), (AS_LONG_INSIDE, True)]
)
def test_a_walk_that_must_leave_the_box_by_one_cell(rows, is_settled):
    for grid in (walk.Grid(turned, 0) for turned in orientations(rows)):
        box, most = cropped(grid, 0)
        inside = walk.reference.solve(box)
        assert (0 < inside <= most) == (inside == walk.reference.solve(grid)) == is_settled


def test_the_box_settles_no_answer_that_a_walk_outside_could_beat():
    box, most = cropped(grid := walk.Grid(ONE_CELL_OUT, 0), 0)
    assert (walk.reference.solve(box), walk.reference.solve(grid), most) == (12, 10, 10)


@pytest.mark.parametrize("size", [(40, 40), (100, 100), (45, 71), (300, 7), (5, 400), (200, 17), (1, 2000)])
@pytest.mark.parametrize(("k", "walls"), [(13, 0.1), (15, 0.1), (27, 0.3), (27, 0), (27, 1)])
def test_each_grid_of_a_tally_has_the_answer_of_the_whole_grid(size, k, walls):
    request = GENERATOR.request(600, size=size, k=k, walls=walls, start=2**40)
    assert np.array_equal(generator.make_and_solve(request, 0), walk.solve(GENERATOR.make(request, 1)))
