"""The strict reader: judge text, with LF or CRLF and empty lines. It skips nothing, and guesses nothing."""

import re
from collections.abc import Iterator

from fastbfs.core.errors import InputError
from fastbfs.formats.text.pieces import Piece, Pieces
from fastbfs.formats.text.reader import Reader
from fastbfs.formats.text.spelling import Header, Style

LINE_END = re.compile(rb"\r?\n")
HEADER = re.compile(r"[0-9]++(?: [0-9]++){1,2}")


class Lines(Pieces):
    def _read_line(self) -> None:
        self._line = self._cursor.line
        self._offset = self._cursor.offset
        raw = self._cursor.next_line(LINE_END)
        if raw == b"":
            return
        text = "" if raw is None else raw.decode(errors="replace")
        self._ahead.append(Piece(text, text, self._line, self._offset, is_quoted=False, gap=0, code=[]))


class Verbatim(Style):
    def split(self, text: str) -> tuple[str, str]:
        return text, ""


class StrictReader(Reader):
    pieces_type = Lines

    def skip_notes(self) -> Iterator[InputError]:
        self._drop_unread_rows()
        is_reported = False
        while self.has_more() and not HEADER.fullmatch(self._peek().text):
            piece = self._take()
            if not is_reported:
                yield self._no_header(piece)
            is_reported = True

    def _no_header(self, piece: Piece) -> InputError:
        headers = " or ".join(f"'{syntax.header}'" for syntax in self._syntaxes)
        cause = f"strict reading expects the header {headers} here, not {piece.text[:40]!a}"
        return InputError(cause, piece.line)

    def _style_under(self, header: Header) -> Style:
        return Verbatim("", False, header.width)
