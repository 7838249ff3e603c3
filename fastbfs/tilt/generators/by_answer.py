"""Boards with a chosen answer: find a layout with starts that have it, and draw one of those."""

import dataclasses
import random

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.threads import even_ranges, run_ranges
from fastbfs.jit.arrays import Bytes, Table
from fastbfs.jit.bits import is_raised
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import wrap
from fastbfs.model.options import UNSOLVABLE, Request, answer_for
from fastbfs.model.puzzle import trusted
from fastbfs.model.rng import below, draw, key_of
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.generators.mutate import POINTS_PER_TILT, fresh_layout, tolerance, vary
from fastbfs.tilt.generators.uniform import random_boards
from fastbfs.tilt.packed import METADATA, WALLS, inside_of, is_small
from fastbfs.tilt.search import dispatch
from fastbfs.tilt.search.retrograde import (
    MOST_LEVELS,
    UNREACHED,
    Analysis,
    analyse,
    count_starts,
    lanes_for,
    nth_start,
    own_analysis,
)

FRESH_LAYOUTS = 32  # drawn before the last of them is made harder instead
MOST_LAYOUTS = 400_000
RESTART_AFTER = 50_000
HEAT = POINTS_PER_TILT

LARGE_DRAWS, LARGE_ROUNDS = 32, 8
LARGE_STATES = 2 * 10**8  # searched in all for one large board before giving up


def boards_by_answer(request: Request, threads: int | None) -> Boards:
    inside = (request.rows - 2) * (request.cols - 2)
    if request.answers[-1] >= inside * inside:
        raise request.unmet(request.answers[-1], "it does not have that many states")
    return (_small_boards if is_small(request.rows, request.cols) else _large_boards)(request, threads)


def _small_boards(request: Request, threads: int | None) -> Boards:
    records = np.empty((request.count, 2), np.int64)
    options = request.rows, request.cols, request.chance, request.answers[0], len(request.answers)

    def work(start: int, stop: int, cancel: Bytes) -> None:
        made = fill(request.key, request.start + start, *options, records[start:stop], cancel, own_analysis())
        if made < stop - start and not cancel[0]:
            answer = answer_for(request.start + start + made, request.answers[0], len(request.answers))
            raise request.unmet(answer, f"none of {MOST_LAYOUTS:,} layouts tried had such a start")

    run_ranges(work, even_ranges(request.count, 256 if request.answers[-1] < 20 else 4), threads, slow=True)
    return wrap(Boards, PackedBoards(records))


@kernel
def fill(
    key: int,
    start: int,
    rows: int,
    cols: int,
    chance: int,
    first_answer: int,
    answer_count: int,
    records: Table,
    cancel: Bytes,
    space: Analysis,
) -> int:
    """Returns how many boards were made before one could not be."""
    inside, lanes = inside_of(rows, cols), lanes_for(rows)
    for index in range(len(records)):
        answer = answer_for(start + index, first_answer, answer_count)
        level, limit = (UNREACHED, MOST_LEVELS) if answer == UNSOLVABLE else (answer, answer)
        kept_walls = kept_hole = kept_depth = 0
        for attempt in range(MOST_LAYOUTS + 1):
            if attempt == MOST_LAYOUTS or is_raised(cancel):
                return index
            stream = draw(draw(key, start + index), attempt)
            fresh = attempt % RESTART_AFTER < FRESH_LAYOUTS
            if fresh:
                walls, hole = fresh_layout(inside, chance, stream)
            else:
                walls, hole = vary(kept_walls, kept_hole, inside, stream)
            depth = analyse(walls, hole, lanes, limit, space)
            starts = count_starts(space.levels, level, lanes) if depth >= level else 0
            if starts:
                metadata = nth_start(space.levels, level, below(draw(stream, 5), starts), rows, cols, hole)
                records[index, WALLS], records[index, METADATA] = walls, metadata
                break
            if (
                fresh
                or answer == UNSOLVABLE
                or (kept_depth - depth) * POINTS_PER_TILT <= tolerance(HEAT, stream)
            ):
                kept_walls, kept_hole, kept_depth = walls, hole, depth
    return len(records)


def _large_boards(request: Request, threads: int | None) -> Boards:
    """A search takes long enough here that Python can do the steering."""
    boards: dict[int, Board] = {}

    def work(index: int, _stop: int, cancel: Bytes) -> None:
        answer = answer_for(request.start + index, request.answers[0], len(request.answers))
        own = dataclasses.replace(request, key=key_of(request.key, request.start + index), count=LARGE_DRAWS)
        for round_ in range(LARGE_ROUNDS):
            drawn = random_boards(dataclasses.replace(own, start=round_ * LARGE_DRAWS), 1)
            hits = drawn[dispatch.answers(drawn, NO_LIMIT if answer == UNSOLVABLE else answer, 1) == answer]
            if len(hits):
                boards[index] = hits[0]
                return
        boards[index] = _climb(own, drawn[0], answer, cancel)

    run_ranges(work, even_ranges(request.count, 1), threads, slow=True)
    return Boards(boards[index] for index in range(request.count))


def _climb(request: Request, board: Board, answer: int, cancel: Bytes) -> Board:
    """Switch one cell at a time, keeping what is no easier, until the layout has a start with that answer."""
    rng = random.Random(request.key)
    kept, kept_depth = Boards([board]).to_array()[0], 0
    attempts = max(LARGE_STATES // max(kept.size, 200) ** 2, 8)
    cells = kept
    for _ in range(attempts):
        if cancel[0]:
            break
        distances = dispatch.distances(_as_board(cells))
        if distances.max() >= kept_depth or answer == UNSOLVABLE:
            kept, kept_depth = cells, distances.max()
        floor = (cells != ord("#")) & (cells != ord("O"))
        starts = np.argwhere((distances == answer) & floor[:, :, None, None] & floor)
        starts = starts[(starts[:, :2] != starts[:, 2:]).any(axis=1)]
        if len(starts):
            red_row, red_col, blue_row, blue_col = starts[rng.randrange(len(starts))]
            cells[floor] = ord(".")
            cells[red_row, red_col], cells[blue_row, blue_col] = b"RB"
            return _as_board(cells)
        cells = kept.copy()
        spot = rng.randrange(1, request.rows - 1), rng.randrange(1, request.cols - 1)
        cells[spot] = {ord("#"): ord("."), ord("."): ord("#")}.get(cells[spot], cells[spot])
    if cancel[0]:
        return board
    raise request.unmet(answer, f"none of {attempts:,} layouts tried had such a start")


def _as_board(cells: np.ndarray) -> Board:
    return trusted(SYNTAX, (row.tobytes().decode() for row in cells))
