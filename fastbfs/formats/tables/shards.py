"""The shards of a data set, as docs/datasets.md describes them: their names, and writing one."""

import json
import re
from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

import numpy as np

from fastbfs.core.lazy import require
from fastbfs.formats.storage import places
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.generating.options import Options
from fastbfs.model.moves import PackedPaths
from fastbfs.model.puzzle import Puzzle

WHOLE, SIEVED = 1, 2  # the format versions
JOB_KEY, SHARD_KEY = b"fastbfs", b"fastbfs.shard"
COLUMNS = {"index": "int64", "puzzle": "string", "answer": "int32", "moves": "string"}
NAME = re.compile(r"part-[0-9]{5,}\.parquet")


class Job(TypedDict):
    """All that decides the rows, as it is stored. Options that give the same rows are written the same."""

    format_version: int
    generator_version: int
    puzzle: str
    count: int
    seed: int
    limit: int | None
    shard_size: int
    options: Options
    keep: NotRequired[str]


def count(job: Job) -> int:
    """An empty data set has one empty shard, which holds its columns and metadata."""
    return max(-(-job["count"] // job["shard_size"]), 1)


def name(job: Job, number: int) -> str:
    return f"part-{number:0{max(len(str(count(job) - 1)), 5)}}.parquet"


def tried(job: Job, number: int) -> range:
    """The indices of a shard's puzzles. With `keep`, it holds only some of them."""
    start = job["options"]["start"]
    size = job["shard_size"]
    return range(start, start + job["count"])[number * size : (number + 1) * size]


def write(
    path: str, job: Job, number: int, kept: int, blocks: Iterable[tuple[Words, Batch[Puzzle], PackedPaths]]
) -> None:
    """One shard of `kept` rows, with a row group for each (indices, puzzles, their paths)."""
    pa = require("pyarrow", "datasets")
    parquet = require("pyarrow.parquet", "datasets")
    metadata = {JOB_KEY: json.dumps(job)}
    if "keep" in job:  # its rows cannot show that it is whole, or which shard it is
        metadata[SHARD_KEY] = json.dumps({"number": number, "rows": kept})
    schema = pa.schema(COLUMNS, metadata)
    settings = {
        "compression": "zstd",
        "use_dictionary": ["answer", "moves"],
        "column_encoding": {"index": "DELTA_BINARY_PACKED"},
        "write_statistics": ["index", "answer"],
        "write_page_checksum": True,
        "write_batch_size": 2**13,
    }

    def column(kind: Any, rows: int, *parts: Any) -> Any:
        buffers = [None if part is None else pa.py_buffer(part) for part in parts]
        return pa.Array.from_buffers(kind, rows, buffers)

    with places.writing(path) as file, parquet.ParquetWriter(file, schema, **settings) as writer:
        for indices, batch, paths in blocks:
            rows = len(batch)
            text, ends = inner(batch).text()
            solvable = np.packbits(paths.answers >= 0, bitorder="little")
            arrays = [
                column(pa.int64(), rows, None, indices),
                column(pa.string(), rows, None, np.r_[0, ends].astype(np.int32), text),
                column(pa.int32(), rows, None, paths.answers),
                column(pa.string(), rows, solvable, np.r_[0, paths.ends].astype(np.int32), paths.letters),
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))
