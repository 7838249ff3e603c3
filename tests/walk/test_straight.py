"""The short cut by which a tally answers a grid without making it."""

import math

import numpy as np
import pytest

from fastbfs import walk
from fastbfs.model.puzzle import find
from fastbfs.walk.generators import generator
from fastbfs.walk.generators.generator import GENERATOR
from fastbfs.walk.generators.unmade import answer_straight
from fastbfs.walk.search import routes
from fastbfs.walk.search.straight import LANES, UNSETTLED

pytestmark = pytest.mark.kernels


def straight_length(grid):
    """The rule in plain Python: step toward home onto the lower hazard, and sideways if they are equal."""
    (row, col), home = find(grid, "S"), find(grid, "H")
    hazards = [0, 0]
    while (row, col) != home:
        sideways, upright = (row, col + np.sign(home[1] - col)), (row + np.sign(home[0] - row), col)
        steps = [(hazard_at(grid, *cell), cell) for cell in (sideways, upright) if cell != (row, col)]
        hazard, (row, col) = min(steps, key=lambda step: step[0])
        hazards.append(hazard)
        if sum(hazards[-3:]) > grid.k:
            return UNSETTLED
    return len(hazards) - 2


def hazard_at(grid, row, col):
    cell = grid.rows[row][col]
    return math.inf if cell == "X" else int(cell.strip("SH") or 0)


def of_stored(grids):
    return np.array(list(map(straight_length, grids)))


def of_unmade(request):
    count = len(request.indices)
    answers, left = np.empty((2, count + LANES), np.int32)
    drawing = request.key, request.indices.start, request.rows, request.cols, request.chance
    return answers[:count], left[: answer_straight(*drawing, min(request.extras[0], 27), answers, left)]


@pytest.mark.parametrize(
    ("rows", "k", "expected"),
    [
        (["S345H"], 12, 4),
        (["S345H"], 11, UNSETTLED),
        (["H", "9", "S"], 9, 2),
        (["H", "9", "S"], 8, UNSETTLED),
        (["HS"], 0, 1),
        (["SX", "XH"], 99, UNSETTLED),
        (["S1X", "2XX", "00H"], 9, UNSETTLED),  # the lower hazard leads to a dead end
    ],
)
def test_it_settles_a_grid_only_if_its_own_walk_is_safe(rows, k, expected):
    assert of_stored(walk.Grids([walk.Grid(rows, k)])).tolist() == [expected]


@pytest.mark.parametrize("size", [(1, 2), (3, 3), (10, 10), (9, 1), (4, 23), (17, 5)])
def test_unmade_grids_get_the_answers_of_the_reference_at_every_k(size):
    settled = 0
    for k in [*range(28), 2**31 - 1]:
        request = GENERATOR.request(45, size=size, k=k, walls=k % 4 / 8, seed=k, start=2**63 - 46)
        (answers, left), grids = of_unmade(request), GENERATOR.make(request, 1)
        assert np.array_equal(answers, of_stored(grids))
        assert np.array_equal(left, np.flatnonzero(answers == UNSETTLED))
        assert answers[answers > 0].tolist() == list(map(walk.reference.solve, grids[answers > 0]))
        settled += len(answers) - len(left)
    assert settled > 200


@pytest.mark.parametrize("size", [(1, 10_000), (10_000, 1), (200, 9973), (1400, 1400)])
def test_the_ends_of_the_largest_grids_are_found_without_a_division(size):
    request = GENERATOR.request(20, size=size, k=27, walls=0)
    assert np.array_equal(of_unmade(request)[0], walk.solve(GENERATOR.make(request, 1)))


@pytest.mark.parametrize("k", [0, 2, 16])
def test_no_grid_is_lost_when_the_trials_stop_and_resume(k):
    request = GENERATOR.request(2 * routes.GRIDS_AFTER_A_FAILED_TRIAL + 1003, size=(10, 10), k=k)
    grids = GENERATOR.make(request, 1)
    assert np.array_equal(of_unmade(request)[0], of_stored(grids)) == (k == 16)
    assert np.array_equal(generator.make_and_solve(request, 0), walk.solve(grids))
