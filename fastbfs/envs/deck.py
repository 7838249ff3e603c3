"""Where an environment's puzzles come from: the generator, or a user's own batch."""

from typing import Any

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.formats.load import as_batch
from fastbfs.model.batch import Batch, inner
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import Kind
from fastbfs.tools.generate import per_block, with_defaults

SIZE = 10, 10
FIRST_BLOCK, MOST_FRUITLESS_BLOCKS = 16, 12


class Deck:
    def __init__(
        self, kind: Kind, puzzles: object, solvable_only: bool, threads: int | None, options: dict[str, Any]
    ) -> None:
        self._kind, self._threads, self._own = kind, threads, None
        if puzzles is not None and options:
            raise InputError(f"puzzles= is the whole source, which contradicts {next(iter(options))}=")
        self._options = with_defaults(kind, 0, {"size": SIZE, **options})
        self._has_own_seed = "seed" in options
        self._checks = solvable_only and options.get("answer") is None
        self.size: tuple[int, int] = self._options["size"]
        if puzzles is not None:
            self._own = self._playable(as_batch(kind.batch_type, puzzles))
            if not len(self._own):
                raise InputError("puzzles= holds no puzzle that can be solved")
            self.size = self._own.only_size()
        self.shuffle(np.random.default_rng(0))

    def shuffle(self, rng: np.random.Generator) -> None:
        """Start again. A `seed` among the options gives its own puzzles in order, whatever `rng` is."""
        self._rng, self._next, self._block_size = rng, self._options["start"], FIRST_BLOCK
        self._seed = self._options["seed"] if self._has_own_seed else int(rng.integers(2**62))
        self._ready = inner(self._kind.generate(0))

    def deal(self, most: int) -> Packed:
        """At least one puzzle."""
        if self._own is not None:
            return self._own[self._rng.integers(len(self._own), size=most)]
        for _ in range(MOST_FRUITLESS_BLOCKS):
            if len(self._ready):
                dealt, self._ready = self._ready[:most], self._ready[most:]
                return dealt
            self._block_size = min(max(2 * self._block_size, most), per_block(self._options))
            options = self._options | {"seed": self._seed, "start": self._next, "threads": self._threads}
            self._ready = self._playable(self._kind.generate(self._block_size, **options))
            self._next += self._block_size
        raise InputError("these options give hardly any puzzle that can be solved: choose an answer=")

    def _playable(self, batch: Batch[Puzzle]) -> Packed:
        return (
            inner(batch)[self._kind.answers(batch, NO_LIMIT, self._threads) > 0]
            if self._checks
            else inner(batch)
        )
