"""What the next pieces are: a header, a row, or the top of a board. Nothing here takes a piece."""

import math
import re
from collections.abc import Iterator

from fastbfs.formats.text.pieces import CUT_SHORT, Pieces
from fastbfs.formats.text.spelling import (
    WALL,
    Style,
    has_walls_at_its_ends,
    header_in,
    is_all_wall,
    is_row,
    pieces_in,
    resembles_row,
    style_of,
    wall_style,
)

TALLEST_BOARD = 64  # rows. No question looks further ahead.
NUMBER = r"[0-9]+|0X[0-9]+"


class Ahead:
    def __init__(self, pieces: Pieces) -> None:
        self._peek = pieces.peek
        self.last_prefix = ""  # of the last puzzle

    def starts_puzzle(self) -> bool:
        text = self._peek().text
        if style := wall_style(text):
            return self._is_top_of_a_board(style)
        return text == CUT_SHORT or self.is_header()

    def is_header(self) -> bool:
        """Numbers as in `#1 7` or `x = "1 2";` are a note, unless rows follow."""
        piece = self._peek()
        row = self._peek(1).text
        header = header_in(piece.text)
        if header is None:
            return False
        is_usual = header.is_bare and header.prefix in ("", self.last_prefix)
        if is_usual and (not piece.is_quoted or self._ends_in_this_string()):
            return True
        style = style_of(row, header)
        if style.fits(row):
            return self.is_header_with_a_row() and not self._are_only_numbers(style)
        is_row_of_another_width = header.is_bare and len(row) > 2 and is_row(row)
        return is_row_of_another_width and not re.fullmatch(NUMBER, row) and not header_in(row)

    def is_header_with_a_row(self) -> bool:
        header = header_in(self._peek().text)
        row = self._peek(1).text
        if header is None or not style_of(row, header).fits(row):
            return False
        are_both_pairs_of_numbers = not header.extras and header_in(row) is not None  # as `1 2` above `3 4`
        return not are_both_pairs_of_numbers

    def is_row(self, style: Style) -> bool:
        """Where a row is due: whether one is next, though it may be damaged."""
        text = self._peek().text
        if style.fits(text):
            return not (style.is_spaced and self._is_header_of_another_puzzle(style))
        if text in ("", CUT_SHORT) or header_in(text):
            return False
        if resembles_row(text):
            return True
        below = self._peek(1).text
        return style.fits(below) and not wall_style(below)

    def is_row_too_many(self, style: Style, last_row: str) -> bool:
        """After the rows that a header has promised: whether another one follows."""
        text = self._peek().text
        cells, remark = style.split(text)
        is_of_a_board = WALL in cells
        if not style.fits(text) or is_of_a_board != (WALL in last_row):
            return False
        if (remark and not is_of_a_board) or self.is_header_with_a_row():
            return False
        if not is_all_wall(cells):
            return True
        is_top_of_the_next_board = any(map(pieces_in, self._rows_of_a_board(style)))
        return not is_top_of_the_next_board

    def board_goes_on(self, style: Style, gap: int, pieces_so_far: set[str]) -> bool:
        """After a row of walls: whether another row touches it, and is not the top of the next board."""
        rows = list(self._rows_of_a_board(style, gap))
        if not rows:
            return False
        next_pieces = next(filter(None, map(pieces_in, rows)), set())
        is_top_of_the_next_board = is_all_wall(rows[0]) and bool(next_pieces & pieces_so_far)
        return not is_top_of_the_next_board

    def first_inner_row(self, style: Style) -> tuple[int, str]:
        """How far ahead the first piece is that is not all wall, and its cells."""
        for ahead in range(TALLEST_BOARD):
            cells = style.cells_in(self._peek(ahead).text)
            if not is_all_wall(cells):
                return ahead, cells
        return TALLEST_BOARD, ""

    def _is_top_of_a_board(self, style: Style) -> bool:
        """A line of `#` is a banner, unless the inside of a board follows."""
        ahead, cells = self.first_inner_row(style)
        inner = self._peek(ahead)
        for further_wall in map(self._peek, range(1, ahead)):
            if not style.fits(further_wall.text) or further_wall.gap > inner.gap:
                return False
        if style.fits(inner.text):
            return WALL in cells
        is_damaged_row = has_walls_at_its_ends(cells) and " " not in cells and resembles_row(cells)
        return is_damaged_row and not self._peek().is_quoted

    def _ends_in_this_string(self) -> bool:
        """Whether the stream ends here or in the next piece, with no more code to close the string."""
        piece = self._peek()
        following = self._peek(1)
        is_on_the_same_line = following.line == piece.line
        last = self._peek(2) if following.text and is_on_the_same_line else following
        is_closed = any(code.text.strip("#\"'` ") for code in [*following.code, *last.code])
        return not last.text and not is_closed

    def _are_only_numbers(self, style: Style) -> bool:
        """Whether the rows under the header end without a letter or a wall, though the stream goes on."""
        for piece in map(self._peek, range(1, TALLEST_BOARD)):
            if not style.fits(piece.text):
                return bool(piece.text)
            if not style.cells_in(piece.text).isdigit():
                return False
        return False

    def _is_header_of_another_puzzle(self, style: Style) -> bool:
        """`5 7` above a board is its header, and not a row of two cells."""
        below = self._peek(1).text
        if not below or style.fits(below) or header_in(below):
            return False
        return self.is_header_with_a_row()

    def _rows_of_a_board(self, style: Style, widest_gap: float = math.inf) -> Iterator[str]:
        """The cells of the rows that are next, damaged ones too."""
        for piece in map(self._peek, range(TALLEST_BOARD)):
            cells = style.cells_in(piece.text)
            if piece.gap > widest_gap or len(cells) != style.width or not has_walls_at_its_ends(cells):
                return
            yield cells
