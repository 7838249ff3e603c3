"""Grids that are hard in different ways. A *pattern* draws walls, the start and home on cells."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastbfs import walk
from fastbfs.walk.batch import Grids

WALL, CLEAR, START, HOME = b"X0SH"
CLEARED_CORNER = 12  # so that a walk is not shut in from its first step

CellCodes = np.ndarray[Any, np.dtype[np.uint8]]
Pattern = Callable[[CellCodes], None]


def drawn(
    pattern: Pattern, count: int, size: tuple[int, int], k: int, walls: float = 0, seed: int = 0
) -> Grids:
    """Random grids, with a pattern on top."""
    cells = walk.generate(count, size=size, k=k, walls=walls, seed=seed).to_array()
    cells[(cells == START) | (cells == HOME)] = CLEAR
    pattern(cells)
    return walk.from_array(cells, k=k)


def corner_to_corner(cells: CellCodes) -> None:
    cells[:, :CLEARED_CORNER, :CLEARED_CORNER] = cells[:, -CLEARED_CORNER:, -CLEARED_CORNER:] = CLEAR
    cells[:, 0, 0] = START
    cells[:, -1, -1] = HOME


def walled_in(cells: CellCodes, reach: int = 1) -> None:
    """Home in the middle, inside a square of walls."""
    corner_to_corner(cells)
    row, col = cells.shape[1] // 2, cells.shape[2] // 2
    square = cells[:, row - reach : row + reach + 1, col - reach : col + reach + 1]
    square[:, :: 2 * reach] = square[:, :, :: 2 * reach] = WALL
    cells[:, -1, -1] = CLEAR
    cells[:, row, col] = HOME


def baffles(cells: CellCodes, gap: int = 20) -> None:
    """A wall every `gap` rows, open at alternate ends."""
    corner_to_corner(cells)
    cells[:, gap : -1 : 2 * gap, :-gap] = cells[:, 2 * gap : -1 : 2 * gap, gap:] = WALL


def columns(cells: CellCodes) -> None:
    """One corridor that runs up and down."""
    cells[:, :-1, 1::4] = cells[:, 1:, 3::4] = WALL
    cells[:, 0, 0] = START
    cells[:, -1, -1] = HOME


def halves(cells: CellCodes) -> None:
    """A wall across the middle parts the start from home."""
    corner_to_corner(cells)
    cells[:, cells.shape[1] // 2] = WALL


def combs(cells: CellCodes) -> None:
    """Two combs back to back, joined at their far end."""
    middle = cells.shape[1] // 2
    cells[:, : middle - 1, 1::2] = cells[:, middle, :-1] = cells[:, middle + 2 :, 1::2] = WALL
    cells[:, middle - 1, 0] = START
    cells[:, middle + 1, 0] = HOME


def spiral(cells: CellCodes) -> None:
    """One corridor that winds in to home."""
    rings = range(1, min(cells.shape[1:]) // 2 - 1, 2)
    for ring in rings:
        cells[:, ring, ring - 1 : -ring] = cells[:, ring:-ring, -1 - ring] = WALL
        cells[:, -1 - ring, ring:-ring] = cells[:, ring + 2 : -ring, ring] = WALL
    cells[:, 0, 0] = START
    cells[:, rings[-1] + 1, rings[-1] + 1] = HOME


def stairs(cells: CellCodes) -> None:
    """One corridor that turns at every step."""
    steps = np.arange(min(cells.shape[1:]) - 1)
    cells[:] = WALL
    cells[:, steps, steps] = cells[:, steps, steps + 1] = CLEAR
    cells[:, 0, 0] = START
    cells[:, len(steps), len(steps)] = HOME
