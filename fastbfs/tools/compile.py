"""Compiling every kernel before its first call, in several processes at once."""

import importlib.util
import pkgutil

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
