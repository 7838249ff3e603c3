"""Cutting many generated puzzles into tasks, which grow while they take little time.

`blocks` makes the puzzles in order. A `Sifter` only counts them, and picks out those with some answers.
"""

import concurrent.futures
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from typing import NamedTuple, TypeVar

from fastbfs.core import cluster
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import Progress, timed
from fastbfs.core.threads import map_on
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch
from fastbfs.model.generating.options import Answers
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.sifting import Sifted
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS
from fastbfs.solving.engines import Native

T = TypeVar("T")

FIRST_SIZE, MOST_GROWTH = 4, 32
BLOCK_SECONDS = 0.2
# A task takes about this long. A longer one would leave cores idle at the end, and a shorter one costs
# too much to send.
SECONDS_ON_A_THREAD, SECONDS_ELSEWHERE = 0.1, 0.5
LARGEST_TASK, TASKS_PER_THREAD = 2**30, 4
# The first task would take the reference this long, and kernels about a second at most. Only plain random
# puzzles are sure to take so little.
FIRST_REFERENCE_SECONDS = 5000


class Pace:
    """It cuts a range of indices into parts that each take about that many `seconds`."""

    def __init__(self, largest: int, seconds: float, first: int = 0) -> None:
        self._size = min(max(first, FIRST_SIZE), largest)
        self._largest = largest
        self._seconds = seconds

    def ranges(self, whole: range) -> Iterator[range]:
        while part := whole[: self._size]:
            whole = whole[len(part) :]
            yield part

    def note(self, part: range, seconds: float) -> None:
        affordable = int(len(part) * min(self._seconds / max(seconds, 1e-9), MOST_GROWTH))
        self._size = min(max(self._size, affordable), self._largest)


def make(request: Request, threads: int | None = 1, indices: Words | None = None) -> Batch[Puzzle]:
    return KINDS[request.puzzle].generator.make(request, threads, indices)


def blocks(request: Request, finish: Callable[[Batch[Puzzle]], T], threads: int | None = None) -> Iterator[T]:
    """The puzzles in order, made and finished on threads."""

    def work(indices: range) -> tuple[range, T]:
        batch, seconds = timed(make, request.part(indices))
        pace.note(indices, seconds)
        return indices, finish(batch)

    def in_order(left: range) -> Iterator[T]:
        while left:
            process = os.getpid()
            for indices, result in map_on(workers)(work, pace.ranges(left)):
                left = left[len(indices) :]
                yield result
                if os.getpid() != process:  # after a fork, the blocks under way are only in the parent
                    break

    pace = Pace(request.per_block, BLOCK_SECONDS)
    workers = thread_count(threads)
    return in_order(request.indices)


class SiftTask(NamedTuple):
    number: int  # of the setting, or of the shard
    engine: Native
    request: Request
    limit: int
    wanted: Answers

    def sifted(self) -> Iterator[Sifted]:
        return self.engine.sift(self.request, self.limit, self.wanted)


class Sifter:
    """Where the work is done. `threads` is used only if there is no `executor`."""

    def __init__(self, engine: Native, threads: int | None, executor: Executor | None) -> None:
        self.engine = engine
        self._executor = executor
        self._threads = engine.tasks_at_once(thread_count(threads))
        if executor is None:  # otherwise it is the workers that need the hardware
            engine.start()

    def pace(self, request: Request, count: int) -> Pace:
        """It cuts the tasks for that many puzzles of the request."""
        largest = LARGEST_TASK
        if self._executor is None and self._threads > 1:
            largest = min(count // (TASKS_PER_THREAD * self._threads) + 1, largest)
        # The class is looked up only if needed: Python cannot import it once the main thread has ended.
        is_local = self._executor is None or isinstance(self._executor, concurrent.futures.ThreadPoolExecutor)
        reference_seconds = KINDS[request.puzzle].reference_seconds(request.rows * request.cols)
        first = int(FIRST_REFERENCE_SECONDS / reference_seconds) if request.is_plain else 0
        return Pace(largest, SECONDS_ON_A_THREAD if is_local else SECONDS_ELSEWHERE, first)

    def run(
        self,
        work: Callable[[SiftTask], T],
        tasks: Iterable[SiftTask],
        paces: Callable[[int], Pace],
        count: int,
    ) -> Iterator[tuple[SiftTask, T]]:
        """The results as they end. The tasks have `count` puzzles together."""
        timed_work = functools.partial(_with_its_time, work)
        with Progress(count, " puzzles") as progress:
            for task, result, seconds in cluster.run_tasks(timed_work, tasks, self._executor, self._threads):
                paces(task.number).note(task.request.indices, seconds)
                yield task, result
                progress.advance(len(task.request.indices))


def _with_its_time(work: Callable[[SiftTask], T], task: SiftTask) -> tuple[SiftTask, T, float]:
    return task, *timed(work, task)
