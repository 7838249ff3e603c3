"""Where an environment's puzzles come from: the generator, or a user's own batch."""

from typing import Any

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.formats.load import as_batch
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS
from fastbfs.tools.generate import per_block, with_defaults

SIZE = 10, 10
FIRST_BLOCK, MOST_FRUITLESS_BLOCKS = 16, 12

Dealt = tuple[Packed, Words]


class Deck:
    """It deals puzzles, each with its index in the user's batch, or among the puzzles of the seed."""

    def __init__(
        self,
        name: str,
        puzzles: object,
        solvable_only: bool,
        shuffles: bool,
        threads: int | None,
        options: dict[str, Any],
    ) -> None:
        self._name, self._threads, self._shuffles = name, threads, shuffles
        if puzzles is not None and options:
            raise InputError(f"puzzles= is the whole source, which contradicts {next(iter(options))}=")
        self._options = with_defaults(KINDS[name], 0, {"size": SIZE, **options})
        self.is_in_order = "seed" in options or not shuffles
        self._checks = solvable_only and options.get("answer") is None
        self.size: tuple[int, int] = self._options["size"]
        self._own = None if puzzles is None else self._playable(as_batch(KINDS[name].batch_type, puzzles), 0)
        if self._own is not None:
            if not len(self._own[0]):
                raise InputError("puzzles= holds no puzzle that can be solved")
            self.size = self._own[0].only_size()
        self.start_again(np.random.default_rng(0))

    def start_again(self, rng: np.random.Generator) -> None:
        """A deck that is in order gives the same puzzles whatever `rng` is."""
        self._rng, self._next, self._block_size = rng, self._options["start"], FIRST_BLOCK
        self._seed = self._options["seed"] if self.is_in_order else int(rng.integers(2**62))
        self._ready: Dealt = inner(KINDS[self._name].generate(0)), np.empty(0, np.int64)

    def deal(self, most: int) -> Dealt:
        """At least one puzzle."""
        if self._own is not None:
            (own, indices), self._next = self._own, self._next + most
            in_order = np.arange(self._next - most, self._next) % len(own)
            chosen = self._rng.integers(len(own), size=most) if self._shuffles else in_order
            return own[chosen], indices[chosen]
        for _ in range(MOST_FRUITLESS_BLOCKS):
            ready, indices = self._ready
            if len(ready):
                self._ready = ready[most:], indices[most:]
                return ready[:most], indices[:most]
            self._block_size = min(max(2 * self._block_size, most), per_block(self._options))
            options = self._options | {"seed": self._seed, "start": self._next, "threads": self._threads}
            self._ready = self._playable(KINDS[self._name].generate(self._block_size, **options), self._next)
            self._next += self._block_size
        raise InputError("these options give hardly any puzzle that can be solved: choose an answer=")

    def _playable(self, batch: Batch[Puzzle], first_index: int) -> Dealt:
        if not self._checks:
            return inner(batch), first_index + np.arange(len(batch))
        places = np.flatnonzero(KINDS[self._name].answers(batch, NO_LIMIT, self._threads) > 0)
        return inner(batch)[places], first_index + places
