"""Boards with a chosen answer: find a layout with starts that have it, and draw one of those."""

import dataclasses
import random

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import is_raised
from fastbfs.jit.kernel import Cancelled, kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.batch import inner, wrap
from fastbfs.model.generating.options import BY_CHANCE, UNSOLVABLE, inner_cells
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.rng import below, draw, key_of
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import trusted
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import SYNTAX, Board
from fastbfs.tilt.generators.mutate import exact_layout, fresh_layout, is_kept, vary, vary_exactly
from fastbfs.tilt.generators.uniform import blank_boards, fill_random
from fastbfs.tilt.packed import METADATA, WALLS, inside_of, is_small
from fastbfs.tilt.search import dispatch
from fastbfs.tilt.search.retrograde.small import (
    ANALYSES,
    MOST_LEVELS,
    UNREACHED,
    Analysis,
    analyse,
    count_starts,
    lanes_for,
    nth_start,
)

FRESH_LAYOUTS = 32  # so many are drawn. After that, the last one is made harder step by step.
MOST_LAYOUTS = 400_000
RESTART_AFTER = 50_000
HEAT = 16  # in the points of mutate.py: each tilt that a change loses makes it half as likely to be kept

LARGE_DRAWS, LARGE_ROUNDS = 32, 8
LARGE_STATES = 2 * 10**8  # searched in all for one large board before giving up


def check_possible(request: Request) -> None:
    if request.answers.largest() >= inner_cells(SYNTAX, request.rows, request.cols) ** 2:
        raise request.unmet(request.answers.largest(), "it does not have that many states")


def fill_boards(request: Request, indices: Words, boards: Packed, threads: int | None) -> None:
    if not request.answers:
        fill_random(request, indices, boards, threads)
    elif is_small(request.rows, request.cols):
        _fill_small(request, indices, boards, threads)
    else:
        _fill_large(request, indices, boards, threads)


def _fill_small(request: Request, indices: Words, boards: Packed, threads: int | None) -> None:
    options = request.key, request.rows, request.cols, request.chance, request.wall_count

    def work(start: int, stop: int, cancel: Bytes) -> None:
        answers = request.answers.at(indices[start:stop])
        with ANALYSES.borrow() as space:
            made = fill(*options, indices[start:stop], answers, boards.records[start:stop], cancel, space)
        if made < stop - start:
            raise request.unmet(answers[made], f"none of {MOST_LAYOUTS:,} layouts tried had such a start")

    per_task = 256 if request.answers.largest() < 20 else 4
    run_ranges(work, even_ranges(len(indices), per_task), threads, slow=True)


@kernel
def fill(
    key: int,
    rows: int,
    cols: int,
    chance: int,
    wall_count: int,
    indices: Words,
    answers: Words,
    records: Table,
    cancel: Bytes,
    space: Analysis,
) -> int:
    """Returns how many boards were made before one could not be."""
    inside, lanes = inside_of(rows, cols), lanes_for(rows)
    for index in range(len(records)):
        answer = answers[index]
        level, limit = (UNREACHED, MOST_LEVELS) if answer == UNSOLVABLE else (answer, answer)
        kept_walls = kept_hole = kept_depth = 0
        for attempt in range(MOST_LAYOUTS + 1):
            if attempt == MOST_LAYOUTS or is_raised(cancel):
                return index
            stream = draw(draw(key, indices[index]), attempt)
            fresh = attempt % RESTART_AFTER < FRESH_LAYOUTS
            if fresh and wall_count == BY_CHANCE:
                walls, hole = fresh_layout(inside, chance, stream)
            elif fresh:
                walls, hole = exact_layout(inside, wall_count, stream)
            elif wall_count == BY_CHANCE:
                walls, hole = vary(kept_walls, kept_hole, inside, stream)
            else:
                walls, hole = vary_exactly(kept_walls, kept_hole, inside, stream)
            depth = analyse(walls, hole, lanes, limit, space)
            starts = count_starts(space.levels, level, lanes) if depth >= level else 0
            if starts:
                metadata = nth_start(space.levels, level, below(draw(stream, 5), starts), rows, cols, hole)
                records[index, WALLS], records[index, METADATA] = walls, metadata
                break
            if fresh or answer == UNSOLVABLE or is_kept(kept_depth - depth, HEAT, stream):
                kept_walls, kept_hole, kept_depth = walls, hole, depth
    return len(records)


def _fill_large(request: Request, indices: Words, boards: Packed, threads: int | None) -> None:
    """One search of a large board takes so long that the loop round it can be in Python."""
    answers = request.answers.at(indices).tolist()
    rows = request.rows

    def work(at: int, _stop: int, cancel: Bytes) -> None:
        own = dataclasses.replace(request, key=key_of(request.key, int(indices[at])))
        found = inner(_large_board(own, answers[at], cancel))
        place = boards.records[at, WALLS]
        boards.pool[place : place + rows] = found.pool[found.records[0, WALLS] :][:rows]
        boards.records[at, METADATA] = found.records[0, METADATA]

    run_ranges(work, even_ranges(len(indices), 1), threads, slow=True)


def _large_board(request: Request, answer: int, cancel: Bytes) -> Boards:
    drawn = wrap(Boards, blank_boards(LARGE_DRAWS, request.rows, request.cols))
    for indices in np.arange(LARGE_ROUNDS * LARGE_DRAWS, dtype=np.int64).reshape(LARGE_ROUNDS, -1):
        fill_random(request, indices, inner(drawn), 1)
        hits = drawn[dispatch.answers(drawn, NO_LIMIT if answer == UNSOLVABLE else answer, 1) == answer]
        if len(hits):
            return hits
    return Boards([_climb(request, drawn[0], answer, cancel)])


def _climb(request: Request, board: Board, answer: int, cancel: Bytes) -> Board:
    """Switch one cell at a time, keeping what is no easier, until the layout has a start with that answer."""
    rng = random.Random(request.key)
    kept = Boards([board]).to_array()[0]
    kept_depth = 0
    attempts = max(LARGE_STATES // max(kept.size, 200) ** 2, 8)
    cells = kept
    for _ in range(attempts):
        if cancel[0]:
            raise Cancelled
        distances = dispatch.distances(_as_board(cells))
        if distances.max() >= kept_depth or answer == UNSOLVABLE:
            kept = cells
            kept_depth = distances.max()
        floor = (cells != ord("#")) & (cells != ord("O"))
        starts = np.argwhere((distances == answer) & floor[:, :, None, None] & floor)
        starts = starts[(starts[:, :2] != starts[:, 2:]).any(axis=1)]
        if len(starts):
            red_row, red_col, blue_row, blue_col = starts[rng.randrange(len(starts))]
            cells[floor] = ord(".")
            cells[red_row, red_col], cells[blue_row, blue_col] = b"RB"
            return _as_board(cells)
        cells = kept.copy()
        _change_walls(cells[1:-1, 1:-1], request.wall_count != BY_CHANCE, rng)
    raise request.unmet(answer, f"none of {attempts:,} layouts tried had such a start")


def _change_walls(inside: np.ndarray, keeps_count: bool, rng: random.Random) -> None:
    wall, floor = b"#."
    if not keeps_count:
        spot = rng.randrange(inside.shape[0]), rng.randrange(inside.shape[1])
        inside[spot] = {wall: floor, floor: wall}.get(inside[spot], inside[spot])
    elif wall in inside and floor in inside:
        source, target = (tuple(rng.choice(np.argwhere(inside == cell).tolist())) for cell in (wall, floor))
        inside[source] = floor
        inside[target] = wall


def _as_board(cells: np.ndarray) -> Board:
    return trusted(SYNTAX, (row.tobytes().decode() for row in cells))
