"""The one judge. A *contestant* is a user's solver, and a *trial* is one run of it with its verdict.

`verify`, `stress` and `bench` differ only in which puzzles they try, and in what they do with the trials.
"""

import contextlib
import math
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from fastbfs.checking.judge import process
from fastbfs.checking.judge.claims import Claims, Printed, compare
from fastbfs.checking.judge.functions import Function, Returned, as_python
from fastbfs.checking.judge.verdict import LONGEST_OUTPUT, Unreadable, WrongAnswer
from fastbfs.core.cores import thread_count
from fastbfs.core.threads import Threads, bounded_map
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.batch import Batch, inner, join, with_limit
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.solving.engines import CPU

PASSED, NO_VERDICT = "passed", "no verdict"
WRONG = "wrong answer"
CRASHED = "runtime error"
TOO_LONG = "output limit"
TOO_SLOW, TOO_LARGE = "time limit", "memory limit"
FAILURES = (WRONG, CRASHED, TOO_LONG, TOO_LARGE)  # those that end the search

HEAVY_CELLS = 10_000  # larger cases run one at a time, because two might not fit in memory
OUTPUT_BYTES_A_PUZZLE = 64
SLOWDOWN = 10  # a run of many puzzles may take this many times as long as the run before it suggests
ASKED_AGAIN = 16  # puzzles that a solver got right, before it is blamed for another
NONE: Words = np.empty(0, np.int64)


class Trial(NamedTuple):
    given: Batch[Puzzle]  # the whole input
    run: process.Run
    verdict: str
    place: int  # of the puzzle on which it first failed; or of the last, if that is not known
    detail: str = ""
    fault: WrongAnswer | None = None
    error: BaseException | None = None  # what a function raised
    got: str = ""  # what it said of that puzzle
    numbers: Words = NONE  # what it said of each, as far as that could be read
    wrong: Words = NONE  # the places of all that are wrong
    results: Any = None  # what a function returned

    @property
    def puzzles(self) -> Batch[Puzzle]:
        """The input, up to the puzzle on which it failed."""
        return self.given[: self.place + 1]

    @property
    def puzzle(self) -> Puzzle:
        return self.given[self.place]

    def fails_like(self, other: "Trial") -> bool:
        is_same_crash = self.run.code == other.run.code and type(self.error) is type(other.error)
        return self.verdict == other.verdict and (self.verdict != CRASHED or is_same_crash)


Numbered = tuple[int, Trial]  # with the number of its case


def judged(puzzles: Batch[Puzzle], answers: Ints, claims: Claims, run: process.Run) -> Trial:
    """The trial of a solver that has ended well. `answers` are the true ones."""
    place, fault, numbers, wrong = compare(claims, puzzles, answers)
    if fault is None:
        return Trial(puzzles, run, PASSED, place, numbers=numbers)
    return Trial(puzzles, run, WRONG, place, str(fault), fault, numbers=numbers, wrong=wrong)


class Contestant(ABC):
    """A *batch* solver answers many puzzles in one call or run, and any other answers one."""

    cores, count_first = 1, False
    can_be_stopped = False

    def __init__(self, problem: Problem, is_batch: bool, time_limit: float | None = None) -> None:
        self.problem = problem
        self.is_batch = is_batch
        self.time_limit = time_limit or 3 * problem.seconds + 2  # for one puzzle
        self.seconds_each = problem.seconds / 1000  # what each further puzzle is expected to add to a run
        self.deadline = math.inf  # runs then end with NO_VERDICT
        self._passed: list[Batch[Puzzle]] = []  # a few inputs to ask again

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def write_input(self, puzzles: Batch[Puzzle], file: IO[bytes]) -> None:
        if self.count_first:
            file.write(b"%d\n" % len(puzzles))
        for portion in inner(puzzles).portions():
            file.write(portion.text()[0].data)

    @contextlib.contextmanager
    def trials_on(
        self, puzzles: Batch[Puzzle], hard_ones: int = 1, answers: Ints | None = None
    ) -> Iterator[Callable[[], Trial]]:
        """A function that runs one trial. The input and its answers are made once, however often it runs.

        A run gets the whole time limit for each of the `hard_ones`, and a little for the others.
        """
        if answers is None:
            answers = CPU.answers(puzzles, self.problem.limit, None)
        has_a_win = (answers[:ASKED_AGAIN] > 0).any()

        def run_and_remember() -> Trial:
            trial = run()
            has_room = len(self._passed) < (1 if self.is_batch else ASKED_AGAIN)
            if trial.verdict == PASSED and has_room and has_a_win:
                self._passed.append(puzzles if self.is_batch else puzzles[:ASKED_AGAIN])
            return trial

        with self._runs_on(puzzles, answers, hard_ones) as run:
            yield run_and_remember

    def try_on(self, puzzles: Batch[Puzzle], hard_ones: int = 1, answers: Ints | None = None) -> Trial:
        with self.trials_on(puzzles, hard_ones, answers) as run:
            return run()

    def try_alone(self, puzzle: Puzzle, before: Batch[Puzzle] | None = None) -> Trial:
        own = self.problem.kind.solving.batch_type([puzzle])
        return self.try_on(join(type(own), [before, own]) if before else own)

    def try_each(self, cases: Iterable[Puzzle], before: Batch[Puzzle] | None = None) -> Iterator[Numbered]:
        """A run for each case, after the puzzles `before`. They may come in any order."""
        return enumerate(self.try_alone(case, before) for case in cases)

    def changes_its_answers(self, failure: Trial) -> bool:
        """Ask the failing puzzle again, and some that were right. Whether any is now the other way."""
        if failure.verdict not in (WRONG, CRASHED):
            return False
        self.allow(math.inf)
        asked, wrong = failure.given, failure.wrong
        if not self.is_batch:
            is_a_win = failure.numbers > 0
            is_a_win[failure.wrong] = False
            right = np.flatnonzero(is_a_win)[:ASKED_AGAIN]
            asked = asked[np.append(right, failure.place)]
            wrong = np.array([len(right)])
        again = self.try_on(asked, hard_ones=len(asked))
        if again.verdict == PASSED or _are_others_wrong(again, wrong):
            return True
        trials = (self.try_on(puzzles, hard_ones=len(puzzles)) for puzzles in list(self._passed))
        return any(trial.verdict in (WRONG, CRASHED) for trial in trials)

    @abstractmethod
    def _runs_on(
        self, puzzles: Batch[Puzzle], answers: Ints, hard_ones: int
    ) -> contextlib.AbstractContextManager[Callable[[], Trial]]: ...


def _are_others_wrong(trial: Trial, wrong_before: Words) -> bool:
    """A crash of a program, or output that cannot be read, says nothing of which puzzles are wrong."""
    wrong_now = np.array([trial.place]) if trial.error and len(wrong_before) else trial.wrong
    return len(wrong_now) > 0 and len(wrong_before) > 0 and not np.array_equal(wrong_now, wrong_before)


class FunctionContestant(Contestant):
    """It runs in the calling thread, and cannot be stopped. Its puzzles carry the limit of its problem."""

    def __init__(self, problem: Problem, function: Function) -> None:
        # Past this limit it does not fail, but gets no further heavy grids.
        super().__init__(problem, function.is_batch, problem.seconds)
        self._function = function

    @contextlib.contextmanager
    def _runs_on(
        self, puzzles: Batch[Puzzle], answers: Ints, hard_ones: int
    ) -> Iterator[Callable[[], Trial]]:
        yield lambda: self._run(puzzles, answers)

    def _run(self, puzzles: Batch[Puzzle], answers: Ints) -> Trial:
        last = len(puzzles) - 1
        if self.is_late():
            return Trial(puzzles, process.Run(process.CALLED_OFF), NO_VERDICT, last)
        call = self._function.call(with_limit(puzzles, self.problem.limit))
        results, seconds, error = call
        errors = call.traceback().encode(errors="replace")
        run = process.Run(process.EXITED, errors=errors, seconds=seconds, cpu_seconds=seconds)
        if isinstance(error, Unreadable):
            return Trial(puzzles, run, WRONG, last, str(error), error)
        if error:
            place = last if self.is_batch else len(results)
            return Trial(puzzles, run, CRASHED, place, _raised(error), error=error)
        return with_results(judged(puzzles, answers, Returned(self.problem, results), run), results)


def with_results(trial: Trial, results: Any) -> Trial:
    return trial._replace(results=results, got=repr(as_python(results[trial.place])))


def _raised(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "it raised SystemExit: a function must return its answer, and not call exit()"
    return f"it raised {type(error).__name__}"


class ProgramContestant(Contestant):
    can_be_stopped = True

    def __init__(
        self,
        problem: Problem,
        command: Sequence[str],
        seconds: float | None = None,
        megabytes: int | None = None,
        is_batch: bool = True,
        count_first: bool = False,
    ) -> None:
        super().__init__(problem, is_batch, seconds)
        self.command = process.with_large_stack(command, megabytes or problem.stack)
        self.count_first = count_first
        self.cores = thread_count(None)
        # These are for one puzzle.
        self.limits = process.Limits(self.time_limit, megabytes, LONGEST_OUTPUT, self.is_late)
        self._free_cores = threading.Semaphore(self.cores)
        self._heavy_turn = threading.Lock()

    def close(self) -> None:
        """End the runs that are under way."""
        self.deadline = -math.inf
        for _ in range(self.cores):
            self._free_cores.acquire()

    def try_each(self, cases: Iterable[Puzzle], before: Batch[Puzzle] | None = None) -> Iterator[Numbered]:
        def work(numbered: tuple[int, Puzzle]) -> Numbered:
            number, case = numbered
            with self._heavy_turn if is_heavy(case) else contextlib.nullcontext():
                return number, self.try_alone(case, before)

        return bounded_map(Threads(self.cores), lambda: self.cores, work, enumerate(cases), ordered=False)

    @contextlib.contextmanager
    def _runs_on(
        self, puzzles: Batch[Puzzle], answers: Ints, hard_ones: int
    ) -> Iterator[Callable[[], Trial]]:
        limits = self.limits._replace(
            seconds=hard_ones * self.time_limit + SLOWDOWN * self.seconds_each * (len(puzzles) - 1),
            output_bytes=LONGEST_OUTPUT + (OUTPUT_BYTES_A_PUZZLE * len(puzzles) if self.is_batch else 0),
        )
        # The input is a file, as on a judge. So a program that never reads it cannot block anything.
        with tempfile.TemporaryFile() as given:
            self.write_input(puzzles, given)
            given.flush()
            yield lambda: self._run(puzzles, answers, given, limits)

    def _run(self, puzzles: Batch[Puzzle], answers: Ints, given: IO[bytes], limits: process.Limits) -> Trial:
        with self._free_cores:
            run = process.run(self.command, given, limits)
        if ending := _ending_of(run, limits):
            verdict, detail = ending
            trial = Trial(puzzles, run, verdict, len(puzzles) - 1, detail)
        else:
            claims = Printed(self.problem, [run.output], may_be_numbered=self.is_batch)
            trial = judged(puzzles, answers, claims, run)
        if len(puzzles) == 1:
            return trial._replace(got=run.output.decode(errors="replace") or "(nothing)")
        has_a_wrong_number = trial.place in trial.wrong[:1]
        return trial._replace(got=str(trial.numbers[trial.place])) if has_a_wrong_number else trial


def is_heavy(puzzle: Puzzle) -> bool:
    return area(puzzle) > HEAVY_CELLS


def _ending_of(run: process.Run, limits: process.Limits) -> tuple[str, str] | None:
    """The verdict and its detail, unless the program has ended well."""
    endings = {
        process.CALLED_OFF: (NO_VERDICT, ""),
        process.TIMED_OUT: (TOO_SLOW, f"more than {limits.seconds:.3g} s of CPU time"),
        process.STALLED: (TOO_SLOW, f"still running after {run.seconds:.0f} s, mostly asleep or waiting"),
        process.TOO_LARGE: (TOO_LARGE, f"more than {limits.megabytes} MB"),
        process.FLOODED: (TOO_LONG, f"more than {limits.output_bytes >> 20} MB on standard output"),
    }
    if run.ending in endings:
        return endings[run.ending]
    return (CRASHED, process.crash_in_words(run.code)) if run.code else None
