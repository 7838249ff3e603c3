"""A stream of text as windows, which overlap so that threads can scan them apart."""

from __future__ import annotations

import functools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING, BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import encoding_of

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch, Mixed
    from fastbfs.model.puzzle import Puzzle

WINDOW_BYTES, OVERLAP = 4 * 2**20, 2**17


class Run:
    """Puzzles that kernels have read, the bytes and the lines that they took, and the notes among those."""

    def __init__(
        self,
        puzzles: Batch[Puzzle] | Mixed,
        size: int,
        lines: int,
        notes: int = 0,
        lines_before_notes: int = 0,
    ) -> None:
        self.puzzles, self.size, self.lines = puzzles, size, lines
        self.notes, self.lines_before_notes = notes, lines_before_notes


class Window:
    """`text` starts at `offset` in the stream. From `stop` on, it is also in the next window."""

    def __init__(self, offset: int, stop: int, text: bytes) -> None:
        self.offset, self.stop, self.text = offset, stop, text
        self.runs: dict[int, Run] = {}  # found ahead of time, by their offsets


Fetch = Callable[[], Window]


def chunks_of(file: BinaryIO, first_size: int = WINDOW_BYTES) -> Iterator[bytes]:
    size = first_size
    while (chunk := file.read(size)) != b"":
        if chunk is None:  # a non-blocking pipe that is empty for now
            import select

            select.select([file], [], [])
            continue
        yield chunk
        size = WINDOW_BYTES


def windows_of(chunks: Iterable[bytes]) -> Iterator[Window]:
    """A window for each chunk of UTF-8, with no overlap."""
    offset = 0
    for chunk in chunks:
        yield Window(offset, offset + len(chunk), chunk)
        offset += len(chunk)


def fetches_of(chunks: Iterable[bytes]) -> Iterator[Fetch]:
    def overlapping(window: Window, following: Window) -> Window:
        # Unlike `+`, `join` lets other threads run while it copies.
        return Window(window.offset, window.stop, b"".join([window.text, following.text[:OVERLAP]]))

    for pair in pairwise(chain(windows_of(chunks), [Window(0, 0, b"")])):
        yield functools.partial(overlapping, *pair)


def fetches_from(file: BinaryIO, head: bytes) -> Iterator[Fetch] | None:
    """Where the system allows, each thread reads its own window of a file whose `head` has just been read."""
    try:
        status = os.fstat(descriptor := file.fileno())
    except OSError:
        return None
    is_long_file = stat.S_ISREG(status.st_mode) and status.st_size > WINDOW_BYTES
    if not is_long_file or not hasattr(os, "pread") or encoding_of(head) != "utf-8":
        return None
    base = file.tell() - len(head)
    size = file.seek(0, os.SEEK_END) - base

    def read(offset: int) -> Window:
        text, due = b"", min(WINDOW_BYTES + OVERLAP, size - offset)
        while len(text) < due:
            if not (more := os.pread(descriptor, due - len(text), base + offset + len(text))):
                raise InputError("the file became shorter while it was being read")
            text += more
        return Window(offset, min(offset + WINDOW_BYTES, size), text)

    return (functools.partial(read, offset) for offset in range(0, size, WINDOW_BYTES))
