"""Moves for model/difficulty.py. A state is `blue << 2 * bits | red`, with cells as in a record."""

from fastbfs.jit.arrays import Table, Words
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.difficulty import BLOCKED, WINS, Counting, StateCounter, count_all
from fastbfs.model.packed import Packed
from fastbfs.tilt.packed import METADATA, WALLS, is_small, pieces_of, size_of
from fastbfs.tilt.search.step import tilt


def most_states(boards: Packed) -> int:
    """A cell of a small board takes 6 bits. One of a large board takes 6 for its column, and then its row."""
    if not boards.extents().any():
        return 1 << 12
    heights, _ = boards.sizes()
    return int(heights.max()) << 18


@kernel
def count(records: Table, pool: Words, space: Counting) -> int:
    count_all(records, pool, space, start_of, after)
    return 0


COUNTER = StateCounter(count, most_states)


@inline
def bits_for(record: Words) -> int:
    rows, cols = size_of(record[METADATA])
    return 3 if is_small(rows, cols) else 6


@inline
def start_of(record: Words) -> int:
    red, blue, _ = pieces_of(record[METADATA])
    return blue << 2 * bits_for(record) | red


@inline
def after(record: Words, pool: Words, state: int, direction: int) -> int:
    bits, hole = bits_for(record), pieces_of(record[METADATA])[2]
    rows = size_of(record[METADATA])[0] * (bits > 3)
    red, blue = state & (1 << 2 * bits) - 1, state >> 2 * bits
    red, blue = tilt(record[WALLS], rows, pool, red, blue, hole, direction, bits)
    return BLOCKED if blue == hole else WINS if red == hole else blue << 2 * bits | red
