"""What little fastbfs knows of Dask: connecting, checking the workers, and putting its failures plainly."""

from __future__ import annotations

import contextlib
import functools
import logging
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from typing import Any, TypeVar

from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import require

A = TypeVar("A")
T = TypeVar("T")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 10
RECOUNT_SECONDS = 5
VERSION = "fastbfs:__version__"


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
            raise FastbfsError(
                f"the scheduler has no workers: start one with `dask worker {address}`"
            ) from None
        yield client.get_executor(pure=False)
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=0.5)


def check_workers(executor: Executor | None, *modules: str) -> None:
    """Make sure that a Dask cluster has this very version of fastbfs everywhere, and workers `modules` too.

    The probe is a function of the standard library, so that it arrives where fastbfs is missing.
    """
    if (client := _client_of(executor)) is None:
        return
    ours = pkgutil.resolve_name(VERSION)
    for name in (VERSION, *(f"{module}:__version__" for module in modules)):
        for worker, found in client.run(pkgutil.resolve_name, name, on_error="return").items():
            if isinstance(found, BaseException):
                raise FastbfsError(
                    f"the worker {worker} cannot import {name.split(':')[0]}: install it there"
                )
            if name == VERSION and found != ours:
                raise FastbfsError(f"the worker {worker} has fastbfs {found}, and this is {ours}")
    try:
        client.run_on_scheduler(pkgutil.resolve_name, VERSION)
    except (ImportError, AttributeError):
        raise FastbfsError("the scheduler cannot import fastbfs: install it there") from None


def on_this_version(task: Callable[[A], T]) -> Callable[[A], T]:
    """`task`, refusing to run under another version of fastbfs: a worker may join after `check_workers`."""
    return functools.partial(_run_if_version, pkgutil.resolve_name(VERSION), task)


def _run_if_version(version: str, task: Callable[[A], T], item: A) -> T:
    if (found := pkgutil.resolve_name(VERSION)) != version:
        raise FastbfsError(f"a worker has fastbfs {found}, and this is {version}")
    return task(item)


def worker_counter(executor: Executor) -> Callable[[], int]:
    """A function that says how many tasks the executor can run at once. A cluster may grow."""
    if (client := _client_of(executor)) is None:
        return lambda: getattr(executor, "_max_workers", None) or thread_count(None)
    count, due = 1, 0.0

    def recount() -> int:
        nonlocal count, due
        if time.monotonic() > due:
            count, due = max(sum(client.nthreads().values()), 1), time.monotonic() + RECOUNT_SECONDS
        return count

    return recount


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, ImportError | AttributeError) and "'fastbfs" in str(error):
            raise FastbfsError(
                f"a worker has no fastbfs, or another version: {_first_line(error)}"
            ) from error
        if isinstance(error, CancelledError) or type(error).__module__.startswith("distributed"):
            cause = f"{type(error).__name__}: {_first_line(error) or 'is the scheduler gone?'}"
            raise FastbfsError(f"the cluster failed ({cause}); what is finished on disk is kept") from error
        raise


def _client_of(executor: Executor | None) -> Any:
    return getattr(executor, "_client", None) if type(executor).__module__.startswith("distributed") else None


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
