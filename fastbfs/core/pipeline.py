"""Stages of work that overlap on shared threads, with results in order and only a few held at a time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

A = TypeVar("A")
T = TypeVar("T")

PATIENCE = 0.1  # seconds: Windows hears Ctrl-C only when a wait ends
SPARE_TASKS = 2  # so that no thread idles while a result is being used


class Pipeline:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def map(self, work: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
        """As `map`. `items` may come from another stage, and its error comes after the results before it."""
        if self.threads == 1:
            yield from map(work, items)
            return
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(self.threads)
        pending: deque[Future[T]] = deque()
        remaining, failure = iter(items), None
        while True:
            try:
                item = next(remaining)
            except Exception as error:
                failure = None if isinstance(error, StopIteration) else error
                break
            pending.append(self._pool.submit(work, item))
            del item
            while pending and (pending[0].done() or len(pending) >= self.threads + SPARE_TASKS):
                yield result_of(pending.popleft())
        while pending:
            yield result_of(pending.popleft())
        if failure:
            raise failure


def some_finished(futures: Collection[Future[T]]) -> set[Future[T]]:
    """Wait until at least one has finished."""
    from concurrent.futures import FIRST_COMPLETED, wait

    while not (done := wait(futures, PATIENCE, FIRST_COMPLETED).done):
        if cancelled := {future for future in futures if future.cancelled()}:
            return cancelled  # `wait` may never count these as done
    return done


def result_of(future: Future[T]) -> T:
    return (future if future.done() else some_finished([future]).pop()).result()


class Pace:
    """Cuts numbered work of unknown cost into ranges, which grow for as long as they prove quick."""

    def __init__(self, first_size: int, largest: int, seconds: float) -> None:
        self._size, self._largest, self._seconds = min(first_size, largest), largest, seconds

    def ranges(self, whole: range) -> Iterator[range]:
        start = whole.start
        while start < whole.stop:
            part = range(start, min(start + self._size, whole.stop))
            start = part.stop
            yield part

    def note(self, part: range, seconds: float) -> None:
        affordable = int(len(part) * min(self._seconds / max(seconds, 1e-9), 32))
        self._size = min(max(self._size, affordable), self._largest)


def timed(work: Callable[[A], T], item: A) -> tuple[T, float]:
    began = time.perf_counter()
    return work(item), time.perf_counter() - began
