"""Compiling kernels before their first call, in several processes at once."""

import contextlib
import importlib.util
import pkgutil
import threading
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

import fastbfs
from fastbfs.core import cluster, progress
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import load
from fastbfs.core.processes import process_pool
from fastbfs.core.threads import Threads, some_finished
from fastbfs.jit import cache
from fastbfs.jit.kernel import COMPILING, Compiled, Kernel, OptionalKernel
from fastbfs.problems import KINDS

MOST_PROCESSES = 6  # each takes a second to start, and 200 MB
# Importing some of these needs an extra, or numba itself.
NO_KERNELS = ("fastbfs.__main__", "fastbfs.cli", "fastbfs.envs", "fastbfs.jit", "fastbfs.drawing.figure")


def compile_all() -> int:
    """Returns how many kernels there are for the CPU."""
    names = [module.name for module in pkgutil.walk_packages(fastbfs.__path__, "fastbfs.")]
    modules = [load(name) for name in names if not name.startswith(NO_KERNELS)]
    values = (value for module in modules for value in vars(module).values())
    wanted = Compiled if importlib.util.find_spec("cuda") else Kernel  # the extra
    kernels = list(dict.fromkeys(value for value in values if isinstance(value, wanted)))
    missing = [kernel for kernel in kernels if not kernel.is_cached()]
    if missing and cache.is_writable():
        progress.announce(COMPILING)
        with process_pool(min(thread_count(None), len(missing), MOST_PROCESSES)) as pool:
            list(cluster.run_tasks(Compiled.compile, missing, pool))
    if not all(kernel.is_cached() for kernel in missing):
        raise FastbfsError(f"{cache.folder()}: kernels cannot be kept here: set NUMBA_CACHE_DIR")
    return sum(isinstance(kernel, Kernel) for kernel in kernels)


class Helpers(contextlib.ExitStack):
    """Processes that compile what a command may soon call. They end with it, whatever they have left."""

    def __init__(self, will_search: bool) -> None:
        super().__init__()
        self._will_search = will_search
        self._processes = min(thread_count(None) - 1, MOST_PROCESSES)
        self._lock = threading.Lock()
        self._pool: Executor | None = None
        # A thread for each process, because a task that waits in a pool of processes cannot be taken back.
        self._queue = Threads(self._processes)
        self._promises: dict[Kernel[Any], Future[object]] = {}

    def before_compiling(self, kernel: Kernel[Any]) -> None:
        """Returns when the kernel is in the cache, or is the caller's to compile."""
        likely = _likely_after(kernel, self._will_search)
        with self._lock, contextlib.suppress(BrokenExecutor, OSError, RuntimeError):
            self._hand_out(likely)
        promises = dict(self._promises)
        if kernel not in promises or promises[kernel].cancel():
            return
        for other, promise in reversed(promises.items()):  # do not idle while a helper finishes it
            if not promises[kernel].done() and not promise.cancelled() and promise.cancel():
                other.compile()
        some_finished([promises[kernel]])

    def _hand_out(self, kernels: list[Kernel[Any]]) -> None:
        missing = [one for one in kernels if one not in self._promises and not one.is_cached()]
        if not missing or not self._processes or not cache.is_writable():
            return
        progress.announce(COMPILING)
        if self._pool is None:
            self._pool = self.enter_context(process_pool(self._processes))
            self.callback(lambda: [promise.cancel() for promise in list(self._promises.values())])
            self._pool.submit(int)  # start them now: a fork would have to wait for the caller's compiling
        for one in reversed(missing):  # the caller begins at the other end
            self._promises[one] = self._queue.submit(_compile_in, self._pool, one)


def _likely_after(kernel: Kernel[Any], will_search: bool) -> list[Kernel[Any]]:
    """What a job may call next: all that this kernel can reach, and that its puzzle's search can."""
    _, package, *_ = kernel.name.split(".")
    searches = KINDS[package].solving.first_kernels if will_search and package in KINDS else ()
    roots = [*kernel.callees(), *(one for one in searches if not _is_put_off(one))]
    return [one for one in dict.fromkeys(_reached_from(roots)) if one is not kernel]


def _is_put_off(kernel: Kernel[Any]) -> bool:
    return isinstance(kernel, OptionalKernel) and kernel.is_put_off(0)


def _compile_in(pool: Executor, kernel: Kernel[Any]) -> object:
    return pool.submit(Compiled.compile, kernel).result()


def _reached_from(kernels: list[Kernel[Any]]) -> list[Kernel[Any]]:
    """Each one after all that it can call."""
    likely = [kernel for kernel in kernels if kernel.suits_the_cpu()]
    return [found for kernel in likely for found in (*_reached_from(kernel.callees()), kernel)]
