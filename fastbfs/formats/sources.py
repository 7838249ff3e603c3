"""Where puzzles come from: a text file, standard input, a terminal, or a table of Parquet."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

from fastbfs.core import progress
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError, naming, without_secrets
from fastbfs.core.files import chunks_of, version_of, widen_pipe
from fastbfs.core.forks import no_fork
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import Segment, Wanted, split
from fastbfs.formats.storage import places
from fastbfs.formats.tables import telling
from fastbfs.formats.terminal import typed
from fastbfs.formats.windows import WINDOW_BYTES, Window, overlapping_windows, windows_in, windows_of

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block

STANDARD_INPUT = "<stdin>"
HEAD_BYTES, SHORT_BYTES = 2**16, 2**14


class Source:
    """Text, as `chunks` of bytes."""

    is_typed = is_parquet = False

    def __init__(
        self, name: str, chunks: Iterator[bytes], file: BinaryIO | None = None, head: bytes = b""
    ) -> None:
        self.name = name
        self.chunks = chunks
        self._file = file
        self._head = head

    def is_short(self) -> bool:
        return self._file is not None and len(self._head) <= SHORT_BYTES

    def segments(self, wanted: Wanted) -> Iterator[Segment]:
        """Puzzles and errors, in order. Strict reading takes only judge text, and so no table of text."""
        if self.is_parquet or (not wanted.strict and self.is_table()):
            return self._segments_of_rows(wanted)
        return self._segments_of_text(wanted)

    def _segments_of_rows(self, wanted: Wanted) -> Iterator[Segment]:
        for block in self.blocks([telling.PUZZLE]):
            yield from block.segments(telling.PUZZLE, wanted)

    def _segments_of_text(self, wanted: Wanted) -> Iterator[Segment]:
        chunks = self.chunks if wanted.strict else as_utf8(self.chunks)
        yield from split(self._windows(chunks, wanted), wanted)

    def _windows(self, chunks: Iterator[bytes], wanted: Wanted) -> Iterator[Window]:
        scans_on_threads = wanted.by_kernels and wanted.scan_map
        if not scans_on_threads:
            return windows_of(chunks)
        read_by_each_thread = self._file and windows_in(self._file, self._head, thread_count(wanted.threads))
        return read_by_each_thread or overlapping_windows(chunks)

    def is_table(self) -> bool:
        """Whether it is Parquet, or JSON or CSV with a column of puzzles."""
        return self.is_parquet or telling.is_table(_text_of(self._head))

    def blocks(self, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Block]:
        """The source as a table. The puzzles are in the first column."""
        with no_fork():
            from fastbfs.formats.tables.rows import blocks_of_text

        return blocks_of_text(self.name, self.chunks, names, optional)


class Terminal(Source):
    is_typed = True

    def segments(self, wanted: Wanted) -> Iterator[Segment]:
        key = "Ctrl-Z" if os.name == "nt" else "Ctrl-D"
        progress.announce(f"waiting for puzzles: paste them here, and end with {key}")
        return typed(self.chunks, wanted._replace(by_kernels=False))


class Parquet(Source):
    is_parquet = True

    def __init__(self, place: str) -> None:
        super().__init__(without_secrets(place), iter(()))
        self._place = place

    def blocks(self, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Block]:
        with no_fork():
            from fastbfs.formats.tables.rows import blocks_of_parquet

        return blocks_of_parquet(self._place, names, optional)


def in_memory(data: bytes) -> Source:
    may_be_a_table = telling.may_be_a_table(_text_of(data[:HEAD_BYTES]))
    return Source("", iter([data]), head=data[: WINDOW_BYTES if may_be_a_table else HEAD_BYTES])


def _text_of(head: bytes) -> str:
    return b"".join(as_utf8([head])).decode(errors="replace")


@contextlib.contextmanager
def opened(path: str | None) -> Iterator[Source]:
    """The source at a path or URL, or standard input for None. Errors in the block are given its name."""
    place = None if path is None else places.place_of(path)
    name = STANDARD_INPUT if place is None else without_secrets(place)
    with naming(name), contextlib.ExitStack() as stack:
        if place is not None and (places.is_folder(place) or places.is_parquet(place)):
            yield Parquet(place)
            return
        if place is None and sys.stdin is None:
            raise InputError("standard input is closed")
        file = sys.stdin.buffer if place is None else stack.enter_context(places.reading(place))
        if file.isatty():
            yield Terminal(name, iter(file.readline, b""), file)
            return
        at_first = version_of(file)
        chunks = chunks_of(file, HEAD_BYTES, WINDOW_BYTES)
        head = next(chunks, b"")
        if len(head) == HEAD_BYTES:  # more is likely to follow
            widen_pipe(file)
            if telling.may_be_a_table(_text_of(head)):
                head += next(chunks, b"")
        yield Source(name, chain([head], chunks), file, head)
        if version_of(file) != at_first:
            raise InputError("the file was changed while it was being read, so the results cannot be trusted")
