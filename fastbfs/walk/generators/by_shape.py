"""Making grids: at random, of a chosen shape (shapes.py), and with a chosen answer."""

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Bytes, Ints, Table, Words
from fastbfs.jit.bits import choose, is_raised
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.generating.options import BY_CHANCE, UNSOLVABLE
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.rng import CERTAIN, below, draw, is_chosen
from fastbfs.model.packed import Packed
from fastbfs.walk.batch import PackedGrids
from fastbfs.walk.generators import shapes
from fastbfs.walk.generators.shapes import LOOP_SIDE, canvas_of, corridor_steps, scatter
from fastbfs.walk.packed import (
    COLS,
    HOME,
    OFFSET,
    RECORD_WORDS,
    ROWS,
    SPARE_CELLS,
    START,
    WALL,
    WORST_HAZARD,
    WORST_SUM,
    K,
    cell_at,
    extent_of,
    hazard_limit,
    step_of,
)
from fastbfs.walk.search import distances
from fastbfs.walk.search.distances import Levels

SHAPES = ("random", "maze", "corridor", "loop", "tight")
RANDOM, MAZE, CORRIDOR, LOOP, TIGHT = range(5)

CELLS_PER_TASK = 2**20
EXACT_PATIENCE = 16  # with exact walls no other shape can be used, so it makes this many times the draws
# For a chosen answer, each shape is drawn until this many cells have been tried, within these bounds.
CELLS_TO_TRY = 2**22
FEWEST_DRAWS = 1
MOST_DRAWS = 32
MOST_BLIND_DRAWS = 20_000  # where home cannot be moved, and the answer has to come by luck


def blank_grids(request: Request, count: int) -> PackedGrids:
    rows = request.rows
    cols = request.cols
    (k,) = request.extras
    extent = extent_of(rows, cols)
    records = np.empty((count, RECORD_WORDS), np.int64)
    records[:, OFFSET] = np.arange(count) * extent
    records[:, ROWS] = rows
    records[:, COLS] = cols
    records[:, K] = k
    grids = PackedGrids(records, np.empty(count * extent + SPARE_CELLS, np.int8))
    grids.pool[-SPARE_CELLS:] = 0
    return grids


def fill_grids(request: Request, indices: Words, grids: Packed, threads: int | None) -> None:
    extent = extent_of(request.rows, request.cols)
    shape = SHAPES.index(request.shape)

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = slice(start, stop)
        walls = (request.chance, request.wall_count)
        options = request.key, indices[part], *walls, grids.records[part], grids.pool
        if shape == RANDOM and not request.answers:
            fill_random(*options)
            return
        answers = request.answers.at(indices[part])
        made = fill(*options, shape, answers, cancel, distances.levels_for(extent if request.answers else 0))
        if made < stop - start:
            raise request.unmet(answers[made], f"no {SHAPES[shape]} grid that was tried had room for it")

    per_task = max(CELLS_PER_TASK // extent // (16 if request.answers else 1), 1)
    is_slow = extent > CELLS_PER_TASK or bool(request.answers)
    run_ranges(work, even_ranges(len(indices), per_task), threads, slow=is_slow)


def check_possible(request: Request) -> None:
    if request.shape not in SHAPES:
        raise InputError(f"shape must be one of {', '.join(SHAPES)}, not {request.shape!r}")
    (k,) = request.extras
    shape = SHAPES.index(request.shape)
    narrow, wide = sorted((request.rows, request.cols))
    size = f"{request.rows}x{request.cols}"
    if shape == LOOP and not 0 < k < WORST_SUM:
        raise InputError(f"a loop cannot exist at K = {k}: only from 1 to {WORST_SUM - 1} can one be needed")
    if shape == LOOP and narrow == 1:
        raise InputError(f"a loop cannot exist on {size}: a walk on one row or column never turns")
    has_room_for_a_loop = narrow >= LOOP_SIDE or (narrow >= 3 and wide >= 5)
    if shape == LOOP and not has_room_for_a_loop:
        raise InputError(f"cannot make a loop on {size}: it takes at least 4x4, 3x5 or 5x3")
    if shape == TIGHT and not 0 < k <= WORST_SUM:
        cause = f"only from 1 to {WORST_SUM} does K - 1 differ"
        raise InputError(f"a tight grid cannot exist at K = {k}: {cause}")
    if shape == TIGHT and (narrow + wide - 3) * WORST_HAZARD < k:
        cause = f"too few cells lie between the corners to make {k}"
        raise InputError(f"cannot make a tight grid on {size}: {cause}")
    if shape != RANDOM and UNSOLVABLE in request.answers:
        raise request.unmet(UNSOLVABLE, f"a {SHAPES[shape]} grid always has one")
    if shape != RANDOM and request.wall_count != BY_CHANCE:
        raise InputError(f"exact walls need the shape random: a {SHAPES[shape]} grid sets its own walls")
    if request.answers.largest() >= 4 * narrow * wide:
        raise request.unmet(request.answers.largest(), "it does not have that many states")


@kernel
def fill_random(key: int, indices: Words, chance: int, wall_count: int, records: Table, pool: Bytes) -> int:
    for index in range(len(records)):
        ends = draw_random(records[index], pool, draw(key, indices[index]), chance, wall_count)
        place(records[index], pool, ends)
    return 0


@kernel
def fill(
    key: int,
    indices: Words,
    chance: int,
    wall_count: int,
    records: Table,
    pool: Bytes,
    shape: int,
    answers: Words,
    cancel: Bytes,
    space: Levels,
) -> int:
    """Returns how many grids were made before one could not be.

    Where random grids are too open or too closed for the answer, mazes are tried, and then a corridor.
    With an exact number of walls, only more random grids can be.
    """
    for index in range(len(records)):
        record, answer, is_exact = records[index], answers[index], wall_count != BY_CHANCE
        affordable = max(CELLS_TO_TRY // (record[ROWS] * record[COLS]), FEWEST_DRAWS)
        draws = min(affordable, MOST_BLIND_DRAWS if shape >= LOOP else MOST_DRAWS)
        draws = min(EXACT_PATIENCE * affordable, MOST_BLIND_DRAWS) if is_exact else draws
        made = False
        for attempt in range(2 * draws + 1 if shape == RANDOM and not is_exact else draws):
            stream = draw(draw(key, indices[index]), attempt)
            drawn = attempt // draws if shape == RANDOM else shape
            if drawn == RANDOM:
                ends = draw_random(record, pool, stream, chance, wall_count)
            else:
                ends = draw_shape(record, pool, drawn, stream, chance, cancel)
            if is_raised(cancel):
                return index
            if answer == 0:
                made = True
                place(record, pool, ends)
            else:
                place(record, pool, ends if shape >= LOOP else (ends[0], ends[0]))
                limit = NO_LIMIT if answer == UNSOLVABLE else answer
                distances.measure_steps(record, pool, limit, cancel, space)
                if shape >= LOOP:
                    made = space.steps[record[HOME]] == answer
                else:
                    may_wall_in = attempt + 1 >= draws and not is_exact
                    made = move_home(record, pool, answer, space.steps, stream, may_wall_in)
            if made:
                break
        if not made:
            return index
    return len(records)


@inline
def draw_random(record: Words, pool: Bytes, stream: int, chance: int, wall_count: int) -> tuple[int, int]:
    offset, rows, cols = record[OFFSET], record[ROWS], record[COLS]
    scatter(pool, offset, rows, cols, stream, chance if wall_count == BY_CHANCE else 0)
    start, home = shapes.draw_ends(offset, rows, cols, stream)
    left, choices = rows * cols - 2, draw(stream, shapes.ROUTE)
    for cell in range(offset, offset + extent_of(rows, cols) if wall_count > 0 else offset):
        if pool[cell] != WALL and cell != start and cell != home:
            is_wall = is_chosen(choices, left, wall_count, left)
            pool[cell], wall_count, left = choose(is_wall, WALL, pool[cell]), wall_count - is_wall, left - 1
    return start, home


@inline
def draw_shape(
    record: Words, pool: Bytes, shape: int, stream: int, chance: int, cancel: Bytes
) -> tuple[int, int]:
    offset, rows, cols, k = record[OFFSET], record[ROWS], record[COLS], hazard_limit(record)
    scatter(pool, offset, rows, cols, stream, CERTAIN if MAZE <= shape <= CORRIDOR else chance)
    turned = draw(stream, shapes.TURN) < 0
    if shape == CORRIDOR:
        turned = corridor_steps(cols, rows) > corridor_steps(rows, cols)
    elif shape == LOOP and min(rows, cols) < LOOP_SIDE:
        turned = cols < rows
    canvas = canvas_of(offset, rows, cols, stream, turned)
    if shape == MAZE:
        return shapes.draw_maze(pool, canvas, stream, k, cancel)
    if shape == CORRIDOR:
        return shapes.draw_corridor(pool, canvas, stream, k)
    if shape == LOOP:
        return shapes.draw_loop(pool, canvas, stream, k)
    return shapes.draw_tight(pool, canvas, stream, k)


@inline
def place(record: Words, pool: Bytes, ends: tuple[int, int]) -> None:
    pool[ends[0]] = pool[ends[1]] = 0
    record[START], record[HOME] = ends[0] - record[OFFSET], ends[1] - record[OFFSET]


@inline
def move_home(record: Words, pool: Bytes, answer: int, steps: Ints, stream: int, may_wall_in: bool) -> bool:
    """Put home on a floor cell, drawn evenly from those that give the answer. Returns whether there was one.

    Home has no hazard, so a walk can step onto it from any neighbour that it reaches.
    """
    offset, pitch = record[OFFSET], record[COLS] + 1
    home = choices = 0
    for cell in range(pitch, cell_at(record[ROWS], 0, pitch)):
        if pool[offset + cell] != WALL and cell != record[START]:
            nearest = NO_LIMIT
            for direction in range(4):
                reached = steps[cell + step_of(direction, pitch)]
                nearest = min(nearest, reached) if reached >= 0 else nearest
            if (UNSOLVABLE if nearest == NO_LIMIT else nearest + 1) == answer:
                choices += 1
                home = cell if below(draw(draw(stream, shapes.ROUTE), -cell), choices) == 0 else home
    if not choices and answer == UNSOLVABLE and may_wall_in:
        home = wall_in_corner(record, pool)
    if home:
        place(record, pool, (offset + record[START], offset + home))
    return home != 0


@inline
def wall_in_corner(record: Words, pool: Bytes) -> int:
    """Cut off the first or the last cell, and return it; or 0 where the start is too near both."""
    pitch = record[COLS] + 1
    for corner in (cell_at(0, 0, pitch), cell_at(record[ROWS] - 1, record[COLS] - 1, pitch)):
        gap = abs(corner - record[START])
        if gap > 1 and gap != pitch:
            for direction in range(4):
                pool[record[OFFSET] + corner + step_of(direction, pitch)] = WALL
            return corner
    return 0
