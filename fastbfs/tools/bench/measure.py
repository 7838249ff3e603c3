"""`bench`: racing the kernels, the reference and any rivals on one workload."""

import functools
import os
import shlex
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastbfs.jit.arrays import Ints
from fastbfs.problems import kind_of
from fastbfs.tools.bench import rivals
from fastbfs.tools.bench.timing import Samples, alternate, timed, timer
from fastbfs.tools.bench.workloads import Workload
from fastbfs.tools.judge.verdict import WrongAnswer

REFERENCE_SECONDS = 0.2
TEXTBOOK, KERNELS, COMMAND = (
    "c",
    "fastbfs",
    "fastbfs as a process",
)  # the last is no command that a user could give


class Settings(NamedTuple):
    threads: Sequence[int]  # rising from 1
    rounds: int
    against: Sequence[str] = ()
    count_first: bool = False


class Entry(NamedTuple):
    """One side of a race. Its samples are seconds for a puzzle, and one with a `fault` has none."""

    name: str
    threads: int
    samples: Samples
    puzzles: int
    start_up: float | None = None
    fault: str | None = None


class Result(NamedTuple):
    name: str
    checksum: str
    reference_seconds: float
    kernels: list[Entry]  # for each number of threads
    others: list[Entry]

    def speedup_over(self, rival: Entry) -> float:
        """A search is set beside the kernels, and a whole process beside a whole `fastbfs solve`."""
        ours = (
            self.kernels[0]
            if rival.name == TEXTBOOK
            else next(one for one in self.others if one.name == COMMAND)
        )
        return rival.samples.median / ours.samples.median

    def rivals(self) -> list[Entry]:
        return [entry for entry in self.others if entry.name != COMMAND and not entry.fault]


def words_of(command: str) -> list[str]:
    """Windows has backslashes in its paths, so there they escape nothing."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def measure(workload: Workload, settings: Settings) -> Result:
    puzzles, faults = workload.prepare(), dict[str, str]()
    names = [] if workload.every_start else list(dict.fromkeys(settings.against))
    names = [COMMAND] * any(name != TEXTBOOK for name in names) + names

    def unless_wrong(name: str, work: Callable[[], Any]) -> Any:
        try:
            return None if name in faults else work()
        except WrongAnswer as fault:
            faults[name] = str(fault)

    def rival(name: str, path: Path) -> Callable[[], float]:
        if name == TEXTBOOK:
            return rivals.textbook(puzzles, workload.limit, path.parent)
        words = rivals.solve_command(workload.limit, 1) if name == COMMAND else words_of(name)
        return rivals.Program(words, puzzles, workload.limit, settings.count_first and name != COMMAND, path)

    with tempfile.TemporaryDirectory(prefix="fastbfs-") as folder:
        theirs = [
            unless_wrong(name, functools.partial(rival, name, Path(folder, f"{at}.in")))
            for at, name in enumerate(names)
        ]
        ours = [timer(workload.run, puzzles, threads) for threads in settings.threads]
        runs = [functools.partial(unless_wrong, *pair) for pair in zip(names, theirs, strict=True)]
        times = alternate(*ours, *runs, rounds=settings.rounds)
    kernels = [
        Entry(KERNELS, threads, Samples([seconds / len(puzzles) for seconds in own]), len(puzzles))
        for threads, own in zip(settings.threads, times, strict=False)
    ]
    others = [
        Entry(name, 1, Samples([]), 0, fault=faults[name])
        if name in faults
        else Entry(name, 1, Samples(own), getattr(run, "count", len(puzzles)), getattr(run, "start_up", None))
        for name, run, own in zip(names, theirs, times[len(ours) :], strict=True)
    ]
    return Result(
        workload.name,
        checksum(workload.run(puzzles, None)),
        _reference_seconds(workload, puzzles),
        kernels,
        others,
    )


def checksum(answers: Ints) -> str:
    return f"{zlib.crc32(answers.astype('<i4').tobytes()):08x}"


def _reference_seconds(workload: Workload, puzzles: Any) -> float:
    """For a puzzle, on average over as many of the first as there is time for."""
    spent, scaled, count = 0.0, 0.0, 0
    for puzzle in puzzles:
        took = timed(kind_of(puzzle).reference_path, puzzle, workload.limit)
        spent, scaled, count = spent + took, scaled + took * workload.searches_in(puzzle), count + 1
        if spent > REFERENCE_SECONDS:
            break
    return scaled / count
