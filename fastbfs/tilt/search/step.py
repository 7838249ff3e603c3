"""Tilting a board of any size, a cell at a time. Here a cell is always `row * 64 + column`."""

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import has_bit
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.tilt.packed import (
    METADATA,
    WALLS,
    cell_at,
    is_small,
    pack_metadata,
    pieces_of,
    place_of,
    size_of,
    walls_in_row,
)

STEPS = (-1, 1, -64, 64)
WON, PLAYS_ON, LOST = 1, 0, -1


@inline
def is_wall(rows: Words, cell: int) -> int:
    """`rows` has a word of walls for each row."""
    return has_bit(rows[cell >> 6 & 63], cell & 63)


@inline
def roll(rows: Words, cell: int, step: int, hole: int, other: int) -> int:
    while cell != hole and not is_wall(rows, cell + step) and (cell + step != other or other == hole):
        cell += step
    return cell


@inline
def tilt(rows: Words, red: int, blue: int, hole: int, direction: int) -> tuple[int, int, int]:
    """Red, blue and the outcome. The marble in front rolls first."""
    step = STEPS[direction]
    if (red > blue) == (step > 0):
        red = roll(rows, red, step, hole, blue)
        blue = roll(rows, blue, step, hole, red)
    else:
        blue = roll(rows, blue, step, hole, red)
        red = roll(rows, red, step, hole, blue)
    return red, blue, LOST if blue == hole else WON if red == hole else PLAYS_ON


@inline
def unpack(walls: int, metadata: int, pool: Words, rows: Words) -> tuple[int, int, int]:
    """Fill `rows` for a board of either layout. Returns red, blue and the hole."""
    height, width = size_of(metadata)
    for row in range(height):
        rows[row] = walls_in_row(walls, metadata, pool, row)
    small = is_small(height, width)
    red, blue, hole = pieces_of(metadata)
    return recount(red, small, False), recount(blue, small, False), recount(hole, small, False)


@inline
def recount(cell: int, from_small: bool, to_small: bool) -> int:
    row, col = place_of(cell, from_small)
    return cell_at(row, col, to_small)


@kernel
def step_each(records: Table, pool: Words, directions: Bytes, outcomes: Bytes, rows: Words) -> int:
    """Tilt each board once, in place, unless that ends its game."""
    for index in range(len(records)):
        metadata = records[index, METADATA]
        red, blue, hole = unpack(records[index, WALLS], metadata, pool, rows)
        red, blue, outcomes[index] = tilt(rows, red, blue, hole, directions[index])
        if outcomes[index] == PLAYS_ON:
            height, width = size_of(metadata)
            small = is_small(height, width)
            red, blue = recount(red, False, small), recount(blue, False, small)
            records[index, METADATA] = pack_metadata(height, width, red, blue, pieces_of(metadata)[2])
    return 0
