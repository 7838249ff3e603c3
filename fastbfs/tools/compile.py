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
from fastbfs.jit import cache
from fastbfs.jit.kernel import COMPILING, Compiled, Kernel
from fastbfs.tools.processes import process_pool

MOST_PROCESSES = 6  # each takes a second to start, and 200 MB
NO_KERNELS = ("__main__", "cli", "envs", "jit")  # and importing some of these needs an extra, or numba itself


def compile_all() -> int:
    """Returns how many kernels there are for the CPU."""
    names = [module.name for module in pkgutil.walk_packages(fastbfs.__path__, "fastbfs.")]
    values = (
        one for name in names if name.split(".")[1] not in NO_KERNELS for one in vars(load(name)).values()
    )
    wanted = Compiled if importlib.util.find_spec("cuda") else Kernel  # the extra
    kernels = list(dict.fromkeys(value for value in values if isinstance(value, wanted)))
    if (missing := [kernel for kernel in kernels if not kernel.is_cached()]) and cache.is_writable():
        progress.announce(COMPILING)
        with process_pool(min(thread_count(None), len(missing), MOST_PROCESSES)) as pool:
            list(cluster.run_tasks(Compiled.compile, missing, pool))
    if not all(kernel.is_cached() for kernel in missing):
        raise FastbfsError(f"{cache.folder()}: kernels cannot be kept here: set NUMBA_CACHE_DIR")
    return sum(isinstance(kernel, Kernel) for kernel in kernels)


class Helpers:
    """Idle cores compile what a missing kernel can call. Only a kernel that is called is waited for."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack, self._lock = stack, threading.Lock()
        self._processes = min(thread_count(None) - 1, MOST_PROCESSES)
        self._pool: Executor | None = None
        self._promised: dict[Kernel[Any], Future[Any]] = {}

    def before_compiling(self, kernel: Kernel[Any]) -> None:
        with contextlib.suppress(BrokenExecutor, OSError, RuntimeError):  # the caller then compiles it
            with self._lock:
                promise = self._promised.get(kernel)
                if promise is None:
                    self._start_on(_reached_from(kernel))
                under_way = [one for one in self._promised.values() if not one.done()][: self._processes]
            if promise and not promise.cancel() and promise in under_way:  # a pool marks one more as running
                promise.result()

    def _start_on(self, kernels: list[Kernel[Any]]) -> None:
        missing = [one for one in kernels if one not in self._promised and not one.is_cached()]
        if len(missing) > 1 and self._processes and cache.is_writable():
            progress.announce(COMPILING)
            self._pool = self._pool or self._stack.enter_context(process_pool(self._processes))
            for one in reversed(missing):  # this process begins at the other end
                self._promised[one] = self._pool.submit(Compiled.compile, one)


def _reached_from(kernel: Kernel[Any]) -> list[Kernel[Any]]:
    return list(dict.fromkeys(one for callee in kernel.callees() for one in (*_reached_from(callee), callee)))
