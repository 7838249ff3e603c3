"""The rule of the walk, for many cells at once.

A walk through a cell *joins* two of its neighbours, and is safe when the three hazards add up to K or less.
The six joins are ACROSS (left and right), UPRIGHT (up and down), and the four corners.
"""

from fastbfs.jit.arrays import Bytes, Integers, Words
from fastbfs.jit.bits import choose, has_bit, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Mask, Vector, load, to_bits
from fastbfs.model.moves import LEFT, RIGHT, UP

ACROSS, UPRIGHT, LEFT_UP, LEFT_DOWN, RIGHT_UP, RIGHT_DOWN = range(6)
NO_ARRIVAL = 64
NEGATIVE = 128  # and above, in a byte

Cross = tuple[Vector, Vector, Vector, Vector, Vector]  # hazards: here, left, right, up and down
Four = tuple[int, int, int, int]  # a word of cells for each direction
Six = tuple[int, int, int, int, int, int]  # a word of cells for each join


@inline
def around(pool: Bytes, at: int, pitch: int, here: Vector) -> Cross:
    """`here`, which is the cells from `pool[at]` on, and their neighbours."""
    left, right = load(pool, at - 1, here), load(pool, at + 1, here)
    return here, left, right, load(pool, at - pitch, here), load(pool, at + pitch, here)


@inline
def joins_of(cells: Cross, k: int) -> tuple[Mask, Mask, Mask, Mask, Mask, Mask]:
    """K + 1 is taken off each sum, so a safe one is negative. A byte's sign is the cheapest test."""
    here, left, right, up, down = cells
    over = here - (k + 1)
    with_left, with_right = over + left, over + right
    return (
        with_left + right >= NEGATIVE,
        over + up + down >= NEGATIVE,
        with_left + up >= NEGATIVE,
        with_left + down >= NEGATIVE,
        with_right + up >= NEGATIVE,
        with_right + down >= NEGATIVE,
    )


@inline
def join_bits(cells: Cross, k: int) -> Six:
    a, b, c, d, e, f = joins_of(cells, k)
    return to_bits(a), to_bits(b), to_bits(c), to_bits(d), to_bits(e), to_bits(f)


@inline
def turned_into(joins: Six, arrived: Four, direction: int) -> tuple[int, int]:
    """The cells that can be left in `direction` after each of the two arrivals across it."""
    leftward, rightward, upward, downward = arrived
    # A walk that arrives going up has come from the cell below, and so on.
    if direction == LEFT:
        return upward & joins[LEFT_DOWN], downward & joins[LEFT_UP]
    if direction == RIGHT:
        return upward & joins[RIGHT_DOWN], downward & joins[RIGHT_UP]
    if direction == UP:
        return leftward & joins[RIGHT_UP], rightward & joins[LEFT_UP]
    return leftward & joins[RIGHT_DOWN], rightward & joins[LEFT_DOWN]


@inline
def able_to_leave(joins: Six, arrived: Four, direction: int) -> int:
    one_way, other_way = turned_into(joins, arrived, direction)
    return arrived[direction] & (joins[ACROSS] if direction < UP else joins[UPRIGHT]) | one_way | other_way


@inline
def note_turns(turns: Words, at: int, joins: Six, arrived: Four, leaving: Four) -> None:
    """Eight words from `at` on hold the cells that were left, by direction and by arrival across it."""
    for direction in range(4):
        turned = turned_into(joins, arrived, direction)
        for side in range(2):
            place = unsigned(at + 2 * direction + side)
            turns[place] = turns[place] & ~leaving[direction] | turned[side] & leaving[direction]


@inline
def arrival_before(turns: Integers, at: int, stride: int, direction: int, bit: int) -> int:
    """The direction in which a shortest walk entered the cell that it left in `direction`.

    The cell's eight words, as `note_turns` writes them, lie `stride` apart.
    """
    across = ~direction & 2
    one_way = has_bit(turns[unsigned(at + 2 * direction * stride)], bit)
    other_way = has_bit(turns[unsigned(at + (2 * direction + 1) * stride)], bit)
    return choose(one_way != 0, across, choose(other_way != 0, across + 1, direction))


@inline
def arrival_at(arrived: Four, bit: int) -> int:
    """A direction in which a walk has arrived at one cell, or NO_ARRIVAL."""
    left, right, up, down = arrived
    return lowest_bit(
        has_bit(left, bit) | has_bit(right, bit) << 1 | has_bit(up, bit) << 2 | has_bit(down, bit) << 3
    )
