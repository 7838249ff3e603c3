"""Other programs, to race: the textbook search in C, and anybody's batch program.

Each gives a timer for one puzzle's share of a run. A run whose answers are wrong raises WrongAnswer.
"""

import functools
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib import resources
from pathlib import Path

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import FastbfsError
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import PLAIN_COUNTS, kind_of
from fastbfs.tools.bench.timing import race, timed
from fastbfs.tools.judge.claims import Claims
from fastbfs.tools.judge.tree import startable
from fastbfs.tools.judge.verdict import WrongAnswer

COMPILERS = ("cc", "gcc", "clang")
OUTWEIGHS, SHORTEST_RUN = 5, 0.2  # a run is this many times its start-up, and this many seconds
MOST_INPUT_BYTES, MOST_GROWTH = 2**30, 30


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fastbfs-")


@functools.cache
def textbook_program() -> str:
    if (compiler := next(filter(None, map(shutil.which, COMPILERS)), None)) is None:
        raise FastbfsError(
            f"racing the textbook C needs a C compiler, and none of {', '.join(COMPILERS)} is here"
        )
    program = str(Path(_folder().name, "textbook.exe"))
    with resources.as_file(resources.files(__package__) / "textbook.c") as source:
        for tuning in ("-march=native", "-mcpu=native"):  # compilers for ARM know only the second
            built = subprocess.run(
                [compiler, "-O3", tuning, "-o", program, source], capture_output=True, text=True
            )
            if not built.returncode:
                return program
    raise FastbfsError(
        f"{compiler} cannot build the textbook C: {built.stderr.strip().partition(chr(10))[0]}"
    )


def textbook(puzzles: Batch[Puzzle], limit: int, folder: Path) -> Callable[[], float]:
    """It times its own search, and leaves out starting, reading and printing."""
    answers, path = kind_of(puzzles).answers(puzzles, limit, None), folder / "textbook.in"
    path.write_bytes(inner(puzzles).text()[0].data)

    def run() -> float:
        done = subprocess.run([textbook_program(), path, str(limit)], capture_output=True)
        _check(done, done.stdout, answers)
        return float(done.stderr) / len(puzzles)

    return run


def solve_command(limit: int, threads: int) -> list[str]:
    words = f"solve --engine native --limit {'none' if limit == NO_LIMIT else limit} --threads {threads}"
    return [sys.executable, "-m", "fastbfs", *words.split()]


class Program:
    """A whole process. Its start-up is its time for one puzzle, and is taken off.

    Its input is the puzzles over and over, or for a slow program the first of them, as many as outweigh that.
    """

    def __init__(
        self, command: Sequence[str], puzzles: Batch[Puzzle], limit: int, count_first: bool, path: Path
    ) -> None:
        self._command, self._count_first, self._path = startable(command), count_first, path
        self._text, self._ends = inner(puzzles).text()
        self._answers, self.count = kind_of(puzzles).answers(puzzles, limit, None), 1
        self._write_input()
        self._run()  # to warm up
        self.start_up = race(self._run, rounds=3)[0].median
        most = max(MOST_INPUT_BYTES // len(self._text), 1) * len(puzzles)
        wanted, seconds = max(OUTWEIGHS * self.start_up, SHORTEST_RUN), self.start_up
        while seconds < wanted and self.count < most:
            growth = min(1.2 * (wanted - self.start_up) / max(seconds - self.start_up, 1e-9), MOST_GROWTH)
            self.count = min(math.ceil(self.count * growth), most)
            self._write_input()
            seconds = self._run()

    def __call__(self) -> float:
        seconds = self._run()
        return max(seconds - self.start_up, seconds / OUTWEIGHS**2) / self.count

    def _write_input(self) -> None:
        repeats, rest = divmod(self.count, len(self._answers))
        with self._path.open("wb") as file:
            file.write(b"%d\n" % self.count * self._count_first)
            file.writelines(
                [self._text.data] * repeats + [self._text.data[: self._ends[rest - 1] if rest else 0]]
            )

    def _run(self) -> float:
        done: list[subprocess.CompletedProcess[bytes]] = []
        with self._path.open("rb") as given, self._path.with_suffix(".out").open("w+b") as printed:

            def run() -> None:
                done.append(
                    subprocess.run(self._command, stdin=given, stdout=printed, stderr=subprocess.PIPE)
                )

            seconds = timed(run)
            printed.seek(0)
            _check(done[0], printed.read(), np.resize(self._answers, self.count))
        return seconds


def _check(done: subprocess.CompletedProcess[bytes], printed: bytes, answers: Ints) -> None:
    if done.returncode:
        last_words = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
        raise WrongAnswer(
            f"exit code {done.returncode}" + (f", after {last_words[:100]!a}" if last_words else "")
        )
    claims = Claims(PLAIN_COUNTS, [printed])
    numbers = claims.take(len(answers) + 1)[0]
    if len(wrong := np.flatnonzero(numbers[: len(answers)] != answers[: len(numbers)])):
        raise WrongAnswer(
            f"wrong answer on puzzle {wrong[0]}: expected {answers[wrong[0]]}, got {numbers[wrong[0]]}"
        )
    if claims.fault or len(numbers) != len(answers):
        found = f"{len(numbers)} answers" if len(numbers) < len(answers) else "more answers"
        raise WrongAnswer(f"wrong answer: {claims.fault or f'{found} for {len(answers)} puzzles'}")
