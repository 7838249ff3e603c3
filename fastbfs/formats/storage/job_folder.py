"""The folder where a job keeps its finished tasks, to be resumed from. One job owns it at a time."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator

from fastbfs.core.errors import InputError
from fastbfs.core.files import is_draft
from fastbfs.formats.storage import locks, places

LOCK_NAME, CLAIM_NAME = ".fastbfs-lock", "_fastbfs-job.json"


@contextlib.contextmanager
def resuming(
    folder: str,
    job: object,
    tasks: int,
    name_of: Callable[[int], str],
    belongs: Callable[[str, int], bool],
    read_through: Callable[[str, int], None] | None = None,
) -> Iterator[set[int]]:
    """Own the folder, which is made if need be, and give the numbers of the tasks that are finished.

    `belongs` says whether a task's file is of this job. Any other file has the folder refused.
    `read_through` is a slower check, for the files of earlier runs alone. It raises if one is damaged.
    """

    def finished(known: set[int]) -> set[int]:
        found = set()
        for name, is_empty in places.names_in(folder).items():
            number = int((re.findall("[0-9]+", name) or [-1])[0])
            # SeaweedFS leaves an empty object when an upload is cut off. That task is done again.
            if places.is_hidden(name) or (is_empty and name == name_of(number) and 0 <= number < tasks):
                continue
            if name != name_of(number):
                cause = f"the folder holds other files, such as {name}: choose an empty one"
                raise InputError(cause, file=folder)
            if number not in known and not (number < tasks and belongs(places.within(folder, name), number)):
                raise InputError(f"the folder holds another job, in {name}: choose an empty one", file=folder)
            found.add(number)
        return found

    with _claiming(folder, job) if places.is_url(folder) else _owning(folder):
        at_first = finished(set())
        if read_through:
            for number in sorted(at_first):
                read_through(places.within(folder, name_of(number)), number)
        _remove_drafts(folder)
        yield at_first
        # The workers of a job that was killed can outlive its lock.
        if len(finished(at_first)) < tasks:
            raise InputError("files were removed while the job ran: run its command again", file=folder)
        _remove_drafts(folder)


def _remove_drafts(folder: str) -> None:
    """Remove what killed processes were writing."""
    if places.is_url(folder):
        return
    for name in filter(is_draft, os.listdir(folder)):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, name))


@contextlib.contextmanager
def _claiming(folder: str, job: object) -> Iterator[None]:
    """A store has no locks, so the first job leaves its description there until it ends.

    After a kill it stays, so only the same job may go on. Two runs of one job write the same bytes.
    """
    claim, ours = places.within(folder, CLAIM_NAME), json.dumps(job, sort_keys=True).encode()
    if places.create(claim, ours) != ours:
        cause = f"another job is writing to this folder, or was cut short: {CLAIM_NAME} says which"
        raise InputError(cause, file=folder)
    try:
        yield
    finally:
        with contextlib.suppress(places.StoreError):  # what is left behind harms no reader, and no resuming
            places.remove(claim)


def _owning(folder: str) -> contextlib.AbstractContextManager[None]:
    os.makedirs(folder, exist_ok=True)
    busy = InputError("another job is writing to this folder: wait for it, or choose another", file=folder)
    return locks.holding(os.path.join(os.path.realpath(folder), LOCK_NAME), busy)
