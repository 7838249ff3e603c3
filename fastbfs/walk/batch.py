"""Many walk grids in numpy arrays."""

import numpy as np

from fastbfs.jit.kernel import Bytes, Words
from fastbfs.model.batch import Batch
from fastbfs.walk import text as text_kernels
from fastbfs.walk.grid import SYNTAX, Grid
from fastbfs.walk.packed import COLS, POOL_SLACK, RECORD_WORDS, ROWS, extent_of


class Grids(Batch[Grid]):
    """An immutable sequence of grids of any sizes, at about a byte a cell."""

    _syntax = SYNTAX
    _RECORD_WORDS = RECORD_WORDS
    _POOL_TYPE = np.int8
    _POOL_SLACK = POOL_SLACK

    def _sizes(self) -> tuple[Words, Words]:
        return self._records[:, ROWS], self._records[:, COLS]

    def _extents(self) -> Words:
        return extent_of(*self._sizes())

    @staticmethod
    def _read_clean(text: Bytes, report: Words) -> tuple[Words, Bytes]:
        records = np.empty((len(text) // text_kernels.SHORTEST_TEXT, RECORD_WORDS), np.int64)
        pool = np.empty(3 * len(text) + POOL_SLACK, np.int8)  # a grid of one row gains two rows of walls
        return records[: text_kernels.scan(text, records, pool, report)], pool

    def _write(self, text: Bytes, ends: Words) -> int:
        return text_kernels.write(self._records, self._pool, text, ends)


batch_type = Grids
