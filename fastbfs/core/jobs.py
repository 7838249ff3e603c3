"""Long jobs made of many tasks, run on any executor."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from fastbfs.core import cluster, progress
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.pipeline import some_finished

A = TypeVar("A")
T = TypeVar("T")

TASKS_PER_WORKER = 2


def run_tasks(
    task: Callable[[A], T], items: Iterable[A], executor: Executor | None, threads: int | None = None
) -> Iterator[tuple[A, T]]:
    """Each item with its task's result, as they finish. Only a few are in flight for each worker."""
    remaining = iter(items)
    flying: dict[Future[T], A] = {}
    with contextlib.ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(thread_count(threads))
            stack.callback(executor.shutdown, wait=False)
        stack.enter_context(cluster.plain_errors())
        stack.callback(lambda: [future.cancel() for future in flying])
        workers, checked = cluster.worker_counter(executor), cluster.on_this_version(task)
        while True:
            for item in islice(remaining, max(TASKS_PER_WORKER * workers() - len(flying), 0)):
                flying[executor.submit(checked, item)] = item
            if not flying:
                return
            for future in some_finished(flying):
                yield flying.pop(future), future.result()


def check_executor(executor: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    if hasattr(executor, "get_executor"):
        raise TypeError("executor must be a concurrent.futures.Executor: pass client.get_executor()")


@contextlib.contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """For work that holds the GIL. The workers end with the block, or with this process, and say nothing."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Elsewhere a fork is not safe. Windows can wait for 61 processes at most.
    method, most = ("fork", processes) if sys.platform == "linux" else ("spawn", 61)
    pool = ProcessPoolExecutor(min(processes, most), multiprocessing.get_context(method), _serve)
    others = set(multiprocessing.active_children())
    try:
        yield pool
    except BrokenExecutor as error:
        raise FastbfsError("a worker process was killed, perhaps for lack of memory") from error
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _serve() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    progress.silence()
    threading.Thread(target=end_with_parent, daemon=True).start()
