"""Solved puzzles as a folder of Parquet shards."""

import functools
import json
import operator
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from fastbfs.core import cluster
from fastbfs.core.checks import check_int, move_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError, InputError
from fastbfs.core.files import PathLike
from fastbfs.core.lazy import require
from fastbfs.core.progress import Progress
from fastbfs.formats.tables import parquet
from fastbfs.model.batch import Batch
from fastbfs.model.generating.options import GENERATOR_VERSION, check_answers, rounded_walls
from fastbfs.model.moves import PackedPaths
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, kind_named
from fastbfs.storage import places
from fastbfs.storage.job_folder import resuming
from fastbfs.tools.generate import with_defaults

SHARD_CELLS, MOST_SHARD_ROWS = 25_000_000, 250_000
ROW_GROUP_CELLS = 6_400_000
LATER_OPTIONS = ("exact_walls", "split")  # stored only where they are used, so that older folders resume


def write_dataset(
    folder: PathLike,
    puzzle: str,
    count: int,
    *,
    seed: int = 0,
    limit: int | None = None,
    shard_size: int | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> None:
    """Generate `count` puzzles of "tilt" or "walk", solve them, and write them to `folder`.

    `options` are those of the puzzle's `generate`. `threads` is used only if there is no `executor`.
    The same call again writes only the shards still missing.
    """
    require("pyarrow.parquet", "datasets")
    threads = thread_count(threads)
    job = _job(puzzle, count, limit, shard_size, {"seed": seed, **options})
    folder = places.place_of(folder)
    cluster.check_executor(executor, "pyarrow")
    shards, name_of = parquet.shard_count(job), functools.partial(parquet.shard_name, job)

    def belongs(path: str, _number: int) -> bool:
        return parquet.described(path).job == job

    def read_through(path: str, number: int) -> None:
        parquet.check_shard(path, job, number)

    with resuming(folder, job, shards, name_of, belongs, read_through) as finished:
        missing = (number for number in range(shards) if number not in finished)
        everywhere = folder if places.is_url(folder) else os.path.abspath(folder)
        task = functools.partial(write_shard, everywhere, job, os.urandom(8))
        done = sum(len(parquet.rows_of(job, number)) for number in finished)
        with Progress(job["count"] - done, " rows") as progress:
            for number in cluster.run_tasks(task, missing, executor, threads):
                if not places.exists(places.within(folder, name_of(number))):
                    raise _not_shared(folder)
                progress.advance(len(parquet.rows_of(job, number)))


def write_shard(folder: str, job: dict[str, Any], _run: bytes, number: int) -> int:
    """One task, on one thread. `_run` is new in each run, so that Dask cannot reuse an old result."""
    if not places.is_url(folder) and not os.path.isdir(folder):
        raise _not_shared(folder)
    if (version := job["generator_version"]) != GENERATOR_VERSION:
        raise FastbfsError(f"a worker has generator version {GENERATOR_VERSION}, not {version}")
    kind, options, rows = KINDS[job["puzzle"]], job["options"], parquet.rows_of(job, number)
    group = max(ROW_GROUP_CELLS // (options["size"][0] * options["size"][1]), 1)

    def blocks() -> Iterator[tuple[int, Batch[Puzzle], PackedPaths]]:
        for first in rows[::group]:
            own = options | {"seed": job["seed"], "start": first, "threads": 1}
            batch = kind.generate(min(group, rows.stop - first), **own)
            yield first, batch, kind.paths(batch, move_limit(job["limit"]), 1)

    parquet.write(places.within(folder, parquet.shard_name(job, number)), job, blocks())
    return number


def _job(
    puzzle: str, count: int, limit: int | None, shard_size: int | None, given: dict[str, Any]
) -> dict[str, Any]:
    """All that decides the rows, as it is stored. Options that give the same rows are written the same."""
    options = with_defaults(kind_named(puzzle, limit), count, given)
    answers = check_answers(options["answer"])
    if (largest := answers.largest()) > move_limit(limit):
        raise InputError(f"the answer {largest} is above the limit of {limit}, and would be stored as -1")
    options["answer"] = str(answers) or None
    rows, cols = options["size"]
    options["exact_walls"] = is_exact = bool(options["exact_walls"])
    options["walls"] = rounded_walls(KINDS[puzzle].SYNTAX, rows, cols, options["walls"], is_exact)
    for name in LATER_OPTIONS:
        if not options[name]:
            del options[name]
    if shard_size is None:
        shard_size = min(max(SHARD_CELLS // (rows * cols), 1), MOST_SHARD_ROWS)
    job = {
        "format_version": parquet.FORMAT_VERSION,
        "generator_version": GENERATOR_VERSION,
        "puzzle": puzzle,
        "count": count,
        "seed": options.pop("seed"),
        "limit": limit,
        "shard_size": check_int("shard_size", shard_size, 1),
        "options": options,
    }
    return json.loads(json.dumps(job, default=operator.index))


def _not_shared(folder: str) -> FastbfsError:
    return FastbfsError(f"{folder}: the workers do not see this folder; it must be on storage that all share")
