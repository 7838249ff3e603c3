"""The Parquet files of a data set, as docs/datasets.md lays them down."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastbfs.core.checks import move_limit
from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing
from fastbfs.core.job_folder import is_hidden
from fastbfs.core.lazy import require
from fastbfs.model.batch import Batch, inner
from fastbfs.model.moves import PackedPaths
from fastbfs.model.puzzle import Puzzle

FORMAT_VERSION = 1
METADATA_KEY = b"fastbfs"
BYTES_AT_ONCE = 2**22


Job: TypeAlias = dict[str, Any]  # as it is stored


class Rows(NamedTuple):
    """Some rows of one shard, with their puzzles as one text."""

    file: str
    limit: int
    text: bytes
    indices: list[int]
    answers: list[int]
    moves: list[str | None]


def shard_count(job: Job) -> int:
    """An empty data set has one empty shard, which holds its columns and metadata."""
    return max(-(-job["count"] // job["shard_size"]), 1)


def shard_name(job: Job, number: int) -> str:
    return f"part-{number:0{max(len(str(shard_count(job) - 1)), 5)}}.parquet"


def rows_of(job: Job, number: int) -> range:
    """The indices of a shard's puzzles."""
    start, size = job["options"]["start"], job["shard_size"]
    return range(start, start + job["count"])[number * size : (number + 1) * size]


def write(path: str, job: Job, blocks: Iterable[tuple[int, Batch[Puzzle], PackedPaths]]) -> None:
    """One shard, with a row group for each (first index, puzzles, their paths)."""
    pa, parquet = require("pyarrow", "datasets"), require("pyarrow.parquet", "datasets")
    columns = [("index", pa.int64()), ("puzzle", pa.string()), ("answer", pa.int32()), ("moves", pa.string())]
    schema = pa.schema(columns, {METADATA_KEY: json.dumps(job)})
    settings = {
        "compression": "zstd",
        "use_dictionary": ["answer"],
        "column_encoding": {"index": "DELTA_BINARY_PACKED"},
        "write_statistics": ["index", "answer"],
        "write_page_checksum": True,
    }

    def column(kind: Any, count: int, *parts: Any) -> Any:
        return pa.Array.from_buffers(
            kind, count, [None if part is None else pa.py_buffer(part) for part in parts]
        )

    with replacing(path) as file, parquet.ParquetWriter(file, schema, **settings) as writer:
        for first, batch, paths in blocks:
            count, (text, ends) = len(batch), inner(batch).text()
            solvable = np.packbits(paths.answers >= 0, bitorder="little")
            arrays = [
                column(pa.int64(), count, None, np.arange(count, dtype=np.int64) + first),
                column(pa.string(), count, None, np.r_[0, ends].astype(np.int32), text),
                column(pa.int32(), count, None, paths.answers),
                column(pa.string(), count, solvable, np.r_[0, paths.ends].astype(np.int32), paths.letters),
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def job_in(path: str) -> Job | None:
    """The job that made a shard, or None for a Parquet file from elsewhere."""
    with _open(path) as shard:
        stored = (shard.schema_arrow.metadata or {}).get(METADATA_KEY)
        if stored is None:
            return None
        job = json.loads(stored)
        if job["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"this has format version {job['format_version']}: it needs a newer fastbfs", file=path
            )
        numbers = [job["count"], job["shard_size"] - 1, job["options"]["start"], job["limit"] or 0]
        if not all(type(number) is int and number >= 0 for number in numbers):
            raise ValueError("its description of the job is damaged")
        return job


def check_rows(path: str, job: Job, number: int) -> None:
    """Refuse a shard that does not hold the rows that its name promises. The footer is enough to tell."""
    due = rows_of(job, number)
    with _open(path) as shard:
        at = shard.schema_arrow.names.index("index")
        groups = [shard.metadata.row_group(group) for group in range(shard.num_row_groups)]
        bounds = [group.column(at).statistics for group in groups if group.num_rows]
        if all(bound is not None and bound.has_min_max for bound in bounds):
            ends = [end for bound in bounds for end in (bound.min, bound.max)]
        else:
            ends = shard.read(["index"], use_threads=False)["index"].to_pylist()
        count = shard.metadata.num_rows
        if count != len(due) or (due and (ends[0], ends[-1]) != (due[0], due[-1])):
            held = f"{count} rows" + (f" from index {ends[0]}" if ends else "")
            cause = f"this holds {held}, and its name promises {len(due)} from index {due.start}"
            raise InputError(f"{cause}: remove it, and run the data set's command again", file=path)


def text_chunks(path: str) -> Iterator[bytes]:
    """The judge text of a shard or of a whole data set."""
    for file, _ in _shards(path):
        for batch in _batches(file, ["puzzle"]):
            yield _joined(batch["puzzle"], file)


def cells_in(path: str, names: list[str]) -> Iterator[tuple[object, ...]]:
    """Those columns of any Parquet file or folder, a row at a time."""
    for file, _ in _shards(path):
        for batch in _batches(file, list(dict.fromkeys(names))):
            yield from zip(*(batch[name].to_pylist() for name in names), strict=True)


def rows_in(path: str) -> Iterator[Rows]:
    for file, job in _shards(path):
        next_index = None
        for batch in _batches(file, ["index", "puzzle", "answer", "moves"]):
            indices, answers, moves = (batch[name].to_pylist() for name in ("index", "answer", "moves"))
            if job and os.path.isdir(path):
                first = (indices[0] or 0) if next_index is None else next_index
                next_index = first + len(indices)
                if indices != list(range(first, next_index)):
                    raise InputError(f"rows are missing or repeated after index {first}", file=file)
            limit = move_limit(job["limit"] if job else None)
            yield Rows(file, limit, _joined(batch["puzzle"], file), indices, answers, moves)


def _shards(path: str) -> Iterator[tuple[str, Job | None]]:
    """A folder must hold one whole job: a missing shard would shift every answer after it."""
    if not os.path.isdir(path):
        yield path, job_in(path)
        return
    names = sorted(name for name in os.listdir(path) if name.endswith(".parquet") and not is_hidden(name))
    job = job_in(os.path.join(path, names[0])) if names else None
    if job and len(names) < shard_count(job):
        cause = f"unfinished, with {len(names)} of {shard_count(job)} shards: run its command again"
        raise InputError(cause, file=path)
    for number, name in enumerate(names):
        file = os.path.join(path, name)
        if job_in(file) != job or (job and name != shard_name(job, number)):
            raise InputError(f"this is not a shard of the data set that {names[0]} is from", file=file)
        if job:
            check_rows(file, job, number)
        yield file, job


def _batches(file: str, columns: list[str]) -> Iterator[Any]:
    with _open(file) as shard:
        if missing := [name for name in columns if name not in shard.schema_arrow.names]:
            raise InputError(f"there is no column {missing[0]!r}", file=file)
        for number in range(shard.num_row_groups):
            group = shard.metadata.row_group(number)
            rows = max(group.num_rows * BYTES_AT_ONCE // max(group.total_byte_size, 1), 1)
            yield from shard.iter_batches(rows, [number], columns, use_threads=False)


def _joined(puzzles: Any, file: str) -> bytes:
    if puzzles.null_count:
        raise InputError("a row has no puzzle", file=file)
    strings = require("pyarrow.compute", "datasets").cast(puzzles, "large_string")
    _, offsets, text = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64)[[strings.offset, strings.offset + len(strings)]]
    return text[bounds[0] : bounds[1]].to_pybytes()


@contextlib.contextmanager
def _open(path: str) -> Iterator[Any]:
    pa, parquet = require("pyarrow", "datasets"), require("pyarrow.parquet", "datasets")
    with open(path, "rb") as file:
        try:
            yield parquet.ParquetFile(file, page_checksum_verification=True)
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise InputError(f"this is not a readable shard: {cause}", file=path) from error
