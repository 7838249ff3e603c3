"""Games in progress, for either puzzle: making moves, and how far the win then is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace
from fastbfs.jit.ranges import run_ranges
from fastbfs.model.difficulty import StateCounter
from fastbfs.model.moves import EVERY_MOVE, FROM_UDLR
from fastbfs.model.packed import Packed

WON, PLAYS_ON, LOST, FORBIDDEN = 1, 0, -1, -2
NO_STEP = -1  # in place of a direction


@dataclass(frozen=True)
class Moves(Workspace):
    """Game i is to make the `counts[i]` moves from `directions[starts[i]]` on, or as many as it can."""

    directions: Bytes
    starts: Words
    counts: Ints
    made: Ints  # results: the moves made, a winning or losing one included
    outcomes: Bytes


def moves_of(directions: Bytes, starts: Words, counts: Ints) -> Moves:
    return Moves(directions, starts, counts, np.empty(len(counts), np.int32), np.empty(len(counts), np.int8))


def one_each(directions: Bytes) -> Moves:
    count = len(directions)
    return moves_of(directions, np.arange(count, dtype=np.int64), np.ones(count, np.int32))


def least(distances: Ints, axis: int) -> Ints:
    """The least along an axis, or -1 where all are -1. As an unsigned number, -1 is the largest."""
    return distances.view(np.uint32).min(axis=axis).view(np.int32)


class Rules(NamedTuple):
    """The part of a kind of puzzle that makes given moves."""

    play: Callable[[Table, np.ndarray, Bytes, Moves], int]  # records, pool and `allowed`, changed in place
    distances: Callable[[Packed, Bytes, int | None], Ints]
    counter: StateCounter
    plane_maxima: tuple[int, ...]  # the largest value in each plane of a game in progress
    # Where the rules depend on the last move, this kernel marks the cell just left in the last plane.
    mark_last_steps: Callable[[Table, Bytes, Bytes], int] | None = None


class Games:
    """Puzzles whose pieces move. `allowed` has a bit for each direction that the moves so far leave open."""

    def __init__(self, rules: Rules, puzzles: Packed, allowed: Bytes | None = None) -> None:
        self.rules = rules
        self.puzzles = puzzles
        self.allowed = np.full(len(puzzles), EVERY_MOVE, np.int8) if allowed is None else allowed

    def __getitem__(self, places: Words) -> Games:
        """A copy. Only a copy may be played on, because a batch never changes."""
        return Games(self.rules, self.puzzles[places], self.allowed.take(places))

    def play(self, moves: Moves) -> Moves:
        self.rules.play(self.puzzles.records, self.puzzles.pool, self.allowed, moves)
        return moves

    def distances(self, threads: int | None) -> Ints:
        """The least moves to the win, with no limit. No game may have ended."""
        return self.rules.distances(self.puzzles, self.allowed, threads)

    def distances_after(self, moves: Moves, threads: int | None) -> Ints:
        """Make the moves. 0 is a win, and -1 a game that cannot be won."""
        outcomes = self.play(moves).outcomes
        return self._distances_where(outcomes == PLAYS_ON, outcomes, threads)

    def _distances_where(self, is_wanted: np.ndarray, outcomes: Bytes, threads: int | None) -> Ints:
        found = (outcomes == WON).astype(np.int32) - 1
        places = np.flatnonzero(is_wanted)
        found[places] = self[places].distances(threads)
        return found

    def move_costs(self, threads: int | None) -> Ints:
        """For each of "UDLR", the least moves in all if that one is made first, or -1."""
        costs = np.empty((len(self.allowed), 4), np.int32)

        def work(start: int, stop: int, _: Bytes) -> None:
            own = self[np.arange(start, stop)]
            left = np.empty((4, stop - start), np.int32)
            is_idle = np.empty((4, stop - start), bool)
            for move, direction in enumerate(FROM_UDLR):
                games = own[np.arange(stop - start)]
                outcomes = games.play(one_each(np.full(stop - start, direction))).outcomes
                is_idle[move] = outcomes == PLAYS_ON
                for before, after in zip(own.puzzles.records.T, games.puzzles.records.T, strict=True):
                    is_idle[move] &= before == after
                left[move] = games._distances_where((outcomes == PLAYS_ON) & ~is_idle[move], outcomes, 1)
            # A move that moves nothing needs no search: the best of the others must follow it.
            best = least(left, axis=0)
            left = np.where(is_idle & (best >= 0), best + 1, left)
            costs[start:stop] = (left + (left >= 0)).T  # `np.where` would make this a tenth slower

        run_ranges(work, self.puzzles.ranges(), threads)
        return costs
