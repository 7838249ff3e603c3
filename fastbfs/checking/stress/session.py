"""One whole run of `stress`, for a program or a function: search, shrink, and report."""

from collections.abc import Callable
from typing import Any

from fastbfs.checking.judge.functions import Function
from fastbfs.checking.judge.report import (
    DEPENDS_ON_EARLIER_CALLS,
    Report,
    cause_of,
    claimed_on,
    describe,
    describe_misuse,
)
from fastbfs.checking.judge.trial import Contestant, FunctionContestant, ProgramContestant, Trial
from fastbfs.checking.stress.batches import BatchStress
from fastbfs.checking.stress.core import core_cases
from fastbfs.checking.stress.one_by_one import Stress
from fastbfs.checking.stress.shrink import shrink
from fastbfs.core.checks import check_int, limit_as_named
from fastbfs.core.errors import InputError
from fastbfs.model.puzzle import under_limit
from fastbfs.problems import problem_numbered

BATCH_COUNT = 4_000_000


def stress(
    solver: Callable[..., Any],
    *,
    problem: int = 13460,
    seconds: float = 10,
    seed: int = 0,
    batch: bool = False,
    arrays: bool = False,
) -> Report:
    """Look for a puzzle that `solver` gets wrong: in a core set of hard cases, and then for `seconds`.

    It takes one puzzle, and returns its answer, or its moves as a str or None. With `batch` it takes a batch,
    and returns a sequence of those. With `arrays` it takes their cells as uint8 [count, rows, columns], and
    for grids each one's K too. A solver that hangs cannot be stopped.
    """
    if not 0 <= seconds < 1e9:
        raise InputError(f"seconds must be 0 or more, not {seconds}")
    solved = problem_numbered(problem)
    contestant = FunctionContestant(solved, Function(solver, batch, arrays))
    failure, text = search(contestant, check_int("seed", seed, None), seconds, BATCH_COUNT, None)
    text = f"{text}\nproblem {problem}, seed {seed}\n"
    limit = limit_as_named(solved.limit)
    if failure is None:
        return Report(text, limit, None)
    return Report(text, limit, under_limit(failure.puzzle, solved.limit), error=failure.error)


def search(
    contestant: Contestant, seed: int, seconds: float, count: int, folder: str | None
) -> tuple[Trial | None, str]:
    """The smallest failure and its description, or None and what was covered. `count` is for a batch."""
    core = core_cases(contestant.problem)
    job = contestant, core, seed, seconds
    searcher = BatchStress(*job, count) if contestant.is_batch else Stress(*job)
    if (first := searcher.search()) is None:
        return None, searcher.summary()
    can_be_misused = isinstance(contestant, ProgramContestant)
    if can_be_misused and isinstance(searcher, Stress) and (hint := searcher.hint(first)):
        return first, describe_misuse(contestant, first, hint, folder)
    if contestant.changes_its_answers(first):  # shrinking would only follow its changing state
        return first, describe(contestant, first, [DEPENDS_ON_EARLIER_CALLS], True, folder)
    failure, is_minimal = shrink(contestant, first, seed)
    further = list(dict.fromkeys([first.puzzle, *core]))
    cause = cause_of(contestant, failure, claimed_on(further, contestant, failure))
    return failure, describe(contestant, failure, [cause, searcher.left_out()], is_minimal, folder)
