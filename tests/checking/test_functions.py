"""`stress` and `verify` on a solver that is a Python function."""

import numpy as np
import pytest
from programs.wrong_solvers import TILT, TILT_SLIPS, WALK, WALK_SLIPS, solver_from

import fastbfs
from fastbfs import tilt, walk
from fastbfs.checking.stress import session
from fastbfs.checking.stress.core import core_cases

SLIPS = [(13460, TILT, *slip) for slip in TILT_SLIPS] + [(27453, WALK, *slip) for slip in WALK_SLIPS]


@pytest.fixture(autouse=True)
def no_large_grids(monkeypatch):
    light = lambda problem: [one for one in core_cases(problem) if np.prod(one.size) < 3000]  # noqa: E731
    monkeypatch.setattr(session, "core_cases", light)


@pytest.mark.parametrize(("problem", "source", "old", "new", "words"), SLIPS, ids=[one[-1] for one in SLIPS])
def test_a_slip_is_found_and_named(problem, source, old, new, words):
    report = fastbfs.stress(solve := solver_from(source, old, new), problem=problem, seconds=60)
    assert words in str(report)
    assert solve(report.counterexample) != solver_from(source)(report.counterexample)


@pytest.mark.parametrize(
    ("solver", "problem", "batch"),
    [
        (solver_from(TILT), 13460, False),
        (solver_from(WALK), 27453, False),
        (tilt.reference.path, 13460, False),
        (tilt.paths, 15644, True),
        (tilt.paths, 13459, True),
        (lambda board: tilt.solve(board) > 0, 13459, False),
        (lambda boards: tilt.solve(tilt.from_array(boards.to_array()), limit=None), 15653, True),
        (walk.paths, 27453, True),
    ],
)
def test_a_right_solver_passes(solver, problem, batch):
    report = fastbfs.stress(solver, problem=problem, seconds=0.1, batch=batch)
    report.assert_ok()
    assert (report.counterexample, report.limit) == (None, None if problem in (15653, 27453) else 10)


def test_the_failure_has_the_board_both_answers_and_the_seed():
    report = fastbfs.stress(lambda board: tilt.solve(board, limit=2), seed=77)
    with pytest.raises(AssertionError, match="expected 3, got -1") as caught:
        report.assert_ok()
    assert str(report.counterexample) in str(caught.value) and "seed 77" in str(caught.value)
    assert np.prod(report.counterexample.size) <= 24


@pytest.mark.parametrize("batch", [False, True])
def test_an_exception_is_shrunk_and_keeps_its_traceback(batch):
    def fragile(boards):
        room = [0] * 6
        for board in boards if batch else [boards]:
            room[board.size[0] - 1] = 1
        return tilt.solve(boards)

    report = fastbfs.stress(fragile, batch=batch)
    assert report.counterexample.size == (7, 3) and "in fragile" in str(report)
    with pytest.raises(AssertionError) as caught:
        report.assert_ok()
    assert isinstance(caught.value.__cause__, IndexError)


@pytest.mark.parametrize(
    ("solver", "batch", "words"),
    [
        (lambda board: float(tilt.solve(board)), False, "got the float"),
        (lambda board: str(tilt.solve(board)), False, "got the str"),
        (lambda board: tilt.solve(board) > 0, False, "got the bool"),
        (lambda board: tilt.paths(board) and tilt.paths(board)[::-1], False, "do not solve"),
        (lambda boards: tilt.solve(boards)[1:], True, "a result for each puzzle"),
        (lambda boards: [*tilt.solve(boards), 1], True, "a result for each puzzle"),
        (lambda boards: tilt.solve(boards)[:, None], True, "a sequence"),
        (lambda boards: None, True, "a sequence"),
    ],
)
def test_a_wrong_result_is_a_clear_failure(solver, batch, words):
    for report in (
        fastbfs.stress(solver, batch=batch),
        fastbfs.verify(tilt.generate(50), solver, batch=batch),
    ):
        assert not report.ok and words in str(report)


def test_verify_gives_the_same_report():
    boards = tilt.generate(500, size=(6, 6))
    report = fastbfs.verify(boards, solver_from(TILT, "if b == hole:", "if b == hole != r:"))
    assert report.counterexample == boards[int(report.indices[0])] and report.limit == 10
    assert str(report.counterexample) in str(report) and "both marbles drop" in str(report)
    fastbfs.verify(list(boards), tilt.paths, batch=True).assert_ok()
