"""Sharing one call's work among threads, as ranges of indices for kernels."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from itertools import pairwise

import numpy as np

from fastbfs.core.cores import check_threads, thread_count
from fastbfs.core.threads import Threads, call_off, result_of
from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.kernel import Cancelled

Range = tuple[int, int]
# Called with start, stop and a flag that turns 1 when the result is no longer wanted.
Work = Callable[[int, int, Bytes], object]


def even_ranges(count: int, size: int) -> list[Range]:
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def shares(count: int, threads: int | None, fewest: int, most: int) -> list[Range]:
    """Equal ranges of `fewest` to `most` items. If possible, each thread gets the same number of them."""
    if count < 2 * fewest:
        return [(0, count)] if count else []
    workers = min(thread_count(threads), count // fewest)
    needed = -(-count // (workers * most))
    # Where there is enough work, a thread gets up to four ranges, so that a slow one holds up the rest less.
    for_balance = min(count // (workers * 4 * fewest), 4) if workers > 1 else 1
    rounds = max(needed, for_balance)
    return even_ranges(count, -(-count // (workers * rounds)))


def weighed_ranges(weights: Words, weight: int) -> list[Range]:
    """Ranges of about `weight` each; a heavier item ends its range."""
    portion = (np.cumsum(weights) - weights) // weight
    cuts = np.flatnonzero(portion[1:] != portion[:-1]) + 1
    return list(pairwise([0, *cuts.tolist(), len(weights)])) if len(weights) else []


def run_one(work: Callable[[Bytes], object], *, slow: bool) -> None:
    """As `run_ranges`, for work that cannot be shared out."""
    run_ranges(lambda _start, _stop, cancel: work(cancel), [(0, 1)], 1, slow=slow)


def run_ranges(work: Work, ranges: list[Range], threads: int | None, *, slow: bool = False) -> None:
    """Do `work` on every range, on the pool's threads and on the calling thread.

    This is not `bounded_map`, whose caller only waits: a short call would spend its time waking threads.
    But Ctrl-C is not heard while the calling thread is in a kernel. So if one range can take more than a
    moment, the work is `slow`. It is then left to the pool, and its kernels watch the flag.
    """
    check_threads(threads)
    cancel = np.zeros(1, np.int8)
    remaining = deque(ranges)
    if len(ranges) == 1 and not slow:  # the usual case within a task, without the cost of what follows
        work(*ranges[0], cancel)
        return

    def next_range() -> Range | None:
        try:
            return None if cancel[0] else remaining.popleft()
        except IndexError:
            return None

    def drain() -> None:
        try:
            for start, stop in iter(next_range, None):
                work(start, stop, cancel)
        except Cancelled:
            pass  # the thread that set the flag raises the cause
        except BaseException:
            cancel[0] = 1
            raise

    count = min(thread_count(threads), len(ranges)) if len(ranges) > 1 else len(ranges)
    if not slow:
        count -= 1  # the calling thread is one of them
    if count <= 0:
        drain()
        return
    pool = Threads(count)
    helpers = list[Future[None]]()
    try:
        helpers += (pool.submit(drain) for _ in range(count))
        if not slow:
            drain()
        for helper in helpers:
            if slow or not helper.cancel():
                result_of(helper)
    except BaseException:
        cancel[0] = 1
        call_off(helpers)
        raise
