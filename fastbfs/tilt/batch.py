"""Many tilt boards in numpy arrays."""

import numpy as np

from fastbfs.jit.kernel import Bytes, Words
from fastbfs.model.batch import Batch
from fastbfs.tilt import text as text_kernels
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.packed import FACTS, is_small, size_of


class Boards(Batch[Board]):
    """An immutable sequence of boards of any sizes; one of up to 10x10 takes 16 bytes."""

    _syntax = SYNTAX
    _RECORD_WORDS = 2
    _POOL_TYPE = np.int64
    _POOL_SLACK = 0

    def _sizes(self) -> tuple[Words, Words]:
        return size_of(self._records[:, FACTS])

    def _extents(self) -> Words:
        rows, cols = self._sizes()
        return np.where(is_small(rows, cols), 0, rows)

    @staticmethod
    def _read_clean(text: Bytes, report: Words) -> tuple[Words, Words]:
        records = np.empty((len(text) // text_kernels.SHORTEST_TEXT, 2), np.int64)
        pool = np.empty(len(text) // (text_kernels.SHORTEST_SIDE + 1), np.int64)
        return records[: text_kernels.scan(text, records, pool, report)], pool

    def _write(self, text: Bytes, ends: Words) -> int:
        return text_kernels.write(self._records, self._pool, text, ends)


batch_type = Boards
