"""Naming the mistake behind a wrong answer, where the match cannot be a coincidence."""

from collections.abc import Callable, Iterable
from itertools import chain

from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import YES_NO, Problem
from fastbfs.tools.engines import shortest
from fastbfs.tools.judge.trial import NO_VERDICT, PASSED, Trial
from fastbfs.tools.judge.verdict import Unreadable

LARGEST_CASE = 1000  # cells: each mistake is searched for in Python
FEWEST_CASES = 20


def diagnose(
    problem: Problem, failure: Trial, cases: Iterable[Puzzle], run: Callable[[Puzzle], Trial]
) -> str | None:
    """Name a known mistake, if only that one predicts what the program prints on this and further cases."""

    def as_printed(answer: int) -> int:
        return int(answer >= 0) if problem.output == YES_NO else answer

    def claim_in(trial: Trial) -> int | None:
        if trial.verdict != PASSED and (not trial.fault or isinstance(trial.fault, Unreadable)):
            return None
        if trial.fault and trial.fault.claim is not None:
            return trial.fault.claim
        return as_printed(len(shortest(trial.puzzle, problem.limit) or "") or -1)

    suspects, tried, wrong = list(problem.kind.mistaken_solvers(problem.limit)), -1, -1
    others = (case for case in cases if area(case) <= LARGEST_CASE and case != failure.puzzle)
    for trial in chain([failure], map(run, others)) if area(failure.puzzle) <= LARGEST_CASE else ():
        if trial.verdict == NO_VERDICT:  # time is up, as it can be for a program that starts slowly
            break
        claim, tried, wrong = claim_in(trial), tried + 1, wrong + (trial.verdict != PASSED)
        suspects = [(name, solve) for name, solve in suspects if as_printed(solve(trial.puzzle)) == claim]
        if not suspects:
            break
    if len(names := {name for name, _ in suspects}) != 1 or tried < FEWEST_CASES or not wrong:
        return None
    return f"on this and {tried} further cases, its output is what a program prints that {names.pop()}"
