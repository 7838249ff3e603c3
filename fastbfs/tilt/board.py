"""One tilt board, in plain Python."""

from collections.abc import Iterable

from fastbfs.core.checks import Limit, limit_as_named, solving_limit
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

    def __init__(self, rows: Iterable[str], *, limit: Limit = "auto") -> None:
        super().__init__(rows)
        self.__setstate__((self.rows, (), solving_limit(limit)))

    @property
    def limit(self) -> Limit:
        """The most tilts when none is named: a number, None for no limit, or "auto" for the judge's rule."""
        return limit_as_named(self._limit)

    def __repr__(self) -> str:
        limit = "" if self.limit == "auto" else f", limit={self.limit}"
        return f"Board({list(self.rows)}{limit})"


# For prompts, which must stay the same in every release.
RULES_IN_WORDS = """\
A board holds a red marble (R), a blue marble (B), a hole (O), walls (#) and empty floor (.). \
A move tilts the board up, down, left or right. Both marbles then roll that way at the same time, \
until each is stopped by a wall or by the other marble, or falls into the hole. \
You win when the red marble falls into the hole and the blue one does not. \
If the blue marble falls in, you lose, even if the red one fell first in the same move. \
Find a way to win in the fewest moves."""
