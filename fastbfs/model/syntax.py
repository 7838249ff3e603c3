"""What makes some rows a puzzle of one kind."""

from collections.abc import Sequence

from fastbfs.core.errors import InputError


class Syntax:
    """One puzzle's text: a header of rows, columns and any `extras`, then a character for each cell."""

    def __init__(
        self,
        *,
        name: str,
        noun: str,
        sides: range,
        extras: dict[str, int],
        cells: str,
        pieces: dict[str, str],
        border: str,
        typos: dict[str, str],
    ) -> None:
        self.name = name
        self.noun = noun
        self.sides = sides
        self.extras = extras  # the name and largest value of each further number in the header
        self.cells = cells
        self.pieces = pieces  # the cells of which there is exactly one, and what they are called
        self.border = border  # the cell all round the edge, if there must be one
        self.typos = typos  # characters that are easily typed for a cell, and what to say of them
        self.header = " ".join(["N", "M", *extras])
        self._cell_bytes = cells.encode()

    def invalid_cells(self, row: str) -> int:
        """How many characters of `row` are not cells."""
        return len(row.encode("ascii", "replace").translate(None, self._cell_bytes))

    def is_row(self, cells: str) -> bool:
        has_border = cells.startswith(self.border) and cells.endswith(self.border)
        return bool(cells) and has_border and not self.invalid_cells(cells)

    def check_header(self, rows: int, cols: int, *extras: int, line: int | None = None) -> None:
        least, most = self.sides[0], self.sides[-1]
        if max(rows, cols) > most:
            cause = f"the size {rows}x{cols} is past the limit of {most}x{most} for a {self.name} {self.noun}"
            raise InputError(cause, line)
        if min(rows, cols) < least:
            raise InputError(f"the size {rows}x{cols} is too small: each side is at least {least}", line)
        for (name, largest), value in zip(self.extras.items(), extras, strict=False):
            if value < 0:
                raise InputError(f"{name} is negative ({value})", line)
            if value > largest:
                raise InputError(f"{name} is {value}, past the limit of {largest}", line)

    def check_row(self, row: str, width: int, line: int) -> None:
        if self.invalid_cells(row):
            column, found = next((at, cell) for at, cell in enumerate(row, 1) if cell not in self.cells)
            hint = self.typos.get(found, f"the cells of a {self.name} {self.noun} are {self.cells}")
            raise InputError(f"column {column} holds {found!a}: {hint}", line)
        if len(row) != width:
            raise InputError(f"the row has {len(row)} cells, not {width}", line)

    def check_whole(self, rows: Sequence[str], lines: Sequence[int], first_line: int | None) -> None:
        """Check the border and the pieces of rows that are sound one by one."""
        if self.border:
            for at, (row, line) in enumerate(zip(rows, lines, strict=True)):
                edge = row if at in (0, len(rows) - 1) else row[0] + row[-1]
                if edge.strip(self.border):
                    raise InputError(f"a gap in the border, which must be all {self.border}", line)
        for piece, name in self.pieces.items():
            holders = [(row, line) for row, line in zip(rows, lines, strict=True) if piece in row]
            if not holders:
                raise InputError(f"the {self.noun} has no {name} ({piece})", first_line)
            twice_in_first = holders[0][0].count(piece) > 1
            if twice_in_first or len(holders) > 1:
                raise InputError(f"a second {name} ({piece})", holders[0 if twice_in_first else 1][1])
