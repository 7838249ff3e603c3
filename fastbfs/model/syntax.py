"""What makes some rows a puzzle of one kind, and the plain Python object that holds them."""

from __future__ import annotations

from fastbfs.core.checks import whole
from fastbfs.core.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, ClassVar, Self


class Syntax:
    """One puzzle's text: a header of rows, columns and any `extras`, then a character for each cell."""

    plain: type[Puzzle]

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
        foreign_row: str,
    ) -> None:
        self.name = name
        self.noun = noun
        self.sides = sides
        self.extras = extras  # the name and largest value of each further number in the header
        self.cells = cells
        self.pieces = pieces  # the cells of which there is exactly one, and what they are called
        self.border = border  # the cell all round the edge, if there must be one
        self.typos = typos  # characters that are easily typed for a cell, and what to say of them
        self.foreign_row = foreign_row  # a pattern for rows of other puzzles, which must not pass for notes
        self.header = " ".join(["N", "M", *extras])
        self._cell_bytes = cells.encode()

    def strangers(self, row: str) -> int:
        """How many characters of `row` are not cells."""
        return len(row.encode("ascii", "replace").translate(None, self._cell_bytes))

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
        if self.strangers(row):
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


class Puzzle:
    """One valid puzzle: immutable and hashable. `str()` is its judge text."""

    __slots__ = ("_extras", "rows")
    rows: tuple[str, ...]
    _extras: tuple[int, ...]
    _syntax: ClassVar[Syntax]

    def __init_subclass__(cls) -> None:
        if "_syntax" in vars(cls):
            cls._syntax.plain = cls

    def __init__(self, rows: Iterable[str], *extras: int) -> None:
        syntax = self._syntax
        is_text, rows = isinstance(rows, str), tuple(rows)
        if is_text or not all(isinstance(row, str) for row in rows):
            raise TypeError(f"rows must be a sequence of str; {syntax.name}.parse reads judge text")
        extras = tuple(whole(name, value, None) for name, value in zip(syntax.extras, extras, strict=True))
        syntax.check_header(len(rows), len(rows[0]) if rows else 0, *extras)
        for line, row in enumerate(rows, 1):
            syntax.check_row(row, len(rows[0]), line)
        syntax.check_whole(rows, range(1, len(rows) + 1), None)
        self.__setstate__((rows, extras))

    @classmethod
    def _trusted(cls, rows: Iterable[str], extras: Iterable[int]) -> Self:
        puzzle = object.__new__(cls)
        puzzle.__setstate__((tuple(rows), tuple(extras)))
        return puzzle

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.rows), len(self.rows[0])

    def __getstate__(self) -> tuple[tuple[str, ...], tuple[int, ...]]:
        return self.rows, self._extras

    def __setstate__(self, state: tuple[tuple[str, ...], tuple[int, ...]]) -> None:
        object.__setattr__(self, "rows", state[0])
        object.__setattr__(self, "_extras", state[1])

    def __setattr__(self, name: str, *_: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Puzzle) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash(self.__getstate__())

    def __str__(self) -> str:
        return "\n".join([" ".join(map(str, self.size + self._extras)), *self.rows, ""])

    def __repr__(self) -> str:
        extras = "".join(
            f", {name.lower()}={n}" for name, n in zip(self._syntax.extras, self._extras, strict=True)
        )
        return f"{type(self).__name__}({list(self.rows)}{extras})"

    def _repr_svg_(self) -> str:
        """A notebook draws this."""
        raise NotImplementedError


def find(puzzle: Puzzle, piece: str) -> tuple[int, int]:
    """The row and column of a piece."""
    return next((at, row.index(piece)) for at, row in enumerate(puzzle.rows) if piece in row)


def area(puzzle: Puzzle) -> int:
    return len(puzzle.rows) * len(puzzle.rows[0])
