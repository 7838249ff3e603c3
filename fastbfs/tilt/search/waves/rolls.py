"""How far each marble of a state would roll alone: the only part of the search that depends on the size.

A *line* is a row or a column, whichever lies along the state's axis, and a *place* is a cell's number in it.
A *roll* is `distance << 1`, plus DROPS if the marble passes over the hole. A look-up gives the rolls back
(left or up) and forth (right or down), each for both marbles, laid out as in a state.

    small boards   a line is a byte of walls, so its rolls are copied from a table, a nibble each
    large boards   a line is a word of walls, and a roll is a count of its zeros
"""

from itertools import pairwise

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import bit_length, transposed, unsigned, word
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import (
    Vector,
    gather,
    highest_bits,
    load,
    permute,
    reinterpret,
    resize,
    select,
    store,
)
from fastbfs.tilt.packed import METADATA, WALLS, pieces_of, size_of
from fastbfs.tilt.search.waves.states import BLUE, BOTH, LANES, SEEN_BITS, VERTICAL, WAVE, Waves, WaveShape

DROPS = 1
SMALL_SHAPE = 3, 3
NARROW_BITS = 0x7FFFFFFF  # a line that ends within these is scanned in lanes of 32 bits, not 64
NARROW_SIDE = 32
LANE_NUMBERS = np.arange(LANES, dtype=np.int64)
# For 1, 2, 4 and so on: the low half of each group of twice that many bits.
LOW_HALVES = np.array([word((2**64 - 1) // (2 ** (1 << power) + 1)) for power in range(6)], np.int64)


def _rolls_of_every_line() -> Bytes:
    """Indexed by the hole's place plus 1 (0 for none), the line's walls, and the marble's place."""
    hole = np.arange(-1, 8)[:, None]
    walls = np.arange(256)
    back, forth = np.zeros((2, 9, 256, 8), np.uint8)
    for rolls, places in ((back, range(8)), (forth, range(7, -1, -1))):
        for onto, place in pairwise(places):
            rolls[..., place] = (~walls >> onto & 1) * (rolls[..., onto] + 2 | (hole == onto))
    return (forth << 4 | back).view(np.int8).ravel()


LINE_ROLLS = _rolls_of_every_line()


@inline
def set_up_small(records: Table, first: int, _pool: Words, space: Waves) -> tuple[int, WaveShape, bool]:
    """Begin a wave. Returns its number of boards, its shape, and whether its lines are narrow."""
    boards = min(WAVE, len(records) - first)
    for board in range(boards):
        walls = records[unsigned(first + board), WALLS]
        (red, blue, hole) = pieces_of(records[unsigned(first + board), METADATA])
        copy_rolls(space.rolls, board * 128, walls, hole >> 3, hole & 7)
        copy_rolls(space.rolls, board * 128 + 64, transposed(walls), hole & 7, hole >> 3)
        queue_start(space, board, red, blue, SMALL_SHAPE, VERTICAL)
    return boards, SMALL_SHAPE, True


@inline
def copy_rolls(rolls: Bytes, at: int, walls: int, hole_line: int, hole_place: int) -> None:
    for line in range(8):
        store(rolls, at + 8 * line, load(LINE_ROLLS, (walls >> 8 * line & 255) * 8, 8))
    with_hole = hole_place + 1 << 8 | walls >> 8 * hole_line & 255
    store(rolls, at + 8 * hole_line, load(LINE_ROLLS, with_hole * 8, 8))


@inline
def look_up_small(
    space: Waves, board_axis: Vector, lines: Vector, places: Vector, _shape: WaveShape, _narrow: bool
) -> tuple[Vector, Vector]:
    cells = lines << 3 | places | board_axis << 6 | board_axis << 6 + BLUE
    both = reinterpret(gather(space.rolls, reinterpret(cells, 16)), 32)
    return both & 15 * BOTH, both >> 4 & 15 * BOTH


@inline
def set_up_large(records: Table, first: int, pool: Words, space: Waves) -> tuple[int, WaveShape, bool]:
    """As `set_up_small`, with as many boards as `seen` has room for."""
    boards = height = width = 0
    while boards < min(WAVE, len(records) - first):
        rows, cols = size_of(records[first + boards, METADATA])
        shape = shape_for(max(height, rows), max(width, cols))
        if boards + 1 << 2 * (shape[0] + shape[1]) > SEEN_BITS:
            break
        boards, height, width = boards + 1, max(height, rows), max(width, cols)
    shape = shape_for(height, width)
    for board in range(boards):
        walls, metadata = records[first + board, WALLS], records[first + board, METADATA]
        at, side = 2 * board << line_bits(shape), 1 << line_bits(shape)
        lanes = load(LANE_NUMBERS, 0, LANES)
        for row in range(0, 1 << max(shape[0], 3), LANES):
            inside = load(pool, walls + 1 + row, LANES) >> 1 | -(2**63)
            store(space.lines, at + row, select(lanes + row < size_of(metadata)[0] - 2, inside, -1))
        transpose(space.lines, at, at + side, max(shape[0], 3), max(shape[1], 3))
        red, blue, hole = pieces_of(metadata)
        row, col = (hole >> 6) - 1, (hole & 63) - 1
        space.holes[2 * board], space.holes[2 * board + 1] = row << 8 | col, col << 8 | row
        queue_start(space, board, inner_cell(red, shape), inner_cell(blue, shape), shape, 0)
    return boards, shape, max(height, width) <= NARROW_SIDE


@inline
def shape_for(rows: int, cols: int) -> WaveShape:
    col_bits = bit_length(cols - 3)
    return max(bit_length(rows - 3), 6 - col_bits), col_bits


@inline
def line_bits(shape: WaveShape) -> int:
    return max(shape[0], shape[1])


@inline
def inner_cell(cell: int, shape: WaveShape) -> int:
    return (cell >> 6) - 1 << shape[1] | (cell & 63) - 1


@inline
def transpose(lines: Words, rows: int, cols: int, row_bits: int, col_bits: int) -> None:
    """Write the columns of `lines[rows:]` from `lines[cols]` on.

    Blocks of bits swap across the diagonal, of each size in turn. Where the board is longer one way, half
    of each pair of blocks is wall: the largest swaps then only fold it up, or unfold it.
    """
    source, square = rows, min(row_bits, col_bits)
    for power in range(row_bits - 1, square - 1, -1):
        half, low = 1 << power, LOW_HALVES[power]
        for row in range(0, half, LANES):
            upper, lower = load(lines, source + row, LANES), load(lines, source + row + half, LANES)
            store(lines, cols + row, upper & low | (lower & low) << half)
        source = cols
    lanes = load(LANE_NUMBERS, 0, LANES)
    for row in range(0, 1 << square, LANES):
        block = load(lines, source + row, LANES)
        for power in range(3):
            half, low = 1 << power, LOW_HALVES[power]
            other = permute(block, lanes ^ half)
            block = select(
                lanes & half == 0, block & low | (other & low) << half, block & ~low | other >> half & low
            )
        store(lines, cols + row, block)
    for power in range(3, col_bits):
        half = 1 << power
        for row in range(0, max(1 << square, half), LANES):
            if not row & half:
                upper = load(lines, cols + row, LANES)
                lower = load(lines, cols + row + half, LANES) if power < square else upper | -1
                differing = (upper >> half ^ lower) & LOW_HALVES[power]
                store(lines, cols + row, upper ^ differing << half)
                store(lines, cols + row + half, lower ^ differing)


@inline
def look_up_large(
    space: Waves, board_axis: Vector, lines: Vector, places: Vector, shape: WaveShape, narrow: bool
) -> tuple[Vector, Vector]:
    first, hole = board_axis << line_bits(shape), gather(space.holes, board_axis)
    red_back, red_forth = rolls_along(space.lines, first, lines & 63, places & 63, hole, narrow)
    blue_back, blue_forth = rolls_along(space.lines, first, lines >> BLUE, places >> BLUE, hole, narrow)
    return blue_back << BLUE | red_back, blue_forth << BLUE | red_forth


@inline
def rolls_along(
    lines: Words, first: Vector, line: Vector, place: Vector, hole: Vector, narrow: bool
) -> tuple[Vector, Vector]:
    if narrow:
        back, forth = floor_beside(gather(lines, first | line), place, NARROW_BITS)
    else:
        back, forth = floor_beside(gather(lines, resize(first | line, 64)), resize(place, 64), -1)
    past_hole = (line << 8 | place) - hole  # lanes are unsigned, so a hole elsewhere is far away
    return select(past_hole <= back, DROPS, back << 1), select(0 - past_hole <= forth, DROPS, forth << 1)


@inline
def floor_beside(walls: Vector, place: Vector, used_bits: int) -> tuple[Vector, Vector]:
    """How many zeros lie just below bit `place`, and just above it."""
    below, above = (walls << 1 | 1) & (2 << place) - 1, walls >> place + 1
    back, forth = place - highest_bits(below & used_bits), highest_bits(above & 0 - above & used_bits)
    return resize(back, 32), resize(forth, 32)


@inline
def queue_start(space: Waves, board: int, red: int, blue: int, shape: WaveShape, first_axis: int) -> None:
    """A start is queued once for each axis. Of equally short solutions, one along `first_axis` is found."""
    state = (board << shape[0] + shape[1] | blue) << BLUE | red
    space.queue[unsigned(2 * board)] = state | first_axis
    space.queue[unsigned(2 * board + 1)] = state | first_axis ^ VERTICAL
