"""A batch as users see it. The rest of the package reaches its arrays through `inner` and `wrap`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from fastbfs.core.checks import BY_SIZE
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.jit.arrays import Integers, Table
from fastbfs.model.packed import TEXT_END, Packed, Pixels, loosest_limit
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, check_type, syntax_of, trusted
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
        texts = []
        limits = []
        wanted = PUZZLE_TYPES[self._syntax]
        for puzzle in puzzles:
            check_type(puzzle, wanted)
            texts.append(str(puzzle).encode())
            limits.append(puzzle._limit)
        count = len(texts)
        text = b"".join([*texts, TEXT_END])
        del texts
        self._inner = self._inner_type.scan(text)[0]
        if len(self) != count:
            raise InputError(f"{self._syntax.noun} {len(self)} is not valid")
        if set(limits) - {BY_SIZE}:
            parts = [self._inner[np.equal(limits, limit)].under_limit(limit) for limit in set(limits)]
            self._inner.limit = loosest_limit(parts)

    @property
    def _limit(self) -> int:
        return self._inner.limit

    @classmethod
    def _of(cls, records: Table, pool: Integers, limit: int) -> Self:
        """Pickles call this."""
        return wrap(cls, cls._inner_type(records, pool, limit))

    def to_text(self) -> str:
        """The judge text of every puzzle."""
        return "".join(str(portion.text()[0].data, "ascii") for portion in self._inner.portions())

    def to_arrow(self) -> Any:
        """Each puzzle's judge text, as a pyarrow array of large_string."""
        pa = require("pyarrow", "datasets")
        text, ends = self._inner.text()
        buffers = [None, pa.py_buffer(np.concatenate([[0], ends])), pa.py_buffer(text)]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def to_array(self) -> Pixels:
        """The cells as (count, rows, columns) ASCII codes. All puzzles must have one size."""
        return self._inner.cells()

    def to_planes(self, out: Pixels | None = None) -> Pixels:
        """The puzzles as uint8 [count, planes, rows, columns], for a network. All must have one size."""
        shape = len(self), self._inner.PLANES, *self._inner.only_size()
        if out is None:
            out = np.empty(shape, np.uint8)
        else:
            _check_room(out, shape)
        planes = out if out.flags.c_contiguous else np.empty(shape, np.uint8)
        self._inner.write_planes(planes.reshape(-1).view(np.int8), shape[1])
        if planes is not out:
            out[...] = planes
        return out

    def __len__(self) -> int:
        return len(self._inner.records)

    def __iter__(self) -> Iterator[P]:
        for portion in self._inner.portions(2**16):
            lines = str(portion.text()[0].data, "ascii").split("\n")
            at = 0
            for _ in range(len(portion)):
                rows, _, *extras = map(int, lines[at].split())
                yield trusted(self._syntax, lines[at + 1 : at + 1 + rows], extras, self._inner.limit)
                at += 1 + rows

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> P: ...
    @overload
    def __getitem__(self, index: slice | list[int] | np.ndarray) -> Self: ...
    def __getitem__(self, index: int | np.integer[Any] | slice | list[int] | np.ndarray) -> P | Self:
        if isinstance(index, slice):
            return wrap(type(self), self._inner[index])
        if type(index) is int:  # the usual case, without the cost of the checks below
            return self._one(index)
        chosen = np.asarray(index)
        chosen = chosen.astype(np.int64) if chosen.shape == (0,) else chosen
        kinds = "iub" if chosen.ndim else "iu"
        if isinstance(index, tuple) or chosen.ndim > 1 or chosen.dtype.kind not in kinds:
            forms = "an integer, a slice, or a flat array of integers or booleans"
            raise TypeError(f"a batch is indexed by {forms}")
        return wrap(type(self), self._inner[chosen]) if chosen.ndim else self._one(int(chosen))

    def _one(self, index: int) -> P:
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no index {index} in a batch of {len(self)}")
        header, *rows = self._inner.text_of(index).splitlines()
        return trusted(self._syntax, rows, map(int, header.split()[2:]), self._inner.limit)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and len(self) == len(other) and self.to_text() == other.to_text()

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[object, ...]:
        compact = self._inner.join([self._inner])
        return self._of, (compact.records, compact.pool, compact.limit)

    def __repr__(self) -> str:
        return f"<{self._syntax.name}.{type(self).__name__} of {len(self):,}>"

    def _repr_html_(self) -> str:
        pictures = "".join(puzzle._repr_svg_() for puzzle in self[:SHOWN_IN_A_NOTEBOOK])
        return f"<p>{repr(self)[1:-1]}</p>{pictures}"


def _check_room(out: Any, shape: tuple[int, ...]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != np.uint8:
        raise TypeError(f"out must be an array of uint8, not of {getattr(out, 'dtype', type(out).__name__)}")
    are_both_empty = out.shape[:1] == shape[:1] == (0,)  # an empty batch has no size
    if not out.flags.writeable or (out.shape != shape and not are_both_empty):
        raise InputError(f"out must be writable and have the shape {shape}, not {out.shape}")


def inner(batch: Batch[Puzzle]) -> Packed:
    return batch._inner


def inner_type(batch_type: type[Batch[Puzzle]]) -> type[Packed]:
    return batch_type._inner_type


def wrap(batch_type: type[B], packed: Packed) -> B:
    batch = object.__new__(batch_type)
    batch._inner = packed
    return batch


def with_limit(batch: B, limit: int) -> B:
    """The same puzzles, carrying that limit."""
    return wrap(type(batch), batch._inner.under_limit(limit))


def join(batch_type: type[B], batches: Iterable[B]) -> B:
    return wrap(batch_type, batch_type._inner_type.join([batch._inner for batch in batches]))


def as_batch(batch_type: type[B], puzzles: object) -> B:
    """A batch as it is, or a batch of one puzzle or of a list of them."""
    if isinstance(puzzles, batch_type):
        return puzzles
    if isinstance(puzzles, Puzzle):
        return batch_type([puzzles])
    if isinstance(puzzles, str | bytes | np.ndarray | Batch) or not isinstance(puzzles, Iterable):
        name = syntax_of(batch_type).name
        raise TypeError(
            f"expected {name}.{batch_type.__name__}, not {type(puzzles).__name__}: "
            f"{name}.parse, read and from_array make them"
        )
    return batch_type(puzzles)


def concatenate(batch_type: type[B], batches: Iterable[object]) -> B:
    return join(batch_type, [as_batch(batch_type, batch) for batch in batches])
