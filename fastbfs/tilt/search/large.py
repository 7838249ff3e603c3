"""The searches for boards of any size: all four directions, a state at a time.

A state is `blue << 12 | red`, with cells as in tilt/search/step.py.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, scratch
from fastbfs.jit.bits import has_bit, is_raised
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import LETTERS
from fastbfs.tilt.packed import METADATA, WALLS, size_of
from fastbfs.tilt.search.step import PLAYS_ON, STEPS, WON, is_wall, roll, tilt, unpack

CELL = 0xFFF


def workspace(area: int) -> tuple[Words, Words, Ints, Ints]:
    """The last four arguments of `search`, for boards of up to `area` cells."""
    return (
        scratch(64, np.int64),
        scratch(2**24 // 64, np.int64, zeroed=True),
        scratch(area * area, np.int32),
        scratch(area * area, np.int32),
    )


@kernel
def search(
    records: Table,
    pool: Words,
    limit: int,
    answers: Ints,
    ends: Words,
    letters: Bytes,
    cancel: Bytes,
    rows: Words,
    seen: Words,
    queue: Ints,
    links: Ints,
) -> int:
    """Answer each board. Unless `ends` is empty, write its moves into `letters`, up to its end."""
    for index in range(len(records)):
        red, blue, hole = unpack(records[index, WALLS], records[index, METADATA], pool, rows)
        answers[index], link, visited = first_win(rows, red, blue, hole, limit, cancel, seen, queue, links)
        for at in range(visited):
            seen[queue[at] >> 6] = 0
        for back in range(answers[index] if len(ends) else 0):
            letters[ends[index] - 1 - back] = LETTERS[link & 3]
            link = links[link >> 2]
    return 0


@inline
def first_win(
    rows: Words,
    red: int,
    blue: int,
    hole: int,
    limit: int,
    cancel: Bytes,
    seen: Words,
    queue: Ints,
    links: Ints,
) -> tuple[int, int, int]:
    """The answer, the winning tilt's link, and the queue's length. A link is `parent << 2 | direction`."""
    queue[0] = blue << 12 | red
    seen[queue[0] >> 6] = 1 << (red & 63)
    head, tail, depth = 0, 1, 1
    while head < tail and depth <= limit and not is_raised(cancel):
        level_end = tail
        for parent in range(head, level_end):
            for direction in range(4):
                red, blue, outcome = tilt(rows, queue[parent] & CELL, queue[parent] >> 12, hole, direction)
                if outcome == WON:
                    return depth, parent << 2 | direction, tail
                state = blue << 12 | red
                if outcome == PLAYS_ON and not has_bit(seen[state >> 6], state & 63):
                    seen[state >> 6] |= 1 << (state & 63)
                    queue[tail], links[tail] = state, parent << 2 | direction
                    tail += 1
        head, depth = level_end, depth + 1
    return -1, 0, tail


@kernel
def search_backward(
    record: Words, pool: Words, distances: Ints, cancel: Bytes, rows: Words, queue: Ints
) -> int:
    """Fill `distances`, which holds -1, for every start on one board's layout. Returns the largest."""
    _, _, hole = unpack(record[WALLS], record[METADATA], pool, rows)
    height, width = size_of(record[METADATA])
    rows[64], rows[65] = height, width
    tail = 0
    for step in STEPS:
        for row in range(height):
            for blue in range(row * 64, row * 64 + width):
                if not is_wall(rows, blue) and roll(rows, blue, step, hole, hole) != hole:
                    tail = reach_reds(rows, hole - step, blue, step, hole, 1, distances, queue, tail)
    head = depth = 0
    while head < tail and not is_raised(cancel):
        red, blue = queue[head] & CELL, queue[head] >> 12
        depth = distances[index_of(red, blue, rows)]
        head += 1
        for step in STEPS:
            red_rests = is_wall(rows, red + step) or red + step == blue
            if red_rests and (is_wall(rows, blue + step) or blue + step == red):
                tail = reach_starts(rows, red, blue, step, hole, depth + 1, distances, queue, tail)
    return depth


@inline
def reach_starts(
    rows: Words,
    red: int,
    blue: int,
    step: int,
    hole: int,
    depth: int,
    distances: Ints,
    queue: Ints,
    tail: int,
) -> int:
    """Queue the new states that a tilt by `step` takes to this one. Neither marble passes the other."""
    red_follows = red + step == blue
    while not is_wall(rows, blue) and blue != hole:
        tail = reach_reds(
            rows, blue - step if red_follows else red, blue, step, hole, depth, distances, queue, tail
        )
        blue -= step
    return tail


@inline
def reach_reds(
    rows: Words,
    red: int,
    blue: int,
    step: int,
    hole: int,
    depth: int,
    distances: Ints,
    queue: Ints,
    tail: int,
) -> int:
    """Queue the new states with blue here, and red here or further back. Returns the queue's length."""
    while not is_wall(rows, red) and red != hole and red != blue:
        if distances[index_of(red, blue, rows)] < 0:
            distances[index_of(red, blue, rows)] = depth
            queue[tail] = blue << 12 | red
            tail += 1
        red -= step
    return tail


@inline
def index_of(red: int, blue: int, rows: Words) -> int:
    return (((red >> 6) * rows[65] + (red & 63)) * rows[64] + (blue >> 6)) * rows[65] + (blue & 63)
