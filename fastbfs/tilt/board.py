"""One tilt board, in plain Python."""

from __future__ import annotations

from fastbfs.model.syntax import Puzzle, Syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SYNTAX = Syntax(
    name="tilt",
    noun="board",
    sides=range(3, 65),
    extras={},
    cells="#.ORB",
    pieces={"R": "red marble", "B": "blue marble", "O": "hole"},
    border="#",
    typos={"0": "the digit 0 where the letter O, the hole, is meant"},
    foreign_row=r"[0-9X]*+[SH][0-9XSH]*+",
)


class Board(Puzzle):
    """A tilt board: immutable and hashable. `rows` is a tuple of str, and `str()` the judge text."""

    __slots__ = ()
    _syntax = SYNTAX

    def __init__(self, rows: Iterable[str]) -> None:
        super().__init__(rows)

    def _repr_svg_(self) -> str:
        from fastbfs.tilt.drawing import notebook_picture

        return notebook_picture(self)
