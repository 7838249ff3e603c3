"""What a puzzle offers the tools, and the table of judge problems."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.model.puzzle import Puzzle, syntax_of
from fastbfs.model.syntax import Syntax
from fastbfs.tilt import plugin as tilt
from fastbfs.walk import plugin as walk

if TYPE_CHECKING:
    from random import Random

    from fastbfs.jit.arrays import Ints
    from fastbfs.jit.kernel import Kernel
    from fastbfs.model.batch import Batch
    from fastbfs.model.generating.generator import Generator
    from fastbfs.model.generating.options import Options
    from fastbfs.model.moves import PackedPaths
    from fastbfs.model.packed import Packed, Pixels
    from fastbfs.model.play import Rules
    from fastbfs.model.plugin import Use
    from fastbfs.model.searches import Search
    from fastbfs.render.picture import Picture, TextFrame


class Kind(Protocol):
    """A kind of puzzle: the module `plugin` of its package, which imports the heavy parts on use.

    An `Any` below is that kind's own class of puzzle or of batch.
    """

    SYNTAX: Syntax
    HAS_LIMIT: bool  # whether a move limit means anything; if not, it is passed and ignored
    MOVES_NAME: str  # what its moves are called
    SIMPLER_CELLS: dict[str, str]  # for shrinking: what each cell may become, the best first

    @property
    def KERNELS(self) -> dict[Kernel[Any], Use]: ...

    def kernels_to_solve(self, puzzles: Packed, /) -> list[Kernel[Any]]:
        """Those that are likely to be needed for these puzzles, and for more like them."""

    @property
    def batch_type(self) -> type[Batch[Puzzle]]: ...
    @property
    def GENERATOR(self) -> Generator[Any]: ...

    @property
    def RULES(self) -> Rules: ...

    @property
    def SEARCHES(self) -> dict[str, Search]: ...

    def answers(self, batch: Any, limit: int, threads: int | None, forced: str | None = None, /) -> Ints:
        """`forced` names the search that is to go first, and as far as it can."""

    def paths(
        self, batch: Any, limit: int, threads: int | None, forced: str | None = None, /
    ) -> PackedPaths: ...

    def solve_one(self, puzzle: Any, limit: int, tracing: bool, /) -> tuple[int, str | None]: ...

    def reference_path(self, puzzle: Any, limit: int, /) -> str | None: ...

    def reference_seconds(self, area: int, /) -> float:
        """A rough, high guess at how long `reference_path` takes for that many cells."""

    def is_solution(self, puzzle: Any, moves: str, /) -> bool: ...

    def illegal_move(self, puzzle: Any, moves: str, /) -> tuple[int, str, bool] | None:
        """The first move that loses or is forbidden: its index, what it does, and whether it can be made."""

    def mistaken_solvers(self, limit: int, /) -> Iterator[tuple[str, Callable[[Any], int]]]:
        """Each known mistake, worded to follow "a program that", with one or more solvers that make it."""

    def varied_options(self, rng: Random, /) -> Options:
        """Options for `generate` that, over many calls, cover what the kernels treat differently."""

    def adversarial_families(self, rng: Random, sides: range, limit: int, /) -> Sequence[Iterator[Puzzle]]:
        """Hard cases for a judge's sizes and move limit. At least one of the families never ends."""

    @property
    def render(self) -> Callable[..., Pixels]: ...

    def text_frames(self, puzzle: Any, moves: str, /) -> list[TextFrame]: ...
    def pictures(self, puzzle: Any, moves: str, /) -> list[Picture]: ...
    def animation(self, puzzle: Any, moves: str, /) -> Iterator[Picture]: ...


DEFAULT_LIMIT = 10
COUNT, YES_NO, WITH_MOVES = "count", "yes or no", "count and moves"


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

    def breach(self, size: tuple[int, int], extras: tuple[int, ...]) -> str | None:
        """How a puzzle goes past the judge's limits, if it does."""
        if not all(side in self.sides for side in size):
            sides = f"{self.sides[0]} to {self.sides[-1]}"
            return f"problem {self.number} has sides of {sides}, not {size[0]}x{size[1]}"
        for name, value, largest in zip(self.kind.SYNTAX.extras, extras, self.extras, strict=True):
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


KINDS: dict[str, Kind] = {"tilt": tilt, "walk": walk}

# The first problem of a kind is its default.
PROBLEMS = {
    problem.number: problem
    for problem in (
        Problem(13460, tilt, DEFAULT_LIMIT, COUNT, range(3, 11), (), 2, 512),
        Problem(13459, tilt, DEFAULT_LIMIT, YES_NO, range(3, 11), (), 2, 512),
        Problem(15644, tilt, DEFAULT_LIMIT, WITH_MOVES, range(3, 11), (), 2, 512),
        Problem(15653, tilt, NO_LIMIT, COUNT, range(3, 11), (), 2, None),
        Problem(27453, walk, NO_LIMIT, COUNT, range(2, 1001), (27,), 1.5, 1024),
    )
}
PLAIN_COUNTS = PROBLEMS[15653]  # its output is what `solve` prints, for either puzzle


def kind_of(puzzles: Puzzle | Batch[Puzzle]) -> Kind:
    return KINDS[syntax_of(puzzles).name]


def kind_named(puzzle: str, limit: int | None = None) -> Kind:
    """The kind that a user has named, for which `limit` must mean something."""
    if puzzle not in KINDS:
        raise InputError(f"the puzzle must be one of {', '.join(KINDS)}, not {puzzle!r}")
    if limit is not None and not KINDS[puzzle].HAS_LIMIT:
        raise InputError(f"{puzzle} has no move limit")
    return KINDS[puzzle]


def problem_for(kind: Kind, chosen: Problem | None = None) -> Problem:
    """The `chosen` problem, which must be about `kind`, or else that kind's default."""
    if chosen and (other := chosen.kind) is not kind:
        raise InputError(f"problem {chosen.number} is about {other.SYNTAX.name}, not {kind.SYNTAX.name}")
    return chosen or next(problem for problem in PROBLEMS.values() if problem.kind is kind)
