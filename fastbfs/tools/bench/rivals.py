"""Other programs, to race: the textbook search in C, and anybody's batch program.

Every run is checked, and one that fails raises WrongAnswer.
"""

import functools
import math
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import resources
from pathlib import Path

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import FastbfsError
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import PLAIN_COUNTS
from fastbfs.tools.bench.timing import SHORTEST_ROUND, even_sample, race
from fastbfs.tools.engines import engine_for
from fastbfs.tools.judge import process
from fastbfs.tools.judge.claims import Claims, first_fault
from fastbfs.tools.judge.trial import OUTPUT_BYTES_A_PUZZLE, ending_of
from fastbfs.tools.judge.verdict import LONGEST_OUTPUT, WrongAnswer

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
    words = f"solve --engine native --limit {'none' if limit == NO_LIMIT else limit} --threads 1"
    return [sys.executable, "-m", "fastbfs", *words.split()]


def textbook(puzzles: Batch[Puzzle], limit: int, folder: Path) -> Callable[[], float]:
    """A function that runs the textbook C, and returns the mean time of its search for one puzzle."""
    program = Program(textbook_command(limit), puzzles, limit, folder / "textbook.in")
    program.load(np.arange(len(puzzles)))
    return lambda: float(program.run().errors) / len(puzzles)


class Program:
    """A whole process, and its input: whole copies of the puzzles, or an even sample of them."""

    def __init__(
        self,
        command: Sequence[str],
        puzzles: Batch[Puzzle],
        limit: int,
        path: Path,
        count_first: bool = False,
        time_limit: float = math.inf,
    ) -> None:
        self._command = [str(path) if word == INPUT_FILE else word for word in command]
        self._puzzles, self._path = puzzles, path
        self._count_first, self._time_limit = count_first, time_limit
        self._answers = engine_for().answers(puzzles, limit, None)
        self._chosen, self.count = np.empty(0, np.int64), 0
        self._history: dict[int, float] = {}  # seconds for a puzzle, by the length of the input
        self.is_checked = np.zeros(len(puzzles), bool)
        self.start_up = 0.0

    def load(self, chosen: Words, copies: int = 1) -> None:
        self._chosen, self.count = chosen, len(chosen) * copies
        with self._path.open("wb") as file:
            file.write(b"%d\n" % self.count * self._count_first)
            file.writelines([inner(self._puzzles[chosen]).text()[0].data] * copies)

    def run(self) -> process.Run:
        room, end = LONGEST_OUTPUT + OUTPUT_BYTES_A_PUZZLE * self.count, time.monotonic() + self._time_limit
        limits = process.Limits(math.inf, None, room, lambda: time.monotonic() > end)
        with self._path.open("rb", buffering=0) as given:
            run = process.run_on_file(self._command, given, limits)
        if run.ending == process.CALLED_OFF:
            raise WrongAnswer(f"time limit: ended after {self._time_limit:g} s (see --time-limit)")
        if ending := ending_of(run, limits):
            last_words = "".join(run.errors.decode(errors="replace").strip().splitlines()[-1:])
            raise WrongAnswer(ending[1] + (f", after {last_words[:100]!a}" if last_words else ""))
        answers = np.resize(self._answers[self._chosen], self.count)
        at, fault = first_fault(Claims(PLAIN_COUNTS, [run.output]), self._puzzles[self._chosen], answers)
        if fault:
            raise WrongAnswer(f"wrong answer on puzzle {self._chosen[at % len(self._chosen)]}: {fault}")
        self.is_checked[self._chosen] = True
        return run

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
        runs = math.ceil(2 * seconds_each * len(self._puzzles) / self._time_limit) or 1
        for first in range(0 if self.is_checked.all() else min(runs, len(self._puzzles))):
            self.load(np.arange(first, len(self._puzzles), runs))
            self.run()

    def _resize(self, count: float) -> None:
        total = len(self._puzzles)
        self.load(even_sample(total, min(math.ceil(count), total)), max(round(count / total), 1))
