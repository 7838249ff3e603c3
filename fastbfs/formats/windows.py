"""A stream of text as windows, which overlap so that each thread can scan one on its own."""

from __future__ import annotations

import functools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import is_utf8

if TYPE_CHECKING:
    from fastbfs.model.puzzles import Puzzles

WINDOW_BYTES, OVERLAP = 4 * 2**20, 2**17
LARGE_PUZZLE = OVERLAP  # a puzzle of so many cells is read on its own, from all windows that it spans
# The Python that runs for each window holds the GIL, so a large file gets wider windows.
WIDEST_WINDOW, WINDOWS_PER_THREAD = 48 * 2**20, 6
END_WINDOW = 2 * OVERLAP  # the first and the last are narrow, because the Python reader always loads them


class Passage(NamedTuple):
    """Puzzles that kernels have read, and the bytes and the lines that they took."""

    puzzles: Puzzles
    size: int
    lines: int


class Window:
    """Its text starts at `offset` in the stream. From `stop` on, it is also in the next window."""

    def __init__(self, offset: int, stop: int, read: Callable[[], bytes]) -> None:
        self.offset = offset
        self.stop = stop
        self._read = read
        self.passages: dict[int, Passage] = {}  # found ahead of time, by their offsets
        self._text: bytes | None = None

    def text(self) -> bytes:
        if self._text is None:
            self._text = self._read()
        return self._text

    def glance(self, room: memoryview) -> memoryview:
        """The text, valid until `room` is used again. Reading a file into `room` saves an allocation."""
        return memoryview(self.text())


class FileWindow(Window):
    def __init__(self, descriptor: int, base: int, offset: int, stop: int, length: int) -> None:
        super().__init__(offset, stop, functools.partial(_read, descriptor, base + offset, length))
        self._descriptor = descriptor
        self._position = base + offset
        self._length = length

    def glance(self, room: memoryview) -> memoryview:
        size = os.preadv(self._descriptor, [room[: self._length]], self._position)
        return room[:size] if size == self._length else memoryview(self.text())


def _read(descriptor: int, position: int, length: int) -> bytes:
    text = b""
    while len(text) < length:
        if not (more := os.pread(descriptor, length - len(text), position + len(text))):
            raise InputError("the file became shorter while it was being read")
        text += more
    return text


def windows_of(chunks: Iterable[bytes]) -> Iterator[Window]:
    """A window for each chunk of UTF-8, with no overlap."""
    offset = 0
    for chunk in chunks:
        yield Window(offset, offset + len(chunk), functools.partial(bytes, chunk))
        offset += len(chunk)


def overlapping_windows(chunks: Iterable[bytes]) -> Iterator[Window]:
    def joined(window: Window, following: Window) -> bytes:
        # Unlike `+`, `join` lets other threads run while it copies.
        return b"".join([window.text(), following.text()[:OVERLAP]])

    for window, following in pairwise(chain(windows_of(chunks), windows_of([b""]))):
        yield Window(window.offset, window.stop, functools.partial(joined, window, following))


def windows_in(file: BinaryIO, head: bytes, threads: int) -> Iterator[Window] | None:
    """Windows that each thread reads for itself, or None if that cannot be. `head` has been read already."""
    try:
        descriptor = file.fileno()
        status = os.fstat(descriptor)
    except OSError:
        return None
    is_long_file = stat.S_ISREG(status.st_mode) and status.st_size > WINDOW_BYTES
    if not is_long_file or not hasattr(os, "preadv") or not is_utf8(head):
        return None
    base = file.tell() - len(head)
    size = file.seek(0, os.SEEK_END) - base
    width = max(WINDOW_BYTES, min(size // (WINDOWS_PER_THREAD * threads), WIDEST_WINDOW))
    starts = [0, *range(END_WINDOW, size - END_WINDOW, width), size - END_WINDOW, size]
    return (
        FileWindow(descriptor, base, start, stop, min(stop + OVERLAP, size) - start)
        for start, stop in pairwise(starts)
    )
