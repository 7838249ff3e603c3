"""One run of a program on one case, and its verdict."""

import signal
from collections.abc import Sequence
from typing import NamedTuple

from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import Problem
from fastbfs.tools.judge import process
from fastbfs.tools.judge.verdict import WrongAnswer, judge

PASSED, NO_VERDICT = "passed", "no verdict"
WRONG, CRASHED, TOO_LONG = "wrong answer", "runtime error", "output limit"
TOO_SLOW, TOO_LARGE = "time limit", "memory limit"
FAILURES = (WRONG, CRASHED, TOO_LONG, TOO_LARGE)  # those that end the search


class Trial(NamedTuple):
    puzzle: Puzzle
    run: process.Run
    verdict: str
    detail: str = ""
    fault: WrongAnswer | None = None

    def fails_like(self, other: "Trial") -> bool:
        return self.verdict == other.verdict and (self.verdict != CRASHED or self.run.code == other.run.code)


def ending_of(run: process.Run, limits: process.Limits) -> tuple[str, str] | None:
    """The verdict and its detail, unless the program has ended well."""
    endings = {
        process.CALLED_OFF: (NO_VERDICT, ""),
        process.TIMED_OUT: (TOO_SLOW, f"more than {limits.seconds:.3g} s of CPU time"),
        process.STALLED: (TOO_SLOW, f"still running after {run.seconds:.0f} s, mostly asleep or waiting"),
        process.TOO_LARGE: (TOO_LARGE, f"more than {limits.megabytes} MB"),
        process.FLOODED: (
            TOO_LONG,
            f"more than {limits.output_bytes // process.MEGABYTE} MB on standard output",
        ),
    }
    return endings.get(run.ending) or ((CRASHED, _crash(run.code)) if run.code else None)


def try_case(problem: Problem, command: Sequence[str], puzzle: Puzzle, limits: process.Limits) -> Trial:
    run = process.run(command, str(puzzle).encode(), limits)
    if ending := ending_of(run, limits):
        return Trial(puzzle, run, *ending)
    answer = int(problem.kind.answers(problem.kind.batch_type([puzzle]), problem.limit, 1)[0])
    try:
        judge(problem, puzzle, answer, run.output)
    except WrongAnswer as fault:
        return Trial(puzzle, run, WRONG, str(fault), fault)
    return Trial(puzzle, run, PASSED)


def _crash(code: int) -> str:
    if code > 0:
        return f"exit code {code if code < 2**16 else hex(code)}"  # Windows gives its faults large codes
    name = signal.Signals(-code).name if -code in set(signal.Signals) else "a real-time signal"
    return f"killed by {name} (signal {-code})"
