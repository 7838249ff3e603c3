"""Random boards. Users' seeds depend on every draw here, and on their order."""

import numpy as np

from fastbfs.core.threads import even_ranges, run_ranges
from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import low_bits
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import wrap
from fastbfs.model.options import Request
from fastbfs.model.rng import DRAWS_FOR_CHANCE, below, chance_bits, draw
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.packed import METADATA, POOL_SLACK, WALLS, cell_at, inside_of, is_small, pack_metadata

ROWS_PER_TASK = 2**19
FIRST_WALL_DRAW = 2


def random_boards(request: Request, threads: int | None) -> Boards:
    rows, cols, small = request.rows, request.cols, is_small(request.rows, request.cols)
    records = np.empty((request.count, 2), np.int64)
    pool = np.empty((0 if small else request.count * rows) + POOL_SLACK, np.int64)
    cells = np.array(
        [cell_at(row, col, small) for row in range(1, rows - 1) for col in range(1, cols - 1)], np.int64
    )

    def work(start: int, stop: int, _: Bytes) -> None:
        options = request.key, request.start + start, rows, cols, request.chance, cells
        if small:
            draw_small(*options, records[start:stop])
        else:
            draw_large(*options, records[start:stop], pool, start * rows)

    run_ranges(work, even_ranges(request.count, ROWS_PER_TASK // rows), threads)
    return wrap(Boards, PackedBoards(records, pool))


@inline
def draw_pieces(stream: int, cells: Words) -> tuple[int, int, int]:
    """Three different cells. Each is drawn from one fewer, and steps over those taken."""
    bits = draw(stream, 0)
    first, second, third = (
        below(bits, len(cells)),
        below(bits << 32, len(cells) - 1),
        below(draw(stream, 1), len(cells) - 2),
    )
    second += second >= first
    third += third >= min(first, second)
    third += third >= max(first, second)
    return cells[first], cells[second], cells[third]


@kernel
def draw_small(key: int, start: int, rows: int, cols: int, chance: int, cells: Words, records: Table) -> int:
    outside = ~inside_of(rows, cols)
    for index in range(len(records)):
        stream = draw(key, start + index)
        red, blue, hole = draw_pieces(stream, cells)
        walls = chance_bits(stream, FIRST_WALL_DRAW, chance) | outside
        records[index, WALLS] = walls & ~(1 << red | 1 << blue | 1 << hole)
        records[index, METADATA] = pack_metadata(rows, cols, red, blue, hole)
    return 0


@kernel
def draw_large(
    key: int,
    start: int,
    rows: int,
    cols: int,
    chance: int,
    cells: Words,
    records: Table,
    pool: Words,
    used: int,
) -> int:
    outside = ~low_bits(cols - 1) | 1
    for index in range(len(records)):
        stream = draw(key, start + index)
        pool[used] = pool[used + rows - 1] = -1
        for row in range(1, rows - 1):
            pool[used + row] = chance_bits(stream, FIRST_WALL_DRAW + row * DRAWS_FOR_CHANCE, chance) | outside
        red, blue, hole = draw_pieces(stream, cells)
        for cell in (red, blue, hole):
            pool[used + (cell >> 6)] &= ~(1 << (cell & 63))
        records[index, WALLS], records[index, METADATA] = used, pack_metadata(rows, cols, red, blue, hole)
        used += rows
    return 0
