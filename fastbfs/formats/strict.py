"""The strict reader: judge text, with LF or CRLF and empty lines. It skips nothing, and guesses nothing."""

import re
from collections.abc import Sequence

from fastbfs.core.errors import InputError
from fastbfs.formats.forgiving.line import END, Line
from fastbfs.formats.forgiving.lines import Lines
from fastbfs.model.puzzle import Puzzle, trusted
from fastbfs.model.syntax import Syntax

HEADER = re.compile(r"[0-9]{1,24}(?: [0-9]{1,24})+")


class StrictLines(Lines):
    LINE_END = re.compile(rb"\r?\n")

    def peek(self, ahead: int = 0) -> Line:
        while len(self._ahead) <= ahead:
            number, offset = self._number, self._dropped + self._at
            if (raw := self._next_raw()) is None:
                return END
            if raw:
                self._ahead.append(Line(raw.decode(errors="replace"), number, offset))
        return self._ahead[ahead]


class StrictReader:
    """As `Reader`. After an error, it goes on at the next header."""

    def __init__(self, lines: Lines, syntaxes: Sequence[Syntax]) -> None:
        self._lines, self._has_failed = lines, False
        self._by_numbers = {2 + len(syntax.extras): syntax for syntax in reversed(syntaxes)}

    def advance(self) -> bool:
        while self._has_failed and (line := self._lines.peek()) and not HEADER.fullmatch(line.text):
            self._lines.take()
        self._has_failed = False
        return bool(self._lines.peek())

    def is_plain(self) -> bool:
        return True

    def read(self) -> Puzzle:
        self._has_failed, first = True, self._lines.take()
        numbers = list(map(int, first.text.split())) if HEADER.fullmatch(first.text) else []
        if (syntax := self._by_numbers.get(len(numbers))) is None:
            headers = " or ".join(f"'{one.header}'" for one in reversed(self._by_numbers.values()))
            cause = f"strict reading expects the header {headers} here, not {first.text[:40]!a}"
            raise InputError(cause, first.number)
        syntax.check_header(*numbers, line=first.number)
        rows: list[Line] = []
        while len(rows) < numbers[0]:
            if not (line := self._lines.peek()) or HEADER.fullmatch(line.text):
                cause = f"the header promises {numbers[0]} rows and {len(rows)} follow"
                raise (not line and self._lines.fault) or InputError(cause, first.number)
            syntax.check_row(line.text, numbers[1], line.number)
            rows.append(self._lines.take())
        syntax.check_whole([row.text for row in rows], [row.number for row in rows], first.number)
        self._has_failed = False
        return trusted(syntax, (row.text for row in rows), numbers[2:])
