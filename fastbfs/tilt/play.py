"""Making given moves on boards: `tilt.step`, and the rules for scores and environments."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.arrays import Bytes, Ints
from fastbfs.model.batch import as_batch, inner, wrap
from fastbfs.model.moves import DIRECTIONS, directions_of
from fastbfs.model.packed import Packed
from fastbfs.model.play import Games, Rules, one_each
from fastbfs.model.puzzle import limit_of, trusted
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.packed import METADATA, is_small
from fastbfs.tilt.search.counting import COUNTER
from fastbfs.tilt.search.dispatch import NO_POOL, search, text_of
from fastbfs.tilt.search.step import play, tilt_text

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@overload
def step(boards: Board, moves: str | int) -> tuple[Board, int]: ...
@overload
def step(boards: Iterable[Board], moves: ArrayLike) -> tuple[Boards, Bytes]: ...
def step(boards: Board | Iterable[Board], moves: ArrayLike) -> tuple[Board, int] | tuple[Boards, Bytes]:
    """Each board after one tilt, and the outcomes: 1 won, -1 lost, 0 play goes on.

    `moves` has one of "UDLR", or its number in that, for each board; or one for all. A board whose game ends
    is unchanged.
    """
    if isinstance(boards, Board):
        if type(moves) in (str, int) and moves in DIRECTIONS:  # the usual case, without numpy's cost
            return _step_one(boards, DIRECTIONS[moves])
        return _step_one(boards, int(directions_of(moves, 1)[0]))
    batch = as_batch(Boards, boards)
    return _step_all(batch, directions_of(moves, len(batch)))


def _distances_left(boards: Packed, _allowed: Bytes, threads: int | None) -> Ints:
    return search(boards, NO_LIMIT, False, threads)[0]


RULES = Rules(play, _distances_left, COUNTER, (1, 1, 1, 1))


def _step_all(boards: Boards, directions: Bytes) -> tuple[Boards, Bytes]:
    before = inner(boards)
    games = Games(RULES, before)[np.arange(len(before))]
    outcomes = games.play(one_each(directions)).outcomes
    ended = np.flatnonzero(outcomes)
    games.puzzles.records[ended, METADATA] = before.records[ended, METADATA]
    return wrap(Boards, games.puzzles), outcomes


def _step_one(board: Board, direction: int) -> tuple[Board, int]:
    """Making a batch of a small board would take far longer than its tilt."""
    rows, cols = board.size
    if not is_small(rows, cols):
        after, outcomes = _step_all(Boards([board]), np.full(1, direction, np.int8))
        return after[0], int(outcomes[0])
    text = np.frombuffer(bytearray(text_of(board)), np.int8)
    outcome = tilt_text(text, rows, cols, direction, NO_POOL)
    return trusted(SYNTAX, text.tobytes().decode().split(), limit=limit_of(board)), outcome
