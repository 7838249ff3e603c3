"""Sharing grids out to threads and kernels. Arguments here have been checked."""

import numpy as np

from fastbfs.core.threads import run_ranges, weighed_ranges
from fastbfs.jit.kernel import Bytes, Ints, Words
from fastbfs.model.moves import Paths
from fastbfs.walk.batch import Grids
from fastbfs.walk.grid import Grid
from fastbfs.walk.packed import extent_of
from fastbfs.walk.search import distances as spreading
from fastbfs.walk.search import hadlock

STRIPS_A_TASK = 2**15
# Above this many cells, one grid can take long enough to keep Ctrl-C waiting.
SLOW_CELLS = 2**21


def answers(grids: Grids, limit: int, threads: int | None) -> Ints:
    """A walk has no move limit; the argument is there because the tools pass one to every puzzle."""
    return _search(grids, np.empty(0, np.int64), np.empty(0, np.int8), threads)


def paths(grids: Grids, limit: int, threads: int | None) -> Paths:
    found = Paths(answers(grids, limit, threads))
    solvable = found._answers > 0
    _search(grids[solvable], found._ends[solvable], found._letters, threads)
    return found


def _search(grids: Grids, ends: Words, letters: Bytes, threads: int | None) -> Ints:
    found, strips = np.empty(len(grids), np.int32), hadlock.strips_in(*grids._sizes())

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = slice(start, stop)
        space = hadlock.workspace(int(strips[part].max()), tracing=len(ends) > 0)
        hadlock.search(grids._records[part], grids._pool, found[part], ends[part], letters, cancel, *space)

    run_ranges(
        work, weighed_ranges(strips, STRIPS_A_TASK), threads, slow=64 * strips.max(initial=0) > SLOW_CELLS
    )
    return found


def distances(grid: Grid) -> Ints:
    batch, (rows, cols) = Grids([grid]), grid.size
    steps, seen, queues = spreading.workspace(extent_of(rows, cols))

    def work(_start: int, _stop: int, cancel: Bytes) -> None:
        spreading.write_distances(batch._records[0], batch._pool, cancel, steps, seen, queues)

    run_ranges(work, [(0, 1)], 1, slow=rows * cols > SLOW_CELLS)
    return steps.reshape(rows + 2, cols + 1)[1:-1, :-1].copy()
