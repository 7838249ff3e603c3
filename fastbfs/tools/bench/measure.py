"""`bench`: timing one workload."""

import time
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from fastbfs.core.cores import thread_count
from fastbfs.jit.arrays import Ints
from fastbfs.problems import kind_of
from fastbfs.tools.bench.workloads import Workload

SECONDS_EACH = 0.2
FEWEST_ROUNDS = 3
HEADING = (
    "                                  puzzles per second   speed-up over\n"
    "workload         puzzles    one thread   all threads   the reference  checksum\n"
)


class Result(NamedTuple):
    name: str
    puzzles: int
    per_second: float
    per_second_all_threads: float
    threads: int
    speedup: float
    checksum: str


def measure(workload: Workload) -> Result:
    puzzles = workload.prepare()
    answers = workload.run(puzzles, 1)
    one, every = (len(puzzles) / best_time(workload.run, puzzles, threads) for threads in (1, None))
    speedup = one * _reference_seconds(workload, puzzles)
    return Result(workload.name, len(puzzles), one, every, thread_count(None), speedup, checksum(answers))


def as_row(result: Result) -> str:
    rates = f"{result.per_second:14,.0f}{result.per_second_all_threads:14,.0f}"
    return f"{result.name:15}{result.puzzles:9,}{rates}{result.speedup:15,.0f}x  {result.checksum}\n"


def checksum(answers: Ints) -> str:
    return f"{zlib.crc32(answers.astype('<i4').tobytes()):08x}"


def best_time(work: Callable[..., object], *args: Any) -> float:
    """The least of several runs: noise only ever adds."""
    times: list[float] = []
    while len(times) < FEWEST_ROUNDS or sum(times) < SECONDS_EACH:
        began = time.perf_counter()
        work(*args)
        times.append(time.perf_counter() - began)
    return min(times)


def _reference_seconds(workload: Workload, puzzles: Any) -> float:
    """For a puzzle, on average over as many of the first as there is time for."""
    spent, scaled, count = 0.0, 0.0, 0
    for puzzle in puzzles:
        began = time.perf_counter()
        kind_of(puzzle).reference_path(puzzle, workload.limit)
        took = time.perf_counter() - began
        spent, scaled, count = spent + took, scaled + took * workload.searches_in(puzzle), count + 1
        if spent > SECONDS_EACH:
            break
    return scaled / count
