"""A short search with no setting up, for the many grids whose start or home is shut in or near the other.

A *state* is   parent:16  steps:16  cell:30  direction of arrival:2

The steps that have left a cell are kept in a small table, in which one cell may push out another. That only
costs a repeat, and the search has a budget.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Spares, Words, Workspace, scratch
from fastbfs.jit.bits import choose, has_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, to_bits
from fastbfs.model.moves import EVERY_MOVE, LETTERS
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, WALL, K, hazard_limit, step_of
from fastbfs.walk.search import routes
from fastbfs.walk.search.task import GAVE_UP, Task, hand_on, room_for_moves

STEPS, PARENT = 32, 48
SLOTS, LONGEST_QUEUE = 2**13, 2**13


@dataclass(frozen=True)
class Near(Workspace):
    gone: Words  # search:32  cell:28  a bit for each direction:4
    queue: Words
    searches: Words  # how many there have been


NEAR = Spares(
    lambda: Near(
        scratch(SLOTS, np.int64, zeroed=True), scratch(LONGEST_QUEUE + 8, np.int64), np.zeros(1, np.int64)
    )
)


@kernel
def search_near(task: Task, own: int, space: Near) -> int:
    """`own` is PROBE or FROM_HOME. A walk reversed is a walk: if none leads from home, none leads to it."""
    handed_to, backward = 0, own == routes.FROM_HOME
    search = space.searches[0]
    if search + len(task.records) >= 2**31:  # the count would come round
        space.gone[:] = search = 0
    for index in range(len(task.records)):
        if task.waits_for[index] == own:
            record, search = task.records[index], search + 1
            if not backward and not task.is_forced and is_for_plain(record, task.pool):
                handed_to |= hand_on(task, index, routes.PLAIN)
                continue
            if backward:
                ends, first = (record[HOME], record[START]), EVERY_MOVE
            else:
                ends, first = (record[START], record[HOME]), task.first_moves[index]
            limits = limits_for(record[ROWS] * record[COLS], backward, task.is_forced)
            last, steps = spread(task.pool, record, ends, first, limits, search, space)
            if backward and last != -1:
                handed_to |= hand_on(task, index, routes.PLAIN)
            elif last == GAVE_UP:
                following = routes.after_probe(record[ROWS], record[COLS], hazard_limit(record), steps)
                handed_to |= hand_on(task, index, following)
            else:
                task.answers[index] = steps
                if task.tracing and last >= 0:
                    end = room_for_moves(task, index)
                    for back in range(steps):
                        task.letters[end - 1 - back], last = LETTERS[last & 3], space.queue[last >> PARENT]
    space.searches[0] = search
    return handed_to


@inline
def is_for_plain(record: Words, pool: Bytes) -> bool:
    """The first 64 cells stand for the whole grid."""
    if not routes.is_nearly_closed(record[ROWS], record[COLS], record[K]):
        return False
    return to_bits(load(pool, record[OFFSET] + record[COLS] + 1, 64) == WALL) != 0


@inline
def limits_for(area: int, backward: bool, is_forced: int) -> tuple[int, int, int]:
    """On states, walks at once, and steps. Many walks mean open ground, which other searches cross sooner."""
    if is_forced:
        return LONGEST_QUEUE, LONGEST_QUEUE, LONGEST_QUEUE
    if backward:
        states = min(routes.POCKET_STATES + area // routes.CELLS_PER_POCKET_STATE, LONGEST_QUEUE)
        return states, LONGEST_QUEUE, routes.LONGEST_POCKET
    states = min(routes.PROBE_STATES + area // routes.CELLS_PER_PROBE_STATE, routes.MOST_PROBE_STATES)
    return states, routes.PROBE_WALKS + area // routes.CELLS_PER_PROBE_WALK, states


@inline
def spread(
    pool: Bytes,
    record: Words,
    ends: tuple[int, int],
    first: int,
    limits: tuple[int, int, int],
    search: int,
    space: Near,
) -> tuple[int, int]:
    """The first state on the goal, and its steps; -1 twice for none; or GAVE_UP, and the steps so far.

    Unlike the other searches it branches: with so few walks, guessing ahead is all that a CPU can overlap.
    """
    offset, pitch, k = record[OFFSET], record[COLS] + 1, hazard_limit(record)
    (cell, goal), (budget, most_walks, most_steps) = ends, limits
    head = tail = state = 0
    ways, room = first, k
    while True:
        taken = 0
        for direction in range(4):
            to = cell + step_of(direction, pitch)
            if pool[unsigned(offset + to)] <= room and has_bit(ways, direction):
                space.queue[unsigned(tail)] = state + (1 << STEPS) | to << 2 | direction
                if to == goal:
                    return space.queue[unsigned(tail)], (state >> STEPS & 0xFFFF) + 1
                tail, taken = tail + 1, taken | 1 << direction
        if head == tail:
            return -1, -1
        steps = state >> STEPS & 0xFFFF
        is_in_tunnel = steps == routes.LONGEST_STRAIGHT and abs(cell - ends[0]) in (steps, steps * pitch)
        if tail > budget or tail - head > most_walks or steps > most_steps or is_in_tunnel:
            return GAVE_UP, steps
        slot, owner = (cell ^ cell >> 10) & SLOTS - 1, search << 32 | cell << 4
        space.gone[slot] = owner | taken | choose(space.gone[slot] & -16 == owner, space.gone[slot], 0)
        state = space.queue[unsigned(head)]
        cell, arrival = state >> 2 & 0xFFFFFFF, state & 3
        state, head = head << PARENT | state & 0xFFFF << STEPS, head + 1
        room = k - pool[unsigned(offset + cell)] - pool[unsigned(offset + cell - step_of(arrival, pitch))]
        entry = space.gone[(cell ^ cell >> 10) & SLOTS - 1]
        ways = ~(1 << (arrival ^ 1)) & ~choose(entry & -16 == search << 32 | cell << 4, entry, 0)
