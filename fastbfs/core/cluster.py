"""Long jobs on any executor, and the little that fastbfs knows of Dask."""

import contextlib
import functools
import logging
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, wait
from typing import Any, TypeVar

from fastbfs.core import version
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import require
from fastbfs.core.threads import TASKS_PER_WORKER, Threads, bounded_map

A = TypeVar("A")
T = TypeVar("T")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 10
RECOUNT_SECONDS = 5
ANSWER_SECONDS, CHECKS_AT_ONCE = 20, 32


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[Executor | None]:
    """An executor on the scheduler at `address`, or None for no address. For the command line alone."""
    if address is None:
        yield None
        return
    distributed = require("distributed", "cluster")
    logging.disable()  # Dask logs tracebacks for failures that reach us as exceptions too
    warnings.filterwarnings("ignore", module="distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FastbfsError(f"cannot reach a Dask scheduler at {address}: {_first_line(error)}") from error
    try:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            advice = f"start one with `dask worker {address}`"
            raise FastbfsError(f"the scheduler has no workers: {advice}") from None
        yield client.get_executor(pure=False)
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=0.5)


def check_executor(executor: Any, *modules: str) -> None:
    """Refuse what is no executor, and a Dask cluster that lacks this version of fastbfs or one of `modules`.

    The probe is a function of the standard library, so that a worker with no fastbfs can run it too.
    """
    if hasattr(executor, "get_executor"):
        raise TypeError("executor must be a concurrent.futures.Executor: pass client.get_executor()")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    if (client := _client_of(executor)) is None:
        return

    def check(worker: str) -> None:
        for module in ("fastbfs", *modules):
            probe = pkgutil.resolve_name, f"{module}:__version__"
            found = client.run(*probe, workers=[worker], on_error="return").get(worker)
            if isinstance(found, ImportError | AttributeError):
                raise FastbfsError(f"the worker {worker} cannot import {module}: install it there")
            # Any other error means that a worker has died. Dask goes on without that worker.
            if module == "fastbfs" and isinstance(found, str) and found != version.VERSION:
                raise FastbfsError(f"the worker {worker} has fastbfs {found}, and this is {version.VERSION}")

    threads = Threads(CHECKS_AT_ONCE)
    with _plain_errors():
        for worker, reply in [(worker, threads.submit(check, worker)) for worker in client.nthreads()]:
            if not wait([reply], ANSWER_SECONDS).done and worker in client.nthreads():
                cause = f"the worker {worker} has not answered for {ANSWER_SECONDS} s"
                raise FastbfsError(f"{cause}: restart or stop it")
            if reply.done():
                reply.result()
    try:
        client.run_on_scheduler(pkgutil.resolve_name, "fastbfs:__version__")
    except (ImportError, AttributeError):
        raise FastbfsError("the scheduler cannot import fastbfs: install it there") from None


def run_tasks(
    task: Callable[[A], T], items: Iterable[A], executor: Executor | None, threads: int | None = None
) -> Iterator[T]:
    """The results as they end, from `executor` or else from that many threads."""
    executor = Threads(thread_count(threads)) if executor is None else executor
    checked = functools.partial(_run_if_version, version.VERSION, task)
    workers = _worker_counter(executor)
    with _plain_errors():
        yield from bounded_map(executor, lambda: TASKS_PER_WORKER * workers(), checked, items, ordered=False)


def _run_if_version(wanted: str, task: Callable[[A], T], item: A) -> T:
    """Check the version again, because a worker may have joined after `check_executor`."""
    if wanted != version.VERSION:
        raise FastbfsError(f"a worker has fastbfs {version.VERSION}, and this is {wanted}")
    return task(item)


def _worker_counter(executor: Executor) -> Callable[[], int]:
    """A function that says how many tasks the executor can run at once. A cluster may grow."""
    if (client := _client_of(executor)) is None:
        return lambda: getattr(executor, "_max_workers", None) or thread_count(None)
    count, due = 1, 0.0

    def recount() -> int:
        nonlocal count, due
        if time.monotonic() > due:
            count = max(sum(client.nthreads().values()), 1)
            due = time.monotonic() + RECOUNT_SECONDS
        return count

    return recount


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, ImportError | AttributeError) and "'fastbfs" in str(error):
            cause = _first_line(error)
            raise FastbfsError(f"a worker has no fastbfs, or another version: {cause}") from error
        if isinstance(error, CancelledError) or type(error).__module__.startswith("distributed"):
            cause = f"{type(error).__name__}: {_first_line(error) or 'is the scheduler gone?'}"
            raise FastbfsError(f"the cluster failed ({cause}); what is finished on disk is kept") from error
        raise


def _client_of(executor: Executor | None) -> Any:
    is_of_dask = type(executor).__module__.startswith("distributed")
    return getattr(executor, "_client", None) if is_of_dask else None


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
