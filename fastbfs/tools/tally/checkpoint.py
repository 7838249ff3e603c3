"""A tally's progress in a file, in the format that docs/tallies.md describes."""

import json
import os
import time
import zlib
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.model.generating.options import GENERATOR_VERSION
from fastbfs.problems import KINDS
from fastbfs.tools.generate import unusual
from fastbfs.tools.tally.counting import Found, Tally

FORMAT_VERSION = 1
SECONDS_BETWEEN_SAVES = 2


class Checkpoint:
    def __init__(self, path: str) -> None:
        """Reads the file, if there is one."""
        self._path, self._due = os.path.abspath(local_path(path)), 0.0
        self._stored: dict[str, Any] | None = self._read() if os.path.exists(self._path) else None
        self.seed: int | None = self._stored["job"]["seed"] if self._stored else None

    def restore(self, tally: Tally) -> None:
        if self._stored is None:
            return
        ours, theirs = _job_of(tally), self._stored["job"]
        if differing := [name for name in ours if ours[name] != theirs.get(name)]:
            what = "options" if differing[0] == "settings" else differing[0].replace("_", " ")
            value = json.dumps(theirs.get(differing[0]))[:200]
            cause = f"this is the checkpoint of another job ({what}: {value})"
            raise InputError(f"{cause}: give the same flags, or another file", file=self._path)
        tally.found = [
            Found(list(map(tuple, one["done"])), dict(one["counts"]), list(map(tuple, one["hardest"])))
            for one in self._stored["progress"]
        ]
        reached = max((stop for found in tally.found for _, stop in found.done), default=0)
        if reached > tally.indices.stop:
            cause = f"this checkpoint has gone further than -n: give {reached - tally.indices.start} or more"
            raise InputError(cause, file=self._path)

    def save(self, tally: Tally) -> None:
        progress = [found._asdict() | {"counts": sorted(found.counts.items())} for found in tally.found]
        stored = {"format_version": FORMAT_VERSION, "job": _job_of(tally), "progress": progress}
        with output(self._path) as file:
            file.write(json.dumps(stored | {"checksum": _checksum(stored)}).encode() + b"\n")
        self._due = time.monotonic() + SECONDS_BETWEEN_SAVES

    def save_if_due(self, tally: Tally) -> None:
        if time.monotonic() > self._due:
            self.save(tally)

    def _read(self) -> dict[str, Any]:
        cause = "this is not a checkpoint of tally, or it is damaged"
        try:
            if os.path.isfile(self._path):
                with open(self._path, "rb") as file:
                    stored = json.load(file)
                if stored["format_version"] > FORMAT_VERSION:
                    cause = f"this has format version {stored['format_version']}: it needs a newer fastbfs"
                elif stored.pop("checksum") == _checksum(stored):
                    return stored
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
        raise InputError(cause, file=self._path)


def _job_of(tally: Tally) -> dict[str, Any]:
    """All that decides the result, except the count."""
    settings = [unusual(KINDS[tally.puzzle], options | {"seed": 0}) for options in tally.settings]
    job = {"puzzle": tally.puzzle, "seed": tally.settings[0]["seed"], "limit": tally.limit}
    job |= {"settings": settings, "hardest": tally.keep, "generator_version": GENERATOR_VERSION}
    return json.loads(json.dumps(job))


def _checksum(stored: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(stored, sort_keys=True).encode())
