"""How a walk grid lies in memory: a record of six words, and a byte a cell in the batch's pool.

A cell holds its hazard, or WALL. One wall ends each row and so also starts the next, and a row of walls
lies above and below, so no step needs a test for the edge:

    X X X X X       OFFSET is the first byte in the pool
    S 1 9 0 X       the *pitch* is columns + 1
    1 X 2 H X       START and HOME are cells, counted from OFFSET; both hold 0
    X X X X X
"""

from typing import Any

from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline

OFFSET, ROWS, COLS, K, START, HOME = range(6)
RECORD_WORDS = 6

WORST_HAZARD = 9
WORST_SUM = 3 * WORST_HAZARD  # a larger K allows nothing more
WALL = 40  # more than any K that matters, and three of them still fit in a signed byte
SPARE_CELLS = 192  # bytes at the end of the pool, which vector loads may run into


@inline
def extent_of(rows: Any, cols: Any) -> Any:
    """The bytes of a grid. It takes numpy arrays too."""
    return (rows + 2) * (cols + 1)


@inline
def cell_at(row: int, col: int, pitch: int) -> int:
    return (row + 1) * pitch + col


@inline
def place_of(cell: int, pitch: int) -> tuple[int, int]:
    row = cell // pitch
    return row - 1, cell - row * pitch


@inline
def step_of(direction: int, pitch: int) -> int:
    """What a step adds to a cell."""
    return (pitch if direction & 2 else 1) * (2 * (direction & 1) - 1)


@inline
def row_step(direction: int) -> int:
    """What a step adds to the row. For the column, ask for `direction ^ 2`."""
    return (direction >> 1) * (2 * (direction & 1) - 1)


@inline
def hazard_limit(record: Words) -> int:
    return min(record[K], WORST_SUM)


@inline
def safe_steps(pool: Bytes, at: int, pitch: int, room: int) -> int:
    """A bit for each direction in which the neighbour of `pool[at]` has a hazard of `room` or less."""
    safe = 0
    for direction in range(4):
        safe |= (pool[unsigned(at + step_of(direction, pitch))] <= room) << direction
    return safe
