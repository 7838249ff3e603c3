"""A tally's progress in a file, in the format that docs/tallies.md describes."""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output
from fastbfs.core.progress import timed
from fastbfs.formats.storage import jobs, locks
from fastbfs.model.generating.options import GENERATOR_VERSION
from fastbfs.model.generating.request import Request
from fastbfs.problems import KINDS
from fastbfs.solving.tally.found import Found

FORMAT_VERSION = 1
DAMAGED = "this is not a checkpoint of tally, or it is damaged"
SECONDS_BETWEEN_SAVES = 2
WORK_BETWEEN_SAVES = 10  # times as long as a save takes, at least: many hardest puzzles make it slow
TRIES, SECONDS_BETWEEN_TRIES = 20, 0.1  # of a save that no other will follow


class TallyJob(NamedTuple):
    """All that decides a tally."""

    requests: list[Request]  # one for each setting. They have one puzzle, seed and range of indices.
    limit: int | None
    keep: int  # how many of the hardest puzzles are kept

    def description(self) -> dict[str, Any]:
        first = self.requests[0]
        return {
            "puzzle": first.puzzle,
            "seed": first.seed,
            "limit": self.limit,
            "settings": list(map(KINDS[first.puzzle].generator.unusual, self.requests)),
            "hardest": self.keep,
            "generator_version": GENERATOR_VERSION,
        }


class Checkpoint:
    def __init__(self, path: PathLike) -> None:
        """Reads the file, if there is one."""
        self._path = os.path.abspath(local_path(path))
        self._due = 0.0
        self._stored = self._read()
        self.seed: int | None = self._stored["job"]["seed"] if self._stored else None

    @contextlib.contextmanager
    def owned(self) -> Iterator[None]:
        """Keep other tallies out. The file is read again, because one may have ended a moment ago."""
        folder, name = os.path.split(os.path.realpath(self._path))
        busy = InputError("another tally is using this checkpoint: wait, or choose another", file=self._path)
        with locks.holding(os.path.join(folder, f".{name}.lock"), busy):
            self._stored = self._read()
            yield

    def resumed(self, job: TallyJob) -> tuple[TallyJob, list[Found]] | None:
        """The job as it goes on, and what has been found. It goes on keeping as many puzzles as it did."""
        if self._stored is None:
            return None
        theirs = self._stored["job"]
        ours = job.description() | {"hardest": max(job.keep, theirs["hardest"])}
        if _makes_the_same_puzzles(job, theirs):  # options can be spelled in several ways
            ours["settings"] = theirs["settings"]
        if other := jobs.difference(ours, theirs):
            cause = f"this is the checkpoint of another job ({other})"
            raise InputError(f"{cause}: give the same options, or another file", file=self._path)
        indices = job.requests[0].indices
        found = list(map(_found_of, self._stored["progress"]))
        reached = max((stop for one in found for _, stop in one.done), default=0)
        if reached > indices.stop:
            cause = f"this checkpoint has gone further than the count: give {reached - indices.start} or more"
            raise InputError(cause, file=self._path)
        return job._replace(keep=theirs["hardest"]), found

    def save(self, job: TallyJob, found: list[Found]) -> None:
        """Windows will not replace a file that a scanner holds open, so this tries for a while."""
        for _ in range(TRIES - 1):
            with contextlib.suppress(PermissionError):
                return self._write(job, found)
            time.sleep(SECONDS_BETWEEN_TRIES)
        self._write(job, found)

    def save_if_due(self, job: TallyJob, found: list[Found]) -> None:
        """If the file is held, the next save makes up for it."""
        if time.monotonic() > self._due:
            seconds = 0.0
            with contextlib.suppress(PermissionError):
                seconds = timed(self._write, job, found)[1]
            self._due = time.monotonic() + max(WORK_BETWEEN_SAVES * seconds, SECONDS_BETWEEN_SAVES)

    def _write(self, job: TallyJob, found: list[Found]) -> None:
        stored = {
            "format_version": FORMAT_VERSION,
            "job": job.description(),
            "progress": list(map(_stored, found)),
        }
        with output(self._path) as file:
            file.write(json.dumps(stored | {"checksum": _checksum(stored)}).encode() + b"\n")

    def _read(self) -> Any:
        if not os.path.exists(self._path):
            return None
        if not os.path.isfile(self._path):
            raise InputError(DAMAGED, file=self._path)
        try:
            with open(self._path, "rb") as file:
                stored = json.load(file)
            jobs.check_version(stored, FORMAT_VERSION, self._path)
            is_sound = stored.pop("checksum") == _checksum(stored)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError):
            is_sound = False
        if not is_sound:
            raise InputError(DAMAGED, file=self._path)
        return stored


def _makes_the_same_puzzles(job: TallyJob, stored: jobs.Description) -> bool:
    generator = KINDS[stored["puzzle"]].generator
    theirs = [generator.request(0, seed=stored["seed"], **options) for options in stored["settings"]]
    return _first_puzzles(theirs) == _first_puzzles(job.requests)


def _first_puzzles(requests: list[Request]) -> list[tuple[int, int]]:
    return [(request.key, request.indices.start) for request in requests]


def _stored(found: Found) -> dict[str, object]:
    indices, answers = found.ranked()
    hardest = list(zip(answers.tolist(), indices.tolist(), strict=True))
    return {"done": found.done, "counts": sorted(found.counts.items()), "hardest": hardest}


def _found_of(stored: Any) -> Found:
    answers, indices = np.array(stored["hardest"], np.int64).reshape(-1, 2).T
    order = np.argsort(indices)
    done = [(start, stop) for start, stop in stored["done"]]
    return Found(done, dict(stored["counts"]), indices[order], answers[order].astype(np.int32))


def _checksum(stored: object) -> int:
    return zlib.crc32(json.dumps(stored, sort_keys=True).encode())
