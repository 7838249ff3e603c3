"""`stress`: running a program on adversarial cases until it fails, and then shrinking the failure."""

import math
import random
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from itertools import chain, islice
from typing import Any, Self

from fastbfs.core.cores import thread_count
from fastbfs.core.progress import SECONDS, Progress
from fastbfs.core.threads import Threads, result_of, some_finished
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.tools.generate import distinct_cases
from fastbfs.tools.judge import process, shrink
from fastbfs.tools.judge.diagnosis import diagnose
from fastbfs.tools.judge.trial import FAILURES, PASSED, TOO_SLOW, Trial, try_case

# The core set is the same for every program, seed and machine. It reaches each family of cases, and three
# rounds of the heaviest.
CORE_SEED, CORE_SIZE = 0, 80
SHRINK_SECONDS, STRAGGLER_SECONDS, PROBE_SECONDS, DIAGNOSIS_SECONDS = 20, 1, 3, 30
HEAVY_CELLS, HEAVY_WAITING = 10_000, 16
PROBES, SLOW_PROBES = 12, 2


def core_cases(problem: Problem) -> list[Puzzle]:
    """The heavy ones come last, so that a wrong answer shows soon."""
    return sorted(islice(distinct_cases(problem, CORE_SEED), CORE_SIZE), key=is_heavy)


def is_heavy(puzzle: Puzzle) -> bool:
    return area(puzzle) > HEAVY_CELLS


def seconds_for_a_case(problem: Problem) -> float:
    return 3 * problem.seconds + 2


class Stress:
    def __init__(
        self,
        problem: Problem,
        command: Sequence[str],
        seconds: float | None,
        megabytes: int | None,
        seed: int,
    ) -> None:
        self._problem, self._command, self._seed = problem, command, seed
        self._limits = process.Limits(
            seconds or seconds_for_a_case(problem), megabytes, math.inf, threading.Event()
        )
        self._cores = thread_count(None)
        self._pool = Threads(self._cores)
        self._running: dict[Future[Trial], Puzzle] = {}
        self._submitted: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        self._heavy_seconds = self._light_seconds = 0.0
        self._too_slow: Trial | None = None
        self._reads_input: bool | None = None
        self.core = core_cases(problem)
        self.passed = 0
        self.largest = (0, 0)
        self.most_seconds = self.most_megabytes = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._limits.stop.set()
        wait(self._submitted)  # each ends its program

    def search(self, seconds: float) -> Trial | None:
        """The first failure, in the whole core set or in `seconds` of further cases.

        A time-out is kept back for that long, in case a wrong answer turns up.
        """
        left = deque(self.core)
        with Progress(len(left), " cases") as progress:
            while left and not self._too_slow:
                if failure := self._start(left.popleft(), math.inf):
                    return failure
                progress.advance(1)
        if failure := self._collect(everything=True):
            return failure
        if self._too_slow and self.ignores_input(self._too_slow):
            return self._too_slow
        core = set(self.core)
        further = (case for case in distinct_cases(self._problem, self._seed) if case not in core)
        with Progress(seconds, SECONDS) as progress:
            now = time.monotonic()
            deadline = now + seconds
            for case in self._paced(chain(left, further)):
                if now > deadline:
                    break
                if failure := self._start(case, deadline):
                    return failure
                before, now = now, time.monotonic()
                progress.advance(now - before, f"{self.passed} cases")
        return self._collect(everything=True) or self._too_slow

    def ignores_input(self, failure: Trial) -> bool:
        """Whether it takes nothing from a pipe, and prints one thing whatever the puzzle.

        The first alone is true of a program that maps its input into memory.
        """
        if failure.run.has_read:
            return False
        if self._reads_input is None:
            self._call_off()
            limits = self._limits._replace(deadline=time.monotonic() + PROBE_SECONDS)
            text = str(failure.puzzle)
            self._reads_input = process.reads_input(self._command, text.encode(), limits) or any(
                trial.run.output != failure.run.output for trial in self._probes(failure)
            )
        return not self._reads_input

    def fails_on_everything(self, failure: Trial) -> bool:
        """Whether it also fails on the smallest cases of several different sizes."""
        self._call_off()
        if self.passed:
            return False
        return all(trial.verdict != PASSED for trial in self._probes(failure))

    def diagnose(self, failure: Trial) -> str | None:
        deadline = time.monotonic() + DIAGNOSIS_SECONDS
        return diagnose(self._problem, failure, self.core, lambda case: self._try_all([case], deadline)[0])

    def _probes(self, failure: Trial) -> list[Trial]:
        probes = sorted({case.size: case for case in self.core}.values(), key=area)
        probes = probes[:SLOW_PROBES] if failure.verdict == TOO_SLOW else probes[:PROBES] + self.core[:PROBES]
        return self._try_all(probes, math.inf)

    def shrink(self, failure: Trial) -> tuple[Trial, bool]:
        """The smallest failure found, and whether nothing more could be dropped before time ran out."""
        self._call_off()
        best, deadline = failure, time.monotonic() + SHRINK_SECONDS

        def first_failing(candidates: Sequence[Puzzle]) -> int | None:
            nonlocal best
            for position, trial in enumerate(self._try_all(candidates, deadline)):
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

    def _paced(self, cases: Iterable[Puzzle]) -> Iterator[Puzzle]:
        """Heavy cases run one at a time and get half of the time, so that a slow program still sees many."""
        waiting: deque[Puzzle] = deque()
        for case in cases:
            if not is_heavy(case):
                yield case
            elif len(waiting) < HEAVY_WAITING and not self._too_slow:
                waiting.append(case)
            is_due = self._heavy_seconds <= self._light_seconds and not any(
                map(is_heavy, self._running.values())
            )
            if waiting and is_due and not self._too_slow:
                yield waiting.popleft()

    def _start(self, case: Puzzle, deadline: float) -> Trial | None:
        """Returns a failure that was met while waiting for room."""
        # Two heavy cases at once might not fit in memory.
        while is_heavy(case) and any(map(is_heavy, self._running.values())):
            if failure := self._collect(everything=False):
                return failure
        self._running[self._submit(case, deadline)] = case
        return self._collect(everything=False) if len(self._running) == self._cores else None

    def _collect(self, *, everything: bool) -> Trial | None:
        in_order = list(self._running.values())
        trials = self._finished(everything)
        suspects = [] if self._too_slow else [trial for trial in trials if trial.verdict == TOO_SLOW]
        if suspects:
            trials += self._finished(everything=True)
            suspects = [trial for trial in trials if trial.verdict == TOO_SLOW]
        if any(trial.verdict in FAILURES for trial in trials):
            # The earliest case counts, not the quickest, so that the same seed finds the same failure.
            trials += self._counted(wait(self._running, STRAGGLER_SECONDS).done)
            failures = (trial for trial in trials if trial.verdict in FAILURES)
            return min(failures, key=lambda trial: in_order.index(trial.puzzle))
        for suspect in suspects:  # it may only have been crowded out, so it runs again, alone
            (again,) = self._try_all([suspect.puzzle], math.inf)
            self._count(again)
            if again.verdict in FAILURES:
                return again
            if again.verdict == TOO_SLOW:
                self._too_slow = again
                break
        return None

    def _finished(self, everything: bool) -> list[Trial]:
        trials: list[Trial] = []
        while self._running and (everything or not trials):
            trials += self._counted(some_finished(self._running))
        return trials

    def _counted(self, done: set[Future[Trial]]) -> list[Trial]:
        for future in done:
            del self._running[future]
            self._count(future.result())
        return [future.result() for future in done]

    def _count(self, trial: Trial) -> None:
        if is_heavy(trial.puzzle):
            self._heavy_seconds += trial.run.seconds
        else:
            self._light_seconds += trial.run.seconds
        if trial.verdict == PASSED:
            self.passed += 1
            self.largest = max(self.largest, trial.puzzle.size, key=math.prod)
            self.most_seconds = max(self.most_seconds, trial.run.cpu_seconds)
            self.most_megabytes = max(self.most_megabytes, trial.run.megabytes)

    def _call_off(self) -> None:
        self._limits.stop.set()
        self._finished(everything=True)
        self._limits.stop.clear()

    def _try_all(self, cases: Sequence[Puzzle], deadline: float) -> list[Trial]:
        futures = [self._submit(case, deadline) for case in cases]
        return list(map(result_of, futures))

    def _submit(self, case: Puzzle, deadline: float) -> Future[Trial]:
        limits = self._limits._replace(deadline=deadline)
        self._submitted.add(future := self._pool.submit(try_case, self._problem, self._command, case, limits))
        return future
