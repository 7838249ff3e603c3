"""Where puzzles come from: a text file, standard input, or a data set. Each is read as chunks of text."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path
from fastbfs.core.forks import no_fork
from fastbfs.formats.windows import Fetch, chunks_of, fetches_from, fetches_of

STANDARD_INPUT = "<stdin>"
HEAD_BYTES = 2**16
PARQUET_MARK = b"PAR1"


class Source:
    def __init__(
        self, name: str, chunks: Iterator[bytes], file: BinaryIO | None = None, head: bytes = b""
    ) -> None:
        self.name = name
        self.chunks = chunks
        self._file, self._head = file, head

    def is_shorter_than(self, size: int) -> bool:
        return self._file is not None and len(self._head) < min(size, HEAD_BYTES)

    def fetches(self) -> Iterator[Fetch]:
        """In place of `chunks`: for each overlapping window, a function that any thread may call for it."""
        return (self._file and fetches_from(self._file, self._head)) or fetches_of(self.chunks)


def is_dataset(path: str) -> bool:
    """Whether `path` is a Parquet shard, or a folder with shards in it."""
    if os.path.isdir(path):
        return any(name.endswith(".parquet") for name in os.listdir(path))
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return path.endswith(".parquet") or file.read(5) == PARQUET_MARK + b"\x15"


@contextlib.contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name on any InputError in the block that has none."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise


@contextlib.contextmanager
def opened(path: str | None) -> Iterator[Source]:
    """The source at `path`, or standard input for None. Errors in the block are given its name."""
    name = STANDARD_INPUT if path is None else local_path(path)
    with naming(name), contextlib.ExitStack() as stack:
        if path is not None and is_dataset(path):
            with no_fork():
                from fastbfs.formats import parquet

            yield Source(name, parquet.text_chunks(path))
            return
        if path is None and sys.stdin is None:
            raise InputError("standard input is closed")
        file = sys.stdin.buffer if path is None else stack.enter_context(open(path, "rb"))
        chunks = chunks_of(file, HEAD_BYTES)
        head = next(chunks, b"")
        yield Source(name, chain([head], chunks), file, head)
