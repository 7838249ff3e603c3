"""Sifting many generated puzzles on an executor. `tally` and a data set with `keep` both do that."""

import concurrent.futures
import functools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from typing import NamedTuple, TypeVar

from fastbfs.core import cluster
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import Progress
from fastbfs.model.generating.options import Answers
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.sifting import Sifted
from fastbfs.problems import KINDS
from fastbfs.solving.engines.engine import Engine
from fastbfs.solving.pace import Pace, timed

T = TypeVar("T")

# A task takes about this long. A longer one would leave cores idle at the end, and a shorter one costs
# too much to send.
SECONDS_ON_A_THREAD, SECONDS_ELSEWHERE = 0.1, 0.5
LARGEST_TASK, TASKS_PER_THREAD = 2**30, 4
# The first task would take the reference this long, and kernels about a second at most. Only plain random
# puzzles are sure to take so little.
FIRST_REFERENCE_SECONDS = 5000


class SiftTask(NamedTuple):
    number: int  # of the setting, or of the shard
    engine: Engine
    request: Request
    limit: int
    wanted: Answers

    def sifted(self) -> Iterator[Sifted]:
        return self.engine.sift(self.request, self.limit, self.wanted)


class Sifter:
    """Where the work is done. `threads` is used only if there is no `executor`."""

    def __init__(self, engine: Engine, threads: int | None, executor: Executor | None) -> None:
        self.engine, self._executor = engine, executor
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
