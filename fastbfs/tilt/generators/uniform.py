"""Random boards. Users' seeds depend on every draw here, and on their order."""

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import low_bits
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.options import BY_CHANCE, Request
from fastbfs.model.packed import Packed
from fastbfs.model.rng import DRAWS_FOR_CHANCE, below, chance_bits, draw, is_chosen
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


def blank_boards(count: int, rows: int, cols: int) -> PackedBoards:
    """Room for boards, which a `Fill` (model/splits.py) then makes."""
    records = np.empty((count, 2), np.int64)
    if is_small(rows, cols):
        return PackedBoards(records)
    records[:, WALLS] = np.arange(count) * rows
    return PackedBoards(records, np.empty(count * rows + SPARE_ROWS, np.int64))


def fill_random(request: Request, indices: Words, boards: Packed, threads: int | None) -> None:
    rows, cols, small = request.rows, request.cols, is_small(request.rows, request.cols)
    cells = np.array(
        [cell_at(row, col, small) for row in range(1, rows - 1) for col in range(1, cols - 1)], np.int64
    )
    chance = request.chance if request.wall_count == BY_CHANCE else 0

    def work(start: int, stop: int, _: Bytes) -> None:
        options = request.key, indices[start:stop], cells, boards.records[start:stop], boards.pool
        (draw_small if small else draw_large)(*options, rows, cols, chance)
        if request.wall_count != BY_CHANCE:
            add_walls(*options, request.wall_count)

    run_ranges(work, even_ranges(len(indices), ROWS_PER_TASK // rows), threads)


@inline
def draw_pieces(stream: int, cells: Words) -> tuple[int, int, int]:
    """Three different cells. Each is drawn from one fewer, and steps over those taken."""
    bits = draw(stream, 0)
    first = below(bits, len(cells))
    second = below(bits << 32, len(cells) - 1)
    third = below(draw(stream, 1), len(cells) - 2)
    second += second >= first
    third += third >= min(first, second)
    third += third >= max(first, second)
    return cells[first], cells[second], cells[third]


@kernel
def draw_small(
    key: int, indices: Words, cells: Words, records: Table, _pool: Words, rows: int, cols: int, chance: int
) -> int:
    outside = ~inside_of(rows, cols)
    for index in range(len(records)):
        stream = draw(key, indices[index])
        red, blue, hole = draw_pieces(stream, cells)
        walls = chance_bits(stream, FIRST_WALL_DRAW, chance) | outside
        records[index, WALLS] = walls & ~(1 << red | 1 << blue | 1 << hole)
        records[index, METADATA] = pack_metadata(rows, cols, red, blue, hole)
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
        red, blue, hole = draw_pieces(stream, cells)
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
