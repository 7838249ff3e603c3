"""A *block* of cells as one vector of bits, and one step of every walk in it.

A cell is the bit of its column in the lane of its row. So a step sideways shifts each lane, and a step up or
down moves it to the next.

Rows are *folded* in pairs, which halves the work. Colour the grid like a chessboard. A step always changes
the colour, so a level has cells of one colour only, and those of two rows fit in one lane:

    row 2n       a . c . e .                                . b . d . f
    row 2n + 1   . B . D . F     colour 0: a B c D e F      A . C . E .     colour 1: A b C d E f

A walk reversed is a walk, so walks set out from both *ends*, the start and home. Two *meet* when they take
one step in opposite directions. For each colour, a block has these *sets* of cells, a vector each:

    0 to 3    *gone*, by direction: where a walk from the start has left that way
    4 to 7    the same for walks from home
    8 to 13   where each join (joins.py) is safe; beyond the grid's walls, these may hold anything

A *slot* is the number of the first gone set of one block, colour and end. Each level takes every step in
them again. Only the newest can lead anywhere new, so no set need hold those apart.

If the moves are wanted, each slot also has eight sets of *turns*, as `joins.note_turns` writes them.
"""

from typing import NamedTuple

import numpy as np

from fastbfs.jit.arrays import Bytes, Integers, scratch
from fastbfs.jit.bits import has_bit, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, load, slide_down, slide_up, store
from fastbfs.model.moves import DOWN, LEFT, LETTERS, RIGHT, UP
from fastbfs.walk.packed import row_step
from fastbfs.walk.search.joins import Four, Six, able_to_leave, arrival_before, turned_into

END, JOINS, COLOUR, BLOCK = 4, 8, 16, 32  # distances between sets
END_BITS, BLOCK_BITS = END.bit_length() - 1, BLOCK.bit_length() - 1  # to divide by shifting
EVEN_COLUMNS = 0x5555555555555555

Place = tuple[int, int]  # row and column


class Blocks(NamedTuple):
    sets: Integers  # and, as its second half, the turns
    nothing: Vector  # the empty set
    lanes: int  # a constant
    width: int  # of a lane in bits, a constant
    across: int  # blocks in a row of the grid


def sets_for(blocks: int, lanes: int, lane: type[np.signedinteger]) -> Integers:
    return scratch(2 * blocks * BLOCK * lanes, lane, zeroed=True)


@inline
def slot_of(blocks: Blocks, place: Place) -> int:
    """For the walks from the start. A row of blocks lies above the grid, which saves a test."""
    row, col = place
    block = (row // (2 * blocks.lanes) + 1) * blocks.across + col // blocks.width
    return block * BLOCK + (row + col & 1) * COLOUR


@inline
def corner_of(blocks: Blocks, slot: int) -> Place:
    block = slot // BLOCK
    return (block // blocks.across - 1) * 2 * blocks.lanes, block % blocks.across * blocks.width


@inline
def lane_of(blocks: Blocks, number: int, row: int) -> int:
    """The index in `sets` of a row of that set."""
    return number * blocks.lanes + (row >> 1 & blocks.lanes - 1)


@inline
def first_join(slot: int) -> int:
    return (slot & ~END) + JOINS


@inline
def first_turn(blocks: Blocks, slot: int) -> int:
    return len(blocks.sets) // (2 * blocks.lanes) + slot + (slot & END)


@inline
def upper_rows(blocks: Blocks, slot: int) -> Vector:
    """The bits that stand for the upper row of each pair."""
    return blocks.nothing | EVEN_COLUMNS << (slot & COLOUR != 0)


@inline
def get(blocks: Blocks, number: int) -> Vector:
    return load(blocks.sets, number * blocks.lanes, blocks.nothing)


@inline
def put(blocks: Blocks, number: int, cells: Vector) -> None:
    store(blocks.sets, number * blocks.lanes, cells)


@inline
def get_four(blocks: Blocks, first: int) -> Four:
    return get(blocks, first), get(blocks, first + 1), get(blocks, first + 2), get(blocks, first + 3)


@inline
def put_four(blocks: Blocks, first: int, sets: Four) -> None:
    for direction in range(4):
        put(blocks, first + direction, sets[direction])


@inline
def set_out(blocks: Blocks, slot: int, place: Place, directions: int) -> None:
    for direction in range(4):
        step = has_bit(directions, direction) << (place[1] & blocks.width - 1)
        blocks.sets[unsigned(lane_of(blocks, slot + direction, place[0]))] |= step


@inline
def arrivals(gone: Four, from_below: Vector, from_above: Vector, upper: Vector) -> Four:
    """Where the steps in `gone` lead, with the steps up and down of the blocks below and above.

    A step up from an `upper` row goes to another lane, and so does a step down from a lower one.
    """
    left, right, up, down = gone
    up = up & ~upper | slide_up(up, from_below) & upper
    return left >> 1, right << 1, up, down & upper | slide_down(down, from_above) & ~upper


@inline
def leave(blocks: Blocks, slot: int, arrived: Four, tracing: bool) -> tuple[Four, Four]:
    """Take the steps that can follow those arrivals. Returns the slot's gone sets, and their new cells."""
    first = first_join(slot)
    joins = (*get_four(blocks, first), get(blocks, first + 4), get(blocks, first + 5))
    left, right = able_to_leave(joins, arrived, LEFT), able_to_leave(joins, arrived, RIGHT)
    up, down = able_to_leave(joins, arrived, UP), able_to_leave(joins, arrived, DOWN)
    a, b, c, d = get_four(blocks, slot)
    gone, fresh = (a | left, b | right, c | up, d | down), (left & ~a, right & ~b, up & ~c, down & ~d)
    put_four(blocks, slot, gone)
    if tracing:
        note_turns(blocks, first_turn(blocks, slot), joins, arrived, fresh)
    return gone, fresh


@inline
def note_turns(blocks: Blocks, first: int, joins: Six, arrived: Four, fresh: Four) -> None:
    for direction in range(4):
        turned = turned_into(joins, arrived, direction)
        for side in range(2):
            number = first + 2 * direction + side
            put(blocks, number, get(blocks, number) & ~fresh[direction] | turned[side] & fresh[direction])


@inline
def meetings(arrived: Four, gone: Four) -> Four:
    """Where walks have arrived by a step that is in `gone` the other way."""
    left, right, up, down = arrived
    return left & gone[RIGHT], right & gone[LEFT], up & gone[DOWN], down & gone[UP]


@inline
def any_way(sets: Four) -> Vector:
    return sets[LEFT] | sets[RIGHT] | sets[UP] | sets[DOWN]


@inline
def first_meeting(blocks: Blocks, slot: int) -> tuple[Place, int]:
    """A cell of the meetings, which were put in place of the slot's joins, and the direction of arrival."""
    at, first = 0, first_join(slot) * blocks.lanes
    while not blocks.sets[unsigned(first + at)]:
        at += 1
    col = lowest_bit(blocks.sets[unsigned(first + at)])
    row = 2 * (at % blocks.lanes) + (col + slot // COLOUR & 1)
    top, left = corner_of(blocks, slot)
    return (top + row, left + col), at // blocks.lanes


@inline
def beside(place: Place, direction: int) -> Place:
    return place[0] + row_step(direction), place[1] + row_step(direction ^ 2)


@inline
def trace(blocks: Blocks, end: int, place: Place, direction: int, letters: Bytes, at: int, stop: int) -> None:
    """Follow a walk back from its step onto `place`, and write the letters from `at` to just short of `stop`.

    A walk from the start is written from its last letter to its first, so `stop` is below `at`. A walk from
    home is written forward, and each of its steps is reversed, because the solution takes it the other way.
    """
    opposite = at < stop
    while at != stop:
        letters[unsigned(at)] = LETTERS[unsigned(direction ^ opposite)]
        place, at = beside(place, direction ^ 1), at + 2 * opposite - 1
        turns = lane_of(blocks, first_turn(blocks, slot_of(blocks, place) + end), place[0])
        direction = arrival_before(blocks.sets, turns, blocks.lanes, direction, place[1] & blocks.width - 1)
