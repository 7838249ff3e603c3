"""A tally's progress in a file, in the format that docs/tallies.md describes."""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn, TypedDict

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output
from fastbfs.formats.storage import locks
from fastbfs.model.generating.options import GENERATOR_VERSION, Options
from fastbfs.model.generating.request import Request
from fastbfs.problems import KINDS
from fastbfs.solving.pace import timed
from fastbfs.solving.tally.found import Found

FORMAT_VERSION = 1
SECONDS_BETWEEN_SAVES = 2
WORK_BETWEEN_SAVES = 10  # times as long as a save takes, at least: many hardest puzzles make it slow
TRIES, SECONDS_BETWEEN_TRIES = 20, 0.1  # of a save that no other will follow


class StoredJob(TypedDict):
    puzzle: str
    seed: int
    limit: int | None
    settings: list[Options]
    hardest: int
    generator_version: int


class TallyJob(NamedTuple):
    """All that decides a tally."""

    requests: list[Request]  # one for each setting. They have one puzzle, seed and range of indices.
    limit: int | None
    keep: int  # how many of the hardest puzzles are kept

    def stored(self) -> StoredJob:
        first = self.requests[0]
        settings = list(map(KINDS[first.puzzle].generator.unusual, self.requests))
        return StoredJob(
            puzzle=first.puzzle,
            seed=first.seed,
            limit=self.limit,
            settings=settings,
            hardest=self.keep,
            generator_version=GENERATOR_VERSION,
        )


class Checkpoint:
    def __init__(self, path: PathLike) -> None:
        """Reads the file, if there is one."""
        self._path, self._due = os.path.abspath(local_path(path)), 0.0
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
        ours, theirs, indices = job.stored(), self._stored["job"], job.requests[0].indices
        for name in ("puzzle", "seed", "limit", "generator_version"):
            if dict(ours)[name] != theirs[name]:
                self._refuse(name.replace("_", " "), theirs[name])
        # Options can be spelled in several ways, so it is the puzzles that are compared.
        generator = KINDS[theirs["puzzle"]].generator
        requests = [generator.request(0, seed=theirs["seed"], **options) for options in theirs["settings"]]
        stored_puzzles = [(one.key, one.indices.start) for one in requests]
        if stored_puzzles != [(one.key, indices.start) for one in job.requests]:
            self._refuse("options", theirs["settings"])
        if job.keep > theirs["hardest"]:
            self._refuse("hardest", theirs["hardest"])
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
            "job": job.stored(),
            "progress": list(map(_stored, found)),
        }
        with output(self._path) as file:
            file.write(json.dumps(stored | {"checksum": _checksum(stored)}).encode() + b"\n")

    def _read(self) -> Any:
        if not os.path.exists(self._path):
            return None
        cause = "this is not a checkpoint of tally, or it is damaged"
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            if os.path.isfile(self._path):
                with open(self._path, "rb") as file:
                    stored = json.load(file)
                if stored["format_version"] > FORMAT_VERSION:
                    cause = f"this has format version {stored['format_version']}: it needs a newer fastbfs"
                elif stored.pop("checksum") == _checksum(stored):
                    return stored
        raise InputError(cause, file=self._path)

    def _refuse(self, what: str, value: object) -> NoReturn:
        cause = f"this is the checkpoint of another job ({what}: {json.dumps(value)[:200]})"
        raise InputError(f"{cause}: give the same options, or another file", file=self._path)


def _stored(found: Found) -> dict[str, object]:
    indices, answers = found.ranked()
    hardest = list(zip(answers.tolist(), indices.tolist(), strict=True))
    return {"done": found.done, "counts": sorted(found.counts.items()), "hardest": hardest}


def _found_of(stored: Any) -> Found:
    answers, indices = np.array(stored["hardest"], np.int64).reshape(-1, 2).T
    order, done = np.argsort(indices), [(start, stop) for start, stop in stored["done"]]
    return Found(done, dict(stored["counts"]), indices[order], answers[order].astype(np.int32))


def _checksum(stored: object) -> int:
    return zlib.crc32(json.dumps(stored, sort_keys=True).encode())
