"""Making puzzles of pieces. The rows are found before they are checked, so a bad puzzle gives one error."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fastbfs.core.errors import InputError
from fastbfs.formats.cursor import Cursor
from fastbfs.formats.text.ahead import TALLEST_BOARD, Ahead
from fastbfs.formats.text.pieces import CUT_SHORT, Note, Piece, Pieces
from fastbfs.formats.text.skipped import Skipped
from fastbfs.formats.text.spelling import (
    Header,
    Style,
    header_in,
    is_all_wall,
    pieces_in,
    resembles_row,
    style_of,
    wall_style,
)
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, trusted
from fastbfs.model.syntax import Syntax


class Row(NamedTuple):
    line: int
    cells: str


class Reader:
    pieces_type = Pieces

    def __init__(self, cursor: Cursor, syntaxes: Sequence[Syntax]) -> None:
        self.pieces = self.pieces_type(cursor)
        self._cursor = cursor
        self._syntaxes = syntaxes
        self._peek = self.pieces.peek
        self._ahead = Ahead(self.pieces)
        self._skipped = Skipped()
        self._rows: Iterator[Row] = iter(())  # of the puzzle that is being read

    def skip_notes(self) -> Iterator[InputError]:
        """Go to the next puzzle, or to the end."""
        self._drop_unread_rows()
        while self.has_more() and not self._ahead.starts_puzzle():
            piece = self._take()
            text = ('"' if piece.is_quoted else " ") + piece.as_written
            self._skipped.add(Note(piece.line, text))
            if self._skipped.is_full():
                yield from self._skipped.errors(goes_on=True)
        self._skip_code_before(self._peek())
        yield from self._skipped.errors()

    def has_more(self) -> bool:
        return bool(self._peek().text)

    def give_back(self, least_cells: int) -> bool:
        """If a plainly written puzzle of so many cells is next, move the cursor there for the kernels."""
        text = self._peek().text
        if header := header_in(text):
            suits_kernels = not header.prefix and header.height * header.width >= least_cells
        else:
            suits_kernels = is_all_wall(text) and least_cells == 0
        if not suits_kernels:
            return False
        self._ahead.last_prefix = ""
        return self.pieces.give_back()

    def read(self) -> Puzzle:
        """The puzzle that `skip_notes` has stopped at."""
        text = self._peek().text
        if header := header_in(text):
            return self._with_header(header, self._take().line)
        if style := wall_style(text):
            return self._without_header(style, self._peek().line)
        cause = "this line of JSON was cut short: it ends inside a puzzle or its record"
        assert text == CUT_SHORT
        raise InputError(cause, self._take().line)

    def _with_header(self, header: Header, line: int) -> Puzzle:
        height, width = header.height, header.width
        style = self._style_under(header)
        self._ahead.last_prefix = header.prefix
        self._rows = self._rows_under_header(style, height)
        syntax = self._syntax_of(style, len(header.extras), line)
        syntax.check_header(height, width, *header.extras, line=line)
        rows = list(islice(self._rows, max(height, width) + 1))
        would_fit_if_swapped = len(rows) == width and all(len(row.cells) == height for row in rows)
        if height != width and would_fit_if_swapped:
            raise InputError(f"rows and columns look swapped: {width} rows of {height} cells follow", line)
        _check_rows(syntax, rows[:height], width)
        if len(rows) < height:
            if not self.has_more() and self._cursor.fault:  # that is why the rows end
                raise self._cursor.fault
            raise InputError(f"the header promises {height} rows and {len(rows)} follow", line)
        if len(rows) > height:
            promise = f"the header on line {line} promises only {height}"
            raise InputError(f"a row that belongs to no {syntax.noun}: {promise}", rows[height].line)
        return _puzzle_of(syntax, rows, header.extras, line)

    def _without_header(self, style: Style, line: int) -> Puzzle:
        self._ahead.last_prefix = style.prefix
        self._rows = self._rows_between_walls(style)
        syntax = self._syntax_of(style, 0, line)
        rows = list(islice(self._rows, TALLEST_BOARD + 1))
        syntax.check_header(len(rows), style.width, line=line)
        _check_rows(syntax, rows, style.width)
        return _puzzle_of(syntax, rows, [], line)

    def _style_under(self, header: Header) -> Style:
        return style_of(self._peek().text, header)

    def _rows_under_header(self, style: Style, height: int) -> Iterator[Row]:
        """The rows that are due, and then any that are too many."""
        first_gap = self._peek().gap
        last_gap, last_row = 0, ""
        for _ in range(height):
            piece = self._peek()
            is_further_off = piece.is_quoted and piece.gap > first_gap
            if is_further_off and _is_another_field(piece, last_row):
                return
            if not self._ahead.is_row(style):
                return
            row = self._take_row(style)
            last_gap, last_row = piece.gap, row.cells
            yield row
        as_the_last_row = style._replace(width=len(last_row))
        while self._peek().gap <= last_gap and self._ahead.is_row_too_many(as_the_last_row, last_row):
            yield self._take_row(style)

    def _rows_between_walls(self, style: Style) -> Iterator[Row]:
        yield self._take_row(style)
        gap = self._peek().gap
        pieces_so_far: set[str] = set()
        goes_on = self._ahead.is_row(style)
        while goes_on:
            row = self._take_row(style)
            yield row
            pieces_so_far |= pieces_in(row.cells)
            if is_all_wall(row.cells):
                goes_on = self._ahead.board_goes_on(style, gap, pieces_so_far)
            else:
                goes_on = self._ahead.is_row(style)

    def _drop_unread_rows(self) -> None:
        """A puzzle may have been refused before its end."""
        for _ in self._rows:
            pass

    def _syntax_of(self, style: Style, extras: int, line: int) -> Syntax:
        """The kind of the puzzle whose rows are next. Its header has that many numbers after the size."""
        _, row = self._ahead.first_inner_row(style)
        has_rows = resembles_row(row) and not header_in(self._peek().text)
        syntax = _likeliest_syntax(row if has_rows else "", extras)
        name = f"a {syntax.name} {syntax.noun}"
        if syntax not in self._syntaxes:
            wanted = " or ".join(f"a {one.name} {one.noun}" for one in self._syntaxes)
            raise InputError(f"this is {name}, not {wanted}", line)
        if len(syntax.extras) != extras:
            missing = "".join(f", and {one} is missing" for one in list(syntax.extras)[extras:])
            raise InputError(f"{name} needs the header '{syntax.header}'{missing}", line)
        return syntax

    def _take_row(self, style: Style) -> Row:
        piece = self._take()
        cells, remark = style.split(piece.text)
        if remark:
            remark_as_written = piece.as_written[piece.text.rindex(remark) :]
            self._skipped.add(Note(piece.line, f" {remark_as_written}"))
        return Row(piece.line, cells)

    def _take(self) -> Piece:
        piece = self.pieces.take()
        self._skip_code_before(piece)
        return piece

    def _skip_code_before(self, piece: Piece) -> None:
        for code in piece.code:
            self._skipped.add(code)
        piece.code.clear()


def _is_another_field(piece: Piece, last_row: str) -> bool:
    """In source code or JSON: whether this string is an answer, or the top wall of the next board."""
    return piece.text.isdigit() or is_all_wall(piece.text + last_row)


def _likeliest_syntax(row: str, extras: int) -> Syntax:
    """The header decides, unless most cells of the row speak against it."""

    def objections(syntax: Syntax) -> tuple[bool, bool, int]:
        invalid_cells = syntax.invalid_cells(row)
        is_mostly_invalid = 2 * invalid_cells > len(row)
        has_another_header = len(syntax.extras) != extras
        return is_mostly_invalid, has_another_header, invalid_cells

    return min(PUZZLE_TYPES, key=objections)


def _check_rows(syntax: Syntax, rows: list[Row], width: int) -> None:
    for line, cells in rows:
        if not cells:
            raise InputError("the row's prefix or spacing is not that of the first row", line)
        syntax.check_row(cells, width, line)


def _puzzle_of(syntax: Syntax, rows: list[Row], extras: list[int], first_line: int) -> Puzzle:
    lines, cells = zip(*rows, strict=True)
    syntax.check_whole(cells, lines, first_line)
    return trusted(syntax, cells, extras)
