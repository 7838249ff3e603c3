"""One whole run of `stress`, for a program or a function: search, shrink, and report."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.errors import InputError
from fastbfs.problems import problem_numbered
from fastbfs.tools.judge.functions import Function
from fastbfs.tools.judge.report import Report, describe, describe_misuse
from fastbfs.tools.judge.trial import Contestant, FunctionContestant, ProgramContestant, Trial
from fastbfs.tools.stress.batches import BatchStress
from fastbfs.tools.stress.one_by_one import Stress, core_cases
from fastbfs.tools.stress.shrink import shrink

BATCH_COUNT = 4_000_000


def stress(
    solver: Callable[[Any], Any],
    *,
    problem: int = 13460,
    seconds: float = 10,
    seed: int = 0,
    batch: bool = False,
) -> Report:
    """Look for a puzzle that `solver` gets wrong: in a core set of hard cases, and then for `seconds`.

    It takes one puzzle, and returns its answer, or its moves as a str or None. With `batch` it takes a batch,
    and returns a sequence of those. A solver that hangs cannot be stopped.
    """
    if not 0 <= seconds < 1e9:
        raise InputError(f"seconds must be 0 or more, not {seconds}")
    contestant = FunctionContestant(problem_numbered(problem), Function(solver, batch))
    failure, text = search(contestant, check_int("seed", seed, None), seconds, BATCH_COUNT, None)
    limit, nothing = contestant.problem.limit, np.empty(0, np.int64)
    return Report(
        f"{text}\nproblem {problem}, seed {seed}\n",
        None if limit == NO_LIMIT else limit,
        failure.puzzle if failure else None,
        nothing,
        nothing,
        nothing,
        error=failure.error if failure else None,
    )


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
    failure, is_minimal = shrink(contestant, first, seed)
    further = list(dict.fromkeys([first.puzzle, *core]))
    return failure, describe(contestant, failure, is_minimal, further, folder)
