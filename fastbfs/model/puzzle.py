"""One puzzle as a plain Python object, and what the rest of the package may know of its insides."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Protocol

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, check_int, has_judges_limit
from fastbfs.core.lazy import load
from fastbfs.model.syntax import Syntax

# Every puzzle that has been defined. A reader knows them all, so that it never skips a row of another.
PUZZLE_TYPES: dict[Syntax, type[Puzzle]] = {}

State = tuple[tuple[str, ...], tuple[int, ...], int]  # the rows, the extras and the limit


class HasSyntax(Protocol):
    @property
    def _syntax(self) -> Syntax: ...


class HasLimit(Protocol):
    @property
    def _limit(self) -> int: ...


class Puzzle:
    """One valid puzzle: immutable and hashable. `str()` is its judge text."""

    __slots__ = ("_extras", "_limit", "rows")
    rows: tuple[str, ...]
    _extras: tuple[int, ...]
    _limit: int  # the move limit that it was made under. It is no part of what the puzzle is.
    _syntax: ClassVar[Syntax]

    def __init_subclass__(cls) -> None:
        if "_syntax" in vars(cls):
            PUZZLE_TYPES[cls._syntax] = cls

    def __init__(self, rows: Iterable[str], *extras: int) -> None:
        syntax = self._syntax
        is_text = isinstance(rows, str)
        rows = tuple(rows)
        if is_text or not all(isinstance(row, str) for row in rows):
            raise TypeError(f"rows must be a sequence of str; {syntax.name}.parse reads judge text")
        extras = tuple(check_int(name, n, None) for name, n in zip(syntax.extras, extras, strict=True))
        syntax.check_header(len(rows), len(rows[0]) if rows else 0, *extras)
        for line, row in enumerate(rows, 1):
            syntax.check_row(row, len(rows[0]), line)
        syntax.check_whole(rows, range(1, len(rows) + 1), None)
        self.__setstate__((rows, extras, BY_SIZE))

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.rows), len(self.rows[0])

    def to_array(self) -> Any:
        """The cells as (rows, columns) ASCII codes, in a numpy array of uint8."""
        return load("numpy").frombuffer(bytearray("".join(self.rows), "ascii"), "uint8").reshape(self.size)

    def __getstate__(self) -> State:
        return self.rows, self._extras, self._limit

    def __setstate__(self, state: State) -> None:
        object.__setattr__(self, "rows", state[0])
        object.__setattr__(self, "_extras", state[1])
        object.__setattr__(self, "_limit", state[2])

    def __setattr__(self, name: str, *_: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Puzzle) and self.rows == other.rows and self._extras == other._extras

    def __hash__(self) -> int:
        return hash((self.rows, self._extras))

    def __str__(self) -> str:
        return "\n".join([" ".join(map(str, self.size + self._extras)), *self.rows, ""])

    def _repr_svg_(self) -> str:
        """Its picture in a notebook."""
        return load("fastbfs.drawing.svg").for_a_notebook(self)

    def __repr__(self) -> str:
        extras = "".join(f", {name.lower()}={value}" for name, value in named_extras(self).items())
        return f"{type(self).__name__}({list(self.rows)}{extras})"


def check_type(puzzle: object, wanted: type[Puzzle]) -> None:
    if not isinstance(puzzle, wanted):
        raise TypeError(f"expected one {wanted._syntax.name}.{wanted.__name__}, not {type(puzzle).__name__}")


def find(puzzle: Puzzle, piece: str) -> tuple[int, int]:
    """The row and column of a piece."""
    return next((at, row.index(piece)) for at, row in enumerate(puzzle.rows) if piece in row)


def area(puzzle: Puzzle) -> int:
    return len(puzzle.rows) * len(puzzle.rows[0])


def syntax_of(puzzles: HasSyntax) -> Syntax:
    """The syntax of a puzzle, a batch, or the class of either."""
    return puzzles._syntax


def extras_of(puzzle: Puzzle) -> tuple[int, ...]:
    """The numbers in the header after the size."""
    return puzzle._extras


def named_extras(puzzle: Puzzle) -> dict[str, int]:
    return dict(zip(puzzle._syntax.extras, puzzle._extras, strict=True))


def limit_of(puzzles: HasLimit) -> int:
    """The limit that a puzzle or a batch carries."""
    return puzzles._limit


def limit_for(puzzle: Puzzle, limit: int) -> int:
    """The most moves for one puzzle, if a search is given `limit`."""
    if limit == BY_SIZE:
        limit = puzzle._limit
    if limit != BY_SIZE:
        return limit
    return JUDGE_LIMIT if has_judges_limit(*puzzle.size) else NO_LIMIT


def under_limit(puzzle: Puzzle, limit: int) -> Puzzle:
    """The same puzzle, carrying that limit."""
    return trusted(puzzle._syntax, puzzle.rows, puzzle._extras, limit)


def trusted(syntax: Syntax, rows: Iterable[str], extras: Iterable[int] = (), limit: int = BY_SIZE) -> Any:
    """A puzzle of that syntax, from rows that have been checked already."""
    puzzle = object.__new__(PUZZLE_TYPES[syntax])
    puzzle.__setstate__((tuple(rows), tuple(extras), limit))
    return puzzle
