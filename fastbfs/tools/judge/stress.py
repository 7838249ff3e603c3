"""`stress`: running a program on adversarial cases until it fails, and then shrinking the failure."""

import math
import os
import random
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import NamedTuple, Self

from fastbfs.core.cores import thread_count
from fastbfs.core.files import replacing
from fastbfs.core.progress import SECONDS, Progress
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.tools.engines import shortest
from fastbfs.tools.generate import distinct_cases
from fastbfs.tools.judge import process, shrink
from fastbfs.tools.judge.verdict import WrongAnswer, judge

PASSED, NO_VERDICT = "passed", "no verdict"
WRONG, CRASHED, TOO_SLOW, TOO_LONG = "wrong answer", "runtime error", "time limit", "output limit"
FAILURES = (WRONG, CRASHED, TOO_LONG)  # those that end the search

SHRINK_SECONDS, STRAGGLER_SECONDS = 20, 1
WARM_UP_CASES = 6  # made before the clock starts, because the first ones may have to compile kernels
HEAVY_CELLS, HEAVY_WAITING = 10_000, 16
SHOWN_CELLS, SHOWN_CHARACTERS = 10_000, 400


class Trial(NamedTuple):
    puzzle: Puzzle
    verdict: str
    detail: str
    run: process.Run

    def fails_like(self, other: "Trial") -> bool:
        return self.verdict == other.verdict and (self.verdict != CRASHED or self.run.code == other.run.code)


class Stress:
    def __init__(self, problem: Problem, command: Sequence[str], time_limit: float | None, seed: int) -> None:
        self._problem, self._command, self._seed = problem, command, seed
        self._time_limit = time_limit or 3 * problem.seconds + 2
        self._cores = thread_count(None)
        self._pool = ThreadPoolExecutor(self._cores)
        self._stop = threading.Event()
        self._running: dict[Future[Trial], Puzzle] = {}
        self._passed = self._undecided = 0
        self._largest = (0, 0)
        self._slowest = self._heavy_seconds = self._light_seconds = 0.0
        self._too_slow: Trial | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown()

    def search(self, seconds: float) -> Trial | None:
        """The first failure. A time-out is kept back, in case a wrong answer turns up."""
        cases = self._paced(distinct_cases(self._problem, self._seed))
        with Progress(seconds, SECONDS) as progress:
            case, now = next(cases), time.monotonic()
            deadline = now + seconds
            while now < deadline:
                self._running[self._pool.submit(self._try, case, deadline)] = case
                if len(self._running) == self._cores and (failure := self._collect(FIRST_COMPLETED)):
                    return failure
                case, before, now = next(cases), now, time.monotonic()
                progress.advance(now - before, f"{self._passed} cases")
        return self._collect(ALL_COMPLETED) or self._too_slow

    def shrink(self, failure: Trial) -> tuple[Trial, bool]:
        """The smallest failure found, and whether nothing more could be dropped before time ran out."""
        self._call_off()
        best, deadline = failure, time.monotonic() + SHRINK_SECONDS

        def first_failing(candidates: Sequence[Puzzle]) -> int | None:
            nonlocal best
            trials = list(self._pool.map(self._try, candidates, [deadline] * len(candidates)))
            for position, trial in enumerate(trials):
                if trial.fails_like(failure):
                    best = trial
                    return position
            if time.monotonic() > deadline:
                raise shrink.OutOfTime
            return None

        at_once = 1 if failure.verdict == TOO_SLOW else self._cores
        try:
            shrink.shrink(self._problem, failure.puzzle, first_failing, at_once, random.Random(self._seed))
        except shrink.OutOfTime:
            return best, False
        return best, True

    def summary(self) -> str:
        text = f"no failure found: {self._passed} cases passed"
        if self._passed:
            text += f", up to {self._largest[0]}x{self._largest[1]}; the slowest took {self._slowest:.2f} s"
        return text + (
            f"; {self._undecided} still running at the end got no verdict\n" if self._undecided else "\n"
        )

    def _paced(self, cases: Iterator[Puzzle]) -> Iterator[Puzzle]:
        """Heavy cases run one at a time and get half of the time, so that a slow program still sees many."""
        waiting: deque[Puzzle] = deque()
        for case in chain(list(islice(cases, WARM_UP_CASES)), cases):
            if area(case) <= HEAVY_CELLS:
                yield case
            elif len(waiting) < HEAVY_WAITING and not self._too_slow:
                waiting.append(case)
            none_running = all(area(other) <= HEAVY_CELLS for other in self._running.values())
            if waiting and none_running and self._heavy_seconds <= self._light_seconds and not self._too_slow:
                yield waiting.popleft()

    def _collect(self, until: str) -> Trial | None:
        in_order = list(self._running.values())
        trials = self._finished(until)
        suspects = [] if self._too_slow else [trial for trial in trials if trial.verdict == TOO_SLOW]
        if suspects:
            trials += self._finished(ALL_COMPLETED)
        if any(trial.verdict in FAILURES for trial in trials):
            # The earliest case counts, not the quickest, so that the same seed finds the same failure.
            trials += self._finished(ALL_COMPLETED, STRAGGLER_SECONDS)
            failures = (trial for trial in trials if trial.verdict in FAILURES)
            return min(failures, key=lambda trial: in_order.index(trial.puzzle))
        if suspects:  # it may only have been crowded out, so it runs again, alone
            again = self._count(self._pool.submit(self._try, suspects[0].puzzle, math.inf).result())
            if again.verdict == TOO_SLOW:
                self._too_slow = again
            elif again.verdict != PASSED:
                return again
        return None

    def _finished(self, until: str, seconds: float | None = None) -> list[Trial]:
        done = wait(self._running, seconds, until).done
        for future in done:
            del self._running[future]
        return [self._count(future.result()) for future in done]

    def _count(self, trial: Trial) -> Trial:
        self._undecided += trial.verdict == NO_VERDICT
        if area(trial.puzzle) > HEAVY_CELLS:
            self._heavy_seconds += trial.run.seconds
        else:
            self._light_seconds += trial.run.seconds
        if trial.verdict == PASSED:
            self._passed += 1
            self._largest = max(self._largest, trial.puzzle.size, key=math.prod)
            self._slowest = max(self._slowest, trial.run.seconds)
        return trial

    def _call_off(self) -> None:
        self._stop.set()
        self._finished(ALL_COMPLETED)
        self._stop.clear()

    def _try(self, puzzle: Puzzle, deadline: float) -> Trial:
        run = process.run(self._command, str(puzzle).encode(), self._time_limit, deadline, self._stop)
        return Trial(puzzle, *self._verdict(puzzle, run), run)

    def _verdict(self, puzzle: Puzzle, run: process.Run) -> tuple[str, str]:
        if run.ending == process.CALLED_OFF:
            return NO_VERDICT, ""
        if run.ending == process.TIMED_OUT:
            return TOO_SLOW, f"still running after {self._time_limit:g} s"
        if run.ending == process.FLOODED:
            return TOO_LONG, "more than 1 MB on standard output"
        if run.code < 0:
            name = (
                signal.Signals(-run.code).name if -run.code in set(signal.Signals) else "a real-time signal"
            )
            return CRASHED, f"killed by {name} (signal {-run.code})"
        if run.code:
            return CRASHED, f"exit code {run.code}"
        kind = self._problem.kind
        answer = int(kind.answers(kind.batch_type([puzzle]), self._problem.limit, 1)[0])
        try:
            judge(self._problem, puzzle, answer, run.output)
        except WrongAnswer as fault:
            return WRONG, str(fault)
        return PASSED, ""


def describe(problem: Problem, failure: Trial, minimal: bool) -> str:
    puzzle, moves = failure.puzzle, shortest(failure.puzzle, problem.limit)
    too_large = f"{str(puzzle).partition(chr(10))[0]}\n(too large to print; -o DIR writes it to a file)\n"
    sections = {
        "input" if minimal else "input (time ran out while shrinking it)": (
            str(puzzle) if area(puzzle) <= SHOWN_CELLS else too_large
        ),
        "expected": problem.right_output(moves),
        "got": _clipped(failure.run.output.decode(errors="replace")) or "(nothing)",
        "the end of its standard error": failure.run.errors.decode(errors="replace")
        * (failure.verdict == CRASHED),
        "a right solution": _clipped(moves or "there is none" + " within the limit" * problem.kind.HAS_LIMIT),
    }
    parts = [f"{title}:\n{_harmless(text).rstrip()}\n" for title, text in sections.items() if text]
    return "\n".join([f"{failure.verdict}: {failure.detail}\n", *parts])


def save(problem: Problem, failure: Trial, folder: str) -> None:
    expected = problem.right_output(shortest(failure.puzzle, problem.limit))
    for name, text in (("counterexample.in", str(failure.puzzle)), ("counterexample.out", expected)):
        with replacing(os.path.join(folder, name)) as file:
            file.write(text.encode())


def _clipped(text: str) -> str:
    kept = "".join(text[:SHOWN_CHARACTERS].splitlines(keepends=True)[:10])
    return text if kept == text else kept + "..."


def _harmless(text: str) -> str:
    """A program's output must not steer the terminal."""
    return "".join(
        character if character.isprintable() or character in "\n\t" else "?"
        for character in text.replace("\r\n", "\n")
    )
