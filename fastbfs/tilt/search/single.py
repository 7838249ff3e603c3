"""One small board, straight from its rows: a kernel call and nothing more."""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Ints, Spares, Table, Text, Workspace, scratch
from fastbfs.jit.kernel import kernel
from fastbfs.tilt.packed import METADATA, WALLS
from fastbfs.tilt.search.states import FIRST_CAPACITY, Waves, waves_for
from fastbfs.tilt.search.waves import search_small
from fastbfs.tilt.text import scan_small


@dataclass(frozen=True)
class Single(Workspace):
    record: Table
    answer: Ints
    waves: Waves


SINGLES = Spares(lambda: Single(scratch((1, 2), np.int64), scratch(1, np.int32), waves_for(FIRST_CAPACITY)))


@kernel
def search_text(text: Text, rows: int, cols: int, limit: int, tracing: int, space: Single) -> int:
    space.record[0, WALLS], space.record[0, METADATA] = scan_small(text, 0, rows, cols, 1)
    no_pool = space.waves.lines
    search_small(space.record, no_pool, limit, tracing, space.answer, space.waves)
    return space.answer[0]
