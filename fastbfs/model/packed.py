"""The inner view of a batch: many puzzles of one kind in two numpy arrays.

`records` has a row of words for each puzzle. What does not fit there lies in `pool`, and the record's first
word is then its index. Nothing here ever changes, so a selection shares its parent's pool. Each puzzle has a
subclass, and a module `packed` that says what the words mean.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, has_judges_limit
from fastbfs.core.errors import MixedSizesError
from fastbfs.jit.arrays import Bytes, Integers, Table, Words
from fastbfs.jit.ascii import LAST_START, LINES_BEFORE_LAST, LONGEST_HEADER, POOL_USED, TEXT_SLACK
from fastbfs.jit.ranges import Range, even_ranges, run_ranges, weighed_ranges

CELLS_AT_ONCE = 2**22
TEXT_END = bytes(TEXT_SLACK + LONGEST_HEADER)  # put after a text, it lets a kernel read the last puzzle too

Fingerprints: TypeAlias = np.ndarray[Any, np.dtype[np.uint64]]
Pixels: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]
Selection: TypeAlias = slice | np.ndarray


class Packed(ABC):
    RECORD_WORDS: ClassVar[int]
    POOL_TYPE: ClassVar[type[np.signedinteger[Any]]]
    PLANES: ClassVar[int]
    POOL_SLACK: ClassVar[int]  # elements after the last puzzle that kernels may read

    def __init__(self, records: Table, pool: Integers | None = None, limit: int = BY_SIZE) -> None:
        self.limit = limit  # the move limit that the puzzles were made under
        self.records = np.ascontiguousarray(records)
        self.pool: np.ndarray = np.zeros(self.POOL_SLACK, self.POOL_TYPE) if pool is None else pool

    @abstractmethod
    def sizes(self) -> tuple[Words, Words]:
        """The rows and the columns of each puzzle."""

    @abstractmethod
    def extents(self) -> Words:
        """How many elements of the pool each puzzle has."""

    @staticmethod
    @abstractmethod
    def read_clean(text: Bytes, stop: int, report: Words) -> tuple[Table, Integers]:
        """Records and pool for the first clean puzzles of `text`, short of its last TEXT_SLACK."""

    @abstractmethod
    def write(self, text: Bytes, ends: Words) -> int:
        """Write the judge text and where each puzzle ends in it. Returns its length."""

    @abstractmethod
    def write_cells(self, cells: Bytes) -> int:
        """Write the puzzles, up to one that differs in size from the first. Returns how many."""

    @staticmethod
    @abstractmethod
    def area_of(record: list[int]) -> int:
        """The cells of one puzzle, without numpy's cost for a call."""

    @abstractmethod
    def write_fingerprints(self, with_starts: bool, found: Words) -> None: ...

    @abstractmethod
    def write_planes(self, planes: Bytes, count: int) -> None:
        """Write `count` planes for each puzzle: its PLANES, and then zeros. All have one size."""

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, selection: Selection) -> Self:
        if isinstance(selection, np.ndarray) and selection.dtype == np.intp:
            taken = self.records.take(selection, axis=0)  # several times quicker than indexing
            return type(self)(taken, self.pool, self.limit)
        return type(self)(self.records[selection], self.pool, self.limit)

    def under_limit(self, limit: int) -> Self:
        return type(self)(self.records, self.pool, limit)

    @classmethod
    def scan(cls, text: bytes | memoryview, stop: int | None = None) -> tuple[Self, int, int]:
        """The clean puzzles at the start of `text`, and the bytes and the lines before the last of them.

        The first that starts after `stop` is the last.
        """
        report = np.zeros(3, np.int64)
        stop = len(text) if stop is None else stop
        records, pool = cls.read_clean(np.frombuffer(text, np.int8), stop, report)
        packed = cls(records, pool[: report[POOL_USED] + cls.POOL_SLACK] if report[POOL_USED] else None)
        return packed, int(report[LAST_START]), int(report[LINES_BEFORE_LAST])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """All the parts, with a pool of their own that holds nothing more than they need."""
        no_records = np.empty((0, cls.RECORD_WORDS), np.int64)
        records = np.concatenate([no_records, *(part.records for part in parts)])
        pieces = []
        first = 0
        used = 0
        for part in parts:
            if part.has_pool() and (extents := part.extents()).any():
                holders = np.flatnonzero(extents)
                starts = part.records[holders, 0]
                extents = extents[holders]
                records[first + holders, 0] = used + np.cumsum(extents) - extents
                # Puzzles that lie side by side are copied as one piece.
                stops = starts + extents
                breaks = np.flatnonzero(starts[1:] != stops[:-1])
                runs = zip(starts[np.r_[0, breaks + 1]], stops[np.r_[breaks, -1]], strict=True)
                pieces += [part.pool[start:stop] for start, stop in runs]
                used += int(extents.sum())
            first += len(part)
        pool = np.concatenate([*pieces, np.zeros(cls.POOL_SLACK, cls.POOL_TYPE)])
        return cls(records, pool, loosest_limit(parts))

    def has_pool(self) -> bool:
        return len(self.pool) > self.POOL_SLACK

    def areas(self) -> Words:
        rows, cols = self.sizes()
        return rows * cols

    def only_size(self) -> tuple[int, int]:
        """The size that all puzzles must share to fit in an array; (0, 0) where there is none."""
        heights, widths = self.sizes()
        rows, cols = (int(heights[0]), int(widths[0])) if len(self) else (0, 0)
        if len(others := np.flatnonzero((heights != rows) | (widths != cols))):
            other = f"{heights[others[0]]}x{widths[others[0]]} at index {others[0]}"
            raise MixedSizesError(f"an array holds one size, and this batch has {rows}x{cols} and {other}")
        return rows, cols

    def ranges(self) -> list[Range]:
        """Shares of the work for threads, each small enough to stay in the cache."""
        if self.has_pool():
            return weighed_ranges(self.areas(), CELLS_AT_ONCE // 4)
        return even_ranges(len(self), CELLS_AT_ONCE // 256)

    def portions(self, cells: int = CELLS_AT_ONCE) -> Iterator[Self]:
        """Consecutive slices of about `cells` cells."""
        return (self[start:stop] for start, stop in weighed_ranges(self.areas(), cells))

    def fingerprints(self, with_starts: bool, threads: int | None) -> Fingerprints:
        found = np.empty(len(self), np.int64)

        def work(start: int, stop: int, _: Bytes) -> None:
            self[start:stop].write_fingerprints(with_starts, found[start:stop])

        run_ranges(work, self.ranges(), threads)
        return found.view(np.uint64)

    def cells(self) -> Pixels:
        """As (count, rows, columns) ASCII codes."""
        shape = len(self), *self[:1].only_size()
        cells = np.empty(math.prod(shape) + TEXT_SLACK, np.int8)
        if len(self) and self.write_cells(cells) < len(self):
            self.only_size()  # raises, and names the puzzle
        return cells[:-TEXT_SLACK].view(np.uint8).reshape(shape)

    def text(self) -> tuple[Bytes, Words]:
        """The judge text, and where each puzzle ends in it."""
        rows, cols = self.sizes()
        text = np.empty(int((rows * (cols + 1)).sum()) + len(self) * LONGEST_HEADER + TEXT_SLACK, np.int8)
        ends = np.empty(len(self), np.int64)
        return text[: self.write(text, ends)], ends

    def text_of(self, index: int) -> str:
        """The judge text of one puzzle."""
        record = self.records[index]
        text = np.empty(2 * self.area_of(record.tolist()) + LONGEST_HEADER + TEXT_SLACK, np.int8)
        size = type(self)(record[None], self.pool).write(text, np.empty(1, np.int64))
        return str(text.data[:size], "ascii")


def loosest_limit(parts: Sequence[Packed]) -> int:
    """The least limit that allows each puzzle as many moves as its own does. An empty part has no say."""
    parts = [part for part in parts if len(part)] or parts
    largest = max((part.limit for part in parts), default=BY_SIZE)
    by_size = [part for part in parts if part.limit == BY_SIZE]
    if by_size and largest <= JUDGE_LIMIT:
        return BY_SIZE
    is_any_unlimited = any(not has_judges_limit(*part.sizes()).all() for part in by_size)
    return NO_LIMIT if is_any_unlimited else largest
