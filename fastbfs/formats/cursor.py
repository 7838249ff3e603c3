"""A place in a stream of windows. Kernels advance it a passage at a time, and Python readers a line."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from fastbfs.core.errors import InputError
from fastbfs.formats import notes
from fastbfs.formats.windows import Passage, Window

LONGEST_LINE = 2**20
LONGEST_LINE_END = 3


class Cursor:
    # Windows makes \r\r\n of a \r\n written in text mode. The last two are Unicode's own line ends.
    LINE_END = re.compile(rb"\n|\r(?:\r?\n)?|\xe2\x80[\xa8\xa9]|\xc2\x85")

    def __init__(self, windows: Iterable[Window], name: str) -> None:
        self._name, self._last_note = name, 0
        self.fault: InputError | None = None  # why no further line can be read
        self._windows = iter(windows)
        self._early: deque[Window] = deque()  # windows that `look_ahead` has taken from those
        self._more_windows = True
        self._passages: dict[int, Passage] = {}
        self._unread, self._window = b"", Window(0, 0, bytes)
        self._loaded: bytes | None = None
        self._dropped = 0  # bytes of the stream before the buffer
        self._stop = 0  # where the next window starts in the stream
        self._at = 0  # in the buffer
        self._number = self._place = 1  # of the next line, as `Line` counts them

    def scan_ahead(self, scan: Callable[[Iterator[Window]], Iterator[Window]]) -> None:
        """Pass all further windows through `scan`, which finds their passages."""
        self._windows = scan(self._windows)

    @property
    def _buffer(self) -> bytes:
        """What is unread of earlier windows, and then the last one. Clean text seldom needs it."""
        self._loaded = self._unread + self._window.text() if self._loaded is None else self._loaded
        return self._loaded

    def passage_ahead(self) -> Passage | None:
        """The passage that a thread has found from here on."""
        self._catch_up()
        return self._passages.pop(self._dropped + self._at, None)

    def raw_bytes(self, wanted: int) -> tuple[memoryview, int]:
        """The bytes from here on, `wanted` or more if possible; and where a thread's passage may begin."""
        while len(self._buffer) - self._at < wanted and self._more_windows:
            self._refill()
        here = self._dropped + self._at
        stop = min((offset - 1 for offset in self._passages if offset > here), default=self._stop)
        return memoryview(self._buffer)[self._at :], max(stop - here, 0)

    def look_ahead(self, wanted: int) -> list[memoryview]:
        """The next `wanted` bytes, or as many as there are, in pieces. The place in the stream stays."""
        pieces, here = [memoryview(self._buffer)[self._at :][:wanted]], self._dropped + self._at
        reached, number = here + len(pieces[0]), 0
        while reached < here + wanted:
            if number == len(self._early):
                if (window := next(self._windows, None)) is None:
                    break
                self._early.append(window)
            window, number = self._early[number], number + 1
            pieces.append(memoryview(window.text())[reached - window.offset : here + wanted - window.offset])
            reached += len(pieces[-1])
        return pieces

    def skip_passage(self, passage: Passage) -> None:
        """Pass over what the kernels have read."""
        self._note(self._number + passage.lines_before_notes, passage.notes)
        self._skip(passage.size, passage.lines)
        if self._early:  # free the windows of a large puzzle before it is searched
            self._catch_up()

    def _catch_up(self) -> None:
        while self._dropped + self._at >= self._stop and self._more_windows:
            self._refill()

    def _note(self, number: int, count: int = 1) -> None:
        if count and number != self._last_note:  # a line counts once, however many notes it holds
            self._last_note = number
            notes.skipped(self._name, number, count)

    def _skip(self, size: int, lines: int) -> None:
        self._at, self._number, self._place = self._at + size, self._number + lines, self._place + lines

    def _next_raw(self) -> bytes | None:
        while self.fault is None:
            end = self.LINE_END.search(self._buffer, self._at, self._at + LONGEST_LINE + LONGEST_LINE_END)
            stop = end.start() if end else len(self._buffer)
            # More bytes may yet complete a line end, or lengthen one.
            unsure = self._more_windows and stop + LONGEST_LINE_END > len(self._buffer)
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
        window = self._early.popleft() if self._early else next(self._windows, None)
        here = self._dropped + self._at
        if window is None:
            self._more_windows = False
            return
        self._unread = self._buffer[self._at : window.offset - self._dropped] if here < window.offset else b""
        self._window, self._loaded = window, None
        self._dropped, self._stop = min(here, window.offset), window.stop
        self._at = here - self._dropped
        self._passages = {at: one for at, one in self._passages.items() if at >= here} | window.passages
