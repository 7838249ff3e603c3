"""Where an environment's puzzles come from: the generator, or a user's own batch."""

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.generating.options import Options
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS
from fastbfs.solving.engines import CPU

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
        options: Options,
    ) -> None:
        self._name = name
        self._threads = threads
        self._shuffles = shuffles
        if puzzles is not None and options:
            raise InputError(f"puzzles= is the whole source, which contradicts {next(iter(options))}=")
        self._options = Options(size=SIZE) | options
        self._request = KINDS[name].generator.request(0, **self._options)
        self.is_in_order = "seed" in options or not shuffles
        self._checks = solvable_only and options.get("answer") is None
        self.size = self._request.rows, self._request.cols
        self._own: Dealt | None = None
        if puzzles is not None:
            self._own = self._playable(KINDS[name].solving.as_batch(puzzles), 0)
            if not len(self._own[0]):
                raise InputError("puzzles= holds no puzzle that can be solved")
            self.size = self._own[0].only_size()
        self.start_again(np.random.default_rng(0))

    def start_again(self, rng: np.random.Generator) -> None:
        """A deck that is in order gives the same puzzles whatever `rng` is."""
        self._rng = rng
        self._next = self._request.indices.start
        self._block_size = FIRST_BLOCK
        self._seed = self._request.seed if self.is_in_order else int(rng.integers(2**62))
        self._ready: Dealt = inner(KINDS[self._name].generator.generate(0)), np.empty(0, np.int64)

    def deal(self, most: int) -> Dealt:
        """At least one puzzle."""
        if self._own is not None:
            own, indices = self._own
            self._next = self._next + most
            in_order = np.arange(self._next - most, self._next) % len(own)
            chosen = self._rng.integers(len(own), size=most) if self._shuffles else in_order
            return own[chosen], indices[chosen]
        for _ in range(MOST_FRUITLESS_BLOCKS):
            ready, indices = self._ready
            if len(ready):
                self._ready = ready[most:], indices[most:]
                return ready[:most], indices[:most]
            self._block_size = min(max(2 * self._block_size, most), self._request.per_block)
            options = self._options | {"seed": self._seed, "start": self._next}
            batch = KINDS[self._name].generator.generate(self._block_size, self._threads, **options)
            self._ready = self._playable(batch, self._next)
            self._next += self._block_size
        raise InputError("these options give hardly any puzzle that can be solved: choose an answer=")

    def _playable(self, batch: Batch[Puzzle], first_index: int) -> Dealt:
        if not self._checks:
            return inner(batch), first_index + np.arange(len(batch))
        places = np.flatnonzero(CPU.answers(batch, NO_LIMIT, self._threads) > 0)
        return inner(batch)[places], first_index + places
