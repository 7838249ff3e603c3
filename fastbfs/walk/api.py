"""The public functions of walk: each checks its arguments, and calls."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.formats import load
from fastbfs.jit.arrays import Ints
from fastbfs.model.moves import Paths
from fastbfs.model.options import Answer, check_request
from fastbfs.walk.batch import Grids
from fastbfs.walk.generators.by_shape import SHAPES, make_grids
from fastbfs.walk.grid import SYNTAX, Grid
from fastbfs.walk.search import dispatch

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def parse(text: str | bytes) -> Grids:
    """The grids in judge text, clean or as people save it."""
    return load.parse(Grids, text)


def read(path: PathLike) -> Grids:
    """The grids in a text file or a data set."""
    return load.read(Grids, path)


def from_array(cells: ArrayLike, *, k: ArrayLike = 16) -> Grids:
    """Grids from (count, rows, columns) ASCII codes. `k` is one number, or one for each grid."""
    return load.from_array(Grids, cells, k)


def concatenate(batches: Iterable[Grids | Grid]) -> Grids:
    """One batch of all the grids, in order."""
    return load.concatenate(Grids, batches)


def generate(
    count: int,
    *,
    size: tuple[int, int] = (100, 100),
    k: int = 16,
    walls: float = 0.1,
    shape: str = "random",
    answer: Answer = None,
    seed: int = 0,
    start: int = 0,
    threads: int | None = None,
) -> Grids:
    """Grids number `start` to `start + count - 1` of a seed.

    `walls` is each cell's chance of being one. `shape` is random, maze, corridor, loop or tight.
    `answer` is a number of steps, -1 for never, or a range (`range(8, 13)`, `(8, 12)` or `"8..12"`), which
    cycles by index.
    """
    k = check_int("k", k, 0, SYNTAX.extras["K"])
    if shape not in SHAPES:
        raise InputError(f"shape must be one of {', '.join(SHAPES)}, not {shape!r}")
    order = check_request(SYNTAX, count, size, walls, answer, seed, start, k, shape)
    return make_grids(order, k, SHAPES.index(shape), threads)


@overload
def solve(grids: Grid, *, threads: int | None = None) -> int: ...
@overload
def solve(grids: Iterable[Grid], *, threads: int | None = None) -> Ints: ...
def solve(grids: Grid | Iterable[Grid], *, threads: int | None = None) -> int | Ints:
    """The least number of steps from the start to home on each grid, or -1 where there is no way."""
    answers = dispatch.answers(load.as_batch(Grids, grids), NO_LIMIT, threads)
    return int(answers[0]) if isinstance(grids, Grid) else answers


@overload
def paths(grids: Grid, *, threads: int | None = None) -> str | None: ...
@overload
def paths(grids: Iterable[Grid], *, threads: int | None = None) -> Paths: ...
def paths(grids: Grid | Iterable[Grid], *, threads: int | None = None) -> str | Paths | None:
    """A shortest sequence of moves for each grid, or None where there is no way."""
    found = dispatch.paths(load.as_batch(Grids, grids), NO_LIMIT, threads)
    return found.path(0) if isinstance(grids, Grid) else Paths(found)


def distances(grid: Grid) -> Ints:
    """The least steps from the start to each cell, as [row, column]; -1 for walls and cells out of reach."""
    if not isinstance(grid, Grid):
        raise TypeError(f"expected one walk.Grid, not {type(grid).__name__}")
    return dispatch.distances(grid)
