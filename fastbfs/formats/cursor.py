"""A place in a stream of windows. Kernels advance it a passage at a time, and Python readers a line."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from fastbfs.core.errors import InputError
from fastbfs.formats.windows import Passage, Window

LONGEST_LINE, LONGEST_LINE_END = 2**20, 3
# Windows makes \r\r\n of a \r\n written in text mode. The last three are Unicode's own line ends.
LINE_END = re.compile(rb"\n|\r(?:\r?\n)?|\xe2\x80[\xa8\xa9]|\xc2\x85")
EMPTY_LINES = re.compile(rb"(?:[ \t]{0,99}+\r?\n)*+")
BINARY = "a NUL byte: this is a binary file, or UTF-16 text that needs a byte order mark"


class Cursor:
    def __init__(self, windows: Iterable[Window]) -> None:
        self.line = 1  # the number of the next line
        self.fault: InputError | None = None  # why no further line can be read
        self._windows = iter(windows)
        self._early: deque[Window] = deque()  # windows that `look_ahead` has taken from those
        self._more_windows = True
        self._passages: dict[int, Passage] = {}
        self._unread = b""
        self._window = Window(0, 0, bytes)
        self._loaded: bytes | None = None
        self._dropped = 0  # bytes of the stream before the buffer
        self._stop = 0  # where the next window starts in the stream
        self._at = 0  # in the buffer

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    def scan_ahead(self, scan: Callable[[Iterator[Window]], Iterator[Window]]) -> None:
        """Pass all further windows through `scan`, which finds their passages."""
        self._windows = scan(self._windows)

    @property
    def _buffer(self) -> bytes:
        """What is unread of earlier windows, and then the last one. Clean text seldom needs it."""
        if self._loaded is None:
            self._loaded = self._unread + self._window.text()
        return self._loaded

    def passage_ahead(self) -> Passage | None:
        """The passage that a thread has found from here on."""
        self._catch_up()
        return self._passages.pop(self.offset, None)

    def raw_bytes(self, wanted: int) -> tuple[memoryview, int]:
        """The bytes from here on, `wanted` or more if possible; and where a thread's passage may begin."""
        while len(self._buffer) - self._at < wanted and self._more_windows:
            self._refill()
        here = self.offset
        stop = min((offset - 1 for offset in self._passages if offset > here), default=self._stop)
        return memoryview(self._buffer)[self._at :], max(stop - here, 0)

    def look_ahead(self, wanted: int) -> list[memoryview]:
        """The next `wanted` bytes, or as many as there are, in pieces. The place in the stream stays."""
        pieces = [memoryview(self._buffer)[self._at :][:wanted]]
        here = self.offset
        reached = here + len(pieces[0])
        number = 0
        while reached < here + wanted:
            if number == len(self._early):
                if (window := next(self._windows, None)) is None:
                    break
                self._early.append(window)
            window = self._early[number]
            number = number + 1
            pieces.append(memoryview(window.text())[reached - window.offset : here + wanted - window.offset])
            reached += len(pieces[-1])
        return pieces

    def skip_passage(self, passage: Passage) -> None:
        """Pass over what the kernels have read."""
        self._at = self._at + passage.size
        self.line = self.line + passage.lines
        if self._early:  # free the windows of a large puzzle before it is searched
            self._catch_up()

    def _catch_up(self) -> None:
        while self.offset >= self._stop and self._more_windows:
            self._refill()

    def go_back(self, offset: int, line: int) -> bool:
        """Return to the start of a line, if that is still held. A fault after it will be met again."""
        if is_held := offset >= self._dropped:
            self._at = offset - self._dropped
            self.line = line
            self.fault = None
        return is_held

    def skip_empty_lines(self) -> int:
        """Some or all of those that are next, far quicker than one by one. Returns how many."""
        end = EMPTY_LINES.match(self._buffer, self._at).end()  # type: ignore[union-attr]
        count = self._buffer.count(b"\n", self._at, end)
        self._at = end
        self.line = self.line + count
        return count

    def is_at_end(self) -> bool:
        """Whether nothing but blanks is left."""
        head = b"".join(self.look_ahead(256))
        return not head.strip() and not b"".join(self.look_ahead(LONGEST_LINE)).strip()

    def next_line(self, line_end: re.Pattern[bytes] = LINE_END) -> bytes | None:
        """None at the end, which is early, with `fault` set, at a limit or at binary data."""
        while self.fault is None:
            end = line_end.search(self._buffer, self._at, self._at + LONGEST_LINE + LONGEST_LINE_END)
            stop = end.start() if end else len(self._buffer)
            # More bytes may yet complete a line end, or lengthen one.
            unsure = self._more_windows and stop + LONGEST_LINE_END > len(self._buffer)
            if self._buffer.find(b"\0", self._at, stop) >= 0:
                self.fault = InputError(BINARY, self.line)
            elif stop - self._at > LONGEST_LINE + (LONGEST_LINE_END if unsure else 0):
                self.fault = InputError("the line is longer than the limit of 1 MB", self.line)
            elif unsure:
                self._refill()
            elif self._at == len(self._buffer):
                break
            else:
                line = self._buffer[self._at : stop]
                self._at = end.end() if end else stop
                self.line += 1
                return line
        return None

    def _refill(self) -> None:
        window = self._early.popleft() if self._early else next(self._windows, None)
        here = self.offset
        if window is None:
            self._more_windows = False
            return
        is_behind = here < window.offset
        self._unread = self._buffer[self._at : window.offset - self._dropped] if is_behind else b""
        self._window = window
        self._loaded = None
        self._dropped = min(here, window.offset)
        self._stop = window.stop
        self._at = here - self._dropped
        self._passages = {at: one for at, one in self._passages.items() if at >= here} | window.passages
