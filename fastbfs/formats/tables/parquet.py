"""Reading Parquet files: the shards of a data set, and tables from elsewhere."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core.errors import FastbfsError, InputError
from fastbfs.core.lazy import require
from fastbfs.formats.storage import jobs, places
from fastbfs.formats.tables import shards
from fastbfs.formats.tables.shards import COLUMNS, Job

BYTES_AT_ONCE, MOST_GROWTH = 2**22, 16
ADVICE = "remove it, and run the data set's command again"


class File(NamedTuple):
    """What a file's footer says. Its statistics are never read, as damaged ones can crash pyarrow."""

    place: str
    job: Job | None  # None for a Parquet file from elsewhere
    rows: int
    columns: list[str]
    types: list[str]
    label: object  # with `keep`, what a shard says of itself
    partition: Mapping[str, Any] = {}  # further columns, which have one value for the whole file
    number: int | None = None  # in a whole data set, the shard that the file's name promises

    def is_whole(self, job: Job, number: int) -> bool:
        if "keep" in job:
            return self.label == {"number": number, "rows": self.rows}
        return self.rows == len(shards.tried(job, number))


def check_shard(place: str, job: Job, number: int) -> None:
    """Refuse it unless it holds the rows that its name promises."""
    for _ in batches_in(described(place)._replace(job=job, number=number), list(COLUMNS)):
        pass


def described(place: str) -> File:
    with _open(place) as shard:
        metadata = shard.schema_arrow.metadata or {}
        job, label = (json.loads(metadata.get(key, "null")) for key in (shards.JOB_KEY, shards.SHARD_KEY))
        if job is not None:
            jobs.check_version(job, shards.SIEVED, place)
            numbers = [job["count"], job["shard_size"] - 1, job["options"]["start"], job["limit"] or 0]
            if not all(type(number) is int and number >= 0 for number in numbers):
                raise ValueError("its description of the job is damaged")
        groups = map(shard.metadata.row_group, range(shard.num_row_groups))
        if sum(group.num_rows for group in groups) != shard.metadata.num_rows:
            raise ValueError("its footer counts its rows in two ways that differ")
        schema = shard.schema_arrow
        return File(place, job, shard.metadata.num_rows, schema.names, list(map(str, schema.types)), label)


def tables_in(folder: str) -> list[str]:
    """The Parquet files at any depth, as paths within the folder. `part.2` comes before `part.10`."""
    fs = require("pyarrow.fs", "datasets")
    with places.store_of(folder) as (store, path):
        system = fs.LocalFileSystem() if store is None else fs.PyFileSystem(fs.FSSpecHandler(store))
        top = system.normalize_path(path)
        found = system.get_file_info(fs.FileSelector(top, recursive=True))
    names = (one.path.removeprefix(top).lstrip("/") for one in found if one.type != fs.FileType.Directory)
    shown = (name for name in names if not any(map(places.is_hidden, name.split("/"))))
    tables = (name for name in shown if places.is_parquet(places.within(folder, name)))
    return sorted(tables, key=_in_natural_order)


def _in_natural_order(name: str) -> tuple[object, ...]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))], name


def files_in(place: str) -> list[File]:
    if not places.is_folder(place):
        return [described(place)]
    if not (names := tables_in(place)):
        raise InputError("this directory holds no Parquet file", file=place)
    by_folder: dict[str, dict[str, File]] = {}
    for name, partition in zip(names, _partitions(names), strict=True):
        folder, _, own_name = name.rpartition("/")
        file = described(places.within(place, name))._replace(partition=partition)
        by_folder.setdefault(places.within(place, folder) if folder else place, {})[own_name] = file
    files = {file.place: file for folder in by_folder.items() for file in _as_data_set(*folder)}
    return [files[places.within(place, name)] for name in names]


def _partitions(names: list[str]) -> list[dict[str, Any]]:
    """The columns that folders such as `answer=3` stand for: each file's values, as Arrow scalars."""
    keys = dict.fromkeys(key for name in names for key in re.findall(r"([^/=]+)=[^/]*/", name))
    if not keys:
        return [{}] * len(names)  # without pyarrow.dataset, which imports pandas
    pa = require("pyarrow", "datasets")
    dataset = require("pyarrow.dataset", "datasets")
    hive = dataset.partitioning(pa.schema(dict.fromkeys(keys, "string")), flavor="hive")
    found = [dataset.get_partition_keys(hive.parse(name)) for name in names]
    columns = {key: pa.array([own.get(key) for own in found], "string") for key in keys}
    for key in keys:
        with contextlib.suppress(pa.ArrowInvalid):  # as pyarrow does, where all are numbers
            columns[key] = columns[key].cast("int32")
    return [{key: column[at] for key, column in columns.items()} for at in range(len(names))]


def _as_data_set(folder: str, by_name: dict[str, File]) -> list[File]:
    """The files of one folder. A data set must be whole: a missing shard would shift every answer after it.

    A folder that another tool has made from one is a plain table, even if the job's description was kept.
    """
    names = list(by_name)
    files = list(by_name.values())
    job = files[0].job
    for file in files:
        if file.job != job:
            raise InputError(f"this is not a shard of the data set that {names[0]} is from", file=file.place)
    if job is None or _was_rewritten(job, names, files):
        return files
    if len(names) < shards.count(job):
        cause = f"unfinished, with {len(names)} of {shards.count(job)} shards: run its command again"
        raise InputError(cause, file=folder)
    for number, (name, file) in enumerate(by_name.items()):
        if name != shards.name(job, number) or number >= shards.count(job):
            raise InputError(f"this is not a shard of the data set that {names[0]} is from", file=file.place)
    return [file._replace(number=number) for number, file in enumerate(files)]


def check_columns(file: File) -> None:
    """Refuse a file that has a shard's name and a job, unless it has a shard's columns too."""
    if file.job is not None and shards.NAME.fullmatch(os.path.basename(file.place)):
        types = dict(zip(file.columns, file.types, strict=True))
        for name, due in COLUMNS.items():
            if types.get(name, "").removeprefix("large_") != due:
                found = f"holds {types[name]}, not {due}" if name in types else "is missing"
                raise InputError(f"a shard's column {name!r} {found}: {ADVICE}", file=file.place)


def _was_rewritten(job: Job, names: list[str], files: list[File]) -> bool:
    """Whether another tool wrote the files: none is like a shard, or too few hold all of the rows."""

    def is_as_written(name: str, file: File) -> bool:
        has_name_and_columns = shards.NAME.fullmatch(name) and file.columns == list(COLUMNS)
        return bool(has_name_and_columns) and file.is_whole(job, int(name[5:-8]))

    has_every_row = sum(file.rows for file in files) == job["count"]
    is_repacked = has_every_row and len(files) < shards.count(job)
    return is_repacked or not any(map(is_as_written, names, files))


def batches_in(file: File, columns: list[str]) -> Iterator[Any]:
    """Record batches of a few megabytes each. It raises unless they hold the rows that the file promises."""
    due = None
    count = 0
    is_sieved = "keep" in (file.job or {})
    if file.job is not None and file.number is not None:
        due = shards.tried(file.job, file.number)
        check_columns(file)
        if not file.is_whole(file.job, file.number):
            promise = "other rows" if is_sieved else len(due)
            raise InputError(
                f"this holds {file.rows} rows, and its name promises {promise}: {ADVICE}", file=file.place
            )
    columns = list(dict.fromkeys(columns if due is None else [*columns, "index"]))
    with _open(file.place) as shard:
        size = 1
        for number in range(shard.num_row_groups):
            for batch in shard.iter_batches(size, [number], columns, use_threads=False):
                batch.validate(full=True)
                if due is not None:
                    due = _due_after(batch, due, file, is_first=not count)
                count += len(batch)
                rows_that_fit = len(batch) * BYTES_AT_ONCE // max(batch.nbytes, 1)
                size = max(min(size * MOST_GROWTH, rows_that_fit), 1)
                shard.reader.set_batch_size(size)
                yield batch
        if count != file.rows:
            raise ValueError(f"it promises {file.rows} rows, and {count} can be read")


def _due_after(batch: Any, due: range, file: File, is_first: bool) -> range:
    """The indices that may still follow. It raises unless the batch holds the first that were due."""
    held = _indices_in(batch)
    steps = np.diff(held, prepend=due.start - 1)
    is_rising_within = (steps >= 1).all() and held[-1] < due.stop
    may_have_gaps = "keep" in (file.job or {})
    if not is_rising_within or not (may_have_gaps or (steps == 1).all()):
        cause = f"rows are missing or repeated after index {due.start}"
        if is_first:
            cause = f"this holds {file.rows} rows from index {held[0]}, not from {due.start}"
        raise InputError(f"{cause}: {ADVICE}", file=file.place)
    return range(int(held[-1]) + 1, due.stop)


def _indices_in(batch: Any) -> np.ndarray:
    """The column `index`. It is read without `to_numpy`, which would import pandas."""
    column = batch["index"]
    if column.null_count:
        raise ValueError("its column 'index' must hold an int64 in every row")
    return np.frombuffer(column.buffers()[1], np.int64, len(column), 8 * column.offset)


@contextlib.contextmanager
def _open(place: str) -> Iterator[Any]:
    pa = require("pyarrow", "datasets")
    parquet = require("pyarrow.parquet", "datasets")
    with places.reading(place, seeks=True) as file:
        if file.seek(0, os.SEEK_END) == 0:
            cause = "it is empty, so its job is unfinished"
            raise InputError(f"this is not a readable shard: {cause}", file=place)
        try:
            yield parquet.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
        except FastbfsError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise InputError(f"this is not a readable shard: {cause}", file=place) from error
