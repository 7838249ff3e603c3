"""The steps to every cell, by a plain queue of states. A state is `cell << 2 | direction of arrival`."""

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.bits import has_bit, is_raised
from fastbfs.jit.kernel import Bytes, Ints, Words, inline, kernel, scratch
from fastbfs.walk.packed import COLS, OFFSET, ROWS, START, extent_of, hazard_limit, step_of


def workspace(extent: int) -> tuple[Ints, Bytes, Ints]:
    """`steps`, `seen` and `queues`. A level crosses each edge at most once, and a cell has two edges."""
    return scratch(extent, np.int32), scratch(extent, np.int8), scratch((2, 2 * extent), np.int32)


@kernel
def write_distances(record: Words, pool: Bytes, cancel: Bytes, steps: Ints, seen: Bytes, queues: Ints) -> int:
    spread(record, pool, NO_LIMIT, cancel, steps, seen, queues)
    return 0


@inline
def spread(
    record: Words, pool: Bytes, limit: int, cancel: Bytes, steps: Ints, seen: Bytes, queues: Ints
) -> None:
    """Fill `steps`, laid out as the grid is, with each cell's distance up to `limit`, and -1 elsewhere."""
    pitch, k, offset, start = record[COLS] + 1, hazard_limit(record), record[OFFSET], record[START]
    for cell in range(extent_of(record[ROWS], record[COLS])):
        steps[cell], seen[cell] = -1, 0
    steps[start] = count = 0
    for direction in range(4):
        cell = start + step_of(direction, pitch)
        if pool[offset + cell] <= k:
            seen[cell] = 1 << direction
            queues[1, count] = cell << 2 | direction
            count += 1
    depth = 1
    while count and depth <= limit and not is_raised(cancel):
        level, following, length = queues[depth & 1], queues[~depth & 1], 0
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
        count, depth = length, depth + 1
