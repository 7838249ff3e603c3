"""Making given moves on boards of any size, a board at a time, with nothing to set up.

A *line* is the row or the column that a marble rolls along, as a word of walls, and a *place* a cell in it.
"""

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import bit_length, choose, has_bit, lowest_bit, shift_down, transposed, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import UP
from fastbfs.model.play import LOST, PLAYS_ON, WON, Moves
from fastbfs.tilt.packed import METADATA, WALLS, is_small, pack_metadata, pieces_of, place_of, size_of
from fastbfs.tilt.text import BLUE, FLOOR, RED, scan_small


@kernel
def play(records: Table, pool: Words, _allowed: Bytes, moves: Moves) -> int:
    """Every tilt is allowed. A marble that drops is left on the hole."""
    for index in range(len(records)):
        walls, (rows, cols) = records[index, WALLS], size_of(records[index, METADATA])
        red, blue, hole = pieces_of(records[index, METADATA])
        made = 0
        while made < moves.counts[index] and red != hole and blue != hole:
            direction = moves.directions[unsigned(moves.starts[index] + made)]
            if is_small(rows, cols):
                red, blue = tilt(walls, 0, pool, red, blue, hole, direction, 3)
            else:
                red, blue = tilt(walls, rows, pool, red, blue, hole, direction, 6)
            made += 1
        records[index, METADATA] = pack_metadata(rows, cols, red, blue, hole)
        moves.made[index] = made
        moves.outcomes[index] = choose(blue == hole, LOST, choose(red == hole, WON, PLAYS_ON))
    return 0


@kernel
def tilt_text(text: Bytes, rows: int, cols: int, direction: int, no_pool: Words) -> int:
    """Tilt the rows of one small board in place, unless that ends its game. Returns the outcome."""
    walls, metadata = scan_small(text, 0, rows, cols, 1)
    red, blue, hole = pieces_of(metadata)
    red_end, blue_end = tilt(walls, 0, no_pool, red, blue, hole, direction, 3)
    if (red_end == hole) | (blue_end == hole):
        return LOST if blue_end == hole else WON
    for cell, letter in ((red, FLOOR), (blue, FLOOR), (red_end, RED), (blue_end, BLUE)):
        row, col = place_of(cell, True)
        text[row * (cols + 1) + col] = letter
    return PLAYS_ON


@inline
def tilt(
    walls: int, rows: int, pool: Words, red: int, blue: int, hole: int, direction: int, bits: int
) -> tuple[int, int]:
    """A cell is `row << bits | column`. `rows` is 0 for a small board."""
    vertical, forth = direction >= UP, direction & 1 != 0
    red, blue, hole = turned(red, vertical, bits), turned(blue, vertical, bits), turned(hole, vertical, bits)
    red_end = roll(line_at(walls, rows, pool, red >> bits, vertical), red, hole, forth, bits)
    blue_end = roll(line_at(walls, rows, pool, blue >> bits, vertical), blue, hole, forth, bits)
    # Of marbles that would end on one cell, the one from further away stops a cell short.
    short = choose((red_end == blue_end) & (red_end != hole), choose(forth, -1, 1), 0)
    red_short = choose((red < blue) == forth, short, 0)
    return turned(red_end + red_short, vertical, bits), turned(blue_end + short - red_short, vertical, bits)


@inline
def turned(cell: int, vertical: bool, bits: int) -> int:
    """`line << bits | place` from a cell, or the cell from that."""
    return choose(vertical, (cell & (1 << bits) - 1) << bits | cell >> bits, cell)


@inline
def line_at(walls: int, rows: int, pool: Words, number: int, vertical: bool) -> int:
    if not rows:
        return shift_down(choose(vertical, transposed(walls), walls), 8 * number) | -256
    if not vertical:
        return pool[walls + number]
    line = 0
    for row in range(rows):
        line |= has_bit(pool[unsigned(walls + row)], number) << row
    return line


@inline
def roll(line: int, cell: int, hole: int, forth: bool, bits: int) -> int:
    """Where a marble would end if the other were not there."""
    place = cell & (1 << bits) - 1
    end = cell + choose(
        forth, lowest_bit(shift_down(line, place + 1)), bit_length(line & ~(-1 << place)) - place
    )
    return choose((min(cell, end) <= hole) & (hole <= max(cell, end)), hole, end)
