"""Naming the mistake behind a wrong answer, where it is no coincidence."""

from collections.abc import Callable, Iterable

from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import YES_NO, Problem
from fastbfs.tools.engines import shortest
from fastbfs.tools.judge.trial import PASSED, Trial

LARGEST_CASE = 1000  # cells: each mistake is searched for in Python
FEWEST_CASES = 20


def diagnose(
    problem: Problem, failure: Trial, cases: Iterable[Puzzle], run: Callable[[Puzzle], Trial]
) -> str | None:
    """The one known mistake that predicts what the program prints on all `cases` too, some of them wrongly."""

    def as_printed(answer: int) -> int:
        return int(answer >= 0) if problem.output == YES_NO else answer

    def predicting(puzzle: Puzzle, claim: int | None) -> set[str]:
        predictions = problem.kind.mistaken_answers(puzzle, problem.limit)
        return {mistake for mistake, answer in predictions if as_printed(answer) == claim}

    suspects = predicting(failure.puzzle, failure.fault.claim if failure.fault else None)
    tried = wrong = 0
    for case in (case for case in cases if area(case) <= LARGEST_CASE and case != failure.puzzle):
        if not suspects:
            break
        trial = run(case)
        if trial.verdict == PASSED:
            claim: int | None = as_printed(len(shortest(case, problem.limit) or "") or -1)
        else:
            claim = trial.fault.claim if trial.fault else None
        suspects &= predicting(case, claim)
        tried, wrong = tried + 1, wrong + (trial.verdict != PASSED)
    if len(suspects) != 1 or tried < FEWEST_CASES or not wrong:
        return None
    return f"on this and {tried} further cases, its output is what a program prints that {suspects.pop()}"
