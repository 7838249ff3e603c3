"""One walk grid, in plain Python."""

from __future__ import annotations

from collections.abc import Iterable

from fastbfs.model.puzzle import Puzzle
from fastbfs.model.syntax import Syntax

SYNTAX = Syntax(
    name="walk",
    noun="grid",
    sides=range(1, 10_001),
    extras={"K": 2**31 - 1},
    cells="0123456789XSH",
    pieces={"S": "start", "H": "home"},
    border="",
    typos={"O": "the letter O where the digit 0 is meant"},
)


class Grid(Puzzle):
    """A walk grid: immutable and hashable. `rows` is a tuple of str, and `str()` the judge text."""

    __slots__ = ()
    _syntax = SYNTAX

    def __init__(self, rows: Iterable[str], k: int) -> None:
        super().__init__(rows, k)

    @property
    def k(self) -> int:
        """The most that three consecutive cells of a walk may add up to."""
        return self._extras[0]
