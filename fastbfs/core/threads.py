"""Index ranges on threads.

Threads are started for each call and end with it: a pool would not survive a fork.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fastbfs.core.cores import check_threads, thread_count
from fastbfs.core.pipeline import PATIENCE

if TYPE_CHECKING:
    from numpy.typing import NDArray


T = TypeVar("T")
Range = tuple[int, int]
# Called with start, stop and a flag that turns 1 when the result is no longer wanted.
Work = Callable[[int, int, "NDArray[np.int8]"], object]

WIND_DOWN_SECONDS = 0.3


def per_thread(make: Callable[[], T]) -> Callable[[], T]:
    """A function that gives each thread a workspace of its own. One that ends leaves its own to the next.

    Making a workspace again, and touching its pages, would take longer than a short search.
    """
    own, spare = threading.local(), list[T]()

    class Loan:
        def __init__(self) -> None:
            try:
                self.space = spare.pop()
            except IndexError:
                self.space = make()

        def __del__(self) -> None:
            if hasattr(self, "space"):
                spare.append(self.space)

    def get() -> T:
        try:
            return own.loan.space
        except AttributeError:
            own.loan = Loan()
            return own.loan.space

    return get


def even_ranges(count: int, size: int) -> list[Range]:
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def weighed_ranges(weights: NDArray[np.int64], weight: int) -> list[Range]:
    """Ranges of about `weight` each; a heavier item ends its range."""
    portion = (np.cumsum(weights) - weights) // weight
    cuts = np.flatnonzero(portion[1:] != portion[:-1]) + 1
    return list(pairwise([0, *cuts.tolist(), len(weights)])) if len(weights) else []


def run_ranges(work: Work, ranges: list[Range], threads: int | None, *, slow: bool = False) -> None:
    """Do `work` on every range.

    Ctrl-C waits for a kernel on the calling thread, so `slow` work, where one range can take more than
    a moment, always goes to other threads, and its kernels watch the flag.
    """
    check_threads(threads)
    workers = min(thread_count(threads), len(ranges)) if len(ranges) > 1 else len(ranges)
    cancel = np.zeros(1, np.int8)
    remaining = iter(ranges)

    def drain() -> None:
        try:
            for start, stop in remaining:
                if cancel[0]:
                    return
                work(start, stop, cancel)
        except BaseException:
            cancel[0] = 1
            raise

    if workers > 1 or slow:
        _run_all([drain] * workers, on_interrupt=lambda: cancel.fill(1))
    else:
        drain()


def in_background(task: Callable[[], T]) -> T:
    """The result of `task`, computed on another thread so that Ctrl-C is heard at once."""
    return _run_all([task], on_interrupt=lambda: None)[0]


def _run_all(tasks: Iterable[Callable[[], T]], on_interrupt: Callable[[], None]) -> list[T]:
    results: list[T] = []
    errors: list[BaseException] = []

    def run(task: Callable[[], T], done: threading.Event) -> None:
        try:
            results.append(task())
        except BaseException as error:
            errors.append(error)
        done.set()

    # Events, because a `join` that Ctrl-C interrupts can leave Python believing that the thread has ended.
    ends: list[threading.Event] = []
    try:
        for task in tasks:
            ends.append(threading.Event())
            try:
                threading.Thread(target=run, args=(task, ends[-1]), daemon=True).start()
            except RuntimeError:  # the system has no thread to spare
                run(task, ends[-1])
        for end in ends:
            while not end.wait(PATIENCE):
                pass
    except BaseException:
        on_interrupt()
        for end in ends:
            end.wait(WIND_DOWN_SECONDS / len(ends))
        raise
    if errors:
        raise errors[0]
    return results
