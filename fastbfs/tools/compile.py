"""Compiling kernels before their first call, in several processes at once."""

import gc
import importlib.util
import multiprocessing
import pkgutil
from collections.abc import Iterable, Iterator
from typing import Any

import fastbfs
from fastbfs.core import cluster, progress
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import load
from fastbfs.jit import cache
from fastbfs.jit.gpu.kernel import GpuKernel
from fastbfs.jit.kernel import COMPILING, Kernel
from fastbfs.model.plugin import Use
from fastbfs.problems import Kind
from fastbfs.tools.processes import process_pool

MOST_PROCESSES = 6  # each takes a second to start, and 200 MB


def compile_all() -> int:
    """Returns how many kernels there are."""
    modules = (module.name for module in pkgutil.walk_packages(fastbfs.__path__, "fastbfs."))
    found = [value for name in modules if _may_hold_kernels(name) for value in vars(load(name)).values()]
    kernels = list(dict.fromkeys(value for value in found if isinstance(value, Kernel)))
    compile_ahead(kernels)
    if importlib.util.find_spec("cuda"):  # the extra
        for gpu_kernel in {value for value in found if isinstance(value, GpuKernel)}:
            gpu_kernel.compile()
    for kernel in kernels:
        kernel.link()
        if not kernel.is_cached():
            raise FastbfsError(f"{cache.folder()}: kernels cannot be kept here: set NUMBA_CACHE_DIR")
    return len(kernels)


def compile_for(kinds: Iterable[Kind], uses: Use, *others: Kernel[Any]) -> None:
    wanted = (kernel for kind in kinds for kernel, use in kind.KERNELS.items() if use & uses)
    compile_ahead([*wanted, *others])


def compile_ahead(kernels: Iterable[Kernel[Any]]) -> None:
    missing = [kernel for kernel in dict.fromkeys(_with_callees(kernels)) if not kernel.is_ready()]
    processes = min(thread_count(None), len(missing), MOST_PROCESSES)
    if processes > 1 and cache.is_writable():
        progress.announce(COMPILING)
        with process_pool(processes) as pool:
            list(cluster.run_tasks(_compile, missing, pool))


def _compile(kernel: Kernel[Any]) -> None:
    if multiprocessing.parent_process():
        gc.disable()  # this process soon ends, so it need never collect
    kernel.compile()


def _with_callees(kernels: Iterable[Kernel[Any]]) -> Iterator[Kernel[Any]]:
    for kernel in kernels:
        yield from _with_callees(kernel.callees() if kernel.needs_callees else ())
        yield kernel


def _may_hold_kernels(module: str) -> bool:
    """The others have no kernels, and importing some of them needs an extra, or numba itself."""
    return module.split(".")[1] not in ("__main__", "cli", "envs", "jit")
