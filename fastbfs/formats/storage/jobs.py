"""Jobs that can be resumed: data sets, censuses and tallies.

Each stores a *description* of itself beside its results: a JSON object with all that decides those, and with
`format_version`. Work goes on only from results that have the same description, and only one job at a time.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.files import is_draft
from fastbfs.formats.storage import locks, places

LOCK_NAME, CLAIM_NAME = ".fastbfs-lock", "_fastbfs-job.json"


Description = Mapping[str, Any]


def check_version(stored: Description, newest: int, file: str) -> None:
    if (version := stored["format_version"]) > newest:
        raise InputError(f"this has format version {version}: it needs a newer fastbfs", file=file)


def difference(ours: Description, stored: Description) -> str | None:
    """The first thing that is otherwise in the stored job, in words."""
    as_stored = json.loads(json.dumps(ours))
    for name in as_stored | dict(stored):
        if as_stored.get(name) != stored.get(name):
            return f"{name.replace('_', ' ')}: {json.dumps(stored.get(name))[:200]}"
    return None


@contextlib.contextmanager
def resuming(
    folder: str,
    job: Description,
    tasks: int,
    name_of: Callable[[int], str],
    job_in: Callable[[str], Description | None],
    read_through: Callable[[str, int], None],
) -> Iterator[set[int]]:
    """Own a folder with a file for each finished task, and give their numbers. It is made if need be.

    `job_in` reads a file's description. A file of any other job, or of none, has the folder refused.
    `read_through` is a slower check, for the files of earlier runs alone. It raises if one is damaged.
    """

    def check_belongs(name: str, number: int) -> None:
        other = difference(job, job_in(places.within(folder, name)) or {})
        if other or number >= tasks:
            cause = f"the folder holds another job, in {name} ({other or 'with more parts'})"
            raise InputError(f"{cause}: choose an empty one", file=folder)

    def finished(known: set[int]) -> set[int]:
        found = set()
        for name, is_empty in places.names_in(folder).items():
            digits = re.search("[0-9]+", name)
            number = int(digits[0]) if digits else 0
            is_a_task = name == name_of(number)
            # SeaweedFS leaves an empty object when an upload is cut off. That task is done again.
            was_cut_off = is_a_task and is_empty and number < tasks
            if places.is_hidden(name) or was_cut_off:
                continue
            if not is_a_task:
                cause = f"the folder holds other files, such as {name}: choose an empty one"
                raise InputError(cause, file=folder)
            if number not in known:
                check_belongs(name, number)
            found.add(number)
        return found

    with _claiming(folder, job) if places.is_url(folder) else _owning(folder):
        at_first = finished(set())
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
def _claiming(folder: str, job: Description) -> Iterator[None]:
    """A store has no locks, so the first job leaves its description there until it ends.

    After a kill it stays, so only the same job may go on. Two runs of one job write the same bytes.
    """
    claim = places.within(folder, CLAIM_NAME)
    ours = json.dumps(job, sort_keys=True).encode()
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
