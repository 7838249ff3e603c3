"""Long jobs made of numbered tasks: run on any executor, and resumed from a folder of finished ones."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

from fastbfs.core import cluster
from fastbfs.core.errors import InputError
from fastbfs.core.files import is_draft
from fastbfs.core.threads import thread_count

T = TypeVar("T")

TASKS_PER_WORKER = 2


def run_tasks(
    task: Callable[[int], T], numbers: Iterable[int], executor: Executor | None, threads: int | None = None
) -> Iterator[tuple[int, T]]:
    """Each number with its task's result, as they finish. Only a few are in flight for each worker."""
    remaining = iter(numbers)
    flying: dict[Future[T], int] = {}
    with contextlib.ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(thread_count(threads))
            stack.callback(executor.shutdown, wait=False)
        stack.enter_context(cluster.plain_errors())
        stack.callback(lambda: [future.cancel() for future in flying])
        workers = cluster.worker_counter(executor)
        while True:
            for number in islice(remaining, max(TASKS_PER_WORKER * workers() - len(flying), 0)):
                flying[executor.submit(task, number)] = number
            if not flying:
                return
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                yield flying.pop(future), future.result()


def finished_tasks(folder: str, name_of: Callable[[int], str], belongs: Callable[[str], bool]) -> set[int]:
    """The tasks whose files are in the folder, which is made if need be. Any other file has it refused."""
    os.makedirs(folder, exist_ok=True)
    finished = set()
    for name in sorted(os.listdir(folder)):
        if is_draft(name):
            continue
        digits = re.search("[0-9]+", name)
        if not digits or name != name_of(int(digits[0])):
            raise InputError(
                f"the folder holds other files, such as {name}: choose an empty one", file=folder
            )
        if not belongs(os.path.join(folder, name)):
            raise InputError(f"the folder holds another job, in {name}: choose an empty one", file=folder)
        finished.add(int(digits[0]))
    remove_drafts(folder)
    return finished


def remove_drafts(folder: str) -> None:
    """Remove what killed processes were writing."""
    for name in filter(is_draft, os.listdir(folder)):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, name))


def check_executor(executor: Any) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    if hasattr(executor, "get_executor"):
        raise TypeError("executor must be a concurrent.futures.Executor: pass client.get_executor()")
