"""The one pool of threads, and the one way to spread items over an executor.

The pool keeps its threads between calls, and starts another whenever none is idle. So work on the pool may
wait for more work on the pool, and never deadlocks. Its threads do not keep Python from exiting.
"""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from fastbfs.core.forks import make_forks_wait

A = TypeVar("A")
T = TypeVar("T")

PATIENCE = 0.1  # seconds: Windows hears Ctrl-C only when a wait ends
WIND_DOWN_SECONDS = 0.3  # the wait for tasks that are still running when their caller gives up
TASKS_PER_WORKER = 2  # so that no worker idles while a result is being used

_idle: list["_PoolThread"] = []


class _PoolThread(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="fastbfs", daemon=True)
        self.inbox: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while job := self.inbox.get():
            job()
            del job
            _idle.append(self)


def _retire_idle_threads() -> None:
    """Python warns of a fork while other threads live, and the child would not have them anyway."""
    with contextlib.suppress(IndexError):
        while thread := _idle.pop():
            thread.inbox.put(None)
            thread.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_retire_idle_threads, after_in_child=_idle.clear)
    make_forks_wait()  # concurrent.futures has imported logging


class Threads(Executor):
    """An executor that uses up to `count` of the pool's threads at once. It needs no shutting down."""

    def __init__(self, count: int) -> None:
        self._max_workers = count  # named as in the standard executors
        self._busy = 0
        self._tasks: deque[tuple[Future[Any], Callable[[], object]]] = deque()
        self._lock = threading.Lock()

    def submit(self, work: Callable[..., T], /, *args: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            self._tasks.append((future, functools.partial(work, *args, **keywords)))
            if self._busy == self._max_workers:
                return future
            self._busy += 1
        try:
            try:
                thread = _idle.pop()
            except IndexError:
                thread = _PoolThread()
            thread.inbox.put(self._run_tasks)
        except RuntimeError:  # the system has no thread to spare
            self._run_tasks()
        return future

    def _run_tasks(self) -> None:
        while True:
            with self._lock:
                if not self._tasks:
                    self._busy -= 1
                    return
                future, task = self._tasks.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:
                    future.set_exception(error)


def bounded_map(
    executor: Executor,
    most_in_flight: Callable[[], int],
    work: Callable[[A], T],
    items: Iterable[A],
    *,
    ordered: bool = True,
) -> Iterator[T]:
    """As `map`, with only a few items under way at a time. Unless `ordered`, results come as they end.

    `items` may be another such map. If it raises, the results before that come first.
    """
    flying: list[Future[T]] = []
    remaining = iter(items)
    failure = None
    process = os.getpid()

    def next_result() -> T:
        future = some_finished(flying[:1] if ordered else flying).pop()
        flying.remove(future)
        return future.result()

    try:
        while True:
            try:
                item = next(remaining)
            except Exception as error:
                failure = None if isinstance(error, StopIteration) else error
                break
            flying.append(executor.submit(work, item))
            del item  # it may be large
            while flying and (flying[0].done() or len(flying) >= most_in_flight()):
                yield next_result()
        while flying:
            yield next_result()
    finally:
        if os.getpid() == process:  # the child of a fork has none of those threads
            call_off(flying)
    if failure:
        raise failure


def map_on(threads: int) -> Callable[..., Iterator[Any]]:
    """A `map` on that many threads, which all of its uses share."""
    most = TASKS_PER_WORKER * threads
    return map if threads == 1 else functools.partial(bounded_map, Threads(threads), lambda: most)


def call_off(futures: Iterable[Future[Any]]) -> None:
    """Cancel the tasks that have not begun, and give the others a moment to end."""
    too_late = [future for future in futures if not future.cancel()]
    if running := [future for future in too_late if not future.done()]:
        wait(running, WIND_DOWN_SECONDS)


def some_finished(futures: Collection[Future[T]]) -> set[Future[T]]:
    """Wait until at least one has finished. `wait` alone may never count a cancelled one as done."""
    while not (done := {future for future in futures if future.done()}):
        wait(futures, PATIENCE, FIRST_COMPLETED)
    return done


def result_of(future: Future[T]) -> T:
    return some_finished([future]).pop().result()


def in_background(task: Callable[[], T]) -> T:
    """The result of `task`, computed on another thread so that Ctrl-C is heard at once."""
    return result_of(Threads(1).submit(task))
