"""Processes, for work that holds the GIL."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor

from fastbfs.core import progress
from fastbfs.core.errors import FastbfsError
from fastbfs.core.threads import Threads


@contextlib.contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """The workers print nothing. They end after the block, or when this process ends.

    Where the system can have no such pool, one thread of this process does the work.
    """
    # Elsewhere a fork is not safe. Windows can wait for 61 processes at most.
    method, most = ("fork", processes) if sys.platform == "linux" else ("spawn", 61)
    try:
        pool = ProcessPoolExecutor(min(processes, most), multiprocessing.get_context(method), _serve)
    except (OSError, NotImplementedError, ImportError):  # no semaphores, as where there is no /dev/shm
        yield Threads(1)
        return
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
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    progress.silence()
    threading.Thread(target=end_with_parent, daemon=True).start()
