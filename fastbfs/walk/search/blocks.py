"""A small grid as bits, some rows to a vector, and one step of every walk in those rows.

A cell is the bit of its column in the lane of its row. So a step sideways shifts each lane, and a step up or
down moves it to the next.

Rows that are wider than 16 are *folded*, which halves the work. Colour the grid like a chessboard. A step
always changes the colour, so a level has cells of one colour only, and those of two rows fit in one lane:

    row 2n       a . c . e .                                . b . d . f
    row 2n + 1   . B . D . F     colour 0: a B c D e F      A . C . E .     colour 1: A b C d E f

Half of the steps up or down then stay in their lane. Without folding, the two colours are one.

A *block* is the rows that fill one vector. For each colour it has these *sets* of cells, a vector each:

    JOINS + join          where that join (joins.py) is safe
    LEAVING + direction   where walks have just left that way
    GONE + direction      where one has ever done so
    GOAL                  home, if it is here
    ARRIVED + direction   where walks have just arrived going that way; only if the moves are wanted
    TURNS + 0 to 7        as `joins.note_turns` writes them

Bits beyond the grid lie behind its walls, and may hold anything.
"""

from typing import NamedTuple

from fastbfs.jit.arrays import Bytes, Integers
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, load, select, slide_down, slide_up, store
from fastbfs.model.moves import DOWN, LEFT, RIGHT, UP
from fastbfs.walk.search.joins import Four, Six, able_to_leave, join_bits, turned_into

JOINS, LEAVING, GONE, GOAL, ARRIVED, TURNS, SETS = 0, 6, 10, 14, 15, 19, 27
EVEN_COLUMNS = 0x5555555555555555

Place = tuple[int, int]  # row and column


class Blocks(NamedTuple):
    """The blocks of one kernel. All but `sets` are constants."""

    sets: Integers
    most: int
    folded: int  # 1 or 0
    size: int  # lanes in a vector
    lanes: Vector  # their numbers
    like_a_row: Vector  # a byte for each bit of a lane


@inline
def sets_at(blocks: Blocks, block: int, colour: int) -> int:
    return (2 * block + (colour & blocks.folded)) * SETS * blocks.size


@inline
def get(blocks: Blocks, at: int, number: int) -> Vector:
    return load(blocks.sets, at + number * blocks.size, blocks.lanes)


@inline
def put(blocks: Blocks, at: int, number: int, cells: Vector) -> None:
    store(blocks.sets, at + number * blocks.size, cells)


@inline
def block_of(blocks: Blocks, row: int) -> int:
    return (row >> blocks.folded) // blocks.size & blocks.most - 1


@inline
def lane_of(blocks: Blocks, place: Place) -> int:
    """The index of the lane that holds a cell in the first of its sets."""
    row, col = place
    return sets_at(blocks, block_of(blocks, row), row + col & 1) + (row >> blocks.folded & blocks.size - 1)


@inline
def only(blocks: Blocks, block: int, place: Place) -> Vector:
    """The set of one cell, which is empty in any other block."""
    return select(
        blocks.lanes == (place[0] >> blocks.folded) - block * blocks.size, 1 << place[1], blocks.lanes & 0
    )


@inline
def prepare(
    blocks: Blocks, block: int, pool: Bytes, cell: int, rows: int, pitch: int, k: int, home: Place
) -> None:
    """Fill a block of the grid whose first cell is `pool[cell]`. No walk has reached it yet."""
    like, even, odd = blocks.like_a_row, sets_at(blocks, block, 0), sets_at(blocks, block, 1)
    height, row = blocks.size << blocks.folded, 0
    cell += block * height * pitch
    # Even rows are written as colour 0 and odd rows as colour 1. Folding then swaps their odd columns.
    while row < min(height, rows - block * height):
        for at in (even + (row >> blocks.folded), odd + (row + 1 >> blocks.folded)):
            here, left, right = load(pool, cell, like), load(pool, cell - 1, like), load(pool, cell + 1, like)
            up, down = load(pool, cell - pitch, like), load(pool, cell + pitch, like)
            joins = join_bits(here, left, right, up, down, k)
            for join in range(6):
                blocks.sets[unsigned(at + (JOINS + join) * blocks.size)] = joins[join]
            cell += pitch
        row += 2
    for join in range(JOINS, JOINS + 6 * blocks.folded):
        upper, lower = get(blocks, even, join), get(blocks, odd, join)
        differing = (upper ^ lower) & ~EVEN_COLUMNS
        put(blocks, even, join, upper ^ differing)
        put(blocks, odd, join, lower ^ differing)
    for number in range(LEAVING if blocks.most > 1 else GONE, GOAL + 1):
        put(blocks, even, number, blocks.lanes & 0)
        put(blocks, odd, number, blocks.lanes & 0)
    put(blocks, sets_at(blocks, block, home[0] + home[1] & 1), GOAL, only(blocks, block, home))


@inline
def four_at(blocks: Blocks, at: int, first: int) -> Four:
    left, right = get(blocks, at, first + LEFT), get(blocks, at, first + RIGHT)
    return left, right, get(blocks, at, first + UP), get(blocks, at, first + DOWN)


@inline
def arrivals(
    leaving: Four, slides_up: Vector, slides_down: Vector, from_above: Vector, from_below: Vector
) -> Four:
    """Where a block's walks arrive, with those that come in from the blocks above and below.

    `slides_up` and `slides_down` have the bits that a step that way takes to another lane.
    """
    left, right, up, down = leaving
    up = up & ~slides_up | slide_up(up, from_below) & slides_up
    return left >> 1, right << 1, up, down & ~slides_down | slide_down(down, from_above) & slides_down


@inline
def joins_at(blocks: Blocks, at: int) -> Six:
    a, b, c = get(blocks, at, JOINS), get(blocks, at, JOINS + 1), get(blocks, at, JOINS + 2)
    return a, b, c, get(blocks, at, JOINS + 3), get(blocks, at, JOINS + 4), get(blocks, at, JOINS + 5)


@inline
def leave(blocks: Blocks, at: int, arrived: Four) -> Four:
    """Where the walks that have `arrived` leave, in ways that none has before."""
    joins, (a, b, c, d) = joins_at(blocks, at), four_at(blocks, at, GONE)
    left, right = able_to_leave(joins, arrived, LEFT), able_to_leave(joins, arrived, RIGHT)
    up, down = able_to_leave(joins, arrived, UP), able_to_leave(joins, arrived, DOWN)
    put_four(blocks, at, GONE, (a | left, b | right, c | up, d | down))
    return left & ~a, right & ~b, up & ~c, down & ~d


@inline
def put_four(blocks: Blocks, at: int, first: int, sets: Four) -> None:
    for direction in range(4):
        put(blocks, at, first + direction, sets[direction])


@inline
def note_turns(blocks: Blocks, at: int) -> None:
    arrived = four_at(blocks, at, ARRIVED)
    for direction in range(4):
        leaving, turned = (
            get(blocks, at, LEAVING + direction),
            turned_into(joins_at(blocks, at), arrived, direction),
        )
        for side in range(2):
            number = TURNS + 2 * direction + side
            put(blocks, at, number, get(blocks, at, number) & ~leaving | turned[side] & leaving)
