"""What a kind of puzzle offers the tools, besides its `Generator`.

`Any` stands for that kind's own class of puzzle or of batch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from fastbfs.model.puzzle import Puzzle

if TYPE_CHECKING:
    from random import Random

    from fastbfs.drawing.picture import Picture, TextFrame, Tile
    from fastbfs.jit.arrays import Ints
    from fastbfs.jit.kernel import Kernel
    from fastbfs.model.batch import Batch
    from fastbfs.model.difficulty import StateCounter
    from fastbfs.model.generating.options import Options
    from fastbfs.model.moves import PackedPaths
    from fastbfs.model.play import Rules
    from fastbfs.model.searches import Search


class Solving(NamedTuple):
    batch_type: type[Batch[Puzzle]]
    searches: dict[str, Search]
    # These two take a batch, a limit, threads, and the name of a search that is to go first, or None.
    answers: Callable[[Any, int, int | None, str | None], Ints]
    paths: Callable[[Any, int, int | None, str | None], PackedPaths]
    solve_one: Callable[[Any, int, bool], tuple[int, str | None]]  # the last argument asks for the moves
    rules: Rules
    counter: StateCounter
    first_kernels: tuple[Kernel[Any], ...]  # those that a batch starts in. They call the searches.


class Judging(NamedTuple):
    # Hard cases for a judge's sides and move limit. At least one of the families never ends.
    adversarial_families: Callable[[Random, range, int], Sequence[Iterator[Puzzle]]]
    varied_options: Callable[[Random], Options]  # over many calls, all that the kernels treat differently
    # For a limit: each known mistake, worded to follow "a program that", with solvers that make it.
    mistaken_solvers: Callable[[int], Iterator[tuple[str, Callable[[Any], int]]]]
    # The first move that loses or is forbidden: its index, what it does, and whether it can be made.
    illegal_move: Callable[[Any, str], tuple[int, str, bool] | None]
    simpler_cells: dict[str, str]  # for shrinking: what each cell may become, the best first
    wall: str  # the cell with which a puzzle can be filled up to a larger size


class Drawing(NamedTuple):
    tiles: dict[str, Tile]
    text_frames: Callable[[Any, str], list[TextFrame]]  # each of the three takes a puzzle and its moves
    pictures: Callable[[Any, str], list[Picture]]
    animation: Callable[[Any, str], Iterator[Picture]]
