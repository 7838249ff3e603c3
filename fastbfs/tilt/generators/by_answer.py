"""Boards with a chosen answer: find a layout with starts that have it, and draw one of those."""

import dataclasses
import random

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.threads import even_ranges, run_ranges
from fastbfs.jit.bits import is_raised
from fastbfs.jit.kernel import Bytes, Ints, Words, kernel
from fastbfs.model.options import NEVER, Order, answer_for
from fastbfs.model.rng import below, draw, key_of
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import Board
from fastbfs.tilt.generators.mutate import POINTS_A_TILT, fresh_layout, tolerance, vary
from fastbfs.tilt.generators.uniform import random_boards
from fastbfs.tilt.packed import FACTS, WALLS, inside_of, is_small
from fastbfs.tilt.search import dispatch, retrograde
from fastbfs.tilt.search.retrograde import MOST_LEVELS, UNREACHED, count_starts, lanes_for, nth_start, spread

FRESH_LAYOUTS = 32  # drawn before the last of them is made harder instead
MOST_LAYOUTS = 400_000
RESTART_AFTER = 50_000
HEAT = POINTS_A_TILT

LARGE_DRAWS, LARGE_ROUNDS = 32, 8
LARGE_STATES = 2 * 10**8  # searched in all for one large board before giving up


def boards_to_order(order: Order, threads: int | None) -> Boards:
    inside = (order.rows - 2) * (order.cols - 2)
    if order.answers[-1] >= inside * inside:
        raise order.unfilled(order.answers[-1], "it does not have that many states")
    return (_small_boards if is_small(order.rows, order.cols) else _large_boards)(order, threads)


def _small_boards(order: Order, threads: int | None) -> Boards:
    records = np.empty((order.count, 2), np.int64)
    options = order.rows, order.cols, order.chance, order.answers[0], len(order.answers)

    def work(start: int, stop: int, cancel: Bytes) -> None:
        made = fill(
            order.key, order.start + start, *options, records[start:stop], cancel, *retrograde.workspace()
        )
        if made < stop - start and not cancel[0]:
            answer = answer_for(order.start + start + made, order.answers[0], len(order.answers))
            raise order.unfilled(answer, f"none of {MOST_LAYOUTS:,} layouts tried had such a start")

    run_ranges(work, even_ranges(order.count, 256 if order.answers[-1] < 20 else 4), threads, slow=True)
    return Boards._of(records)


@kernel
def fill(
    key: int,
    start: int,
    rows: int,
    cols: int,
    chance: int,
    first_answer: int,
    answer_count: int,
    records: Words,
    cancel: Bytes,
    slides: Ints,
    plan: Words,
    levels: Words,
) -> int:
    """Returns how many boards were made before one could not be."""
    inside, lanes = inside_of(rows, cols), lanes_for(rows)
    for index in range(len(records)):
        answer = answer_for(start + index, first_answer, answer_count)
        level, limit = (UNREACHED, MOST_LEVELS) if answer == NEVER else (answer, answer)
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
            depth = spread(walls, hole, lanes, limit, slides, plan, levels)
            starts = count_starts(levels, level, lanes) if depth >= level else 0
            if starts:
                facts = nth_start(levels, level, below(draw(stream, 5), starts), rows, cols, hole)
                records[index, WALLS], records[index, FACTS] = walls, facts
                break
            if fresh or answer == NEVER or (kept_depth - depth) * POINTS_A_TILT <= tolerance(HEAT, stream):
                kept_walls, kept_hole, kept_depth = walls, hole, depth
    return len(records)


def _large_boards(order: Order, threads: int | None) -> Boards:
    """A search takes long enough here that Python can do the steering."""
    boards: dict[int, Board] = {}

    def work(index: int, _stop: int, cancel: Bytes) -> None:
        answer = answer_for(order.start + index, order.answers[0], len(order.answers))
        own = dataclasses.replace(order, key=key_of(order.key, order.start + index), count=LARGE_DRAWS)
        for round_ in range(LARGE_ROUNDS):
            drawn = random_boards(dataclasses.replace(own, start=round_ * LARGE_DRAWS), 1)
            hits = drawn[dispatch.answers(drawn, NO_LIMIT if answer == NEVER else answer, 1) == answer]
            if len(hits):
                boards[index] = hits[0]
                return
        boards[index] = _climb(own, drawn[0], answer, cancel)

    run_ranges(work, even_ranges(order.count, 1), threads, slow=True)
    return Boards(boards[index] for index in range(order.count))


def _climb(order: Order, board: Board, answer: int, cancel: Bytes) -> Board:
    """Switch one cell at a time, keeping what is no easier, until the layout has a start with that answer."""
    rng = random.Random(order.key)
    kept, kept_depth = Boards([board]).to_array()[0], 0
    attempts = max(LARGE_STATES // max(kept.size, 200) ** 2, 8)
    cells = kept
    for _ in range(attempts):
        if cancel[0]:
            break
        distances = dispatch.distances(_as_board(cells))
        if distances.max() >= kept_depth or answer == NEVER:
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
        spot = rng.randrange(1, order.rows - 1), rng.randrange(1, order.cols - 1)
        cells[spot] = {ord("#"): ord("."), ord("."): ord("#")}.get(cells[spot], cells[spot])
    if cancel[0]:
        return board
    raise order.unfilled(answer, f"none of {attempts:,} layouts tried had such a start")


def _as_board(cells: np.ndarray) -> Board:
    return Board._trusted((row.tobytes().decode() for row in cells), ())
