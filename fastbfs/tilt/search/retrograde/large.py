"""Every start of a large layout, by a search backward from the wins, a state at a time.

A state is `blue << 12 | red`, where a cell is `row * 64 + column`.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import has_bit, is_raised
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.tilt.packed import METADATA, WALLS, pieces_of

CELL = 0xFFF
STEPS = (-1, 1, -64, 64)


@dataclass(frozen=True)
class Backward(Workspace):
    height: int
    width: int
    distances: Ints  # the result, as [red row, red column, blue row, blue column]
    queue: Ints


def backward_for(height: int, width: int) -> Backward:
    states = (height * width) ** 2
    return Backward(height, width, np.full(states, -1, np.int32), scratch(states, np.int32))


@kernel
def search_backward(record: Words, pool: Words, space: Backward, cancel: Bytes) -> int:
    """Fill `distances` for every start on one board's layout. Returns the largest."""
    rows, queue, hole = pool[record[WALLS] :], space.queue, pieces_of(record[METADATA])[2]
    tail = 0
    for step in STEPS:
        for row in range(space.height):
            for blue in range(row * 64, row * 64 + space.width):
                if not is_wall(rows, blue) and roll(rows, blue, step, hole) != hole:
                    tail = reach_reds(space, rows, hole - step, blue, step, hole, 1, tail)
    head = depth = 0
    while head < tail and not is_raised(cancel):
        red, blue = queue[head] & CELL, queue[head] >> 12
        depth = space.distances[index_of(red, blue, space)]
        head += 1
        for step in STEPS:
            red_rests = is_wall(rows, red + step) or red + step == blue
            if red_rests and (is_wall(rows, blue + step) or blue + step == red):
                tail = reach_starts(space, rows, red, blue, step, hole, depth + 1, tail)
    return depth


@inline
def reach_starts(
    space: Backward, rows: Words, red: int, blue: int, step: int, hole: int, depth: int, tail: int
) -> int:
    """Queue the new states that a tilt by `step` takes to this one. Neither marble passes the other."""
    red_follows = red + step == blue
    while not is_wall(rows, blue) and blue != hole:
        tail = reach_reds(space, rows, blue - step if red_follows else red, blue, step, hole, depth, tail)
        blue -= step
    return tail


@inline
def reach_reds(
    space: Backward, rows: Words, red: int, blue: int, step: int, hole: int, depth: int, tail: int
) -> int:
    """Queue the new states with blue here, and red here or further back. Returns the queue's length."""
    while not is_wall(rows, red) and red != hole and red != blue:
        if space.distances[index_of(red, blue, space)] < 0:
            space.distances[index_of(red, blue, space)] = depth
            space.queue[tail] = blue << 12 | red
            tail += 1
        red -= step
    return tail


@inline
def index_of(red: int, blue: int, space: Backward) -> int:
    return (((red >> 6) * space.width + (red & 63)) * space.height + (blue >> 6)) * space.width + (blue & 63)


@inline
def is_wall(rows: Words, cell: int) -> int:
    """`rows` has a word of walls for each row."""
    return has_bit(rows[cell >> 6], cell & 63)


@inline
def roll(rows: Words, cell: int, step: int, hole: int) -> int:
    while cell != hole and not is_wall(rows, cell + step):
        cell += step
    return cell
