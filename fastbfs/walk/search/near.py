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
from fastbfs.model.moves import EVERY_MOVE, LETTERS
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, hazard_limit, step_of
from fastbfs.walk.search.task import (
    STALLED,
    THIN,
    TINY,
    WIDE,
    Task,
    bit_for,
    room_for_moves,
)
from fastbfs.walk.search.tiny import TINY_SIDE

STEPS, PARENT = 32, 48
SLOTS, LONGEST_QUEUE = 2**13, 2**13
FEW_WALKS, MANY_WALKS = -2, -3  # from a search that gave up: after SLOW_START steps, or before
SLOW_START = 6
LONGEST_POCKET = 150  # steps from home; beyond that, it is more likely a corridor than shut in
# With no side this long, a strip holds too few cells to pay: on open ground, and where walks are few.
NARROWEST_WIDE, LONG_STRIP = 12, 64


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
def search_near(task: Task, stage: int, space: Near) -> int:
    """Try the NEW grids from the start, or the STALLED ones from home. Returns the bits of the next stages.

    A walk reversed is a walk, so if there is none from home, there is none to it.
    """
    waiting, backward = 0, stage == STALLED
    search = space.searches[0]
    if search + len(task.records) >= 2**31:  # the count would come round
        space.gone[:] = search = 0
    for index in range(len(task.records)):
        if task.answers[index] == stage:
            record, search = task.records[index], search + 1
            area, longest = record[ROWS] * record[COLS], max(record[ROWS], record[COLS])
            # Many walks at once mean open ground, which the next stage crosses sooner.
            if backward:
                ends, first = (record[HOME], record[START]), EVERY_MOVE
                limits = min(16 + (area >> 5), LONGEST_QUEUE), LONGEST_QUEUE, LONGEST_POCKET
            else:
                ends, first = (record[START], record[HOME]), task.first_moves[index]
                budget, most_walks = min(64 + (area >> 6), 2048), 6 + (area >> 10)
                limits = (8, 2, 8) if longest <= TINY_SIDE else (budget, most_walks, budget)
            last = spread(task.pool, record, ends, first, limits, search, space)
            if last < -1 or (backward and last >= 0):
                following = THIN if backward else stage_for(longest, last == FEW_WALKS)
                task.answers[index], waiting = following, waiting | bit_for(following)
                continue
            task.answers[index] = -1 if last < 0 else last >> STEPS & 0xFFFF
            if task.tracing and last >= 0:
                end = room_for_moves(task, index)
                for back in range(task.answers[index]):
                    task.letters[end - 1 - back], last = LETTERS[last & 3], space.queue[last >> PARENT]
    space.searches[0] = search
    return waiting


@inline
def stage_for(longest: int, has_few_walks: bool) -> int:
    if longest <= TINY_SIDE:
        return TINY
    return THIN if longest < (LONG_STRIP if has_few_walks else NARROWEST_WIDE) else WIDE


@inline
def spread(
    pool: Bytes,
    record: Words,
    ends: tuple[int, int],
    first: int,
    limits: tuple[int, int, int],
    search: int,
    space: Near,
) -> int:
    """The first state on the goal, or -1 for none. `limits` are on states, walks at once, and steps.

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
                    return space.queue[unsigned(tail)]
                tail, taken = tail + 1, taken | 1 << direction
        if head == tail:
            return -1
        steps = state >> STEPS & 0xFFFF
        if tail > budget or tail - head > most_walks or steps > most_steps:
            return FEW_WALKS if steps >= SLOW_START else MANY_WALKS
        slot, owner = (cell ^ cell >> 10) & SLOTS - 1, search << 32 | cell << 4
        space.gone[slot] = owner | taken | choose(space.gone[slot] & -16 == owner, space.gone[slot], 0)
        state = space.queue[unsigned(head)]
        cell, arrival = state >> 2 & 0xFFFFFFF, state & 3
        state, head = head << PARENT | state & 0xFFFF << STEPS, head + 1
        room = k - pool[unsigned(offset + cell)] - pool[unsigned(offset + cell - step_of(arrival, pitch))]
        entry = space.gone[(cell ^ cell >> 10) & SLOTS - 1]
        ways = ~(1 << (arrival ^ 1)) & ~choose(entry & -16 == search << 32 | cell << 4, entry, 0)
