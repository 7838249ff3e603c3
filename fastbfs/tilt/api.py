"""The public functions of tilt: each checks its arguments, and calls."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from fastbfs.core.checks import move_limit
from fastbfs.core.cores import check_threads
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.formats import load
from fastbfs.jit.arrays import Bytes, Ints
from fastbfs.model.moves import LETTERS, Paths
from fastbfs.model.options import Answer, check_request
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.generators.by_answer import boards_by_answer
from fastbfs.tilt.generators.uniform import random_boards
from fastbfs.tilt.search import dispatch

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def parse(text: str | bytes) -> Boards:
    """The boards in judge text, clean or as people save it."""
    return load.parse(Boards, text)


def read(path: PathLike) -> Boards:
    """The boards in a text file or a data set."""
    return load.read(Boards, path)


def from_array(cells: ArrayLike) -> Boards:
    """Boards from (count, rows, columns) ASCII codes."""
    return load.from_array(Boards, cells)


def concatenate(batches: Iterable[Boards | Board]) -> Boards:
    """One batch of all the boards, in order."""
    return load.concatenate(Boards, batches)


def generate(
    count: int,
    *,
    size: tuple[int, int] = (10, 10),
    walls: float = 0.2,
    answer: Answer = None,
    seed: int = 0,
    start: int = 0,
    threads: int | None = None,
) -> Boards:
    """Boards number `start` to `start + count - 1` of a seed.

    `walls` is each inner cell's chance of being one. `answer` is the least number of tilts with no limit:
    a number, -1 for never, or a range (`range(8, 13)`, `(8, 12)` or `"8..12"`), which cycles by index.
    """
    order = check_request(SYNTAX, count, size, walls, answer, seed, start)
    return (boards_by_answer if order.answers else random_boards)(order, threads)


@overload
def solve(boards: Board, *, limit: int | None = 10, threads: int | None = None) -> int: ...
@overload
def solve(boards: Iterable[Board], *, limit: int | None = 10, threads: int | None = None) -> Ints: ...
def solve(
    boards: Board | Iterable[Board], *, limit: int | None = 10, threads: int | None = None
) -> int | Ints:
    """The least number of tilts for each board, or -1 where there is no win within `limit`."""
    if isinstance(boards, Board):
        check_threads(threads)
        return dispatch.solve_one(boards, move_limit(limit), False)[0]
    return dispatch.answers(load.as_batch(Boards, boards), move_limit(limit), threads)


@overload
def paths(boards: Board, *, limit: int | None = 10, threads: int | None = None) -> str | None: ...
@overload
def paths(boards: Iterable[Board], *, limit: int | None = 10, threads: int | None = None) -> Paths: ...
def paths(
    boards: Board | Iterable[Board], *, limit: int | None = 10, threads: int | None = None
) -> str | Paths | None:
    """A shortest sequence of moves for each board, or None where there is no win within `limit`."""
    if isinstance(boards, Board):
        check_threads(threads)
        return dispatch.solve_one(boards, move_limit(limit), True)[1]
    return Paths(dispatch.paths(load.as_batch(Boards, boards), move_limit(limit), threads))


@overload
def step(boards: Board, moves: str) -> tuple[Board, int]: ...
@overload
def step(boards: Iterable[Board], moves: ArrayLike) -> tuple[Boards, Bytes]: ...
def step(boards: Board | Iterable[Board], moves: Any) -> tuple[Board, int] | tuple[Boards, Bytes]:
    """Each board after one tilt, and the outcomes: 1 won, -1 lost, 0 play goes on.

    `moves` is one of U, D, L and R for each board, or one for all. A board whose game ends is unchanged.
    """
    batch = load.as_batch(Boards, boards)
    after, outcomes = dispatch.step(batch, _directions(moves, len(batch)))
    return (after[0], int(outcomes[0])) if isinstance(boards, Board) else (after, outcomes)


def distances(board: Board) -> Ints:
    """The least tilts from every start on this board's walls and hole, with no limit.

    Indexed [red row, red column, blue row, blue column]; -1 where there is no win or no such start.
    """
    if not isinstance(board, Board):
        raise TypeError(f"expected one tilt.Board, not {type(board).__name__}")
    return dispatch.distances(board)


def _directions(moves: Any, count: int) -> Bytes:
    if isinstance(moves, str | bytes):
        moves = np.frombuffer(moves.encode() if isinstance(moves, str) else moves, np.uint8)
    given = np.atleast_1d(moves)
    if given.ndim != 1 or len(given) not in (1, count):
        raise InputError(f"{count} boards need one move each or one for all, not {given.size}")
    letters = LETTERS if given.dtype.kind in "iu" else LETTERS.view("S1")
    matches = given[:, None] == (letters.astype(str) if given.dtype.kind in "UO" else letters)
    if len(bad := np.flatnonzero(~matches.any(axis=1))):
        raise InputError(f"move {bad[0]} is not one of U, D, L and R, as a letter or its ASCII code")
    return np.broadcast_to(matches.argmax(axis=1), count).astype(np.int8)
