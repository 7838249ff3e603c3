"""Compiling kernels before their first call, in several processes at once."""

import gc
import pkgutil
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any

import fastbfs
from fastbfs.core import jobs, progress
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import load
from fastbfs.jit import cache
from fastbfs.jit.kernel import COMPILING, Kernel
from fastbfs.model.moves import copy_paths
from fastbfs.problems import Kind

MOST_PROCESSES = 6  # each takes a second to start, and 200 MB


def compile_all() -> int:
    """Returns how many kernels there are."""
    modules = (module.name for module in pkgutil.walk_packages(fastbfs.__path__, "fastbfs."))
    found = (value for name in modules if _may_hold_kernels(name) for value in vars(load(name)).values())
    kernels = {value.name: value for value in found if isinstance(value, Kernel)}
    _compile_in_parallel(kernels)
    for kernel in kernels.values():
        kernel.link()
        if not kernel.is_cached():
            raise FastbfsError(f"{cache.folder()}: kernels cannot be kept here: set NUMBA_CACHE_DIR")
    return len(kernels)


def compile_ahead(kinds: Iterable[Kind], *, without: Iterable[str] = ()) -> None:
    """For work that needs most kernels of these kinds. `without` has words from the names of the rest."""
    lists = ([f"fastbfs.{kind.SYNTAX.name}.{name}" for name in kind.KERNELS] for kind in kinds)
    names = [*filter(None, chain.from_iterable(zip_longest(*lists))), copy_paths.name]
    _compile_in_parallel(name for name in names if not any(word in name for word in without))


def _compile_in_parallel(names: Iterable[str]) -> None:
    missing = [name for name in names if not _kernel(name).is_ready()]
    processes = min(thread_count(None), len(missing), MOST_PROCESSES)
    if processes > 1 and cache.is_writable():
        progress.announce(COMPILING)
        with jobs.process_pool(processes) as pool:
            list(jobs.run_tasks(_compile, missing, pool))


def _compile(name: str) -> None:
    gc.disable()  # for good: this process soon ends
    _kernel(name).link()


def _kernel(name: str) -> Kernel[Any]:
    return pkgutil.resolve_name(name)


def _may_hold_kernels(module: str) -> bool:
    """Leaves out what needs an extra, or numba itself."""
    return module.split(".")[1] not in ("__main__", "cli", "envs", "jit")
