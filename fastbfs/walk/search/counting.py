"""A grid's moves, for model/difficulty.py. A state is `cell << 2 | direction of arrival`."""

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.difficulty import BLOCKED, WINS, Counting, StateCounter, count_all
from fastbfs.model.packed import Packed
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, hazard_limit, step_of

AT_START = 0  # the start has no arrival, and cell 0 is a wall, so this number is free


def most_states(grids: Packed) -> int:
    return 4 * int(grids.extents().max())


@kernel
def count(records: Table, pool: Bytes, space: Counting) -> int:
    count_all(records, pool, space, start_of, after)
    return 0


COUNTER = StateCounter(count, most_states)


@inline
def start_of(_record: Words) -> int:
    return AT_START


@inline
def after(record: Words, pool: Bytes, state: int, direction: int) -> int:
    offset, pitch, cell, room = record[OFFSET], record[COLS] + 1, record[START], hazard_limit(record)
    if state != AT_START:
        cell, arrival = state >> 2, state & 3
        room -= pool[offset + cell] + pool[offset + cell - step_of(arrival, pitch)]
        if direction == arrival ^ 1:
            return BLOCKED
    to = cell + step_of(direction, pitch)
    return BLOCKED if pool[offset + to] > room else WINS if to == record[HOME] else to << 2 | direction
