"""Many tilt boards in numpy arrays."""

import math
from typing import Any

import numpy as np

from fastbfs.core.checks import Limit, limit_as_named
from fastbfs.jit.arrays import Bytes, Spares, Table, Words, scratch
from fastbfs.model.batch import Batch
from fastbfs.model.packed import Packed
from fastbfs.tilt import features, text as text_kernels
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.packed import METADATA, SPARE_ROWS, is_small, size_of

# Room for the boards of any window of text. Allocating so much for each one would hold the GIL for long.
SCANNED: Spares[Any] = Spares(lambda: scratch((2**22, 2), np.int64))


class PackedBoards(Packed):
    RECORD_WORDS = 2
    POOL_TYPE = np.int64
    POOL_SLACK = SPARE_ROWS
    PLANES = features.PLANES

    def sizes(self) -> tuple[Words, Words]:
        return size_of(self.records[:, METADATA])

    def extents(self) -> Words:
        rows, cols = self.sizes()
        return np.where(is_small(rows, cols), 0, rows)

    @staticmethod
    def read_clean(text: Bytes, stop: int, report: Words) -> tuple[Table, Words]:
        pool = np.empty(0, np.int64)
        most = len(text) // text_kernels.SHORTEST_TEXT
        with SCANNED.borrow() as spare:
            records = spare if most <= len(spare) else np.empty((most, 2), np.int64)
            if (count := text_kernels.scan(text, stop, records, pool, report)) == text_kernels.NEEDS_POOL:
                pool = np.empty(len(text) // (text_kernels.SHORTEST_SIDE + 1) + SPARE_ROWS, np.int64)
                count = text_kernels.scan(text, stop, records, pool, report)
            return records[:count].copy() if records is spare else records[:count], pool

    def write(self, text: Bytes, ends: Words) -> int:
        return text_kernels.write(self.records, self.pool, text, ends)

    def write_cells(self, cells: Bytes) -> int:
        return text_kernels.write_cells(self.records, self.pool, cells)

    def write_fingerprints(self, with_starts: bool, found: Words) -> None:
        features.write_fingerprints(self.records, self.pool, with_starts, found, np.empty((2, 64), np.int64))

    def write_planes(self, planes: Bytes, count: int) -> None:
        features.write_planes(self.records, self.pool, planes, count)

    @staticmethod
    def area_of(record: list[int]) -> int:
        return math.prod(size_of(record[METADATA]))


class Boards(Batch[Board]):
    """An immutable sequence of boards of any sizes; one of up to 10x10 takes 16 bytes."""

    _syntax = SYNTAX
    _inner_type = PackedBoards

    @property
    def limit(self) -> Limit:
        """The most tilts when none is named: a number, None for no limit, or "auto" for the judge's rule."""
        return limit_as_named(self._limit)

    def __repr__(self) -> str:
        limit = "" if self.limit == "auto" else f", limit={self.limit}"
        return f"<tilt.Boards of {len(self):,}{limit}>"
