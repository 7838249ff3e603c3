"""Other solvers, to race: the textbook search in C, and anybody's batch program or Python function.

Every run is checked, and one that fails raises WrongAnswer.
"""

import functools
import math
import shutil
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib import resources
from pathlib import Path

import numpy as np

from fastbfs.core.checks import BY_SIZE, limit_in_words
from fastbfs.core.errors import FastbfsError
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import PLAIN_COUNTS, Problem
from fastbfs.tools.bench.timing import SHORTEST_ROUND, even_sample, race
from fastbfs.tools.engines import engine_for
from fastbfs.tools.judge import process
from fastbfs.tools.judge.claims import Claims, Printed, first_fault
from fastbfs.tools.judge.functions import Function, claims_in
from fastbfs.tools.judge.trial import OUTPUT_BYTES_A_PUZZLE, ending_of
from fastbfs.tools.judge.verdict import LONGEST_OUTPUT, Unreadable, WrongAnswer

COMPILERS = ("cc", "gcc", "clang")
INPUT_FILE = "\0"  # in a command, it stands for the name of the input
MOST_INPUT_BYTES = 2**29
MOST_GROWTH, LAST_GROWTH = 30, 4  # from one size of input to the next, and to the size that is timed
STILL_RISING = 1.2  # a rate that the last growth raised by more than this is not steady
OUTWEIGHS = 1.5  # a timed run works for at least so many times its start-up
LEAST_WORK = 0.04  # this share of a run counts as work, even if the start-up seems to take all of it


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fastbfs-")


@functools.cache
def textbook_program() -> str:
    if (compiler := next(filter(None, map(shutil.which, COMPILERS)), None)) is None:
        names = ", ".join(COMPILERS)
        raise FastbfsError(f"racing the textbook C needs a C compiler, and none of {names} is here")
    program = str(Path(_folder().name, "textbook.exe"))
    with resources.as_file(resources.files(__package__) / "textbook.c") as source:
        for tuning in ("-march=native", "-mcpu=native"):  # compilers for ARM know only the second
            command = [compiler, "-O3", tuning, "-o", program, str(source)]
            built = subprocess.run(command, capture_output=True, text=True)
            if not built.returncode:
                return program
    cause = built.stderr.strip().partition("\n")[0]
    raise FastbfsError(f"{compiler} cannot build the textbook C: {cause}")


def textbook_command(limit: int) -> list[str]:
    return [textbook_program(), INPUT_FILE, str(limit)]


def solve_command(limit: int) -> list[str]:
    flags = [] if limit == BY_SIZE else ["--limit", limit_in_words(limit)]
    return [sys.executable, "-m", "fastbfs", "solve", "--engine", "native", "--threads", "1", *flags]


def textbook(puzzles: Batch[Puzzle], limit: int, folder: Path) -> Callable[[], float]:
    """A function that runs the textbook C, and returns the mean time of its search for one puzzle."""
    program = Program(textbook_command(limit), folder / "textbook.in")
    program.prepare(puzzles, limit)
    program.load(np.arange(len(puzzles)))
    return lambda: float(program.run().errors) / len(puzzles)


class Runner(ABC):
    """A solver, and its input: whole copies of the puzzles, or an even sample of them."""

    def __init__(self, problem: Problem, time_limit: float) -> None:
        self._problem, self._time_limit = problem, time_limit
        self._chosen, self.count, self.start_up = np.empty(0, np.int64), 0, 0.0
        self._history: dict[int, float] = {}  # seconds for a puzzle, by the length of the input

    @abstractmethod
    def _give(self, puzzles: Batch[Puzzle], copies: int) -> None: ...

    @abstractmethod
    def _solve(self) -> tuple[process.Run, Claims]: ...

    def prepare(self, puzzles: Batch[Puzzle], limit: int) -> None:
        self._puzzles, self._answers = puzzles, engine_for().answers(puzzles, limit, None)
        self.is_checked = np.zeros(len(puzzles), bool)

    def load(self, chosen: Words, copies: int = 1) -> None:
        self._chosen, self.count = chosen, len(chosen) * copies
        self._give(self._puzzles[chosen], copies)

    def run(self, are_hard_cases: bool = False) -> process.Run:
        run, claims = self._solve()
        puzzles, answers = self._puzzles[self._chosen], np.resize(self._answers[self._chosen], self.count)
        at, fault = first_fault(claims, puzzles, answers)
        if fault and are_hard_cases:
            raise WrongAnswer(f"wrong answer on a hard case, which `stress` would show: {fault}")
        if fault:
            raise WrongAnswer(f"wrong answer on puzzle {self._chosen[at % len(self._chosen)]}: {fault}")
        self.is_checked[self._chosen] = True
        return run

    def check_hard_cases(self, cases: Batch[Puzzle], limit: int) -> None:
        """A workload's answers may not depend on every rule."""
        self.prepare(cases, limit)
        self.load(np.arange(len(cases)))
        self.run(are_hard_cases=True)

    def time_start_up(self) -> None:
        """The start-up is the time for the easiest puzzle alone. A first run fills the file cache."""
        self.load(np.array([np.argmin(inner(self._puzzles).areas() << 32 | self._answers.view(np.uint32))]))
        slow = self.run().seconds > 1
        self.start_up = race(lambda: self.run().seconds, rounds=1 if slow else 3)[0].median

    def grow(self, seconds: float, most_copies: float = math.inf, guess_each: float = math.inf) -> float:
        """Lengthen the input until a run takes about that many seconds, and outweighs its start-up.

        Returns the seconds of its last run.
        """
        seconds = min(seconds, self._time_limit / 3)
        work = max(seconds - self.start_up, OUTWEIGHS * self.start_up, SHORTEST_ROUND)
        text_bytes = int(inner(self._puzzles).areas().sum() * 1.2)
        most = len(self._puzzles) * min(max(MOST_INPUT_BYTES // text_bytes, 1), most_copies)
        count = 2 if guess_each == math.inf else max(work / guess_each, 2)
        while True:
            self._resize(min(count, most))
            self._history[self.count] = each = self.seconds_each(run := self.run())
            if run.seconds > 0.75 * (self.start_up + work) or count >= most:
                return run.seconds
            wanted = max(work / each, 1.3 * count)
            is_last_step = wanted < 1.5 * LAST_GROWTH * count
            count = wanted if is_last_step else min(wanted / LAST_GROWTH, MOST_GROWTH * count)

    def seconds_each(self, run: process.Run) -> float:
        """The time for one puzzle. The start-up is taken off, with the one puzzle that it includes."""
        return max(run.seconds - self.start_up, run.seconds * LEAST_WORK) / max(self.count - 1, 1)

    def is_steady(self, seconds_each: Sequence[float]) -> bool:
        """Whether these times for a puzzle are about the same as they were with a far shorter input."""
        shorter = [each for count, each in self._history.items() if 2 < count <= self.count / 3]
        return not shorter or shorter[-1] < STILL_RISING * max(seconds_each)

    def check_the_rest(self, seconds_each: float) -> None:
        """If the program has not seen every puzzle, give it all, in as few runs as its time limit allows."""
        if self.is_checked.all():
            return
        runs = math.ceil(2 * seconds_each * len(self._puzzles) / self._time_limit) or 1
        for first in range(min(runs, len(self._puzzles))):
            self.load(np.arange(first, len(self._puzzles), runs))
            self.run()

    def _resize(self, count: float) -> None:
        total = len(self._puzzles)
        self.load(even_sample(total, min(math.ceil(count), total)), max(round(count / total), 1))


class Program(Runner):
    def __init__(
        self,
        command: Sequence[str],
        path: Path,
        problem: Problem = PLAIN_COUNTS,
        count_first: bool = False,
        time_limit: float = math.inf,
    ) -> None:
        super().__init__(problem, time_limit)
        self._command = [str(path) if word == INPUT_FILE else word for word in command]
        self._path, self._count_first = path, count_first

    def _give(self, puzzles: Batch[Puzzle], copies: int) -> None:
        with self._path.open("wb") as file:
            if self._count_first:
                file.write(b"%d\n" % self.count)
            file.writelines([inner(puzzles).text()[0].data] * copies)

    def _solve(self) -> tuple[process.Run, Claims]:
        room, end = LONGEST_OUTPUT + OUTPUT_BYTES_A_PUZZLE * self.count, time.monotonic() + self._time_limit
        limits = process.Limits(math.inf, None, room, lambda: time.monotonic() > end)
        with self._path.open("rb", buffering=0) as given:
            run = process.run_on_file(self._command, given, limits)
        if run.ending == process.CALLED_OFF:
            raise WrongAnswer(f"time limit: ended after {self._time_limit:g} s (see --time-limit)")
        if ending := ending_of(run, limits):
            last_words = "".join(run.errors.decode(errors="replace").strip().splitlines()[-1:])
            raise WrongAnswer(ending[1] + (f", after {last_words[:100]!a}" if last_words else ""))
        return run, Printed(self._problem, [run.output])


class InProcess(Runner):
    """A function. It has no start-up, and never gets a puzzle twice in one run."""

    def __init__(self, function: Function, problem: Problem) -> None:
        super().__init__(problem, math.inf)
        self._function = function

    def _give(self, puzzles: Batch[Puzzle], copies: int) -> None:
        self._given = puzzles

    def _solve(self) -> tuple[process.Run, Claims]:
        results, seconds, error = self._function.call(self._given)
        if error:
            raise WrongAnswer(str(error) if isinstance(error, Unreadable) else f"it raised {error!r}")
        run = process.Run(process.EXITED, 0, b"", b"", seconds, seconds, 0)
        return run, claims_in(results, self._problem)

    def time_start_up(self) -> None:
        self.load(np.arange(1))
        self.run()  # it may compile

    def grow(self, seconds: float, most_copies: float = 1, guess_each: float = math.inf) -> float:
        return super().grow(seconds, 1)

    def seconds_each(self, run: process.Run) -> float:
        return max(run.seconds, 1e-9) / self.count
