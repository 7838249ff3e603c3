"""Many games of one size side by side, each in a place of its own. This part knows nothing of Gymnasium."""

import numpy as np

from fastbfs.envs.deck import Deck
from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.model.batch import inner_type
from fastbfs.model.kind import Kind
from fastbfs.model.moves import EVERY_MOVE, FROM_UDLR
from fastbfs.model.packed import Packed, Pixels
from fastbfs.model.play import LOST, NO_STEP, PLAYS_ON, WON, Games, least, one_each

# For each set of directions, a byte for each of "UDLR", as one number.
MASKS = (np.arange(16, dtype=np.int8)[:, None] >> FROM_UDLR & 1).view(np.int32).ravel()


class Arena:
    def __init__(self, kind: Kind, deck: Deck, count: int) -> None:
        self._deck = deck
        packed_type = inner_type(kind.solving.batch_type)
        self._extent = int(deck.deal(1)[0].extents()[0])
        pool = np.zeros(count * self._extent + packed_type.POOL_SLACK, packed_type.POOL_TYPE)
        records = np.zeros((count, packed_type.RECORD_WORDS), np.int64)
        self.games = Games(kind.rules, packed_type(records, pool))
        self.shape = (len(kind.rules.plane_maxima), *deck.size)
        self.outcomes: Bytes = np.zeros(count, np.int8)
        self.indices: Words = np.zeros(count, np.int64)
        self._moves = one_each(np.zeros(count, np.int8))
        self._last_steps = np.full(count, NO_STEP, np.int8)

    def deal(self, places: Words) -> None:
        """Start new games there. Their allowed moves are right only after `settle` or a step."""
        while len(places):
            dealt, indices = self._deck.deal(len(places))
            self.put(places[: len(dealt)], dealt, indices)
            places = places[len(dealt) :]

    def put(self, places: Words, dealt: Packed, indices: Words | int) -> None:
        puzzles = self.games.puzzles
        self.games.allowed[places] = EVERY_MOVE
        self.outcomes[places] = PLAYS_ON
        self._last_steps[places] = NO_STEP
        self.indices[places] = indices
        puzzles.records[places] = dealt.records
        if extent := self._extent:
            puzzles.records[places, 0] = places * extent
            pool, step = dealt.pool, dealt.pool.itemsize
            # Row i is the pool from element i on; numpy's own function for that costs more than the copy.
            sources = np.ndarray((len(pool) - extent, extent), pool.dtype, pool, strides=(step, step))
            puzzles.pool[: len(puzzles) * extent].reshape(-1, extent)[places] = sources[dealt.records[:, 0]]

    def settle(self) -> None:
        """Find the moves that each game allows, by playing a list of no moves."""
        self._moves.counts[:] = 0
        self.games.play(self._moves)
        self._moves.counts[:] = 1

    def action_masks(self) -> Bytes:
        return MASKS.take(self.games.allowed).view(np.int8).reshape(-1, 4)

    def step(self, directions: Bytes, ended: Words) -> None:
        """Make a move in each game, except those that have `ended`: they are dealt anew.

        A forbidden move changes nothing, and a game with no move left is lost.
        """
        moves = self._moves
        moves.directions[:] = directions
        moves.counts[ended] = 0
        self.deal(ended)
        self.games.play(moves)
        moves.counts[ended] = 1
        has_moved = moves.made > 0
        # Products with masks, because `np.where` branches on each game, and these are as good as random.
        self._last_steps += has_moved * (directions - self._last_steps)
        is_stuck = has_moved & (self.games.allowed == 0) & (moves.outcomes == PLAYS_ON)
        self.outcomes = moves.outcomes * has_moved + is_stuck * np.int8(LOST)

    def observe(self) -> Pixels:
        planes = np.empty((len(self.outcomes), *self.shape), np.uint8)
        flat = planes.reshape(-1).view(np.int8)
        self.games.puzzles.write_planes(flat, self.shape[0])
        if self.games.rules.mark_last_steps:
            self.games.rules.mark_last_steps(self.games.puzzles.records, self._last_steps, flat)
        return planes

    def hints(self, threads: int | None) -> tuple[Ints, Ints]:
        """The least moves to the win, which are 0 once it is won, and the cost of each move."""
        costs = np.full((len(self.outcomes), 4), -1, np.int32)
        going = np.flatnonzero(self.outcomes == PLAYS_ON)
        costs[going] = self.games[going].move_costs(threads)
        distances = least(costs, axis=1)
        distances[self.outcomes == WON] = 0
        return distances, costs
