"""What one line is, whatever stands round it. Each fact is worked out once. reader.py groups the lines."""

from __future__ import annotations

import re
from itertools import takewhile

from fastbfs.formats.forgiving.styles import Style, after_own_prefix, header_in, style_of
from fastbfs.model.puzzle import PUZZLE_TYPES
from fastbfs.model.syntax import Syntax

# A code fence with its language. That word could be taken for a row: "sh" is a start and a home.
FENCE = re.compile(r"\W*?(?:`{3,}|~{3,}) *[A-Za-z+#-]+")
NUMBERS_AND_MORE = re.compile(r"(?<![\w.])\d++[ ,]++\d++[ ,]++(.*)")
WORD = re.compile(r"[\w#.]+")


class Line:
    """`number` and `offset` are in the file. `place` also counts the lines within strings."""

    def __init__(
        self, text: str, number: int = 0, offset: int = 0, place: int = 0, is_quoted: bool = False
    ) -> None:
        self.text = "```" if FENCE.fullmatch(text) else text
        self.number, self.offset, self.place, self.is_quoted = number, offset, place, is_quoted
        self.header = header_in(text)
        self.dropped = self.first_dropped = 0  # lines just below that gave no Line: how many, and the first
        self._likeness: dict[Syntax, tuple[bool, bool, bool]] = {}

    def __bool__(self) -> bool:
        return self is not END

    def resembles_row(self, syntax: Syntax) -> bool:
        """Whether, in a place where a row is due, this is more likely a damaged row than a note."""
        return self._as_row(syntax)[0]

    def could_be_row(self, syntax: Syntax) -> bool:
        """Whether it is so much like a row that it must never be skipped. Digits alone do not count."""
        return self._as_row(syntax)[1]

    def is_marked_row(self, syntax: Syntax) -> bool:
        """Whether it is a valid row that is surely of this kind of puzzle: it has the border, or a piece."""
        return self._as_row(syntax)[2]

    def _as_row(self, syntax: Syntax) -> tuple[bool, bool, bool]:
        if syntax not in self._likeness:
            self._likeness[syntax] = _likeness(self.text, syntax)
        return self._likeness[syntax]

    def hides_rows(self, below: Line, syntax: Syntax) -> bool:
        """Whether rows stand among other words, as in `3 5 ##### #ORB# #####` or `row 2: #ORB#`."""
        if not any(piece in self.text.upper() for piece in syntax.pieces):
            return False
        if (after_header := NUMBERS_AND_MORE.search(self.text)) and not self.could_be_row(syntax):
            words = WORD.findall(after_header[1].upper())
            cells = "".join(takewhile(lambda word: not syntax.invalid_cells(word), words))
            if all(piece in cells for piece in syntax.pieces):
                return True
        here = _cell_words(self.text, syntax)
        following = [] if below.could_be_row(syntax) else _cell_words(below.text, syntax)
        lengths = list(map(len, here + following))
        with_pieces = {len(word) for word in here if set(word) & set(syntax.pieces) and not word.isalpha()}
        return any(lengths.count(length) > 1 for length in with_pieces)

    def could_be_puzzle_text(self) -> bool:
        """Whether code between two strings must be kept, as at the end of a string of many lines."""
        if self.header:
            return self.text[0].isdigit() and self.header.is_bare
        return any(
            (self.text.strip(".") and not syntax.invalid_cells(self.text.upper()))
            or (syntax.border and self.could_be_row(syntax))
            or self.hides_rows(self, syntax)
            for syntax in PUZZLE_TYPES
        )


CUT_SHORT = "\0"  # stands for a line of JSON that has lost its end; no other line holds a NUL
END = Line("")  # what comes after the last line


def _likeness(text: str, syntax: Syntax) -> tuple[bool, bool, bool]:
    body = after_own_prefix(text, syntax)
    style = style_of(text, syntax)
    cells = Style(syntax, style.prefix, style.spaced).cells(text) or ""
    invalid, is_long = syntax.invalid_cells(cells), len(cells) >= syntax.sides[0] and " " not in cells
    if syntax.border:
        is_walled_in = is_long and cells[0] == cells[-1] == syntax.border
        is_all_cells = is_long and not invalid and syntax.border in cells
        could_be = is_all_cells or (is_walled_in and 2 * invalid <= len(cells))
        is_marked = is_walled_in and not invalid
    else:
        could_be = is_long and not invalid and not cells.isdigit()
        is_marked = could_be and any(piece in cells for piece in syntax.pieces)
    return bool(body) and 2 * syntax.invalid_cells(body) <= len(body), could_be, is_marked


def _cell_words(text: str, syntax: Syntax) -> list[str]:
    """Only between two borders is a word in lower case taken for a row."""
    words = (word.upper() if word[0] == word[-1] == syntax.border else word for word in WORD.findall(text))
    return [word for word in words if len(word) >= 3 and not syntax.invalid_cells(word)]
