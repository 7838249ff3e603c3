"""`stress`: running a solver on adversarial cases, one at a time, until it fails."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse, takewhile

from fastbfs.checking.judge import process
from fastbfs.checking.judge.trial import (
    FAILURES,
    PASSED,
    TOO_SLOW,
    Contestant,
    ProgramContestant,
    Trial,
    is_heavy,
)
from fastbfs.checking.stress.core import HeavyCases
from fastbfs.core.progress import SECONDS, Progress
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.solving.generate import distinct_cases

STRAGGLER_SECONDS = 1  # after a failure, the runs that are still under way get this long to end
HEAVY_WAITING = 16
PROBES, SLOW_PROBES, PROBE_SECONDS = 12, 2, 3
NEVER_READ = (
    "the program never read standard input, where the puzzle is: does it open a file such as input.txt?"
)
ALWAYS_FAILS = (
    "the program failed on every input, the simplest too, so no one case is to blame: look at how it is "
    "started, how it reads the puzzle, what it prints, and whether --problem is right"
)
BAD_ADDRESS_CODES = (-11, 0xC00000FD)  # SIGSEGV, and Windows's stack overflow
ALWAYS_CRASHES = (
    "the program crashed on every input, the simplest too: if it has large local arrays, they may not fit in "
    "the stack that this system allows, so make them static"
)


class Stress:
    def __init__(self, contestant: Contestant, core: list[Puzzle], seed: int, seconds: float) -> None:
        self._contestant = contestant
        self._core = core
        self._seed = seed
        self._seconds = seconds
        self._time_out: Trial | None = None
        self._reads_input: bool | None = None
        self._has_heavy_running = False
        self._seconds_by_heaviness = {False: 0.0, True: 0.0}
        self._in_the_core = set(core)
        self._heavy = HeavyCases(contestant, core)
        self._passed = self._heavy_passed = 0
        self._passed_of_the_core: list[Puzzle] = []
        self._largest = 0, 0
        self._most_seconds = self._most_megabytes = 0.0

    def search(self) -> Trial | None:
        """The first failure, in the whole core set or in the further cases that there is time for.

        A time-out is kept back until time is up, in case a wrong answer turns up.
        """
        contestant = self._contestant
        known = self._in_the_core
        heavy = (case for case in self._heavy.cases if not self._heavy.are_left_out)
        core = chain(filterfalse(is_heavy, self._core), heavy)
        with Progress(len(self._core), " cases") as progress:
            failure = self._first_failure(core, lambda: progress.advance(1))
        if failure and (failure.verdict != TOO_SLOW or self._ignores_input(failure)):
            return failure
        further = (case for case in distinct_cases(contestant.problem, self._seed) if case not in known)
        cases = takewhile(lambda _: not contestant.is_late(), self._paced(chain(core, further)))
        contestant.allow(self._seconds)
        with Progress(self._seconds, SECONDS) as progress:
            while failure is None or failure.verdict == TOO_SLOW:
                self._time_out = failure
                failure = self._first_failure(cases, lambda: progress.tick(f"{self._passed} cases"))
                if failure is None:
                    return self._time_out
        return failure

    def summary(self) -> str:
        problem = self._contestant.problem
        core = self._core
        rows, cols = self._largest
        covered = len(self._passed_of_the_core)
        share = f"all {covered}" if covered == len(core) else f"{covered} of {len(core)}"
        heavy_ones = sum(map(is_heavy, self._passed_of_the_core))
        heavy = f" ({heavy_ones} of them heavy)" if heavy_ones else ""
        left_out = f"{self.left_out()}\n" if self._heavy.are_left_out else ""
        text = (
            f"no failure found: {self._passed} cases passed, up to {rows}x{cols}\n"
            f"covered: {share} core cases{heavy}, and {self._passed - covered} more\n{left_out}"
            f"worst CPU time: {_beside_limit(self._most_seconds, 2, problem.seconds, 's')}\n"
        )
        if isinstance(self._contestant, ProgramContestant):
            text += f"peak memory: {_beside_limit(self._most_megabytes, 0, problem.megabytes, 'MB')}\n"
        return text

    def left_out(self) -> str | None:
        return self._heavy.left_out(self._passed - self._heavy_passed)

    def hint(self, failure: Trial) -> str | None:
        """What to look at, if the failure says nothing about any one puzzle."""
        if self._ignores_input(failure):
            return NEVER_READ
        if self._passed or any(trial.verdict == PASSED for trial in self._probes(failure)):
            return None
        return ALWAYS_CRASHES if failure.run.code in BAD_ADDRESS_CODES else ALWAYS_FAILS

    def _ignores_input(self, failure: Trial) -> bool:
        """Whether the program takes nothing from a pipe, and also prints one thing whatever the puzzle.

        The first alone proves nothing, because a program may map its input into memory.
        """
        contestant = self._contestant
        is_in_doubt = self._reads_input is None and not failure.run.has_read
        if is_in_doubt and isinstance(contestant, ProgramContestant):
            text = str(failure.puzzle).encode()
            contestant.allow(PROBE_SECONDS)
            self._reads_input = process.reads_input(contestant.command, text, contestant.limits) or any(
                trial.run.output != failure.run.output for trial in self._probes(failure)
            )
        return not (failure.run.has_read or self._reads_input)

    def _probes(self, failure: Trial) -> list[Trial]:
        """Trials on the smallest cases of several different sizes."""
        cases = sorted({case.size: case for case in self._core}.values(), key=area)
        cases = cases[:SLOW_PROBES] if failure.verdict == TOO_SLOW else cases[:PROBES] + self._core[:PROBES]
        self._contestant.allow(math.inf)
        return [trial for _, trial in self._contestant.try_each(cases)]

    def _paced(self, cases: Iterable[Puzzle]) -> Iterator[Puzzle]:
        """Heavy cases get half of the time at most, so that a slow program still sees many light ones."""
        waiting: deque[Puzzle] = deque()
        for case in cases:
            if not is_heavy(case):
                yield case
            elif len(waiting) < HEAVY_WAITING:
                waiting.append(case)
            is_due = self._seconds_by_heaviness[True] <= self._seconds_by_heaviness[False]
            is_too_slow = self._time_out or self._heavy.are_left_out
            if waiting and is_due and not self._has_heavy_running and not is_too_slow:
                self._has_heavy_running = True
                yield waiting.popleft()

    def _first_failure(self, cases: Iterator[Puzzle], after_each: Callable[[], None]) -> Trial | None:
        """A time-out counts only if it is the first, and happens again when its case runs alone."""
        contestant = self._contestant
        while suspects := self._run_until_suspects(cases, after_each):
            if failure := next((trial for trial in suspects if trial.verdict in FAILURES), None):
                return failure
            for suspect in suspects:
                deadline = contestant.deadline
                contestant.deadline = math.inf
                self._heavy.forgive()
                again = contestant.try_on(suspect.puzzles)
                self._count(again)
                contestant.deadline = deadline
                if again.verdict != PASSED:
                    return again
        return None

    def _run_until_suspects(self, cases: Iterator[Puzzle], after_each: Callable[[], None]) -> list[Trial]:
        """They come in the order of their cases, so that the same seed finds the same failure."""
        contestant = self._contestant
        suspects = dict[int, Trial]()

        def until_suspects() -> Iterator[Puzzle]:
            while not suspects and (case := next(cases, None)):
                yield case

        for number, trial in contestant.try_each(until_suspects()):
            self._count(trial)
            after_each()
            is_first_time_out = trial.verdict == TOO_SLOW and not self._time_out
            if trial.verdict in FAILURES or is_first_time_out:
                suspects[number] = trial
            if trial.verdict in FAILURES:
                contestant.deadline = min(contestant.deadline, time.monotonic() + STRAGGLER_SECONDS)
        return [suspects[number] for number in sorted(suspects)]

    def _count(self, trial: Trial) -> None:
        puzzle = trial.puzzle
        self._seconds_by_heaviness[is_heavy(puzzle)] += trial.run.seconds
        self._has_heavy_running &= not is_heavy(puzzle)
        self._heavy.note(trial)
        if trial.verdict == PASSED:
            self._passed += 1
            self._heavy_passed += is_heavy(puzzle)
            if puzzle in self._in_the_core:
                self._passed_of_the_core.append(puzzle)
            self._largest = max(self._largest, puzzle.size, key=math.prod)
            self._most_seconds = max(self._most_seconds, trial.run.cpu_seconds)
            self._most_megabytes = max(self._most_megabytes, trial.run.megabytes)


def _beside_limit(used: float, digits: int, limit: float | None, unit: str) -> str:
    text = f"{used:,.{digits}f} {unit}"
    if not limit:
        return text
    standing = "OVER" if used > limit else "within"
    return f"{text}, {standing} the judge's {limit:,g} {unit}"
