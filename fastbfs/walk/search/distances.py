"""The steps to every cell, by a plain queue of states. A state is `cell << 2 | direction of arrival`."""

from dataclasses import dataclass

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace, scratch
from fastbfs.jit.bits import has_bit, is_raised
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.walk.packed import COLS, OFFSET, ROWS, START, extent_of, hazard_limit, step_of


@dataclass(frozen=True)
class Levels(Workspace):
    steps: Ints  # the result, laid out as the grid is
    seen: Bytes  # a bit for each direction of arrival
    odd: Ints  # the states at an odd distance, one level at a time
    even: Ints


def levels_for(extent: int) -> Levels:
    """A level crosses each edge at most once, and a cell has two edges."""
    odd, even = scratch((2, 2 * extent), np.int32)
    return Levels(scratch(extent, np.int32), scratch(extent, np.int8), odd, even)


@kernel
def write_distances(record: Words, pool: Bytes, space: Levels, cancel: Bytes) -> int:
    measure_steps(record, pool, NO_LIMIT, cancel, space)
    return 0


@inline
def measure_steps(record: Words, pool: Bytes, limit: int, cancel: Bytes, space: Levels) -> None:
    """Fill `steps`, laid out as the grid is, with each cell's distance up to `limit`, and -1 elsewhere."""
    steps, seen = space.steps, space.seen
    pitch, k, offset, start = record[COLS] + 1, hazard_limit(record), record[OFFSET], record[START]
    for cell in range(extent_of(record[ROWS], record[COLS])):
        steps[cell], seen[cell] = -1, 0
    steps[start] = count = 0
    for direction in range(4):
        cell = start + step_of(direction, pitch)
        if pool[offset + cell] <= k:
            seen[cell] = 1 << direction
            space.odd[count] = cell << 2 | direction
            count += 1
    level, following, depth = space.odd, space.even, 1
    while count and depth <= limit and not is_raised(cancel):
        length = 0
        for at in range(count):
            cell, arrival = level[at] >> 2, level[at] & 3
            if steps[cell] < 0:
                steps[cell] = depth
            room = k - pool[offset + cell] - pool[offset + cell - step_of(arrival, pitch)]
            for direction in range(4):
                to = cell + step_of(direction, pitch)
                fresh = (
                    (direction != arrival ^ 1) & (pool[offset + to] <= room) & ~has_bit(seen[to], direction)
                )
                seen[to] |= fresh << direction
                following[length] = to << 2 | direction
                length += fresh
        level, following, count, depth = following, level, length, depth + 1
