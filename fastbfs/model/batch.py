"""Many puzzles of one kind in two numpy arrays, with no Python object for each.

`_records` has a row of words per puzzle. What does not fit there lies in `_pool`, and the record's first
word is then its index. Batches never change, so a selection shares its parent's pool.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.threads import weighed_ranges
from fastbfs.jit.ascii import LAST_START, LINES_BEFORE_LAST, LONGEST_HEADER, POOL_USED, SLACK
from fastbfs.jit.kernel import Bytes, Words
from fastbfs.model.syntax import Puzzle, Syntax

if TYPE_CHECKING:
    from numpy.typing import NDArray

P = TypeVar("P", bound=Puzzle, covariant=True)

CELLS_AT_ONCE = 2**22
SHOWN_IN_A_NOTEBOOK = 4
PADDING = bytes(SLACK + LONGEST_HEADER)


class CleanStretch(NamedTuple):
    batch: Batch[Any]
    bytes_before_last: int
    lines_before_last: int


class Batch(ABC, Generic[P]):
    _syntax: ClassVar[Syntax]
    _RECORD_WORDS: ClassVar[int]
    _POOL_TYPE: ClassVar[type[np.signedinteger[Any]]]
    _POOL_SLACK: ClassVar[int]  # elements after the last puzzle that kernels may read
    _records: Words
    _pool: NDArray[Any]

    def __init__(self, puzzles: Iterable[P] = ()) -> None:
        """A batch of single puzzles."""
        texts = []
        for puzzle in puzzles:
            if not isinstance(puzzle, self._syntax.plain):
                wanted = f"{self._syntax.name}.{self._syntax.plain.__name__}"
                raise TypeError(f"expected a {wanted}, not {type(puzzle).__name__}")
            texts.append(str(puzzle).encode())
        count, text = len(texts), b"".join([*texts, PADDING])
        del texts
        batch = self._scan(text).batch
        if len(batch) != count:
            raise InputError(f"{self._syntax.noun} {len(batch)} is not valid")
        self._records, self._pool = batch._records, batch._pool

    @abstractmethod
    def _sizes(self) -> tuple[Words, Words]:
        """The rows and the columns of each puzzle."""

    @abstractmethod
    def _extents(self) -> Words:
        """How many elements of the pool each puzzle has."""

    @staticmethod
    @abstractmethod
    def _read_clean(text: Bytes, report: Words) -> tuple[Words, NDArray[Any]]:
        """Records and pool for the clean puzzles at the start of `text`, as far as SLACK before its end."""

    @abstractmethod
    def _write(self, text: Bytes, ends: Words) -> int:
        """Write the judge text and where each puzzle ends in it. Returns its length."""

    @classmethod
    def _of(cls, records: Words, pool: NDArray[Any] | None = None) -> Self:
        batch = object.__new__(cls)
        batch._records = np.ascontiguousarray(records)
        batch._pool = np.zeros(cls._POOL_SLACK, cls._POOL_TYPE) if pool is None else pool
        return batch

    @classmethod
    def _scan(cls, text: Any) -> CleanStretch:
        report = np.zeros(3, np.int64)
        records, pool = cls._read_clean(np.frombuffer(text, np.int8), report)
        batch = cls._of(records, pool[: report[POOL_USED] + cls._POOL_SLACK] if report[POOL_USED] else None)
        return CleanStretch(batch, int(report[LAST_START]), int(report[LINES_BEFORE_LAST]))

    @classmethod
    def _join(cls, batches: list[Self]) -> Self:
        """One batch with a pool of its own, which holds nothing more than it needs."""
        records = np.concatenate([np.empty((0, cls._RECORD_WORDS), np.int64), *(b._records for b in batches)])
        pieces, first, used = [], 0, 0
        for batch in batches:
            if len(batch._pool) > cls._POOL_SLACK and (extents := batch._extents()).any():
                holders = np.flatnonzero(extents)
                starts, extents = batch._records[holders, 0], extents[holders]
                records[first + holders, 0] = used + np.cumsum(extents) - extents
                # Puzzles that lie side by side are copied as one piece.
                stops = starts + extents
                breaks = np.flatnonzero(starts[1:] != stops[:-1])
                runs = zip(starts[np.r_[0, breaks + 1]], stops[np.r_[breaks, -1]], strict=True)
                pieces += [batch._pool[start:stop] for start, stop in runs]
                used += int(extents.sum())
            first += len(batch)
        return cls._of(records, np.concatenate([*pieces, np.zeros(cls._POOL_SLACK, cls._POOL_TYPE)]))

    def _areas(self) -> Words:
        rows, cols = self._sizes()
        return rows * cols

    def _portions(self, cells: int = CELLS_AT_ONCE) -> Iterator[Self]:
        """Consecutive slices of about `cells` cells."""
        return (self[start:stop] for start, stop in weighed_ranges(self._areas(), cells))

    def _text(self) -> tuple[Bytes, Words]:
        """The judge text, and where each puzzle ends in it."""
        rows, cols = self._sizes()
        text = np.empty(int((rows * (cols + 1)).sum()) + len(self) * LONGEST_HEADER + SLACK, np.int8)
        ends = np.empty(len(self), np.int64)
        return text[: self._write(text, ends)], ends

    def to_text(self) -> str:
        """The judge text of every puzzle."""
        return "".join(str(portion._text()[0].data, "ascii") for portion in self._portions())

    def to_array(self) -> NDArray[np.uint8]:
        """The cells as (count, rows, columns) ASCII codes. All puzzles must have one size."""
        if not len(self):
            return np.empty((0, 0, 0), np.uint8)
        heights, widths = self._sizes()
        rows, cols = heights[0], widths[0]
        if len(others := np.flatnonzero((heights != rows) | (widths != cols))):
            other = f"{heights[others[0]]}x{widths[others[0]]} at index {others[0]}"
            raise InputError(f"an array holds one size, and this batch has {rows}x{cols} and {other}")
        parts = []
        for portion in self._portions():
            text, ends = portion._text()
            bodies = np.lib.stride_tricks.sliding_window_view(text, rows * (cols + 1))[
                ends - rows * (cols + 1)
            ]
            parts.append(bodies.reshape(-1, rows, cols + 1)[:, :, :cols])
        return np.ascontiguousarray(np.concatenate(parts)).view(np.uint8)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[P]:
        for portion in self._portions(2**16):
            lines = str(portion._text()[0].data, "ascii").split("\n")
            at = 0
            for _ in range(len(portion)):
                rows, _, *extras = map(int, lines[at].split())
                yield self._syntax.plain._trusted(lines[at + 1 : at + 1 + rows], extras)  # type: ignore[misc]
                at += 1 + rows

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> P: ...
    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> P | Self:
        if isinstance(index, slice):
            return self._of(self._records[index], self._pool)
        chosen = np.asarray(index)
        chosen = chosen.astype(np.int64) if chosen.shape == (0,) else chosen
        if (
            isinstance(index, tuple)
            or chosen.ndim > 1
            or chosen.dtype.kind not in ("iub" if chosen.ndim else "iu")
        ):
            raise TypeError(
                "a batch is indexed by an integer, a slice, or a flat array of integers or booleans"
            )
        selection = self._of(self._records[chosen.reshape(-1)], self._pool)
        return selection if chosen.ndim else next(iter(selection))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and len(self) == len(other) and self.to_text() == other.to_text()

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        compact = self._join([self])
        return self._of, (compact._records, compact._pool)

    def __repr__(self) -> str:
        return f"<{self._syntax.name}.{type(self).__name__} of {len(self):,}>"

    def _repr_html_(self) -> str:
        pictures = "".join(puzzle._repr_svg_() for puzzle in self[:SHOWN_IN_A_NOTEBOOK])
        return f"<p>{repr(self)[1:-1]}</p>{pictures}"
