"""One walk grid, in plain Python."""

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


# For prompts, which must stay the same in every release.
RULES_IN_WORDS = """\
A grid holds your start (S), your home (H), walls (X), and cells with a hazard from 0 to 9. \
The start and home have a hazard of 0. A move is one step up, down, left or right. \
You may not step onto a wall, off the grid, or straight back to the cell that you have just left. \
After every step, the hazards of the last three cells that you have visited must add up to K or less. \
You may visit a cell again, and its hazard then counts again. \
Find a way from the start to home in the fewest moves."""
