"""Which pieces make a puzzle. Its rows are found before they are checked, so a bad one gives one error."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from fastbfs.core.errors import InputError
from fastbfs.formats.cursor import Cursor
from fastbfs.formats.text.pieces import CUT_SHORT, Piece, Pieces
from fastbfs.formats.text.skipped import Skipped
from fastbfs.formats.text.spelling import (
    Header,
    Style,
    header_in,
    is_row,
    resembles_row,
    style_of,
    wall_style,
)
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, trusted
from fastbfs.model.syntax import Syntax

LOOK_AHEAD = 64  # the rows of the tallest board

NumberedRow = tuple[int, str]  # its line and its cells


class Reader:
    pieces_type = Pieces

    def __init__(self, cursor: Cursor, syntaxes: Sequence[Syntax]) -> None:
        self._cursor, self._syntaxes, self.pieces = cursor, syntaxes, self.pieces_type(cursor)
        self._peek, self._skipped, self._last_prefix = self.pieces.peek, Skipped(), ""
        self._rest: Iterator[NumberedRow] = iter(())  # of a puzzle that was refused before its end

    def skip_notes(self) -> Iterator[InputError]:
        """Go to the next puzzle, or to the end."""
        self._drop_rest()
        while (piece := self._peek()).text and not self._starts_puzzle():
            self._take()
            self._skipped.add(piece.line, f'"{piece.text}"' if piece.is_quoted else piece.text)
            if self._skipped.is_full():
                yield from self._skipped.errors(goes_on=True)
        self._skip_code(piece)
        yield from self._skipped.errors()

    def has_more(self) -> bool:
        return bool(self._peek().text)

    def give_back(self, least_cells: int) -> bool:
        """If the plain header of a puzzle so large is next, move the cursor there for kernels."""
        header = header_in(self._peek().text)
        if not header or header.prefix or header.numbers[0] * header.numbers[1] < least_cells:
            return False
        self._last_prefix = ""
        return self.pieces.give_back()

    def read(self) -> Puzzle:
        if self._peek().text == CUT_SHORT:
            cause = "this line of JSON was cut short: it ends inside a puzzle or its record"
            raise InputError(cause, self._take().line)
        if header := header_in(self._peek().text):
            return self._with_header(header, self._take().line)
        return self._without_header(self._peek())

    def _with_header(self, header: Header, line: int) -> Puzzle:
        self._last_prefix, (height, width, *extras) = header.prefix, header.numbers
        self._rest = self._rows_under_header(style := self._style_of(header), height)
        syntax = self._syntax_of(style, len(extras), line)
        syntax.check_header(*header.numbers, line=line)
        rows = list(islice(self._rest, max(height, width) + 1))
        if height != width == len(rows) and all(len(cells) == height for _, cells in rows):
            raise InputError(f"rows and columns look swapped: {width} rows of {height} cells follow", line)
        _check_rows(syntax, rows[:height], width)
        if len(rows) < height:
            cause = f"the header promises {height} rows and {len(rows)} follow"
            raise (not self.has_more() and self._cursor.fault) or InputError(cause, line)
        if len(rows) > height:
            promise = f"the header on line {line} promises only {height}"
            raise InputError(f"a row that belongs to no {syntax.noun}: {promise}", rows[height][0])
        return _puzzle_of(syntax, rows, extras, line)

    def _without_header(self, top: Piece) -> Puzzle:
        style = wall_style(top.text)
        assert style
        self._rest = self._rows_between_walls(style)
        syntax = self._syntax_of(style, 0, top.line)
        rows = list(islice(self._rest, LOOK_AHEAD + 1))
        syntax.check_header(len(rows), style.width, line=top.line)
        _check_rows(syntax, rows, style.width)
        return _puzzle_of(syntax, rows, [], top.line)

    def _style_of(self, header: Header) -> Style:
        return style_of(self._peek().text, header.prefix, header.numbers[1])

    def _drop_rest(self) -> None:
        deque(self._rest, maxlen=0)

    def _rows_under_header(self, style: Style, height: int) -> Iterator[NumberedRow]:
        first_gap, gap, cells = self._peek().gap, 0, ""
        for _ in range(height):
            piece = self._peek()
            # Further off in source code, digits are a field such as the answer, and a second wall is a top.
            is_foreign = piece.text.isdigit() or set(piece.text + cells) == {"#"}
            if (is_foreign and piece.is_quoted and piece.gap > first_gap) or not self._is_row(style):
                return
            (line, cells), gap = self._take_row(style), piece.gap
            yield line, cells
        while self._peek().gap <= gap and self._is_row_too_many(style._replace(width=len(cells))):
            yield self._take_row(style)

    def _rows_between_walls(self, style: Style) -> Iterator[NumberedRow]:
        yield self._take_row(style)
        gap, held, is_closed = self._peek().gap, set[str](), False
        while self._board_goes_on(style, gap, held) if is_closed else self._is_row(style):
            line, cells = self._take_row(style)
            held, is_closed = held | _pieces_in(cells), set(cells) == {"#"}
            yield line, cells

    def _board_goes_on(self, style: Style, gap: int, held: set[str]) -> bool:
        """After a row of walls: whether another row touches it, and is not the top of the next board."""
        rows = list(self._rows_ahead(style, gap))
        pieces = next(filter(None, map(_pieces_in, rows)), set())
        return bool(rows) and not (pieces & held and set(rows[0]) == {"#"})

    def _rows_ahead(self, style: Style, gap: float = math.inf) -> Iterator[str]:
        """The cells of the rows that are next, damaged ones too."""
        pieces = takewhile(lambda piece: piece.gap <= gap, map(self._peek, range(LOOK_AHEAD)))
        rows = (style.split(piece.text)[0] for piece in pieces)
        return takewhile(lambda cells: len(cells) == style.width and cells[0] == cells[-1] == "#", rows)

    def _is_row(self, style: Style) -> bool:
        """Where a row is due: whether one is next, though it may be damaged."""
        if style.fits(text := self._peek().text):  # but `5 7` above a board is its header, not two cells
            below = self._peek(1).text if style.is_spaced else ""
            return (
                not below or style.fits(below) or bool(header_in(below)) or not self._header(needs_row=True)
            )
        if text in ("", CUT_SHORT) or header_in(text):
            return False
        return resembles_row(text) or (style.fits(self._peek(1).text) and not wall_style(self._peek(1).text))

    def _is_row_too_many(self, style: Style) -> bool:
        cells, remark = style.split(text := self._peek().text)
        if not style.fits(text) or (remark and "#" not in cells) or self._header(needs_row=True):
            return False
        return set(cells) != {"#"} or not any(map(_pieces_in, self._rows_ahead(style)))

    def _header(self, needs_row: bool = False) -> bool:
        """Whether a header is next. Numbers as in `#1 7` or `x = "1 2";` are a note if no row follows."""
        if not (header := header_in((piece := self._peek()).text)):
            return False
        is_usual = header.is_bare and header.prefix in ("", self._last_prefix) and not needs_row
        if is_usual and not piece.is_quoted:
            return True
        row = (following := self._peek(1)).text
        if style_of(row, header.prefix, header.numbers[1]).fits(row):
            return len(header.numbers) > 2 or not header_in(row)
        is_closed = any(code.strip("#") for _, code in following.code)
        is_cut_short = is_usual and not is_closed and (not row or following.line == piece.line)
        return is_cut_short or (not needs_row and not header_in(row) and len(row) > 2 and is_row(row))

    def _starts_puzzle(self) -> bool:
        if not (style := wall_style(self._peek().text)):
            return self._peek().text == CUT_SHORT or self._header()
        row = self._peek(1).text
        return style.fits(row) or (not self._peek().is_quoted and "#" in row and resembles_row(row))

    def _syntax_of(self, style: Style, extras: int, line: int) -> Syntax:
        """The kind that the header says. The first row that is not all wall must agree, or settle a doubt."""
        texts = (style.split(self._peek(ahead).text)[0] for ahead in range(LOOK_AHEAD))
        row = next((cells for cells in texts if set(cells) != {"#"}), "")
        row = row if resembles_row(row) and not header_in(self._peek().text) else ""
        bad = {one: one.invalid_cells(row) for one in PUZZLE_TYPES}
        syntax = min(bad, key=lambda one: (2 * bad[one] > len(row), len(one.extras) != extras, bad[one]))
        name = f"a {syntax.name} {syntax.noun}"
        if syntax not in self._syntaxes:
            wanted = " or ".join(f"a {one.name} {one.noun}" for one in self._syntaxes)
            raise InputError(f"this is {name}, not {wanted}", line)
        if len(syntax.extras) != extras:
            missing = "".join(f", and {one} is missing" for one in list(syntax.extras)[extras:])
            raise InputError(f"{name} needs the header '{syntax.header}'{missing}", line)
        return syntax

    def _take_row(self, style: Style) -> NumberedRow:
        piece = self._take()
        cells, remark = style.split(piece.text)
        if remark:
            self._skipped.add(piece.line, remark)
        return piece.line, cells

    def _take(self) -> Piece:
        self._skip_code(piece := self.pieces.take())
        return piece

    def _skip_code(self, piece: Piece) -> None:
        for line, text in piece.code:
            self._skipped.add(line, f'"{text}')
        piece.code.clear()


def _pieces_in(cells: str) -> set[str]:
    return set(filter(str.isalpha, cells))


def _check_rows(syntax: Syntax, rows: list[NumberedRow], width: int) -> None:
    for line, cells in rows:
        if not cells:
            raise InputError("the row's prefix or spacing is not that of the first row", line)
        syntax.check_row(cells, width, line)


def _puzzle_of(syntax: Syntax, rows: list[NumberedRow], extras: list[int], first_line: int) -> Puzzle:
    lines, cells = zip(*rows, strict=True)
    syntax.check_whole(cells, lines, first_line)
    return trusted(syntax, cells, extras)
