"""Two parts of a kind of puzzle: how it is solved, and how other solvers of it are tested.

`Any` stands for that kind's own class of puzzle or of batch.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fastbfs.core.cores import check_threads
from fastbfs.jit.arrays import Ints
from fastbfs.jit.kernel import Kernel
from fastbfs.model.batch import Batch, as_batch
from fastbfs.model.moves import PackedPaths, Paths
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.searches import Search

if TYPE_CHECKING:
    from random import Random

    from fastbfs.model.generating.options import Options


class Solving(NamedTuple):
    puzzle_type: type[Puzzle]
    batch_type: type[Batch[Puzzle]]
    searches: dict[str, Search]
    # These two take a batch, a limit, threads, and the name of a search that is to go first, or None.
    answers: Callable[[Any, int, int | None, str | None], Ints]
    paths: Callable[[Any, int, int | None, str | None], PackedPaths]
    solve_one: Callable[[Any, int, bool], tuple[int, str | None]]  # the last argument asks for the moves
    first_kernels: tuple[Kernel[Any], ...]  # those that a batch starts in. They call the searches.

    def as_batch(self, puzzles: object) -> Batch[Puzzle]:
        return as_batch(self.batch_type, puzzles)

    def answers_for_a_user(self, puzzles: object, limit: int, threads: int | None) -> int | Ints:
        """One answer for one puzzle, and an array for a batch or a list."""
        if isinstance(puzzles, self.puzzle_type):
            check_threads(threads)
            return self.solve_one(puzzles, limit, False)[0]
        return self.answers(self.as_batch(puzzles), limit, threads, None)

    def paths_for_a_user(self, puzzles: object, limit: int, threads: int | None) -> str | Paths | None:
        if isinstance(puzzles, self.puzzle_type):
            check_threads(threads)
            return self.solve_one(puzzles, limit, True)[1]
        return Paths(self.paths(self.as_batch(puzzles), limit, threads, None))


class Judging(NamedTuple):
    # Hard cases for a judge's sides and move limit. At least one of the families never ends.
    adversarial_families: Callable[["Random", range, int], Sequence[Iterator[Puzzle]]]
    varied_options: Callable[["Random"], "Options"]  # in time, all that the kernels treat differently
    # For a limit: each known mistake, worded to follow "a program that", with solvers that make it.
    mistaken_solvers: Callable[[int], Iterator[tuple[str, Callable[[Any], int]]]]
    # The first move that loses or is forbidden: its index, what it does, and whether it can be made.
    illegal_move: Callable[[Any, str], tuple[int, str, bool] | None]
    simpler_cells: dict[str, str]  # for shrinking: what each cell may become, the best first
    wall: str  # the cell with which a puzzle can be filled up to a larger size
