"""A stream of text as numbered lines, with a look ahead. The strings in source code become lines too."""

import re
from collections import deque
from collections.abc import Iterable

from fastbfs.core.errors import InputError
from fastbfs.formats.cursor import LONGEST_LINE, LONGEST_LINE_END, Cursor
from fastbfs.formats.encodings import tidy
from fastbfs.formats.forgiving.line import CUT_SHORT, END, Line
from fastbfs.formats.forgiving.strings import COMMENT_SIGNS, is_cut_short, lines_within, listed_cells
from fastbfs.formats.windows import Window

BLANKS = re.compile(rb"[ \t\r\n]*")
# A line of these alone is an empty comment, a rule or brackets, and counts as blank.
FILLER = " /*;%>!-[](){},"
MOST_LISTED_CELLS = 2**16  # in one list of one-character strings that spans lines


class Lines(Cursor):
    """The lines that are not blank. They end early, with `fault` set, at a limit or at binary data."""

    def __init__(self, windows: Iterable[Window], name: str) -> None:
        super().__init__(windows, name)
        self.count, self._last_text = 0, ""
        self._ahead: deque[Line] = deque()
        self._listed: str | None = None  # the cells so far, where a list has been opened on a line above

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
        """If possible, go back to the start of the line that `peek()` has shown, for the kernels to read."""
        first = self._ahead[0]
        if first.is_quoted or first.text == CUT_SHORT or first.offset < self._dropped:
            return False
        self._at, self._number, self._place = first.offset - self._dropped, first.number, first.place
        self._ahead.clear()
        self._last_text = ""
        self.fault = self._listed = None  # a fault that was met while looking ahead will be met again
        return True

    def _is_at_end(self) -> bool:
        while (is_blank := bool(BLANKS.fullmatch(self._buffer, self._at))) and self._more_windows:
            if len(self._buffer) - self._at > LONGEST_LINE:
                return False
            self._refill()
        return is_blank

    def _add(self, number: int, offset: int, text: str, is_quoted: bool) -> None:
        if text.strip(FILLER) not in COMMENT_SIGNS:
            self._ahead.append(Line(text, number, offset, self._place, is_quoted))
        self._place += 1

    def _skip_blanks(self) -> None:
        """Skip many empty lines at once. It stops before a last CR, because an LF may follow that."""
        found = BLANKS.match(self._buffer, self._at, self._at + LONGEST_LINE)
        blanks = found[0] if found and not self.fault else b""
        blanks = blanks[: blanks.rfind(b"\n") + 1 or blanks.rfind(b"\r", 0, -LONGEST_LINE_END) + 1]
        ends = blanks.count(b"\n") + blanks.count(b"\r") - blanks.count(b"\r\n") - blanks.count(b"\r\r\n")
        self._skip(len(blanks), ends)
