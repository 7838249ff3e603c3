"""Many walk grids in numpy arrays."""

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.packed import Packed
from fastbfs.walk import features, text as text_kernels
from fastbfs.walk.grid import SYNTAX, Grid
from fastbfs.walk.packed import COLS, RECORD_WORDS, ROWS, SPARE_CELLS, K, extent_of


class PackedGrids(Packed):
    RECORD_WORDS = RECORD_WORDS
    POOL_TYPE = np.int8
    POOL_SLACK = SPARE_CELLS
    PLANES = features.PLANES

    def sizes(self) -> tuple[Words, Words]:
        return self.records[:, ROWS], self.records[:, COLS]

    def extents(self) -> Words:
        return extent_of(*self.sizes())

    @staticmethod
    def read_clean(text: Bytes, stop: int, report: Words) -> tuple[Table, Bytes]:
        records = np.empty((len(text) // text_kernels.SHORTEST_TEXT, RECORD_WORDS), np.int64)
        pool = np.empty(3 * len(text) + SPARE_CELLS, np.int8)  # a grid of one row gains two rows of walls
        return records[: text_kernels.scan(text, stop, records, pool, report)], pool

    def write(self, text: Bytes, ends: Words) -> int:
        return text_kernels.write(self.records, self.pool, text, ends)

    def write_cells(self, cells: Bytes) -> int:
        return text_kernels.write_cells(self.records, self.pool, cells)

    def write_fingerprints(self, with_starts: bool, found: Words) -> None:
        features.write_fingerprints(self.records, self.pool, with_starts, found, features.weights())

    def write_planes(self, planes: Bytes, count: int) -> None:
        has_room = len(planes) >= len(self) * count * features.LANES
        roomy = planes if has_room else np.empty(len(planes) + features.LANES, np.int8)
        features.write_planes(self.records, self.pool, roomy, count)
        if not has_room:
            planes[:] = roomy[: len(planes)]

    @staticmethod
    def area_of(record: list[int]) -> int:
        return record[ROWS] * record[COLS]


class Grids(Batch[Grid]):
    """An immutable sequence of grids of any sizes, at about a byte a cell."""

    _syntax = SYNTAX
    _inner_type = PackedGrids

    @property
    def k(self) -> Words:
        """Each grid's K."""
        return inner(self).records[:, K].copy()
