"""What a planner is shown and taught. `tilt` and `walk` both export these functions.

Given a batch or a list, each returns a result for each puzzle. Given one puzzle, it returns one result.
"""

from collections.abc import Iterable
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.drawing import tiles
from fastbfs.drawing.picture import drawing_of
from fastbfs.jit.arrays import Ints
from fastbfs.learning.scoring import games_of
from fastbfs.model.batch import inner
from fastbfs.model.difficulty import Difficulty, measure
from fastbfs.model.packed import Fingerprints, Pixels
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.solving.reading import batch_of_any_kind


def fingerprints(
    puzzles: Puzzle | Iterable[Puzzle], *, by: str = "puzzle", threads: int | None = None
) -> Fingerprints:
    """A uint64 for each puzzle, equal for its rotations and mirror images, and the same in every release.

    `by="layout"` leaves out the marbles of a board, or the start, home and K of a grid.
    """
    batch = batch_of_any_kind(puzzles)
    if by not in ("puzzle", "layout"):
        raise InputError(f"by must be 'puzzle' or 'layout', not {by!r}")
    return _one_or_all(puzzles, inner(batch).fingerprints(by == "puzzle", threads))


def move_costs(puzzles: Puzzle | Iterable[Puzzle], *, threads: int | None = None) -> Ints:
    """For each of "UDLR", the least moves in all if it is made first, or -1 if no win follows."""
    return _one_or_all(puzzles, games_of(batch_of_any_kind(puzzles)).move_costs(threads))


def difficulty(puzzles: Puzzle | Iterable[Puzzle], *, threads: int | None = None) -> Difficulty:
    """With no limit: the `answers`, how many shortest `solutions` there are, and the `states` in reach."""
    batch = batch_of_any_kind(puzzles)
    found = measure(inner(batch), kind_of(batch).rules.counter, threads)
    if isinstance(puzzles, Puzzle):
        return Difficulty._make(int(field[0]) for field in found)
    return found


def render(puzzles: Puzzle | Iterable[Puzzle], *, cell: int = 16, threads: int | None = None) -> Pixels:
    """Pictures of puzzles of one size, as uint8 [count, height, width, 3], with `cell` pixels to a cell."""
    batch = batch_of_any_kind(puzzles)
    return _one_or_all(puzzles, tiles.render(inner(batch), drawing_of(batch).tiles, cell, threads))


def _one_or_all(puzzles: object, results: Any) -> Any:
    return results[0] if isinstance(puzzles, Puzzle) else results
