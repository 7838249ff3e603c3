"""Which kernel gets which boards, on which threads. Arguments here have been checked."""

from collections.abc import Callable

import numpy as np

from fastbfs.core.threads import Range, even_ranges, run_ranges, weighed_ranges
from fastbfs.jit.arrays import Bytes, Ints
from fastbfs.jit.ascii import SLACK
from fastbfs.model.batch import inner, wrap
from fastbfs.model.moves import PackedPaths, letters_from
from fastbfs.model.packed import Packed
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.board import Board
from fastbfs.tilt.packed import SMALL_SIDE, is_small
from fastbfs.tilt.search import waves
from fastbfs.tilt.search.retrograde import own_analysis, write_distances
from fastbfs.tilt.search.retrograde_large import backward_for, search_backward
from fastbfs.tilt.search.single import own_single, search_text
from fastbfs.tilt.search.states import own_waves, waves_for
from fastbfs.tilt.search.step import step_each

SMALL_BOARDS_PER_TASK = 2**14
LARGE_CELLS_PER_TASK = 2**17
# Above this area, the states of one layout can take long enough to keep Ctrl-C waiting.
SLOW_AREA = 400


def answers(boards: Boards, limit: int, threads: int | None) -> Ints:
    return _search(inner(boards), limit, False, threads)[0]


def paths(boards: Boards, limit: int, threads: int | None) -> PackedPaths:
    return PackedPaths(*_search(inner(boards), limit, True, threads))


def _search(boards: Packed, limit: int, tracing: bool, threads: int | None) -> tuple[Ints, Bytes]:
    is_large = boards.extents() > 0 if len(boards.pool) else None
    if is_large is None or not is_large.any():
        return _search_by(
            waves.search_small,
            boards,
            even_ranges(len(boards), SMALL_BOARDS_PER_TASK),
            limit,
            tracing,
            threads,
        )
    if is_large.all():
        ranges = weighed_ranges(boards.areas(), LARGE_CELLS_PER_TASK)
        return _search_by(waves.search_large, boards, ranges, limit, tracing, threads)
    groups = np.flatnonzero(~is_large), np.flatnonzero(is_large)
    found, letters = map(
        np.concatenate,
        zip(*(_search(boards[group], limit, tracing, threads) for group in groups), strict=True),
    )
    back = np.empty(len(boards), np.int64)
    back[np.concatenate(groups)] = np.arange(len(boards))
    return found[back], PackedPaths(found, letters)[back].letters if tracing else letters


def _search_by(
    search: Callable[..., int],
    boards: Packed,
    ranges: list[Range],
    limit: int,
    tracing: bool,
    threads: int | None,
) -> tuple[Ints, Bytes]:
    every_answer = np.empty(len(boards), np.int32)

    def work(start: int, stop: int, _: Bytes) -> list[Bytes]:
        records, found, letters, space = boards.records[start:stop], every_answer[start:stop], [], own_waves()
        while len(records):
            done = search(records, boards.pool, limit, tracing, found, space)
            if tracing:
                letters.append(space.letters[: np.maximum(found[:done], 0).sum()].copy())
            if not done:
                space = waves_for(4 * len(space.queue))
            records, found = records[done:], found[done:]
        return letters

    return every_answer, letters_from(work, ranges, threads)


def solve_one(board: Board, limit: int, tracing: bool) -> tuple[int, str | None]:
    """One board's answer and moves. Making a batch of a small one would take far longer than its search."""
    rows, cols = len(board.rows), len(board.rows[0])
    if rows > SMALL_SIDE or cols > SMALL_SIDE:
        found, letters = _search(inner(Boards([board])), limit, tracing, 1)
        return int(found[0]), letters.tobytes().decode() or None
    space = own_single()
    answer = search_text(_text_of(board), rows, cols, limit, tracing, space)
    return answer, space.waves.letters[:answer].tobytes().decode() if tracing and answer > 0 else None


def _text_of(board: Board) -> bytes:
    return "\n".join(board.rows).ljust(SLACK, "\n").encode()


def step(boards: Boards, directions: Bytes) -> tuple[Boards, Bytes]:
    packed = inner(boards)
    records, outcomes = packed.records.copy(), np.empty(len(boards), np.int8)
    for start, stop in even_ranges(len(boards), 16 * SMALL_BOARDS_PER_TASK):
        step_each(
            records[start:stop], packed.pool, directions[start:stop], outcomes[start:stop], own_waves().lines
        )
    return wrap(Boards, PackedBoards(records, packed.pool)), outcomes


def distances(board: Board) -> Ints:
    rows, cols = board.size
    if is_small(rows, cols):
        found = np.empty((rows * cols) ** 2, np.int32)
        found.fill(-1)
        write_distances(_text_of(board), rows, cols, found, own_analysis())
    else:
        packed, space = inner(Boards([board])), backward_for(rows, cols)
        run_ranges(
            lambda _start, _stop, cancel: search_backward(packed.records[0], packed.pool, cancel, space),
            [(0, 1)],
            1,
            slow=rows * cols > SLOW_AREA,
        )
        found = space.distances
    return found.reshape(rows, cols, rows, cols)
