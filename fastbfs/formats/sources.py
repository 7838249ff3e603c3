"""Where puzzles come from: a text file, standard input, a terminal, or a table of Parquet."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

from fastbfs.core import progress
from fastbfs.core.errors import InputError, without_secrets
from fastbfs.core.forks import no_fork
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import BatchType, Map, Segment, split
from fastbfs.formats.terminal import typed
from fastbfs.formats.windows import Window, chunks_of, overlapping_windows, windows_in, windows_of
from fastbfs.model.syntax import Syntax
from fastbfs.storage import places

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block

STANDARD_INPUT = "<stdin>"
HEAD_BYTES = 2**16


class Source:
    """Text, as `chunks` of bytes."""

    is_typed = False

    def __init__(
        self, name: str, chunks: Iterator[bytes], file: BinaryIO | None = None, head: bytes = b""
    ) -> None:
        self.name, self.chunks, self._file, self._head = name, chunks, file, head
        self.position = 0  # the bytes read so far

    def size(self) -> int | None:
        return version[0] if (version := self._file and _version_of(self._file)) else None

    def is_shorter_than(self, size: int) -> bool:
        return self._file is not None and len(self._head) < min(size, HEAD_BYTES)

    def segments(
        self,
        syntaxes: Sequence[Syntax],
        batch_type: BatchType | None,
        strict: bool,
        scan_map: Map | None = None,
    ) -> Iterator[Segment]:
        """Puzzles and errors, in order. The threads of a `scan_map` read and scan ahead."""
        chunks = self.chunks if strict else as_utf8(self.chunks)
        windows = windows_of(chunks)
        if batch_type and scan_map:
            windows = (self._file and windows_in(self._file, self._head)) or overlapping_windows(chunks)
        passed = map(self._passed, windows)
        yield from split(passed, syntaxes, batch_type, strict=strict, name=self.name, scan_map=scan_map)

    def _passed(self, window: Window) -> Window:
        self.position = window.stop
        return window

    def blocks(self, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Block]:
        """The source as a table. The first name is the puzzles' column; only Parquet has `optional` ones."""
        from fastbfs.formats.tables.rows import blocks_of_text

        return blocks_of_text(self.name, self.chunks, names)


class Terminal(Source):
    is_typed = True

    def __init__(self, name: str, file: BinaryIO) -> None:
        super().__init__(name, iter(file.readline, b""), file)
        self._typed = file

    def segments(
        self,
        syntaxes: Sequence[Syntax],
        batch_type: BatchType | None,
        strict: bool,
        scan_map: Map | None = None,
    ) -> Iterator[Segment]:
        progress.announce(
            f"waiting for puzzles: paste them here, and end with Ctrl-{'Z' if os.name == 'nt' else 'D'}"
        )
        return typed(
            self._typed, self.name, lambda text: split(windows_of([text]), syntaxes, None, strict=strict)
        )


class Parquet(Source):
    def __init__(self, place: str) -> None:
        super().__init__(without_secrets(place), iter(()))
        self._place = place

    def segments(
        self,
        syntaxes: Sequence[Syntax],
        batch_type: BatchType | None,
        strict: bool,
        scan_map: Map | None = None,
    ) -> Iterator[Segment]:
        for block in self.blocks(["puzzle"]):
            self.position += block.columns["puzzle"].nbytes
            yield from segments_in_block(block, "puzzle", syntaxes, batch_type, strict)

    def blocks(self, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Block]:
        with no_fork():
            from fastbfs.formats.tables.rows import blocks_of_parquet

        return blocks_of_parquet(self._place, names, optional)


def segments_in_block(
    block: Block, name: str, syntaxes: Sequence[Syntax], batch_type: BatchType | None, strict: bool = False
) -> Iterator[Segment]:
    with no_fork():
        from fastbfs.formats.tables.cells import segments_of

    for segment in segments_of(
        block.columns[name], block.first_row, syntaxes, batch_type, strict, block.file
    ):
        for item in segment if isinstance(segment, list) else ():
            if isinstance(item, InputError):
                item.file = block.file
        yield segment


def without_errors(segments: Iterable[Segment]) -> Iterator[Segment]:
    """A bad puzzle raises its error, once all before it are out."""
    for segment in segments:
        for at, item in enumerate(segment) if isinstance(segment, list) else ():
            if isinstance(item, InputError):
                yield from [segment[:at]] if at else []  # type: ignore[index]
                raise item
        yield segment
        del segment  # not held while the next is read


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
            yield Terminal(name, file)
            return
        at_first, chunks = _version_of(file), chunks_of(file, HEAD_BYTES)
        head = next(chunks, b"")
        yield Source(name, chain([head], chunks), file, head)
        if _version_of(file) != at_first:
            raise InputError("the file was changed while it was being read, so the results cannot be trusted")


def _version_of(file: BinaryIO) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        status = os.fstat(file.fileno())
        return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
    return None
