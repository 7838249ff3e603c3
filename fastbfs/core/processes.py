"""Processes, for work that holds the GIL."""

import contextlib
import multiprocessing.context
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor

from fastbfs.core import progress
from fastbfs.core.errors import FastbfsError
from fastbfs.core.threads import Threads

CAN_FORK = sys.platform == "linux"  # elsewhere a fork is not safe
MOST_SPAWNED = 61  # Windows can wait for no more


class _Worker(multiprocessing.context.SpawnProcess):
    def start(self) -> None:
        """Until a new Python reaches `_serve`, Ctrl-C would make it print a traceback."""
        with _ctrl_c_held_back():
            super().start()


class _Spawning(multiprocessing.context.SpawnContext):
    Process = _Worker


@contextlib.contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """The workers print nothing. They end after the block, or when this process ends.

    Where the system can have no such pool, one thread of this process does the work.
    """
    try:
        if CAN_FORK:
            pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _serve)
        else:
            pool = ProcessPoolExecutor(min(processes, MOST_SPAWNED), _Spawning(), _serve)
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


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started in the block inherits that."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)


def _serve() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    progress.silence()
    threading.Thread(target=end_with_parent, daemon=True).start()
