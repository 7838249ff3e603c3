"""Which kernel gets which boards, on which threads. Arguments here have been checked."""

import threading

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.threads import even_ranges, run_ranges, weighed_ranges
from fastbfs.jit.arrays import Bytes, Ints, Words, scratch
from fastbfs.jit.ascii import SLACK
from fastbfs.model.batch import inner, wrap
from fastbfs.model.moves import PackedPaths
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.board import Board
from fastbfs.tilt.packed import is_small
from fastbfs.tilt.search import large as general, paths as tracing, retrograde, step as rolling, waves
from fastbfs.tilt.search.retrograde import own_analysis

SMALL_BOARDS_PER_TASK = 8192
LARGE_CELLS_PER_TASK = 2**15
# Above this area, the states of one board can take long enough to keep Ctrl-C waiting.
SLOW_AREA = 400


class Workspaces(threading.local):
    """Kept for each thread, because making them again would take a good part of a short search."""

    def __init__(self) -> None:
        self.waves = waves.workspace()


_own = Workspaces()


def answers(boards: Boards, limit: int, threads: int | None) -> Ints:
    found = np.empty(len(boards), np.int32)
    passed_over = []

    def work(start: int, stop: int, _: Bytes) -> None:
        passed_over.append(
            waves.search(inner(boards).records[start:stop], limit, found[start:stop], *_own.waves)
        )

    run_ranges(work, even_ranges(len(boards), SMALL_BOARDS_PER_TASK), threads)
    if any(passed_over):
        large = np.flatnonzero(inner(boards).extents())
        found[large] = _search_large(
            boards[large], limit, np.empty(0, np.int64), np.empty(0, np.int8), threads
        )
    return found


def paths(boards: Boards, limit: int, threads: int | None) -> PackedPaths:
    lengths = answers(boards, limit, threads)
    found = PackedPaths(lengths, np.empty(np.maximum(lengths, 0).sum(), np.int8))
    lengths, ends, letters = found.answers, found.ends, found.letters

    def work(start: int, stop: int, _: Bytes) -> None:
        part = slice(start, stop)
        tracing.trace(inner(boards).records[part], lengths[part], ends[part], letters, *tracing.workspace())

    run_ranges(work, even_ranges(len(boards), SMALL_BOARDS_PER_TASK), threads)
    if len(inner(boards).pool):
        large = np.flatnonzero((inner(boards).extents() > 0) & (lengths > 0))
        _search_large(boards[large], NO_LIMIT, ends[large], letters, threads)
    return found


def _search_large(boards: Boards, limit: int, ends: Words, letters: Bytes, threads: int | None) -> Ints:
    found, areas = np.empty(len(boards), np.int32), inner(boards).areas()

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = slice(start, stop)
        space = general.workspace(int(areas[part].max()))
        general.search(
            inner(boards).records[part],
            inner(boards).pool,
            limit,
            found[part],
            ends[part],
            letters,
            cancel,
            *space,
        )

    run_ranges(
        work, weighed_ranges(areas, LARGE_CELLS_PER_TASK), threads, slow=bool((areas > SLOW_AREA).any())
    )
    return found


def step(boards: Boards, directions: Bytes) -> tuple[Boards, Bytes]:
    records, outcomes = inner(boards).records.copy(), np.empty(len(boards), np.int8)
    rows = scratch(64, np.int64)
    for start, stop in even_ranges(len(boards), 16 * SMALL_BOARDS_PER_TASK):
        rolling.step_each(
            records[start:stop], inner(boards).pool, directions[start:stop], outcomes[start:stop], rows
        )
    return wrap(Boards, PackedBoards(records, inner(boards).pool)), outcomes


def distances(board: Board) -> Ints:
    rows, cols = board.size
    found = np.empty((rows, cols, rows, cols), np.int32)
    found.fill(-1)
    if is_small(rows, cols):
        # Making a batch would take longer than the search.
        text = "\n".join(board.rows).ljust(SLACK, "\n").encode()
        retrograde.write_distances(text, rows, cols, found.reshape(-1), own_analysis())
        return found

    def work(_start: int, _stop: int, cancel: Bytes) -> None:
        batch, space = Boards([board]), (scratch(66, np.int64), scratch(found.size, np.int32))
        general.search_backward(inner(batch).records[0], inner(batch).pool, found.reshape(-1), cancel, *space)

    run_ranges(work, [(0, 1)], 1, slow=rows * cols > SLOW_AREA)
    return found
