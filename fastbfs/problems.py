"""The kinds of puzzle, and the table of judge problems."""

from __future__ import annotations

from typing import NamedTuple

from fastbfs.core.checks import JUDGE_LIMIT, NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.model.kind import Kind
from fastbfs.model.puzzle import HasSyntax, limit_for, syntax_of
from fastbfs.tilt import board, reference as tilt_reference
from fastbfs.walk import grid, reference as walk_reference

TILT = Kind(
    board.SYNTAX,
    moves_name="tilts",
    rules_in_words=board.RULES_IN_WORDS,
    has_limit=True,
    reference_path=lambda one, limit: tilt_reference.path(one, limit=limit_for(one, limit)),
    reference_seconds=lambda area: 1e-7 * area**2,
    is_solution=tilt_reference.is_solution,
)
WALK = Kind(
    grid.SYNTAX,
    moves_name="steps",
    rules_in_words=grid.RULES_IN_WORDS,
    has_limit=False,
    reference_path=lambda one, _limit: walk_reference.path(one),
    reference_seconds=lambda area: 2e-5 * area,
    is_solution=walk_reference.is_solution,
)
KINDS = {"tilt": TILT, "walk": WALK}

COUNT = "count"
YES_NO = "yes or no"
WITH_MOVES = "count and moves"


class Problem(NamedTuple):
    number: int
    kind: Kind
    limit: int
    output: str
    # The rest are the judge's limits.
    sides: range
    extras: tuple[int, ...]  # the largest value of each further number in the header
    seconds: float
    megabytes: int | None  # None where it is not known

    @property
    def stack(self) -> int:
        """In megabytes. Judges let the stack take all the memory."""
        return self.megabytes or 512

    def breach(self, size: tuple[int, int], extras: tuple[int, ...]) -> str | None:
        """How a puzzle goes past the judge's limits, if it does."""
        if not all(side in self.sides for side in size):
            sides = f"{self.sides[0]} to {self.sides[-1]}"
            return f"problem {self.number} has sides of {sides}, not {size[0]}x{size[1]}"
        for name, value, largest in zip(self.kind.syntax.extras, extras, self.extras, strict=True):
            if value > largest:
                return f"problem {self.number} has {name} up to {largest}, not {value}"
        return None

    def right_output(self, moves: str | None) -> str:
        """What the judge expects, given a shortest solution within the limit, or None."""
        if self.output == YES_NO:
            return f"{int(moves is not None)}\n"
        if moves is None:
            return "-1\n"
        return f"{len(moves)}\n{moves}\n" if self.output == WITH_MOVES else f"{len(moves)}\n"


# The first problem of a kind is its default.
PROBLEMS = {
    problem.number: problem
    for problem in (
        Problem(13460, TILT, JUDGE_LIMIT, COUNT, range(3, 11), (), 2, 512),
        Problem(13459, TILT, JUDGE_LIMIT, YES_NO, range(3, 11), (), 2, 512),
        Problem(15644, TILT, JUDGE_LIMIT, WITH_MOVES, range(3, 11), (), 2, 512),
        Problem(15653, TILT, NO_LIMIT, COUNT, range(3, 11), (), 2, None),
        Problem(27453, WALK, NO_LIMIT, COUNT, range(2, 1001), (27,), 1.5, 1024),
    )
}
PLAIN_COUNTS = PROBLEMS[15653]  # its output is what `solve` prints, for either puzzle


def kind_of(puzzles: HasSyntax) -> Kind:
    return KINDS[syntax_of(puzzles).name]


def kind_named(puzzle: str, limit: int | None = None) -> Kind:
    """The kind that a user has named, for which `limit` must mean something."""
    if puzzle not in KINDS:
        raise InputError(f"the puzzle must be one of {', '.join(KINDS)}, not {puzzle!r}")
    if limit is not None and not KINDS[puzzle].has_limit:
        raise InputError(f"{puzzle} has no move limit")
    return KINDS[puzzle]


def problem_numbered(number: object) -> Problem:
    if number not in list(PROBLEMS):
        raise InputError(f"the problems are {', '.join(map(str, sorted(PROBLEMS)))}, not {number!r}")
    return PROBLEMS[number]


def problem_for(kind: Kind, chosen: Problem | None = None) -> Problem:
    """The `chosen` problem, which must be about `kind`, or else that kind's default."""
    if chosen and (other := chosen.kind) is not kind:
        raise InputError(f"problem {chosen.number} is about {other.syntax.name}, not {kind.syntax.name}")
    return chosen or next(problem for problem in PROBLEMS.values() if problem.kind is kind)
