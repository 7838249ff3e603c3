"""How many threads to use."""

import contextlib
import functools
import os
import sys

from fastbfs.core.checks import check_int

if sys.platform != "win32":
    import resource

OPENMP = "OMP_NUM_THREADS"
# Address space: for Python, numpy and LLVM; and for a thread's stack, its heap and its workspaces.
BASE_BYTES, THREAD_BYTES = 2**30, 2**28


def thread_count(threads: int | None) -> int:
    """`threads`, or for None the cores that we may use. It is lowered if `ulimit -v` has too little room."""
    wanted = _cores() if threads is None else check_int("threads", threads, 1)
    if wanted == 1 or sys.platform == "win32":
        return wanted
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]  # past it, the C library ends the process
    if limit == resource.RLIM_INFINITY:
        return wanted
    return max(min(wanted, (limit - BASE_BYTES) // THREAD_BYTES), 1)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(cores, cgroup_quota() or cores)
    for setting in (os.environ.get("NUMBA_NUM_THREADS", ""), _users_openmp_setting()):
        if setting.isdecimal() and int(setting):
            return min(cores, int(setting))
    return cores


def check_threads(threads: int | None) -> None:
    if threads is not None:
        check_int("threads", threads, 1)


@functools.cache
def cgroup_quota(membership: str = "/proc/self/cgroup", root: str = "/sys/fs/cgroup") -> int | None:
    """The cores that a container's quota allows: the lowest quota of its group and the groups above.

    loky can tell too, but takes 70 ms to import, which is longer than solving one board takes in all.
    """
    quotas = []
    for line in _text_of(membership).splitlines() or ["0::/", "1:cpu:/"]:
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]  # version 1, or 2
        mount = "cpu" if controllers else ""
        parts = group.split("/")
        for depth in range(len(parts)):
            folder = os.path.join(root, mount, *parts[: depth + 1])
            with contextlib.suppress(ValueError):  # no such file, or the word "max"
                quota, period = map(int, " ".join(_text_of(f"{folder}/{name}") for name in files).split())
                quotas.append(-(-quota // period))
    return min((quota for quota in quotas if quota > 0), default=None)


def _users_openmp_setting() -> str:
    """Dask sets this to 1 for its workers, and leaves it set in the process that started them."""
    global _setting_before_dask
    setting = os.environ.get(OPENMP, "")
    has_started_workers = (
        "distributed.nanny" in sys.modules
        and "MALLOC_TRIM_THRESHOLD_" in os.environ  # which Dask sets at the same time
        and sys.modules["multiprocessing"].parent_process() is None
    )
    if setting != "1" or not has_started_workers:
        _setting_before_dask = setting
    elif _setting_before_dask is None:
        at_start = (entry.partition("=") for entry in _text_of("/proc/self/environ").split("\0"))
        _setting_before_dask = next((value for name, _, value in at_start if name == OPENMP), "")
    return _setting_before_dask


def _text_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


_setting_before_dask: str | None = None
