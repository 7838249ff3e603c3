"""A batch as users see it. The rest of the package reaches its arrays through `inner` and `wrap`."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Integers, Ints, Table, Words
from fastbfs.model.packed import PADDING, Packed
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, trusted
from fastbfs.model.syntax import Syntax

P = TypeVar("P", bound=Puzzle, covariant=True)
B = TypeVar("B", bound="Batch[Puzzle]")

SHOWN_IN_A_NOTEBOOK = 4


class Batch(Generic[P]):
    _syntax: ClassVar[Syntax]
    _inner_type: ClassVar[type[Packed]]
    _inner: Packed

    def __init__(self, puzzles: Iterable[P] = ()) -> None:
        """A batch of single puzzles."""
        texts, wanted = [], PUZZLE_TYPES[self._syntax]
        for puzzle in puzzles:
            if not isinstance(puzzle, wanted):
                raise TypeError(
                    f"expected a {self._syntax.name}.{wanted.__name__}, not {type(puzzle).__name__}"
                )
            texts.append(str(puzzle).encode())
        count, text = len(texts), b"".join([*texts, PADDING])
        del texts
        self._inner = self._inner_type.scan(text)[0]
        if len(self) != count:
            raise InputError(f"{self._syntax.noun} {len(self)} is not valid")

    @classmethod
    def _of(cls, records: Table, pool: Integers) -> Self:
        """Pickles name this. Their pool may have less slack than kernels now need."""
        return wrap(cls, cls._inner_type(records, np.pad(pool, (0, cls._inner_type.POOL_SLACK))))

    def to_text(self) -> str:
        """The judge text of every puzzle."""
        return "".join(str(portion.text()[0].data, "ascii") for portion in self._inner.portions())

    def to_array(self) -> np.ndarray[Any, np.dtype[np.uint8]]:
        """The cells as (count, rows, columns) ASCII codes. All puzzles must have one size."""
        if not len(self):
            return np.empty((0, 0, 0), np.uint8)
        rows, cols = self._inner.only_size()
        parts, body = [], rows * (cols + 1)
        for portion in self._inner.portions():
            text, ends = portion.text()
            bodies = np.lib.stride_tricks.sliding_window_view(text, body)[ends - body]
            parts.append(bodies.reshape(-1, rows, cols + 1)[:, :, :cols])
        return np.ascontiguousarray(np.concatenate(parts)).view(np.uint8)

    def __len__(self) -> int:
        return len(self._inner.records)

    def __iter__(self) -> Iterator[P]:
        for portion in self._inner.portions(2**16):
            lines = str(portion.text()[0].data, "ascii").split("\n")
            at = 0
            for _ in range(len(portion)):
                rows, _, *extras = map(int, lines[at].split())
                yield trusted(self._syntax, lines[at + 1 : at + 1 + rows], extras)
                at += 1 + rows

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> P: ...
    @overload
    def __getitem__(self, index: slice | list[int] | np.ndarray) -> Self: ...
    def __getitem__(self, index: int | np.integer[Any] | slice | list[int] | np.ndarray) -> P | Self:
        if isinstance(index, slice):
            return wrap(type(self), self._inner[index])
        chosen = np.asarray(index)
        chosen = chosen.astype(np.int64) if chosen.shape == (0,) else chosen
        kinds = "iub" if chosen.ndim else "iu"
        if isinstance(index, tuple) or chosen.ndim > 1 or chosen.dtype.kind not in kinds:
            raise TypeError(
                "a batch is indexed by an integer, a slice, or a flat array of integers or booleans"
            )
        if chosen.ndim:
            return wrap(type(self), self._inner[chosen])
        header, *rows = self._inner.text_of(int(chosen)).splitlines()
        return trusted(self._syntax, rows, map(int, header.split()[2:]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and len(self) == len(other) and self.to_text() == other.to_text()

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[object, ...]:
        compact = self._inner.join([self._inner])
        return self._of, (compact.records, compact.pool)

    def __repr__(self) -> str:
        return f"<{self._syntax.name}.{type(self).__name__} of {len(self):,}>"

    def _repr_html_(self) -> str:
        pictures = "".join(puzzle._repr_svg_() for puzzle in self[:SHOWN_IN_A_NOTEBOOK])
        return f"<p>{repr(self)[1:-1]}</p>{pictures}"


class Mixed:
    """Puzzles of several kinds in one order: a batch of each kind, with the places of its puzzles."""

    def __init__(self, parts: list[tuple[Words, Batch[Puzzle]]]) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return sum(len(batch) for _, batch in self.parts)

    def __iter__(self) -> Iterator[Puzzle]:
        placed = (zip(places.tolist(), batch, strict=True) for places, batch in self.parts)
        return (puzzle for _, puzzle in heapq.merge(*placed))

    def order(self) -> Words:
        """For each place, its puzzle's index if the batches were laid end to end."""
        return np.argsort(np.concatenate([np.empty(0, np.int64), *(places for places, _ in self.parts)]))

    def in_order(self, results: list[Ints]) -> Ints:
        """One array, from a result for each batch."""
        return (
            results[0]
            if len(results) == 1
            else np.concatenate([np.empty(0, np.int32), *results])[self.order()]
        )


def inner(batch: Batch[Puzzle]) -> Packed:
    return batch._inner


def inner_type(batch_type: type[Batch[Puzzle]]) -> type[Packed]:
    return batch_type._inner_type


def wrap(batch_type: type[B], packed: Packed) -> B:
    batch = object.__new__(batch_type)
    batch._inner = packed
    return batch


def join(batch_type: type[B], batches: Iterable[B]) -> B:
    return wrap(batch_type, batch_type._inner_type.join([batch._inner for batch in batches]))
