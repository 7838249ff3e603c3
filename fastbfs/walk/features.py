"""Grids as numbers for learning: fingerprints and planes.

A fingerprint is a hash of the least of a grid's eight rotations and mirror images, read row by row with the
shorter side down. Each cell counts with the product of a weight for its row and one for its column, so any
image can be summed in the order in which the grid lies in memory. Users store fingerprints, and splits depend
on them, so nothing about them may ever change.

Bit 0 of an *image* mirrors left and right, bit 1 top and bottom, and bit 2 swaps rows with columns after
that.
"""

import functools

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import unsigned, wrapping_add, wrapping_multiply
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import from_bits, load, resize, select, store
from fastbfs.model.generating.rng import mix
from fastbfs.model.play import NO_STEP
from fastbfs.walk.grid import SYNTAX
from fastbfs.walk.packed import (
    COLS,
    HOME,
    OFFSET,
    ROWS,
    START,
    WALL,
    WORST_HAZARD,
    WORST_SUM,
    K,
    cell_at,
    hazard_limit,
    place_of,
    step_of,
)

PLANES = 5  # walls, hazards, the start, home, and K everywhere
PLANE_MAXIMA = 1, WORST_HAZARD, 1, 1, WORST_SUM, 1  # a game in progress has one more: the cell just left
LANES = 16
LONGEST_SIDE = SYNTAX.sides[-1]


@functools.cache
def weights() -> Table:
    """For columns, then the same backward, then for rows, and those backward."""
    table = np.empty((4, LONGEST_SIDE), np.int64)
    write_weights(table)
    return table


@kernel
def write_weights(table: Table) -> int:
    for axis in range(2):
        for at in range(LONGEST_SIDE):
            table[2 * axis, at] = table[2 * axis + 1, LONGEST_SIDE - 1 - at] = mix(axis, at) | 1
    return 0


@kernel
def write_fingerprints(records: Table, pool: Bytes, with_starts: int, found: Words, weights: Table) -> int:
    for index in range(len(records)):
        record = records[index]
        rows, cols = record[ROWS], record[COLS]
        least = 4 if rows > cols else 0
        for image in range(least + 1, 8 if rows >= cols else 4):
            order = compare(record, pool, image, least)
            if order < 0 or (order == 0 and ends_in(record, image) < ends_in(record, least)):
                least = image
        digest = mix(weighted_sum(record, pool, least, weights), min(rows, cols) << 16 | max(rows, cols))
        found[index] = mix(mix(digest, ends_in(record, least)), record[K]) if with_starts else digest
    return 0


@inline
def reading_of(record: Words, image: int) -> tuple[int, int, int]:
    """Where an image starts in the pool, and the steps down it and across it."""
    pitch = record[COLS] + 1
    origin = record[OFFSET] + cell_at(
        (image >> 1 & 1) * (record[ROWS] - 1), (image & 1) * (record[COLS] - 1), pitch
    )
    down, across = -pitch if image & 2 else pitch, -1 if image & 1 else 1
    return (origin, across, down) if image & 4 else (origin, down, across)


@inline
def compare(record: Words, pool: Bytes, image: int, other: int) -> int:
    (origin, down, across) = reading_of(record, image)
    (other_origin, other_down, other_across) = reading_of(record, other)
    for row in range(min(record[ROWS], record[COLS])):
        for col in range(max(record[ROWS], record[COLS])):
            cell = pool[unsigned(origin + row * down + col * across)]
            difference = cell - pool[unsigned(other_origin + row * other_down + col * other_across)]
            if difference:
                return difference
    return 0


@inline
def ends_in(record: Words, image: int) -> int:
    """The start and home of an image, in one word."""
    packed = 0
    for end in (START, HOME):
        row, col = place_of(record[end], record[COLS] + 1)
        row, col = record[ROWS] - 1 - row if image & 2 else row, record[COLS] - 1 - col if image & 1 else col
        packed = packed << 28 | (col << 14 | row if image & 4 else row << 14 | col)
    return packed


@inline
def weighted_sum(record: Words, pool: Bytes, image: int, weights: Table) -> int:
    rows, cols, swapped = record[ROWS], record[COLS], image >> 1 & 2
    across = weights[swapped + (image & 1), (image & 1) * (LONGEST_SIDE - cols) :]
    down = weights[2 - swapped + (image >> 1 & 1), (image >> 1 & 1) * (LONGEST_SIDE - rows) :]
    total = 0
    for row in range(rows):
        first, line = record[OFFSET] + cell_at(row, 0, cols + 1), 0
        for col in range(cols):
            line = wrapping_add(line, wrapping_multiply(pool[unsigned(first + col)] & 63, across[col]))
        total = wrapping_add(total, wrapping_multiply(line, down[row]))
    return total


@kernel
def write_planes(records: Table, pool: Bytes, planes: Bytes, count: int) -> int:
    """A vector may be longer than its row, so the smallest grids need LANES more bytes of room."""
    at = 0
    for index in range(len(records)):
        record = records[index]
        rows, cols, area = record[ROWS], record[COLS], record[ROWS] * record[COLS]
        first, k = record[OFFSET] + cell_at(0, 0, cols + 1), hazard_limit(record)
        for row in range(rows):
            write_row(pool, first + row * (cols + 1), cols, planes, at + row * cols, False)
        for row in range(rows):
            write_row(pool, first + row * (cols + 1), cols, planes, at + area + row * cols, True)
        fill(planes, at + 2 * area, at + count * area, 0)
        fill(planes, at + (PLANES - 1) * area, at + PLANES * area, k)
        for plane, end in ((2, START), (3, HOME)):
            row, col = place_of(record[end], cols + 1)
            planes[unsigned(at + plane * area + row * cols + col)] = 1
        at += count * area
    return at


@inline
def write_row(pool: Bytes, source: int, cols: int, planes: Bytes, target: int, wants_hazards: bool) -> None:
    end = source + cols
    while source < end:
        cells = load(pool, source, LANES)
        store(planes, target, select(cells == WALL, 0, cells) if wants_hazards else resize(cells == WALL, 8))
        source, target = source + LANES, target + LANES


@inline
def fill(planes: Bytes, start: int, stop: int, value: int) -> None:
    if stop - start < 64:
        for at in range(start, stop):
            planes[unsigned(at)] = value
        return
    values = resize(from_bits(0, 64), 8) | value
    while start + 64 < stop:
        store(planes, start, values)
        start += 64
    store(planes, stop - 64, values)


@kernel
def mark_last_steps(records: Table, steps: Bytes, planes: Bytes) -> int:
    for index in range(len(records)):
        if steps[index] != NO_STEP:
            rows, cols = records[index, ROWS], records[index, COLS]
            row, col = place_of(records[index, START] - step_of(steps[index], cols + 1), cols + 1)
            planes[((index * (PLANES + 1) + PLANES) * rows + row) * cols + col] = 1
    return 0
