"""One tilt board, in plain Python."""

from __future__ import annotations

from collections.abc import Iterable

from fastbfs.model.puzzle import Puzzle
from fastbfs.model.syntax import Syntax

SYNTAX = Syntax(
    name="tilt",
    noun="board",
    sides=range(3, 65),
    extras={},
    cells="#.ORB",
    pieces={"R": "red marble", "B": "blue marble", "O": "hole"},
    border="#",
    typos={"0": "the digit 0 where the letter O, the hole, is meant"},
)


class Board(Puzzle):
    """A tilt board: immutable and hashable. `rows` is a tuple of str, and `str()` the judge text."""

    __slots__ = ()
    _syntax = SYNTAX

    def __init__(self, rows: Iterable[str]) -> None:
        super().__init__(rows)
