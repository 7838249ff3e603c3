"""Sharing grids out to threads and kernels. Arguments here have been checked."""

import numpy as np

from fastbfs.core.threads import run_ranges, weighed_ranges
from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.model.batch import inner
from fastbfs.model.moves import PackedPaths
from fastbfs.walk.batch import Grids
from fastbfs.walk.grid import Grid
from fastbfs.walk.packed import extent_of
from fastbfs.walk.search import distances as spreading, hadlock

STRIPS_PER_TASK = 2**15
# Above this many cells, one grid can take long enough to keep Ctrl-C waiting.
SLOW_CELLS = 2**21


def answers(grids: Grids, limit: int, threads: int | None) -> Ints:
    """A walk has no move limit; the argument is there because the tools pass one to every puzzle."""
    return _search(grids, np.empty(0, np.int64), np.empty(0, np.int8), threads)


def paths(grids: Grids, limit: int, threads: int | None) -> PackedPaths:
    lengths = answers(grids, limit, threads)
    found = PackedPaths(lengths, np.empty(np.maximum(lengths, 0).sum(), np.int8))
    solvable = found.answers > 0
    _search(grids[solvable], found.ends[solvable], found.letters, threads)
    return found


def _search(grids: Grids, ends: Words, letters: Bytes, threads: int | None) -> Ints:
    found, strips = np.empty(len(grids), np.int32), hadlock.strips_in(*inner(grids).sizes())

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = slice(start, stop)
        space = hadlock.workspace(int(strips[part].max()), tracing=len(ends) > 0)
        hadlock.search(
            inner(grids).records[part], inner(grids).pool, found[part], ends[part], letters, cancel, *space
        )

    run_ranges(
        work, weighed_ranges(strips, STRIPS_PER_TASK), threads, slow=64 * strips.max(initial=0) > SLOW_CELLS
    )
    return found


def distances(grid: Grid) -> Ints:
    batch, (rows, cols) = Grids([grid]), grid.size
    space = spreading.levels_for(extent_of(rows, cols))

    def work(_start: int, _stop: int, cancel: Bytes) -> None:
        spreading.write_distances(inner(batch).records[0], inner(batch).pool, cancel, space)

    run_ranges(work, [(0, 1)], 1, slow=rows * cols > SLOW_CELLS)
    return space.steps.reshape(rows + 2, cols + 1)[1:-1, :-1].copy()
