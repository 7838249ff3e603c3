"""Solved puzzles as a folder of Parquet shards: all of them, or those that have some answers."""

import functools
import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import NamedTuple, Unpack

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import check_count, check_int, move_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import FastbfsError, InputError
from fastbfs.core.files import PathLike
from fastbfs.core.lazy import require
from fastbfs.core.progress import Progress
from fastbfs.formats.storage import places
from fastbfs.formats.storage.jobs import resuming
from fastbfs.formats.tables import parquet, shards
from fastbfs.formats.tables.rows import blocks_of_parquet
from fastbfs.formats.tables.shards import Job
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch
from fastbfs.model.generating.options import GENERATOR_VERSION, Answer, Answers, Options, check_kept
from fastbfs.model.generating.request import Request
from fastbfs.model.moves import PackedPaths
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_named
from fastbfs.solving.engines import CPU, engine_on
from fastbfs.solving.tasks import Sifter, SiftTask, make

SHARD_CELLS, MOST_SHARD_ROWS = 25_000_000, 250_000
ROW_GROUP_CELLS = 6_400_000
SAMPLE_ROWS, SAMPLE_CELLS = 10_000, 2**25
RARE_SHARDS = 64  # where few puzzles are kept. A kill then loses this part of the work at most.


class Shard(NamedTuple):
    number: int
    indices: range | Words


def write_dataset(
    folder: PathLike,
    puzzle: str,
    count: float,
    *,
    limit: int | None = None,
    keep: Answer = None,
    shard_size: int | None = None,
    device: str = "cpu",
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> None:
    """Generate `count` puzzles of "tilt" or "walk", solve them, and write them to `folder`.

    With `keep`, such as "25..", only the puzzles with those answers are written, and `device` may be a GPU.
    `options` are those of the puzzle's `generate`. `threads` is used only if there is no `executor`.
    The same call again writes only the shards still missing.
    """
    require("pyarrow.parquet", "datasets")
    kind = kind_named(puzzle, limit)
    threads = thread_count(threads)
    engine = engine_on(device)
    request = kind.generator.request(check_count(count), **options)
    kept = None if keep is None else check_kept(keep)
    if kept is None and device != "cpu":
        raise InputError("a GPU finds no moves, so a data set can use one only with keep: use the device cpu")
    engine.check(kind, request)
    folder = places.place_of(folder)
    cluster.check_executor(executor, "pyarrow")
    sifter = Sifter(engine, threads, executor)
    job = _job(request, limit, kept, shard_size)
    total = shards.count(job)
    name_of = functools.partial(shards.name, job)

    def job_in(path: str) -> Job | None:
        return parquet.described(path).job

    def read_through(path: str, number: int) -> None:
        parquet.check_shard(path, job, number)

    with resuming(folder, job, total, name_of, job_in, read_through) as finished:
        left = job["count"] - sum(len(shards.tried(job, number)) for number in finished)
        missing = (Shard(n, shards.tried(job, n)) for n in range(total) if n not in finished)
        filled = missing if kept is None else _sieved(missing, left, request, move_limit(limit), kept, sifter)
        everywhere = folder if places.is_url(folder) else os.path.abspath(folder)
        task = functools.partial(write_shard, everywhere, job, request, os.urandom(8))
        with Progress(left, " rows") as progress:
            for number in cluster.run_tasks(task, filled, executor, threads):
                if not places.exists(places.within(folder, name_of(number))):
                    raise _not_shared(folder)
                if kept is None:  # the sieve has a bar of its own
                    progress.advance(len(shards.tried(job, number)))


def distinct_in_a_sample(folder: str) -> tuple[int, int]:
    """How many of the first rows hold different puzzles, and how many rows that is."""
    distinct = set[int]()
    rows = 0
    cells = 0
    for text in islice(_puzzle_texts_in(places.place_of(folder)), SAMPLE_ROWS):
        distinct.add(hash(text))
        rows += 1
        cells += len(text)
        if cells > SAMPLE_CELLS:
            break
    return len(distinct), rows


def _puzzle_texts_in(folder: str) -> Iterator[str]:
    """A shard at a time, because opening the folder as a table would read the footer of every shard."""
    for name in parquet.tables_in(folder):
        for block in blocks_of_parquet(places.within(folder, name), ["puzzle"]):
            yield from block.values("puzzle")


def write_shard(folder: str, job: Job, request: Request, _run: bytes, shard: Shard) -> int:
    """One task, on one thread. `_run` is new in each run, so that Dask cannot reuse an old result."""
    if not places.is_url(folder) and not os.path.isdir(folder):
        raise _not_shared(folder)
    if (version := job["generator_version"]) != GENERATOR_VERSION:
        raise FastbfsError(f"a worker has generator version {GENERATOR_VERSION}, not {version}")
    group = max(ROW_GROUP_CELLS // (request.rows * request.cols), 1)

    def blocks() -> Iterator[tuple[Words, Batch[Puzzle], PackedPaths]]:
        for first in range(0, len(shard.indices), group):
            own = shard.indices[first : first + group]
            indices = np.arange(own.start, own.stop, dtype=np.int64) if isinstance(own, range) else own
            batch = make(request, 1, indices)
            yield indices, batch, CPU.paths(batch, move_limit(job["limit"]), 1)

    path = places.within(folder, shards.name(job, shard.number))
    shards.write(path, job, shard.number, len(shard.indices), blocks())
    return shard.number


def _sieved(
    whole: Iterable[Shard], count: int, request: Request, limit: int, kept: Answers, sifter: Sifter
) -> Iterator[Shard]:
    """Each shard with only the puzzles to keep, once all of its tasks have ended."""
    pace = sifter.pace(request, count)
    untried = dict[int, int]()
    pieces = dict[int, list[Words]]()

    def tasks() -> Iterator[SiftTask]:
        for number, indices in whole:
            assert isinstance(indices, range)
            untried[number] = len(indices)
            pieces[number] = []
            for part in pace.ranges(indices) if indices else [indices]:
                yield SiftTask(number, sifter.engine, request.part(part), limit, kept)

    for task, picked in sifter.run(pick, tasks(), lambda _: pace, count):
        pieces[task.number].append(picked)
        untried[task.number] -= len(task.request.indices)
        if not untried[task.number]:
            yield Shard(task.number, np.sort(np.concatenate(pieces.pop(task.number))))


def pick(task: SiftTask) -> Words:
    """One task, on one thread."""
    return np.concatenate([np.empty(0, np.int64), *(sifted.indices for sifted in task.sifted())])


def _job(request: Request, limit: int | None, kept: Answers | None, shard_size: int | None) -> Job:
    most = move_limit(limit)
    if (largest := request.answers.largest()) > most:
        raise InputError(f"the answer {largest} is above the limit of {limit}, and would be stored as -1")
    if kept is not None and (least := kept.spans[-1].start) > most:
        raise InputError(f"the answer {least} is above the limit of {limit}, so no such puzzle would be kept")
    if shard_size is None:
        shard_size = min(max(SHARD_CELLS // (request.rows * request.cols), 1), MOST_SHARD_ROWS)
        if kept is not None and len(request.indices) > shard_size:
            shard_size = _tried_for(shard_size, request, most, kept)
    job = Job(
        format_version=shards.WHOLE if kept is None else shards.SIEVED,
        generator_version=GENERATOR_VERSION,
        puzzle=request.puzzle,
        count=len(request.indices),
        seed=request.seed,
        limit=None if limit is None else check_int("limit", limit),
        shard_size=check_int("shard_size", shard_size, 1),
        options=request.stored_options(),
    )
    if kept is not None:
        job["keep"] = str(kept)
    return json.loads(json.dumps(job))


def _tried_for(rows: int, request: Request, limit: int, kept: Answers) -> int:
    """How many puzzles a shard must try to get about that many rows, judged by the first few.

    It depends on the job alone, so that the job resumes anywhere.
    """
    count = len(request.indices)
    sample = request.indices[: min(max(count // 1000, rows // 16, 1), 4 * rows)]
    hits = len(pick(SiftTask(0, CPU, request.part(sample), limit, kept)))
    most = max(-(-count // RARE_SHARDS), RARE_SHARDS * rows)
    return min(rows * len(sample) // hits, most) if hits else most


def _not_shared(folder: str) -> FastbfsError:
    return FastbfsError(f"{folder}: the workers do not see this folder; it must be on storage that all share")
