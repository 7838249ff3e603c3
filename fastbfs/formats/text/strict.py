"""The strict reader: judge text, with LF or CRLF and empty lines. It skips nothing, and guesses nothing."""

import re
from collections.abc import Iterator

from fastbfs.core.errors import InputError
from fastbfs.formats.text.pieces import Pieces
from fastbfs.formats.text.reader import Reader
from fastbfs.formats.text.spelling import Header, Style

LINE_END, HEADER = re.compile(rb"\r?\n"), re.compile(r"[0-9]++(?: [0-9]++){1,2}")


class Lines(Pieces):
    def _read_line(self) -> None:
        self._line, self._offset = self._cursor.line, self._cursor.offset
        if (raw := self._cursor.next_line(LINE_END)) != b"":
            self._add((raw or b"").decode(errors="replace"))


class Verbatim(Style):
    def split(self, text: str) -> tuple[str, str]:
        return text, ""


class StrictReader(Reader):
    pieces_type = Lines

    def skip_notes(self) -> Iterator[InputError]:
        self._drop_rest()
        is_reported = False
        while self.has_more() and not HEADER.fullmatch(self._peek().text):
            text, line, *_ = self._take()
            if not is_reported:
                headers = " or ".join(f"'{syntax.header}'" for syntax in self._syntaxes)
                yield InputError(f"strict reading expects the header {headers} here, not {text[:40]!a}", line)
            is_reported = True

    def _style_of(self, header: Header) -> Style:
        return Verbatim("", False, header.numbers[1])
