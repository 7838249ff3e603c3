"""A puzzle that is still being read."""

from collections.abc import Sequence

from fastbfs.core.errors import InputError
from fastbfs.formats.line import Line
from fastbfs.formats.line_styles import Style
from fastbfs.model.puzzle import Puzzle, trusted
from fastbfs.model.syntax import Syntax


class Partial:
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
        """Take what is left of a bad puzzle. Its rows still show where it ends."""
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
