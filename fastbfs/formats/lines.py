"""A stream of bytes as numbered lines, with a look ahead. Kernels may take stretches of it as bytes."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable

from fastbfs.core.errors import InputError
from fastbfs.formats import notes
from fastbfs.formats.encodings import tidy
from fastbfs.formats.line import CUT_SHORT, END, Line
from fastbfs.formats.strings import COMMENT_SIGNS, is_cut_short, lines_within, listed_cells
from fastbfs.formats.windows import Run, Window

LONGEST_LINE = 2**20
LONGEST_LINE_END = 3
BLANKS = re.compile(rb"[ \t\r\n]*")
# A line of these alone is an empty comment, a rule or brackets, and counts as blank.
FILLER = " /*;%>!-[](){},"
MOST_LISTED_CELLS = 2**16  # in one list of one-character strings that spans lines


class Lines:
    """The lines that are not blank. They end early, with `fault` set, at a limit or at binary data."""

    # Windows makes \r\r\n of a \r\n written in text mode. The last two are Unicode's own line ends.
    LINE_END = re.compile(rb"\n|\r(?:\r?\n)?|\xe2\x80[\xa8\xa9]|\xc2\x85")

    def __init__(self, windows: Iterable[Window], name: str) -> None:
        self.count = 0
        self._name, self._last_note, self._last_text = name, 0, ""
        self.fault: InputError | None = None
        self._windows = iter(windows)
        self._early: deque[Window] = deque()  # windows that `look_ahead` has taken from those
        self._more_windows = True
        self._runs: dict[int, Run] = {}
        self._unread, self._window = b"", Window(0, 0, bytes)
        self._loaded: bytes | None = None
        self._dropped = 0  # bytes of the stream before the buffer
        self._stop = 0  # where the next window starts in the stream
        self._at = 0
        self._number = self._place = 1
        self._ahead: deque[Line] = deque()
        self._listed: str | None = None  # the cells so far, where a list has been opened on a line above

    @property
    def _buffer(self) -> bytes:
        """The last window, after what was unread of those before it. In clean text it is seldom asked for."""
        self._loaded = self._unread + self._window.text() if self._loaded is None else self._loaded
        return self._loaded

    def peek(self, ahead: int = 0) -> Line:
        while len(self._ahead) <= ahead:
            number, offset = self._number, self._dropped + self._at
            raw = self._next_raw()
            text = "" if raw is None else tidy(raw)
            self.count += bool(text)
            text = CUT_SHORT if is_cut_short(text, self._last_text, self._is_at_end) else text
            self._last_text = text or self._last_text
            if self._listed is not None and (cells := listed_cells(text)):
                self._listed += cells
                if len(self._listed) > MOST_LISTED_CELLS:
                    cause = f"a list of one-character strings is past the limit of {MOST_LISTED_CELLS:,}"
                    self.fault, self._listed = InputError(cause, number), None
                continue
            if self._listed:
                self._add(number - 1, offset - 1, self._listed, True)
            elif raw is None:
                return END
            self._listed = "" if text.endswith(("[", "{")) else None
            try:
                inner = lines_within(text)
            except InputError as error:
                self.fault = InputError(error.cause, number)
                return END
            for line in [text] if inner is None else inner or [""]:
                self._add(number, offset, line, inner is not None)
            if not text:
                self._skip_blanks()
            elif not self._ahead:
                self._note(number)
            elif (above := self._ahead[-1]).number != number:  # it is a note once that line has been taken
                above.dropped, above.first_dropped = above.dropped + 1, above.first_dropped or number
        return self._ahead[ahead]

    def take(self) -> Line:
        """The line that `peek()` has just shown."""
        line = self._ahead.popleft()
        self._note(line.first_dropped, line.dropped)
        return line

    def skip_note(self) -> None:
        self._note(self._ahead[0].number)
        self.take()

    def go_back(self) -> bool:
        """Return to the bytes of the line that `peek()` has just shown, for the kernels, if that can be."""
        first = self._ahead[0]
        if first.is_quoted or first.text == CUT_SHORT or first.offset < self._dropped:
            return False
        self._at, self._number, self._place = first.offset - self._dropped, first.number, first.place
        self._ahead.clear()
        self._last_text = ""
        self.fault = self._listed = None  # a fault that was met while looking ahead will be met again
        return True

    def run_ahead(self) -> Run | None:
        """The run that a thread has found from here on."""
        self._catch_up()
        return self._runs.pop(self._dropped + self._at, None)

    def raw_bytes(self, wanted: int) -> tuple[memoryview, int]:
        """The bytes from here on, `wanted` or more if there are, and where in them a thread may take over."""
        while len(self._buffer) - self._at < wanted and self._more_windows:
            self._refill()
        here = self._dropped + self._at
        stop = min((offset - 1 for offset in self._runs if offset > here), default=self._stop)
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

    def skip_run(self, run: Run) -> None:
        """Pass over what the kernels have read."""
        self._note(self._number + run.lines_before_notes, run.notes)
        self._skip(run.size, run.lines)
        if self._early:  # or they would be held while the puzzle is searched
            self._catch_up()

    def _catch_up(self) -> None:
        while self._dropped + self._at >= self._stop and self._more_windows:
            self._refill()

    def _note(self, number: int, count: int = 1) -> None:
        if count and number != self._last_note:  # a line of code may hold several
            self._last_note = number
            notes.skipped(self._name, number, count)

    def _is_at_end(self) -> bool:
        while (is_blank := bool(BLANKS.fullmatch(self._buffer, self._at))) and self._more_windows:
            if len(self._buffer) - self._at > LONGEST_LINE:
                return False
            self._refill()
        return is_blank

    def _skip(self, size: int, lines: int) -> None:
        self._at, self._number, self._place = self._at + size, self._number + lines, self._place + lines

    def _add(self, number: int, offset: int, text: str, is_quoted: bool) -> None:
        if text.strip(FILLER) not in COMMENT_SIGNS:
            self._ahead.append(Line(text, number, offset, self._place, is_quoted))
        self._place += 1

    def _skip_blanks(self) -> None:
        """All empty lines at once, as far as a line end that is sure to be whole."""
        found = BLANKS.match(self._buffer, self._at, self._at + LONGEST_LINE)
        blanks = found[0] if found and not self.fault else b""
        blanks = blanks[: blanks.rfind(b"\n") + 1 or blanks.rfind(b"\r", 0, -LONGEST_LINE_END) + 1]
        ends = blanks.count(b"\n") + blanks.count(b"\r") - blanks.count(b"\r\n") - blanks.count(b"\r\r\n")
        self._skip(len(blanks), ends)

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
        self._runs = {offset: run for offset, run in self._runs.items() if offset >= here} | window.runs
