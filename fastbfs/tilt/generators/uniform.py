"""Random boards. Users' seeds depend on every draw here, and on their order."""

import functools
import itertools

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import low_bits
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.jit.vectors import Vector, gather, interleave, load, select, store, union
from fastbfs.model.generating.options import BY_CHANCE
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.rng import (
    DRAWS_FOR_CHANCE,
    LOW_HALF,
    chance_bits,
    chance_lanes,
    draw,
    draws,
    is_chosen,
)
from fastbfs.model.packed import Packed
from fastbfs.tilt.batch import PackedBoards
from fastbfs.tilt.packed import (
    METADATA,
    SPARE_ROWS,
    WALLS,
    cell_at,
    inside_of,
    is_small,
    pack_metadata,
    pieces_of,
    size_of,
)

ROWS_PER_TASK = 2**19
FIRST_WALL_DRAW = 2
LANES = 8
LANE_NUMBERS = np.arange(LANES, dtype=np.int64)


def blank_boards(count: int, rows: int, cols: int) -> PackedBoards:
    """Room for boards that are still to be made."""
    records = np.empty((count, 2), np.int64)
    if is_small(rows, cols):
        return PackedBoards(records)
    records[:, WALLS] = np.arange(count) * rows
    return PackedBoards(records, np.empty(count * rows + SPARE_ROWS, np.int64))


@functools.lru_cache(maxsize=16)
def inner_cells(rows: int, cols: int) -> Words:
    places = itertools.product(range(1, rows - 1), range(1, cols - 1))
    return np.array([cell_at(row, col, is_small(rows, cols)) for row, col in places], np.int64)


def is_plain_and_small(request: Request) -> bool:
    """Whether `draw_small` alone makes these boards."""
    return request.is_plain and request.wall_count == BY_CHANCE and is_small(request.rows, request.cols)


def fill_random(request: Request, indices: Words, boards: Packed, threads: int | None) -> None:
    rows = request.rows
    cols = request.cols
    small = is_small(request.rows, request.cols)
    cells = inner_cells(rows, cols)
    chance = request.chance if request.wall_count == BY_CHANCE else 0

    def work(start: int, stop: int, _: Bytes) -> None:
        options = request.key, indices[start:stop], cells, boards.records[start:stop], boards.pool
        (draw_small if small else draw_large)(*options, rows, cols, chance)
        if request.wall_count != BY_CHANCE:
            add_walls(*options, request.wall_count)

    run_ranges(work, even_ranges(len(indices), ROWS_PER_TASK // rows), threads)


@inline
def draw_pieces(streams: Vector, cells: Words) -> tuple[Vector, Vector, Vector]:
    """In each lane, three different cells. Each is drawn from one fewer, and steps over those taken."""
    bits = draws(streams, streams & 0)
    first = (bits >> 32) * (len(cells) & LOW_HALF) >> 32
    second = (bits & LOW_HALF) * (len(cells) - 1 & LOW_HALF) >> 32
    third = (draws(streams, streams & 0 | 1) >> 32) * (len(cells) - 2 & LOW_HALF) >> 32
    second = select(second >= first, second + 1, second)
    for taken in (select(first < second, first, second), select(first < second, second, first)):
        third = select(third >= taken, third + 1, third)
    return gather(cells, first), gather(cells, second), gather(cells, third)


@kernel
def draw_small(
    key: int, indices: Words, cells: Words, records: Table, _pool: Words, rows: int, cols: int, chance: int
) -> int:
    """A board is in each lane."""
    outside, lanes = ~inside_of(rows, cols), load(LANE_NUMBERS, 0, LANES)
    for first in range(0, len(records), LANES):
        used = min(LANES, len(records) - first)
        if used == LANES:
            own = load(indices, first, LANES)
        else:
            own = gather(indices, select(lanes < used, lanes, 0) + first)
        streams = draws(key, own)
        red, blue, hole = draw_pieces(streams, cells)
        pieces = 1 << red | 1 << blue | 1 << hole
        walls = (chance_lanes(streams, FIRST_WALL_DRAW, chance) | outside) & ~pieces
        metadata = pack_metadata(rows, cols, red, blue, hole)
        if used == LANES:
            store(records, 2 * first, interleave(walls, metadata))
            continue
        for lane in range(used):
            records[first + lane, WALLS] = union(select(lanes == lane, walls, 0))
            records[first + lane, METADATA] = union(select(lanes == lane, metadata, 0))
    return 0


@kernel
def draw_large(
    key: int, indices: Words, cells: Words, records: Table, pool: Words, rows: int, cols: int, chance: int
) -> int:
    outside = ~low_bits(cols - 1) | 1
    for index in range(len(records)):
        stream = draw(key, indices[index])
        used = records[index, WALLS]
        pool[used] = pool[used + rows - 1] = -1
        for row in range(1, rows - 1):
            pool[used + row] = chance_bits(stream, FIRST_WALL_DRAW + row * DRAWS_FOR_CHANCE, chance) | outside
        pieces = draw_pieces(load(LANE_NUMBERS, 0, 1) | stream, cells)
        red, blue, hole = union(pieces[0]), union(pieces[1]), union(pieces[2])
        for cell in (red, blue, hole):
            pool[used + (cell >> 6)] &= ~(1 << (cell & 63))
        records[index, METADATA] = pack_metadata(rows, cols, red, blue, hole)
    return 0


@kernel
def add_walls(key: int, indices: Words, cells: Words, records: Table, pool: Words, count: int) -> int:
    """Put exactly `count` walls on each board, which has none yet."""
    for index in range(len(records)):
        stream, wanted, left = draw(key, indices[index]), count, len(cells) - 3
        red, blue, hole = pieces_of(records[index, METADATA])
        rows, cols = size_of(records[index, METADATA])
        for cell in cells:
            if cell != red and cell != blue and cell != hole:
                is_wall = is_chosen(stream, -left, wanted, left)
                wanted, left = wanted - is_wall, left - 1
                if is_small(rows, cols):
                    records[index, WALLS] |= is_wall << cell
                else:
                    pool[records[index, WALLS] + (cell >> 6)] |= is_wall << (cell & 63)
    return 0
