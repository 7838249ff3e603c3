"""The walk's own public functions. `__init__.py` says where the others are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.formats import load
from fastbfs.jit.arrays import Ints
from fastbfs.model import arrays, batch
from fastbfs.model.generating.options import Answer, Options
from fastbfs.model.moves import Paths
from fastbfs.model.puzzle import check_type
from fastbfs.walk.batch import Grids
from fastbfs.walk.generators.generator import GENERATOR
from fastbfs.walk.grid import Grid
from fastbfs.walk.search import dispatch

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def parse(text: str | bytes | Iterable[Any], *, strict: bool = False) -> Grids:
    """The grids in judge text, clean or as people save it; or one from each item of a list or a column.

    `strict` takes only judge text, and skips nothing.
    """
    return load.parse(Grids, text, strict)


def read(path: PathLike, *, strict: bool = False) -> Grids:
    """The grids in a text file or a data set, at a path or a URL."""
    return load.read(Grids, path, strict)


def from_array(cells: ArrayLike, *, k: ArrayLike) -> Grids:
    """Grids from (count, rows, columns) ASCII codes. `k` is one number, or one for each grid."""
    return arrays.from_array(Grids, cells, k)


def from_planes(planes: ArrayLike, *, k: ArrayLike | None = None) -> Grids:
    """Grids from (count, 5, rows, columns) planes of the walls, the hazards, the start, home and K.

    `k` is as for `from_array`, and takes the place of the last plane, which may then be left out.
    """
    legend = {"the walls": "0X", "the hazards": "0123456789", "the start": "0S", "home": "0H"}
    given = arrays.checked_planes(planes, len(legend), len(legend) + 1)
    if k is None:
        if given.shape[1] == len(legend):
            raise InputError("these planes have none for K, so give k")
        k = given[:, -1].max(axis=(1, 2), initial=0)
        for index in np.flatnonzero((given[:, -1] != k[:, None, None]).any(axis=(1, 2)))[:1]:
            raise InputError(f"planes[{index}]: the plane of K must have one value in every cell")
    return arrays.from_array(Grids, arrays.cells_of_planes(given, legend), k, are_planes=True)


def concatenate(batches: Iterable[Grids | Grid]) -> Grids:
    """One batch of all the grids, in order."""
    return batch.concatenate(Grids, batches)


def generate(
    count: int,
    *,
    size: tuple[int, int] | str = (100, 100),
    k: int = 16,
    walls: float = 0.1,
    exact_walls: bool = False,
    shape: str = "random",
    answer: Answer = None,
    split: str | None = None,
    seed: int = 0,
    start: int = 0,
    threads: int | None = None,
) -> Grids:
    """Grids number `start` to `start + count - 1` of a seed.

    `walls` is each cell's chance of being one, or with `exact_walls` their share in every grid. `shape` is
    random, maze, corridor, loop or tight. `answer` is a number of steps, -1 for never, or a range or a list
    (`"8..12"`, `"5,10,20"`), which cycles by index. `split` is "train", "validation" or "test".
    """
    options: Options = {"size": size, "k": k, "walls": walls, "exact_walls": exact_walls, "shape": shape}
    options |= {"answer": answer, "split": split, "seed": seed, "start": start}
    return GENERATOR.generate(count, threads, **options)


@overload
def solve(grids: Grid, *, threads: int | None = None) -> int: ...
@overload
def solve(grids: Iterable[Grid], *, threads: int | None = None) -> Ints: ...
def solve(grids: Grid | Iterable[Grid], *, threads: int | None = None) -> int | Ints:
    """The least number of steps from the start to home on each grid, or -1 where there is no way."""
    return dispatch.SOLVING.answers_for_a_user(grids, NO_LIMIT, threads)


@overload
def paths(grids: Grid, *, threads: int | None = None) -> str | None: ...
@overload
def paths(grids: Iterable[Grid], *, threads: int | None = None) -> Paths: ...
def paths(grids: Grid | Iterable[Grid], *, threads: int | None = None) -> str | Paths | None:
    """A shortest sequence of moves for each grid, or None where there is no way."""
    return dispatch.SOLVING.paths_for_a_user(grids, NO_LIMIT, threads)


def distances(grid: Grid) -> Ints:
    """The least steps from the start to each cell, as [row, column]; -1 for walls and cells out of reach."""
    check_type(grid, Grid)
    return dispatch.distances(grid)
