"""The forgiving reader: lines in, a puzzle or an error at a time out. docs/rules.md has its rules."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import takewhile

from fastbfs.core.errors import InputError
from fastbfs.formats.forgiving.line import CUT_SHORT, Line
from fastbfs.formats.forgiving.lines import Lines
from fastbfs.formats.forgiving.styles import Header, Style, style_of
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, trusted
from fastbfs.model.syntax import Syntax

SURELY_ROWS = 64  # so many strings of cells together are a puzzle, whatever pieces they hold


class Reader:
    def __init__(self, lines: Lines, syntaxes: Sequence[Syntax]) -> None:
        self._lines, self._peek = lines, lines.peek
        self._syntaxes = syntaxes
        self._foreign = [syntax for syntax in PUZZLE_TYPES if syntax not in syntaxes]
        self._unfinished: Partial | None = None
        self._last_prefix = ""

    def advance(self) -> bool:
        """Skip notes, and what is left of a bad puzzle. Returns whether there is anything to `read`."""
        if self._unfinished:
            self._skip_rest(self._unfinished)
            self._unfinished = None
        while line := self._peek():
            is_material = (
                self._header()
                or self._row_syntax(line)
                or self._syntax_of_remarked_top_row()
                or self._complaint()
                or (line.is_quoted and line.text.isdigit() and len(line.text) == len(self._peek(1).text))
            )
            if is_material and (not line.is_quoted or self._strings_hold_puzzle()):
                return True
            self._lines.skip_note()
        return False

    def is_plain(self) -> bool:
        """Whether the last header had no prefix. Only then can the kernels tell which lines are notes."""
        return not self._last_prefix

    def read(self) -> Puzzle:
        """The next puzzle. After an InputError, `advance` goes on to the one after it."""
        header = self._header()
        complaint = None if header else self._complaint()
        topped, line = self._syntax_of_remarked_top_row(), self._lines.take()
        rivals = [syntax for syntax in self._syntaxes if line.could_be_row(syntax)]
        if line.is_quoted and not rivals:
            rivals = [syntax for syntax in self._syntaxes if not syntax.invalid_cells(line.text)]
        syntax = self._likeliest(rivals, 0, 0) or topped or self._syntaxes[0]
        partial = self._unfinished = Partial(syntax, line)
        if header:
            puzzle = self._with_header(partial, header)
        elif complaint and not self._row_syntax(line):
            raise InputError(complaint, line.number)
        else:
            puzzle = self._without_header(partial, line)
        self._unfinished = None
        return puzzle

    def _with_header(self, partial: Partial, header: Header) -> Puzzle:
        partial.owed, self._last_prefix = header.rows, header.prefix
        syntax = self._syntax_for_rows(partial, header)
        syntax.check_header(*header.numbers, line=partial.first_line)
        if self._looks_swapped(partial, header):
            cause = f"rows and columns look swapped: {header.cols} rows of {header.rows} cells follow"
            raise InputError(cause, partial.first_line)
        while partial.owed:
            if not self._row_is_next(partial, header.cols):
                if self._lines.fault and not self._peek():
                    raise self._lines.fault
                cause = f"the header promises {header.rows} rows and {len(partial.rows)} follow"
                raise InputError(cause, partial.first_line)
            partial.add(self._lines.take(), header.cols)
        line = self._peek()
        if line and partial.touches(line) and self._is_stray(line, partial, header.cols):
            promise = f"the header on line {partial.first_line} promises only {header.rows}"
            raise InputError(f"a row that belongs to no {syntax.noun}: {promise}", line.number)
        return partial.finish(header.numbers[2:])

    def _syntax_for_rows(self, partial: Partial, header: Header) -> Syntax:
        """Decide the kind of puzzle and its style. The header and the first row must agree on the kind."""
        named, first_row = self._syntax_of(header, 0), self._peek()
        seen = None if first_row.header and self._opens_puzzle() else self._resembled(first_row, named)
        syntax = partial.syntax = seen or named or self._syntaxes[0]
        partial.style = style_of(first_row.text, syntax, header)
        if syntax is named:
            return syntax
        missing = list(syntax.extras)[len(header.numbers) - 2 :]
        cause = f"a {syntax.name} {syntax.noun} needs the header '{syntax.header}'"
        if not seen:
            cause = f"this is not a {syntax.name} {syntax.noun}, which has the header '{syntax.header}'"
        elif missing:
            cause += f", and {' and '.join(missing)} is missing"
        raise InputError(cause, partial.first_line)

    def _without_header(self, partial: Partial, first: Line) -> Puzzle:
        """A puzzle with no header is rows that are evenly spaced. It ends at a wider gap, or at a note."""
        syntax = partial.syntax
        partial.style = style_of(first.text, syntax)
        stray = f"a row that belongs to no {syntax.noun}"
        if syntax.extras:
            cause = f"a {syntax.noun} needs the header '{syntax.header}' above it"
            raise InputError(f"{stray}: {cause}", first.number)
        width = len(partial.style.cells(first.text) or "")
        partial.add(first, width)
        while (line := self._peek()) and self._continues(partial, line):
            if self._another_begins(partial):
                return partial.finish(())
            partial.add(self._lines.take(), width)
            syntax.check_header(max(len(partial.rows), syntax.sides[0]), width, line=first.number)
        if len(partial.rows) < syntax.sides[0]:
            raise InputError(stray, first.number)
        if line and partial.touches(line) and self._is_stray(line, partial, width):
            raise InputError(stray, line.number)
        return partial.finish(())

    def _continues(self, partial: Partial, line: Line) -> bool:
        evenly_spaced = partial.stride in (0, line.place - partial.last_place)
        is_row = line.could_be_row(partial.syntax)
        is_row = is_row or (partial.style.fits(line.text) and not partial.is_closed())
        return evenly_spaced and (is_row or self._damaged_row_is_next(partial))

    def _another_begins(self, partial: Partial) -> bool:
        """Whether a puzzle with no header has its last row, and the next rows have pieces of their own."""
        syntax, cells = partial.syntax, "".join(partial.rows)
        if not partial.is_closed() or not any(piece in cells for piece in syntax.pieces):
            return False
        if (partial.style.cells(self._peek().text) or "?").strip(syntax.border):
            return False
        for ahead in range(1, syntax.sides[-1]):
            line, above = self._peek(ahead), self._peek(ahead - 1)
            if not line or not above or line.place - above.place != partial.stride:
                return False
            if not partial.style.fits(line.text) and not line.could_be_row(syntax):
                return False
            if any(piece in (partial.style.cells(line.text) or "") for piece in syntax.pieces):
                return True
        return False

    def _damaged_row_is_next(self, partial: Partial) -> bool:
        """Whether the next line, whatever it is, lies between two rows of an unfinished puzzle."""
        return not partial.is_closed() and not self._peek().header and partial.style.fits(self._peek(1).text)

    def _row_is_next(self, partial: Partial, width: int) -> bool:
        line = self._peek()
        if partial.style.fits(line.text, width):
            return not self._new_string_begins(partial)
        if not line or self._ends_rows(partial):
            return False
        return line.resembles_row(partial.syntax) or partial.style.fits(self._peek(1).text, width)

    def _is_stray(self, line: Line, partial: Partial, width: int) -> bool:
        # With no border, a row with a remark could be any note that starts with a number.
        style = partial.style if partial.syntax.border else partial.style.without_remarks()
        fits = style.fits(line.text, width)
        if line.header:
            return fits and not self._opens_puzzle()
        if line.is_quoted and not (fits and partial.is_quoted) and not self._strings_hold_puzzle():
            return False
        return fits or self._row_syntax(line) is not None

    def _looks_swapped(self, partial: Partial, header: Header) -> bool:
        def fits(ahead: int) -> bool:
            return partial.style.fits(self._peek(ahead).text, header.rows)

        return header.rows != header.cols and all(map(fits, range(header.cols))) and not fits(header.cols)

    def _skip_rest(self, partial: Partial) -> None:
        """Pass over the rows of a bad puzzle, so that it makes one error and not several."""
        while (line := self._peek()) and not (self._ends_rows(partial) or self._new_string_begins(partial)):
            if partial.owed < 0 and self._another_begins(partial):
                return
            if self._complaint() and all(piece in line.text.upper() for piece in partial.syntax.pieces):
                belongs = partial.owed > 0  # or else it is a whole puzzle on one line
            elif line.resembles_row(partial.syntax) or self._row_syntax(line) or self._complaint():
                belongs = partial.owed > 0 or partial.touches(line)
            else:
                belongs = partial.owed > 0 and partial.style.fits(self._peek(1).text)
            if not belongs:
                return
            partial.pass_over(self._lines.take())

    def _header(self) -> Header | None:
        """The next line as a header, unless it is a note that happens to hold two or three numbers."""
        header = self._peek().header
        if header is None or self._opens_puzzle():
            return header
        below = self._peek(1).header
        if below and "x" in self._peek().text.lower() and below.numbers[:2] == header.numbers:
            return None  # a title such as `10x10`, over the header itself
        # Numbers that are written like the last header are a header whose rows are missing.
        # Others, such as `=> 3 4` or `#1 7`, are a note.
        in_style = header.is_bare and header.prefix == self._last_prefix
        return header if in_style or (not below and self._resembled(self._peek(1), None)) else None

    def _strings_hold_puzzle(self) -> bool:
        """Whether the string ahead begins a puzzle. Source code is full of such strings as "x" and "1 2"."""
        if self._peek().header:
            return self._opens_puzzle() or any(self._rows_ahead(syntax, 1) for syntax in PUZZLE_TYPES)
        return any(
            self._rows_ahead(syntax, 0) or self._peek().hides_rows(self._peek(1), syntax)
            for syntax in PUZZLE_TYPES
        )

    def _rows_ahead(self, syntax: Syntax, first: int) -> bool:
        """Whether the lines from `first` on have enough of a puzzle's marks to be one."""
        lines = map(self._peek, range(first, first + SURELY_ROWS))
        no_headers = takewhile(lambda line: not (" " in line.text and line.header), lines)
        rows = list(takewhile(lambda line: line.resembles_row(syntax), no_headers))
        cells = "".join(row.text for row in rows).upper()
        pieces = [piece in cells for piece in syntax.pieces]
        if syntax.border:
            # A legend, such as '.', '#', 'O', 'R', 'B', has every piece too, but no border at both ends.
            own = (row for row in rows if first or row.is_quoted)
            has_border = any(row.could_be_row(syntax) and row.text.count(syntax.border) > 1 for row in own)
            return has_border and (any(pieces) or len(rows) >= syntax.sides[0])
        is_word = cells.isalpha() and not first
        return (all(pieces) or len(rows) == SURELY_ROWS) and len(rows) > 1 - first and not is_word

    def _syntax_of_remarked_top_row(self) -> Syntax | None:
        """If the next lines are a top row with a remark, and an inner row as wide: their syntax."""
        top, below = self._peek().text, self._peek(1).text
        for syntax in self._syntaxes:
            style = style_of(top, syntax)
            are_rows = style.width and style.fits(top, style.width) and style.fits(below, style.width)
            if are_rows and (style.cells(below) or "").strip(syntax.border):
                return syntax
        return None

    def _ends_rows(self, partial: Partial) -> bool:
        """Whether the next line is a header, even though rows may be due."""
        line = self._peek()
        return bool(line.header) and (self._opens_puzzle() or not partial.style.fits(line.text))

    def _new_string_begins(self, partial: Partial) -> bool:
        """Whether a puzzle looks whole, and the next row is in another statement or list."""
        line = self._peek()
        return bool(line and line.is_quoted and not partial.touches(line) and partial.is_closed())

    def _opens_puzzle(self) -> bool:
        """Whether a header is next, with a row under it that matches."""
        header = self._peek().header
        syntax = header and self._syntax_of(header)
        if not header or not syntax:
            return False
        return style_of(self._peek(1).text, syntax, header).fits(self._peek(1).text, header.cols)

    def _complaint(self) -> str | None:
        """Why the next line, though neither a header nor a row, cannot be skipped as a note."""
        if self._peek().text == CUT_SHORT and not self._peek().is_quoted:
            return "this line of JSON was cut short: it ends inside a puzzle or its record"
        if any(self._peek().hides_rows(self._peek(1), syntax) for syntax in self._syntaxes):
            return "rows stand among other text: put each on a line of its own"
        if other := next((syntax for syntax in self._foreign if self._peek().is_marked_row(syntax)), None):
            wanted = " or ".join(f"a {syntax.name} {syntax.noun}" for syntax in self._syntaxes)
            return f"a row of a {other.name} {other.noun}, not of {wanted}"
        return None

    def _syntax_of(self, header: Header, first_row: int = 1) -> Syntax | None:
        rivals = [syntax for syntax in self._syntaxes if len(syntax.extras) == len(header.numbers) - 2]
        return self._likeliest(rivals, first_row, header.rows)

    def _likeliest(self, rivals: Sequence[Syntax], first_row: int, rows: int) -> Syntax | None:
        """The syntax that fits the most rows ahead, and then the most pieces. 0 `rows` is any number."""
        if len(rivals) < 2:
            return next(iter(rivals), None)

        def fit(syntax: Syntax) -> tuple[int, int]:
            most = min(rows or sys.maxsize, syntax.sides[-1])
            texts = (self._peek(first_row + at).text for at in range(most))
            fitting = list(takewhile(lambda text: style_of(text, syntax).fits(text), texts))
            return len(fitting), sum(piece in "".join(fitting).upper() for piece in syntax.pieces)

        return max(rivals, key=fit)

    def _row_syntax(self, line: Line) -> Syntax | None:
        return next((syntax for syntax in self._syntaxes if line.could_be_row(syntax)), None)

    def _resembled(self, line: Line, likeliest: Syntax | None) -> Syntax | None:
        return likeliest if likeliest and line.resembles_row(likeliest) else self._row_syntax(line)


class Partial:
    """A puzzle that is still being read."""

    def __init__(self, syntax: Syntax, first: Line) -> None:
        self.syntax = syntax
        self.first_line, self.last_place = first.number, first.place
        self.is_quoted = first.is_quoted
        self.style = Style(syntax)
        self.owed = 0  # rows that the header promised and that have not come yet
        self.stride = 0  # the least step between the places of its lines: 2 in a double-spaced file
        self.rows: list[str] = []
        self.row_lines: list[int] = []

    def passed(self, line: Line) -> None:
        step = line.place - self.last_place
        self.stride = min(self.stride or step, step)
        self.last_place = line.place
        self.owed -= 1

    def pass_over(self, line: Line) -> None:
        """Take a line of a bad puzzle. It is kept, because the rows show where the puzzle ends."""
        self.passed(line)
        self.rows.append(self.style.cells(line.text) or "?")

    def add(self, line: Line, width: int) -> None:
        self.passed(line)
        cells = self.style.cells(line.text)
        if cells is None:
            raise InputError("the row's prefix or spacing is not that of the first row", line.number)
        self.rows.append(cells)
        self.row_lines.append(line.number)
        self.syntax.check_row(cells, width, line.number)

    def touches(self, line: Line) -> bool:
        return line.place - self.last_place <= max(self.stride, 1)

    def is_closed(self) -> bool:
        """Whether its last row could be its bottom border."""
        return len(self.rows) > 1 and not self.rows[-1].strip(self.syntax.border)

    def finish(self, extras: Sequence[int]) -> Puzzle:
        self.syntax.check_whole(self.rows, self.row_lines, self.first_line)
        return trusted(self.syntax, self.rows, extras)
