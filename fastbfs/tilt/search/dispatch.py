"""Which kernel gets which boards, on which threads. Arguments here have been checked."""

import threading

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.threads import even_ranges, run_ranges, weighed_ranges
from fastbfs.jit.ascii import SLACK
from fastbfs.jit.kernel import Bytes, Ints, Words, scratch
from fastbfs.model.moves import Paths
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import Board
from fastbfs.tilt.packed import is_small
from fastbfs.tilt.search import large as general
from fastbfs.tilt.search import paths as tracing
from fastbfs.tilt.search import retrograde, waves
from fastbfs.tilt.search import step as rolling

SMALL_BOARDS_A_TASK = 8192
LARGE_CELLS_A_TASK = 2**15
# Above this area, the states of one board can take long enough to keep Ctrl-C waiting.
SLOW_AREA = 400


class Workspaces(threading.local):
    """Kept for each thread, because making them again would take a good part of a short search."""

    def __init__(self) -> None:
        self.waves, self.backward = waves.workspace(), retrograde.workspace()


_own = Workspaces()


def answers(boards: Boards, limit: int, threads: int | None) -> Ints:
    found = np.empty(len(boards), np.int32)
    passed_over = []

    def work(start: int, stop: int, _: Bytes) -> None:
        passed_over.append(waves.search(boards._records[start:stop], limit, found[start:stop], *_own.waves))

    run_ranges(work, even_ranges(len(boards), SMALL_BOARDS_A_TASK), threads)
    if any(passed_over):
        large = np.flatnonzero(boards._extents())
        found[large] = _search_large(
            boards[large], limit, np.empty(0, np.int64), np.empty(0, np.int8), threads
        )
    return found


def paths(boards: Boards, limit: int, threads: int | None) -> Paths:
    found = Paths(answers(boards, limit, threads))
    lengths, ends, letters = found._answers, found._ends, found._letters

    def work(start: int, stop: int, _: Bytes) -> None:
        part = slice(start, stop)
        tracing.trace(boards._records[part], lengths[part], ends[part], letters, *tracing.workspace())

    run_ranges(work, even_ranges(len(boards), SMALL_BOARDS_A_TASK), threads)
    if len(boards._pool):
        large = np.flatnonzero((boards._extents() > 0) & (lengths > 0))
        _search_large(boards[large], NO_LIMIT, ends[large], letters, threads)
    return found


def _search_large(boards: Boards, limit: int, ends: Words, letters: Bytes, threads: int | None) -> Ints:
    found, areas = np.empty(len(boards), np.int32), boards._areas()

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = slice(start, stop)
        space = general.workspace(int(areas[part].max()))
        general.search(
            boards._records[part], boards._pool, limit, found[part], ends[part], letters, cancel, *space
        )

    run_ranges(work, weighed_ranges(areas, LARGE_CELLS_A_TASK), threads, slow=bool((areas > SLOW_AREA).any()))
    return found


def step(boards: Boards, directions: Bytes) -> tuple[Boards, Bytes]:
    records, outcomes = boards._records.copy(), np.empty(len(boards), np.int8)
    rows = scratch(64, np.int64)
    for start, stop in even_ranges(len(boards), 16 * SMALL_BOARDS_A_TASK):
        rolling.step_each(
            records[start:stop], boards._pool, directions[start:stop], outcomes[start:stop], rows
        )
    return Boards._of(records, boards._pool), outcomes


def distances(board: Board) -> Ints:
    rows, cols = board.size
    found = np.empty((rows, cols, rows, cols), np.int32)
    found.fill(-1)
    if is_small(rows, cols):
        # Making a batch would take longer than the search.
        text = np.frombuffer(bytearray("\n".join(board.rows).ljust(SLACK, "\n"), "ascii"), np.int8)
        retrograde.write_distances(text, found, *_own.backward)
        return found

    def work(_start: int, _stop: int, cancel: Bytes) -> None:
        batch, space = Boards([board]), (scratch(64, np.int64), scratch(found.size, np.int32))
        general.search_backward(batch._records[0], batch._pool, found, cancel, *space)

    run_ranges(work, [(0, 1)], 1, slow=rows * cols > SLOW_AREA)
    return found
