"""Running a user's solver on one or more puzzles, and judging that run. Both kinds of `stress` use this."""

import contextlib
import math
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fastbfs.core.cores import thread_count
from fastbfs.core.threads import Threads, bounded_map
from fastbfs.model.batch import Batch, inner, join
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.tools.engines import engine_for
from fastbfs.tools.judge import process
from fastbfs.tools.judge.claims import Claims, Printed, first_fault
from fastbfs.tools.judge.functions import Function, claims_in
from fastbfs.tools.judge.verdict import LONGEST_OUTPUT, Unreadable, WrongAnswer

PASSED, NO_VERDICT = "passed", "no verdict"
WRONG, CRASHED, TOO_LONG = "wrong answer", "runtime error", "output limit"
TOO_SLOW, TOO_LARGE = "time limit", "memory limit"
FAILURES = (WRONG, CRASHED, TOO_LONG, TOO_LARGE)  # those that end the search

HEAVY_CELLS = 10_000  # larger cases run one at a time, because two might not fit in memory
OUTPUT_BYTES_A_PUZZLE = 64
SLOWDOWN = 10  # a run of many puzzles may take this many times as long as the run before it suggests


class Trial(NamedTuple):
    puzzles: Batch[Puzzle]  # the input, up to the puzzle on which the program failed
    run: process.Run
    verdict: str
    detail: str = ""
    fault: WrongAnswer | None = None
    error: BaseException | None = None  # what a function raised

    @property
    def puzzle(self) -> Puzzle:
        return self.puzzles[-1]

    def fails_like(self, other: "Trial") -> bool:
        is_same_crash = (self.run.code, type(self.error)) == (other.run.code, type(other.error))
        return self.verdict == other.verdict and (self.verdict != CRASHED or is_same_crash)


Numbered = tuple[int, Trial]  # with the number of its case


class Contestant(ABC):
    """A user's solver. A *batch* solver answers many puzzles in one run, and any other answers one."""

    cores, count_first = 1, False

    def __init__(self, problem: Problem, is_batch: bool) -> None:
        self.problem, self.is_batch = problem, is_batch
        self.seconds_each = problem.seconds / 1000  # what each further puzzle is expected to add to a run
        self.deadline = math.inf  # runs then end with NO_VERDICT

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def input_of(self, puzzles: Batch[Puzzle]) -> bytes:
        return (b"%d\n" % len(puzzles) if self.count_first else b"") + inner(puzzles).text()[0].tobytes()

    @abstractmethod
    def try_on(self, puzzles: Batch[Puzzle], hard_ones: int = 1) -> Trial:
        """One run. It gets the whole time limit for each of the `hard_ones`, and a little for the others."""

    def try_alone(self, puzzle: Puzzle, before: Batch[Puzzle] | None = None) -> Trial:
        own = self.problem.kind.solving.batch_type([puzzle])
        return self.try_on(join(type(own), [before, own]) if before else own)

    def try_each(self, cases: Iterable[Puzzle], before: Batch[Puzzle] | None = None) -> Iterator[Numbered]:
        """A run for each case, after the puzzles `before`. They may come in any order."""
        return enumerate(self.try_alone(case, before) for case in cases)

    def _judged(self, puzzles: Batch[Puzzle], run: process.Run, claims: Claims) -> Trial:
        at, fault = first_fault(claims, puzzles, engine_for().answers(puzzles, self.problem.limit, None))
        if fault:
            return Trial(puzzles[: at + 1], run, WRONG, str(fault), fault)
        return Trial(puzzles, run, PASSED)


class FunctionContestant(Contestant):
    """It runs in the calling thread, and cannot be stopped."""

    def __init__(self, problem: Problem, function: Function) -> None:
        super().__init__(problem, function.is_batch)
        self._function = function

    def try_on(self, puzzles: Batch[Puzzle], hard_ones: int = 1) -> Trial:
        if self.is_late():
            return Trial(puzzles, process.Run(process.CALLED_OFF, 0, b"", b"", 0, 0, 0), NO_VERDICT)
        results, seconds, error = call = self._function.call(puzzles)
        returned = repr(results[0]) if len(results) == 1 else ""
        output, errors = (text.encode(errors="replace") for text in (returned, call.traceback()))
        run = process.Run(process.EXITED, 0, output, errors, seconds, seconds, 0)
        if isinstance(error, Unreadable):
            return Trial(puzzles, run, WRONG, str(error), error)
        if error:
            return Trial(puzzles, run, CRASHED, f"it raised {type(error).__name__}", error=error)
        return self._judged(puzzles, run, claims_in(results, self.problem))


class ProgramContestant(Contestant):
    def __init__(
        self,
        problem: Problem,
        command: Sequence[str],
        seconds: float | None,
        megabytes: int | None,
        is_batch: bool,
        count_first: bool,
    ) -> None:
        super().__init__(problem, is_batch)
        self.command, self.count_first, self.cores = command, count_first, thread_count(None)
        seconds = seconds or 3 * problem.seconds + 2
        self.limits = process.Limits(seconds, megabytes, LONGEST_OUTPUT, self.is_late)  # for one puzzle
        self._free_cores, self._heavy_turn = threading.Semaphore(self.cores), threading.Lock()

    def close(self) -> None:
        """End the runs that are under way."""
        self.deadline = -math.inf
        for _ in range(self.cores):
            self._free_cores.acquire()

    def try_on(self, puzzles: Batch[Puzzle], hard_ones: int = 1) -> Trial:
        limits = self.limits._replace(
            seconds=hard_ones * self.limits.seconds + SLOWDOWN * self.seconds_each * (len(puzzles) - 1),
            output_bytes=LONGEST_OUTPUT + (OUTPUT_BYTES_A_PUZZLE * len(puzzles) if self.is_batch else 0),
        )
        with self._free_cores:
            run = process.run(self.command, self.input_of(puzzles), limits)
        if ending := ending_of(run, limits):
            return Trial(puzzles, run, *ending)
        return self._judged(puzzles, run, Printed(self.problem, [run.output], may_be_numbered=self.is_batch))

    def try_each(self, cases: Iterable[Puzzle], before: Batch[Puzzle] | None = None) -> Iterator[Numbered]:
        def work(numbered: tuple[int, Puzzle]) -> Numbered:
            number, case = numbered
            with self._heavy_turn if is_heavy(case) else contextlib.nullcontext():
                return number, self.try_alone(case, before)

        return bounded_map(Threads(self.cores), lambda: self.cores, work, enumerate(cases), ordered=False)


def is_heavy(puzzle: Puzzle) -> bool:
    return area(puzzle) > HEAVY_CELLS


def ending_of(run: process.Run, limits: process.Limits) -> tuple[str, str] | None:
    """The verdict and its detail, unless the program has ended well."""
    endings = {
        process.CALLED_OFF: (NO_VERDICT, ""),
        process.TIMED_OUT: (TOO_SLOW, f"more than {limits.seconds:.3g} s of CPU time"),
        process.STALLED: (TOO_SLOW, f"still running after {run.seconds:.0f} s, mostly asleep or waiting"),
        process.TOO_LARGE: (TOO_LARGE, f"more than {limits.megabytes} MB"),
        process.FLOODED: (TOO_LONG, f"more than {limits.output_bytes >> 20} MB on standard output"),
    }
    return endings.get(run.ending) or ((CRASHED, _crash(run.code)) if run.code else None)


def _crash(code: int) -> str:
    if code > 0:
        return f"exit code {code if code < 2**16 else hex(code)}"  # Windows gives its faults large codes
    name = signal.Signals(-code).name if -code in set(signal.Signals) else "a real-time signal"
    return f"killed by {name} (signal {-code})"
