"""Tilt's own public functions. `__init__.py` says where the others are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from fastbfs.core.checks import Limit, solving_limit
from fastbfs.core.files import PathLike
from fastbfs.formats import load
from fastbfs.jit.arrays import Ints
from fastbfs.model import arrays, batch
from fastbfs.model.generating.options import Answer, Options
from fastbfs.model.moves import Paths
from fastbfs.model.puzzle import check_type
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import Board
from fastbfs.tilt.generators.generator import GENERATOR
from fastbfs.tilt.search import dispatch

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def parse(text: str | bytes | Iterable[Any], *, strict: bool = False) -> Boards:
    """The boards in judge text, clean or as people save it; or one from each item of a list or a column.

    `strict` takes only judge text, and skips nothing.
    """
    return load.parse(Boards, text, strict)


def read(path: PathLike, *, strict: bool = False) -> Boards:
    """The boards in a text file or a data set, at a path or a URL."""
    return load.read(Boards, path, strict)


def from_array(cells: ArrayLike) -> Boards:
    """Boards from (count, rows, columns) ASCII codes."""
    return arrays.from_array(Boards, cells)


def from_planes(planes: ArrayLike) -> Boards:
    """Boards from (count, 4, rows, columns) masks of the walls, the hole, red and blue."""
    legend = {"the walls": ".#", "the hole": ".O", "red": ".R", "blue": ".B"}
    cells = arrays.cells_of_planes(arrays.checked_planes(planes, len(legend)), legend)
    return arrays.from_array(Boards, cells, are_planes=True)


def concatenate(batches: Iterable[Boards | Board]) -> Boards:
    """One batch of all the boards, in order."""
    return batch.concatenate(Boards, batches)


def generate(
    count: int,
    *,
    size: tuple[int, int] | str = (10, 10),
    walls: float = 0.2,
    exact_walls: bool = False,
    answer: Answer = None,
    split: str | None = None,
    seed: int = 0,
    start: int = 0,
    threads: int | None = None,
) -> Boards:
    """Boards number `start` to `start + count - 1` of a seed.

    `walls` is each inner cell's chance of being one, or with `exact_walls` their share on every board.
    `answer` is the least number of tilts with no limit: a number, -1 for never, or a range or a list
    (`"8..12"`, `"5,10,20"`), which cycles by index. `split` is "train", "validation" or "test".
    """
    options: Options = {"size": size, "walls": walls, "exact_walls": exact_walls, "answer": answer}
    options |= {"split": split, "seed": seed, "start": start}
    return GENERATOR.generate(count, threads, **options)


@overload
def paths(boards: Board, *, limit: Limit = "auto", threads: int | None = None) -> str | None: ...
@overload
def paths(boards: Iterable[Board], *, limit: Limit = "auto", threads: int | None = None) -> Paths: ...
def paths(
    boards: Board | Iterable[Board], *, limit: Limit = "auto", threads: int | None = None
) -> str | Paths | None:
    """A shortest sequence of moves for each board, or None where there is no win within `limit`."""
    return dispatch.SOLVING.paths_for_a_user(boards, solving_limit(limit), threads)


def distances(board: Board) -> Ints:
    """The least tilts from every start on this board's walls and hole, with no limit.

    Indexed [red row, red column, blue row, blue column]; -1 where there is no win or no such start.
    """
    check_type(board, Board)
    return dispatch.distances(board)
