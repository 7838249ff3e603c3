"""The one container for puzzles of any kinds in one order, as an input gives them."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from fastbfs.model.kind import batch_type_of
from fastbfs.model.puzzle import Puzzle, syntax_of
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints, Words
    from fastbfs.model.batch import Batch
    from fastbfs.model.moves import PackedPaths

    Placed = tuple[Words, Batch[Puzzle]]  # a batch, with the rising places of its puzzles among all


class Puzzles:
    """They are held as batches, or *loose*, as Python objects.

    Loose ones become batches only when those are asked for. So a small input needs no numpy.
    """

    def __init__(self, loose: Sequence[Puzzle] = ()) -> None:
        self.loose = loose
        self._batches: list[Batch[Puzzle]] = []
        self._places: list[Words] = []  # a single batch needs none

    @classmethod
    def of(cls, batch: Batch[Puzzle]) -> Puzzles:
        puzzles = cls()
        puzzles._batches = [batch]
        return puzzles

    @classmethod
    def placed(cls, parts: Sequence[Placed]) -> Puzzles:
        puzzles = cls()
        puzzles._places = [places for places, _ in parts]
        puzzles._batches = [batch for _, batch in parts]
        return puzzles

    def __len__(self) -> int:
        return len(self.loose) or sum(map(len, self._batches))

    def __iter__(self) -> Iterator[Puzzle]:
        if self.loose or not self._batches:
            return iter(self.loose)
        numbered = (zip(places.tolist(), batch, strict=True) for places, batch in self.parts())
        return (puzzle for _, puzzle in heapq.merge(*numbered))

    def batches(self) -> list[Batch[Puzzle]]:
        """Each has one kind of puzzle."""
        if self.loose and not self._batches:
            self._pack()
        return self._batches

    def parts(self) -> list[Placed]:
        import numpy as np

        batches = self.batches()
        places = self._places or [np.arange(len(batch)) for batch in batches]
        return list(zip(places, batches, strict=True))

    def between(self, start: int, stop: int) -> Puzzles:
        parts = []
        for places, batch in self.parts():
            first, last = places.searchsorted([start, stop])
            if first < last:
                parts.append((places[first:last] - start, batch[first:last]))
        return Puzzles.placed(parts)

    def portions(self, cells: int) -> Iterable[Puzzles]:
        """A batch of large puzzles in parts of about that many cells, so that threads can share them."""
        if len(self._batches) != 1 or not self._batches[0]._inner.has_pool():
            return [self]
        from fastbfs.model.batch import wrap

        (batch,) = self._batches
        return (Puzzles.of(wrap(type(batch), portion)) for portion in batch._inner.portions(cells))

    def order(self) -> Words:
        """For each place, its puzzle's index if the batches were laid end to end."""
        import numpy as np

        return np.concatenate([np.empty(0, np.int64), *(places for places, _ in self.parts())]).argsort()

    def in_order(self, results: list[Ints]) -> Ints:
        """One array, from a result for each batch."""
        if len(results) == 1:
            return results[0]
        import numpy as np

        return np.concatenate([np.empty(0, np.int32), *results])[self.order()]

    def answers_by(self, solve: Callable[[Batch[Puzzle]], Ints]) -> Ints:
        return self.in_order(list(map(solve, self.batches())))

    def paths_by(self, solve: Callable[[Batch[Puzzle]], PackedPaths]) -> PackedPaths:
        found = list(map(solve, self.batches()))
        if len(found) == 1:
            return found[0]
        from fastbfs.model.moves import joined_paths

        return joined_paths(found)[self.order()]

    def _pack(self) -> None:
        import numpy as np

        places_of: dict[Syntax, list[int]] = {}
        for place, puzzle in enumerate(self.loose):
            places_of.setdefault(syntax_of(puzzle), []).append(place)
        self._places = [np.array(places) for places in places_of.values()]
        self._batches = [
            batch_type_of(syntax)(self.loose[place] for place in places)
            for syntax, places in places_of.items()
        ]
