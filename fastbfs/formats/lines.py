"""A stream of bytes as numbered lines, with a look ahead, and a way round for the kernels."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import tidy, without_wide_encoding

LONGEST_LINE = 2**20
# Windows makes \r\r\n of a \r\n written in text mode. The last two are Unicode's own line ends.
LINE_END = re.compile(rb"\n|\r(?:\r?\n)?|\xe2\x80[\xa8\xa9]|\xc2\x85")
LONGEST_LINE_END = 3
# A line of these alone is an empty comment or a rule, and counts as blank.
FILLER = " /*;%>!-"
EMPTY_COMMENTS = {"", "#", "##", "rem", "REM"}


class Line:
    __slots__ = ("number", "offset", "text")

    def __init__(self, number: int, offset: int, text: str) -> None:
        self.number, self.offset, self.text = number, offset, text


class Lines:
    """The lines that are not blank. They end early, with `fault` set, at bytes that cannot be text."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.count = 0
        self.fault: InputError | None = None
        self._chunks = without_wide_encoding(chunks)
        self._more_chunks = True
        self._buffer = b""
        self._dropped = 0  # bytes of the stream before the buffer
        self._at = 0
        self._number = 1
        self._ahead: deque[Line] = deque()

    def peek(self, ahead: int = 0) -> Line | None:
        while len(self._ahead) <= ahead:
            number, offset = self._number, self._dropped + self._at
            raw = self._next_raw()
            if raw is None:
                return None
            text = tidy(raw)
            if text.strip(FILLER) not in EMPTY_COMMENTS:
                self._ahead.append(Line(number, offset, text))
            self.count += bool(text)
        return self._ahead[ahead]

    def take(self) -> Line:
        """The line that `peek()` has just shown."""
        return self._ahead.popleft()

    def raw_bytes(self) -> memoryview:
        """What is at hand of the stream, from the line that `peek()` has just shown."""
        start = self._ahead[0].offset - self._dropped
        return memoryview(self._buffer)[start:] if start >= 0 else memoryview(b"")

    def skip(self, size: int, lines: int) -> None:
        """Pass over the first `size` of `raw_bytes()`, which someone else has read."""
        first = self._ahead[0]
        self._at, self._number = first.offset - self._dropped + size, first.number + lines
        self._ahead.clear()
        self.fault = None  # if it was met while looking ahead, it will be met again

    def _next_raw(self) -> bytes | None:
        while self.fault is None:
            end = LINE_END.search(self._buffer, self._at, self._at + LONGEST_LINE + LONGEST_LINE_END)
            stop = end.start() if end else len(self._buffer)
            # More bytes may yet complete a line end, or lengthen one.
            unsure = self._more_chunks and stop + LONGEST_LINE_END > len(self._buffer)
            if self._buffer.find(b"\0", self._at, stop) >= 0:
                self.fault = InputError("a NUL byte: this is a binary file, not text", self._number)
            elif stop - self._at > LONGEST_LINE + unsure * LONGEST_LINE_END:
                self.fault = InputError("the line is longer than the limit of 1 MB", self._number)
            elif unsure:
                self._refill()
            elif self._at == len(self._buffer):
                break
            else:
                line = self._buffer[self._at : stop]
                self._at = end.end() if end else stop
                self._number += 1
                return line
        return None

    def _refill(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            self._more_chunks = False
        else:
            self._dropped += self._at
            self._buffer, self._at = self._buffer[self._at :] + chunk, 0
