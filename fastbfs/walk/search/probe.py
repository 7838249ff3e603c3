"""The probe: a short search with no setting up, for the many grids whose start is shut in or near home.

If it gives up, a sample of the grid's cells decides which search gets the grid next.

A *state* is   parent:16  steps:16  cell:30  direction of arrival:2

Its parent is the place in the queue of the state before it.

The steps that have left a cell are kept in the small table `gone`, in which one cell may push out another.
That only costs a repeat, and the search has a budget. An *entry* there is

    number of the search:32  cell:28  a bit for each direction of leaving:4

The first two fields are its *owner*, so the table need not be cleared between searches.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Words, Workspace, scratch
from fastbfs.jit.bits import choose, count_bits, has_bit, low_bits, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, to_bits
from fastbfs.model.moves import LETTERS
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, K, hazard_limit, step_of
from fastbfs.walk.search import routes
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves, steps_from_home

CELL, STEPS, PARENT = 2, 32, 48  # where the fields of a state begin
ARRIVAL_MASK = 3
CELL_MASK = 2**28 - 1
STEPS_MASK = 2**16 - 1
ENTRY_CELL, ENTRY_SEARCH, OWNER_MASK = 4, 32, -16
SLOTS, LONGEST_QUEUE = 2**13, 2**13


@dataclass(frozen=True)
class Probe(Workspace):
    gone: Words
    queue: Words
    searches: Words  # how many there have been


def probe_space() -> Probe:
    return Probe(
        scratch(SLOTS, np.int64, zeroed=True), scratch(LONGEST_QUEUE + 8, np.int64), np.zeros(1, np.int64)
    )


@kernel
def search_probe(task: Task, space: Probe) -> int:
    handed_to, search = 0, space.searches[0]
    if search + len(task.records) >= 2**31:  # the number of the search would overflow its field
        space.gone[:] = search = 0
    for index in range(len(task.records)):
        if task.waits_for[unsigned(index)] != routes.PROBE:
            continue
        record, search = task.records[unsigned(index)], search + 1
        first, last = first_steps(task, index), steps_from_home(task, index)
        if not first * last:
            task.answers[unsigned(index)] = -1
            continue
        state, steps, ways_out = GAVE_UP, 0, count_bits(first << 4 | last)
        if task.is_forced or routes.is_worth_probing(record[ROWS], record[COLS], record[K], ways_out):
            state, steps = spread(task, record, first, search, space)
        task.answers[unsigned(index)] = steps
        if state == GAVE_UP:
            in_rows = crossable(record, task.pool, 1)
            in_columns = crossable(record, task.pool, record[COLS] + 1)
            following = routes.after_probe(record[ROWS], record[COLS], steps, in_rows, in_columns)
            handed_to |= hand_on(task, index, following)
        elif task.tracing and state >= 0:
            end = room_for_moves(task, index)
            for back in range(steps):
                task.letters[end - 1 - back] = LETTERS[state & ARRIVAL_MASK]
                state = space.queue[state >> PARENT]
    space.searches[0] = search
    return handed_to


@inline
def crossable(record: Words, pool: Bytes, step: int) -> int:
    """Of a sample of 256 cells, how many a walk can cross straight, by that step."""
    pitch, count = record[COLS] + 1, 0
    cells = record[ROWS] * pitch
    for quarters, apart in ((1, 0), (1, 1), (3, 0), (3, 1)):  # in pairs, or a corridor could hide every wall
        at = record[OFFSET] + pitch + max(min(cells * quarters // 4 + apart * max(pitch, 64), cells - 64), 0)
        sums = load(pool, at - step, 64) + load(pool, at, 64) + load(pool, at + step, 64)
        count += count_bits(to_bits(sums <= hazard_limit(record)) & low_bits(cells))
    return count * pitch // record[COLS]  # the wall that ends each row does not count


@inline
def spread(task: Task, record: Words, first: int, search: int, space: Probe) -> tuple[int, int]:
    """Returns the first state on home and its steps; or (-1, -1); or GAVE_UP and the steps so far.

    Unlike the other searches, it branches. With so few walks, the CPU can work ahead only by guessing
    branches.
    """
    offset, pitch, k = record[OFFSET], record[COLS] + 1, hazard_limit(record)
    pool, cell, goal = task.pool, record[START], record[HOME]
    budget, most_walks = (
        (LONGEST_QUEUE, LONGEST_QUEUE) if task.is_forced else routes.probe_limits(record[ROWS] * record[COLS])
    )
    head = tail = state = 0
    ways, room = first, k
    while True:
        taken = 0
        for direction in range(4):
            to = cell + step_of(direction, pitch)
            if pool[unsigned(offset + to)] <= room and has_bit(ways, direction):
                space.queue[unsigned(tail)] = state + (1 << STEPS) | to << CELL | direction
                if to == goal:
                    return space.queue[unsigned(tail)], (state >> STEPS & STEPS_MASK) + 1
                tail, taken = tail + 1, taken | 1 << direction
        if head == tail:
            return -1, -1
        steps = state >> STEPS & STEPS_MASK
        apart = abs(cell - record[START])
        is_in_tunnel = steps == routes.LONGEST_STRAIGHT and apart in (steps, steps * pitch)
        if tail > budget or tail - head > most_walks or is_in_tunnel:
            return GAVE_UP, steps
        slot, owner = slot_of(cell), owner_of(search, cell)
        space.gone[slot] = owner | taken | choose(space.gone[slot] & OWNER_MASK == owner, space.gone[slot], 0)
        state = space.queue[unsigned(head)]
        cell, arrival = state >> CELL & CELL_MASK, state & ARRIVAL_MASK
        state, head = head << PARENT | state & STEPS_MASK << STEPS, head + 1
        room = k - pool[unsigned(offset + cell)] - pool[unsigned(offset + cell - step_of(arrival, pitch))]
        entry = space.gone[slot_of(cell)]
        ways = ~(1 << (arrival ^ 1)) & ~choose(entry & OWNER_MASK == owner_of(search, cell), entry, 0)


@inline
def slot_of(cell: int) -> int:
    """The higher bits are mixed in, so that the cells of one column do not share a few slots."""
    return (cell ^ cell >> 10) & SLOTS - 1


@inline
def owner_of(search: int, cell: int) -> int:
    return search << ENTRY_SEARCH | cell << ENTRY_CELL
