"""Many walk grids in numpy arrays."""

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.model.batch import Batch
from fastbfs.model.packed import Packed
from fastbfs.walk import text as text_kernels
from fastbfs.walk.grid import SYNTAX, Grid
from fastbfs.walk.packed import COLS, POOL_SLACK, RECORD_WORDS, ROWS, extent_of


class PackedGrids(Packed):
    RECORD_WORDS = RECORD_WORDS
    POOL_TYPE = np.int8
    POOL_SLACK = POOL_SLACK

    def sizes(self) -> tuple[Words, Words]:
        return self.records[:, ROWS], self.records[:, COLS]

    def extents(self) -> Words:
        return extent_of(*self.sizes())

    @staticmethod
    def read_clean(text: Bytes, stop: int, report: Words) -> tuple[Table, Bytes]:
        records = np.empty((len(text) // text_kernels.SHORTEST_TEXT, RECORD_WORDS), np.int64)
        pool = np.empty(3 * len(text) + POOL_SLACK, np.int8)  # a grid of one row gains two rows of walls
        return records[: text_kernels.scan(text, stop, records, pool, report)], pool

    def write(self, text: Bytes, ends: Words) -> int:
        return text_kernels.write(self.records, self.pool, text, ends)

    @staticmethod
    def area_of(record: list[int]) -> int:
        return record[ROWS] * record[COLS]


class Grids(Batch[Grid]):
    """An immutable sequence of grids of any sizes, at about a byte a cell."""

    _syntax = SYNTAX
    _inner_type = PackedGrids


batch_type = Grids
