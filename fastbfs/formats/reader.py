"""The forgiving reader: lines in, a puzzle or an error at a time out. docs/rules.md has its rules."""

from __future__ import annotations

from fastbfs.core.errors import InputError
from fastbfs.formats.line_styles import (
    Style,
    could_be_row,
    header_in,
    hides_rows,
    is_foreign_row,
    resembles_row,
    style_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from fastbfs.formats.line_styles import Header
    from fastbfs.formats.lines import Line, Lines
    from fastbfs.model.syntax import Puzzle, Syntax


class Draft:
    """The puzzle being read."""

    def __init__(self, syntax: Syntax, first_line: int) -> None:
        self.syntax = syntax
        self.first_line = self.last_line = first_line
        self.style = Style()
        self.owed = 0  # rows that the header promised and that have not come yet
        self.stride = 0  # the least step between its line numbers: 2 in a double-spaced file
        self.rows: list[str] = []
        self.row_lines: list[int] = []

    def passed(self, line: Line) -> None:
        step = line.number - self.last_line
        self.stride = min(self.stride or step, step)
        self.last_line = line.number
        self.owed -= 1

    def add(self, line: Line, width: int) -> None:
        self.passed(line)
        cells = self.style.cells(line.text)
        if cells is None:
            raise InputError("the row's prefix or spacing is not that of the first row", line.number)
        self.syntax.check_row(cells, width, line.number)
        self.rows.append(cells)
        self.row_lines.append(line.number)

    def touches(self, line: Line) -> bool:
        return line.number - self.last_line <= max(self.stride, 1)

    def is_closed(self) -> bool:
        """Whether its last row could be its bottom border."""
        return len(self.rows) > 1 and not self.rows[-1].strip(self.syntax.border)

    def finish(self, extras: Sequence[int]) -> Puzzle:
        self.syntax.check_whole(self.rows, self.row_lines, self.first_line)
        return self.syntax.plain._trusted(self.rows, extras)


class Reader:
    def __init__(self, lines: Lines, syntaxes: Sequence[Syntax]) -> None:
        self._lines = lines
        self._syntaxes = syntaxes
        self._unfinished: Draft | None = None
        self._last_mark = ""

    def advance(self) -> bool:
        """Skip notes, and what is left of a bad puzzle. Returns whether there is anything to `read`."""
        if self._unfinished:
            self._skip_rest(self._unfinished)
            self._unfinished = None
        while line := self._lines.peek():
            if self._header() or self._row_syntax(line) or self._complaint():
                return True
            self._lines.take()
        return False

    def syntax_ahead(self) -> Syntax | None:
        """The syntax that the next line names, if it is a header with a row under it that matches."""
        header = header_in(self._text(0))
        return self._syntax_of(header) if header and self._opens_puzzle() else None

    def read(self) -> Puzzle:
        """The next puzzle. After an InputError, `advance` goes on to the one after it."""
        header = self._header()
        complaint = None if header else self._complaint()
        line = self._lines.take()
        draft = self._unfinished = Draft(self._row_syntax(line) or self._syntaxes[0], line.number)
        if header:
            puzzle = self._with_header(draft, header)
        elif complaint and not self._row_syntax(line):
            raise InputError(complaint, line.number)
        else:
            puzzle = self._without_header(draft, line)
        self._unfinished = None
        return puzzle

    def _with_header(self, draft: Draft, header: Header) -> Puzzle:
        draft.owed, self._last_mark = header.rows, header.mark
        syntax = self._syntax_for_rows(draft, header)
        syntax.check_header(*header.numbers, line=draft.first_line)
        if self._looks_swapped(draft, header):
            cause = f"rows and columns look swapped: {header.cols} rows of {header.rows} cells follow"
            raise InputError(cause, draft.first_line)
        while draft.owed:
            if not self._row_is_next(draft, header.cols):
                if self._lines.fault and not self._lines.peek():
                    raise self._lines.fault
                cause = f"the header promises {header.rows} rows and {len(draft.rows)} follow"
                raise InputError(cause, draft.first_line)
            draft.add(self._lines.take(), header.cols)
        line = self._lines.peek()
        if line and draft.touches(line) and self._is_stray(line, draft, header.cols):
            promise = f"the header on line {draft.first_line} promises only {header.rows}"
            raise InputError(f"a row that belongs to no {syntax.noun}: {promise}", line.number)
        return draft.finish(header.numbers[2:])

    def _syntax_for_rows(self, draft: Draft, header: Header) -> Syntax:
        """Settle the draft's syntax and style. The header and the first row must agree on the puzzle."""
        named, first_row = self._syntax_of(header), self._text(0)
        seen = None if header_in(first_row) and self._opens_puzzle() else self._resembled(first_row, named)
        syntax = draft.syntax = seen or named or self._syntaxes[0]
        draft.style = style_of(first_row, syntax, header)
        if syntax is named:
            return syntax
        missing = list(syntax.extras)[len(header.numbers) - 2 :]
        cause = f"a {syntax.name} {syntax.noun} needs the header '{syntax.header}'"
        if not seen:
            cause = f"this is not a {syntax.name} {syntax.noun}, which has the header '{syntax.header}'"
        elif missing:
            cause += f", and {' and '.join(missing)} is missing"
        raise InputError(cause, draft.first_line)

    def _without_header(self, draft: Draft, first: Line) -> Puzzle:
        """Evenly spaced rows, up to a wider gap or a note."""
        syntax = draft.syntax
        draft.style = style_of(first.text, syntax)
        stray = f"a row that belongs to no {syntax.noun}"
        if syntax.extras:
            raise InputError(
                f"{stray}: a {syntax.noun} needs the header '{syntax.header}' above it", first.number
            )
        width = len(draft.style.cells(first.text) or "")
        draft.add(first, width)
        while (line := self._lines.peek()) and self._continues(draft, line):
            if self._another_begins(draft):
                return draft.finish(())
            draft.add(self._lines.take(), width)
            syntax.check_header(max(len(draft.rows), syntax.sides[0]), width, line=first.number)
        if len(draft.rows) < syntax.sides[0]:
            raise InputError(stray, first.number)
        if line and draft.touches(line) and self._is_stray(line, draft, width):
            raise InputError(stray, line.number)
        return draft.finish(())

    def _continues(self, draft: Draft, line: Line) -> bool:
        evenly_spaced = draft.stride in (0, line.number - draft.last_line)
        return evenly_spaced and (could_be_row(line.text, draft.syntax) or self._damaged_row_is_next(draft))

    def _another_begins(self, draft: Draft) -> bool:
        """Whether a puzzle with no header is whole, and the rows that follow have pieces of their own."""
        syntax, cells = draft.syntax, "".join(draft.rows)
        if not draft.is_closed() or not all(piece in cells for piece in syntax.pieces):
            return False
        if (draft.style.cells(self._text(0)) or "?").strip(syntax.border):
            return False
        for ahead in range(1, syntax.sides[-1]):
            line, above = self._lines.peek(ahead), self._lines.peek(ahead - 1)
            if not line or not above or line.number - above.number != draft.stride:
                return False
            if not draft.style.fits(line.text, syntax):
                return False
            if any(piece in (draft.style.cells(line.text) or "") for piece in syntax.pieces):
                return True
        return False

    def _damaged_row_is_next(self, draft: Draft) -> bool:
        """Whether the next line, whatever it is, lies between two rows of an unfinished puzzle."""
        return (
            not draft.is_closed()
            and not header_in(self._text(0))
            and draft.style.fits(self._text(1), draft.syntax)
        )

    def _row_is_next(self, draft: Draft, width: int) -> bool:
        text = self._text(0)
        if draft.style.fits(text, draft.syntax, width):
            return True
        if not text or self._ends_rows(draft):
            return False
        return resembles_row(text, draft.syntax) or draft.style.fits(self._text(1), draft.syntax, width)

    def _is_stray(self, line: Line, draft: Draft, width: int) -> bool:
        fits = draft.style.fits(line.text, draft.syntax, width)
        if header_in(line.text):
            return fits and not self._opens_puzzle()
        return fits or self._row_syntax(line) is not None

    def _looks_swapped(self, draft: Draft, header: Header) -> bool:
        def fits(ahead: int) -> bool:
            return draft.style.fits(self._text(ahead), draft.syntax, header.rows)

        return header.rows != header.cols and all(map(fits, range(header.cols))) and not fits(header.cols)

    def _skip_rest(self, draft: Draft) -> None:
        """Pass over the rows of a bad puzzle, so that it makes one error and not several."""
        while (line := self._lines.peek()) and not self._ends_rows(draft):
            if resembles_row(line.text, draft.syntax) or self._row_syntax(line) or self._complaint():
                belongs = draft.owed > 0 or draft.touches(line)
            else:
                belongs = draft.owed > 0 and draft.style.fits(self._text(1), draft.syntax)
            if not belongs:
                return
            draft.passed(self._lines.take())

    def _header(self) -> Header | None:
        """The next line as a header, unless it is a note that happens to hold two or three numbers."""
        header = header_in(self._text(0))
        if header is None or self._opens_puzzle():
            return header
        below = header_in(self._text(1))
        if below and "x" in self._text(0).lower() and below.numbers[:2] == header.numbers:
            return None  # a title such as `10x10`, over the header itself
        # Written as the last header was, it has lost its rows. `=> 3 4` or `#1 7` is a note.
        in_style = header.is_bare and header.mark == self._last_mark
        return header if in_style or (not below and self._resembled(self._text(1), None)) else None

    def _ends_rows(self, draft: Draft) -> bool:
        """Whether the next line is a header, even though rows may be due."""
        text = self._text(0)
        return bool(header_in(text)) and (self._opens_puzzle() or not draft.style.fits(text, draft.syntax))

    def _opens_puzzle(self) -> bool:
        """Whether a header is next, with a row under it that matches."""
        header = header_in(self._text(0))
        syntax = header and self._syntax_of(header)
        if not header or not syntax:
            return False
        return style_of(self._text(1), syntax, header).fits(self._text(1), syntax, header.cols)

    def _complaint(self) -> str | None:
        """Why the next line, though neither a header nor a row, cannot be skipped as a note."""
        if any(hides_rows(self._text(0), self._text(1), syntax) for syntax in self._syntaxes):
            return "rows stand among other text: put each on a line of its own"
        only = self._syntaxes[0]
        if len(self._syntaxes) == 1 and is_foreign_row(self._text(0), only):
            return f"a row of another puzzle, not of a {only.name} {only.noun}"
        return None

    def _syntax_of(self, header: Header) -> Syntax | None:
        return next(
            (syntax for syntax in self._syntaxes if len(syntax.extras) == len(header.numbers) - 2), None
        )

    def _row_syntax(self, line: Line) -> Syntax | None:
        return next((syntax for syntax in self._syntaxes if could_be_row(line.text, syntax)), None)

    def _resembled(self, text: str, likeliest: Syntax | None) -> Syntax | None:
        if likeliest and resembles_row(text, likeliest):
            return likeliest
        return next((syntax for syntax in self._syntaxes if could_be_row(text, syntax)), None)

    def _text(self, ahead: int) -> str:
        line = self._lines.peek(ahead)
        return line.text if line else ""
