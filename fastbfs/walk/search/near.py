"""A short search with no setting up, for the many grids whose start or home is shut in or near the other.

A *state* is   parent:16  steps:16  cell:30  direction of arrival:2

The steps that have left a cell are kept in a small table, in which one cell may push out another. That only
costs a repeat, and the search has a budget.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.core.threads import per_thread
from fastbfs.jit.arrays import Bytes, Words, Workspace, scratch
from fastbfs.jit.bits import choose, has_bit, low_bits, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import EVERY_MOVE, LETTERS
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, hazard_limit, safe_steps, step_of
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
SLOTS, LONGEST_QUEUE = 2**13, 2**14
GAVE_UP = -2
NARROWEST_WIDE = 12  # with no side this long, a strip holds too few cells to pay


@dataclass(frozen=True)
class Near(Workspace):
    gone: Words  # search:32  cell:28  a bit for each direction:4
    queue: Words
    searches: Words  # how many there have been


own_near = per_thread(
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
    for index in range(len(task.records)):
        if task.answers[index] == stage:
            record = task.records[index]
            area, following = record[ROWS] * record[COLS], THIN if backward else stage_for(record)
            source, goal = (record[HOME], record[START]) if backward else (record[START], record[HOME])
            first = EVERY_MOVE if backward else task.first_moves[index]
            # Many walks at once mean open ground, which the next stage crosses sooner.
            most_walks = LONGEST_QUEUE if backward else 3 if following == TINY else 8 + (area >> 10)
            budget = min(16 + (area >> 4 if backward else area >> 6), LONGEST_QUEUE if backward else 2048)
            last = spread(task.pool, record, source, goal, first, budget, most_walks, space)
            if last == GAVE_UP or (backward and last >= 0):
                task.answers[index], waiting = following, waiting | bit_for(following)
                continue
            task.answers[index] = -1 if last < 0 else last >> STEPS & 0xFFFF
            if task.tracing and last >= 0:
                end = room_for_moves(task, index)
                for back in range(task.answers[index]):
                    task.letters[end - 1 - back], last = LETTERS[last & 3], space.queue[last >> PARENT]
    return waiting


@inline
def stage_for(record: Words) -> int:
    longest = max(record[ROWS], record[COLS])
    return TINY if longest <= TINY_SIDE else THIN if longest < NARROWEST_WIDE else WIDE


@inline
def spread(
    pool: Bytes, record: Words, source: int, goal: int, first: int, budget: int, most_walks: int, space: Near
) -> int:
    """The first state on `goal`, -1 where there is none, or GAVE_UP."""
    offset, pitch, k = record[OFFSET], record[COLS] + 1, hazard_limit(record)
    search = space.searches[0] = space.searches[0] + 1
    if search & 0xFFFFFFFF == 0:  # the count has come round
        space.gone[:] = 0
    head, tail = (
        0,
        push(space.queue, 0, source << 2, safe_steps(pool, offset + source, pitch, k) & first, pitch),
    )
    while head < tail:
        state = space.queue[unsigned(head)]
        cell, arrival = state >> 2 & 0xFFFFFFF, state & 3
        if cell == goal:
            return state
        if tail > budget or tail - head > most_walks:
            return GAVE_UP
        room = k - pool[unsigned(offset + cell)] - pool[unsigned(offset + cell - step_of(arrival, pitch))]
        slot, owner = (cell ^ cell >> 10) & SLOTS - 1, search << 32 | cell << 4
        gone = choose(space.gone[slot] & -16 == owner, space.gone[slot] & 15, 0)
        ways = safe_steps(pool, offset + cell, pitch, room) & ~(gone | 1 << (arrival ^ 1))
        space.gone[slot] = owner | gone | ways
        tail = push(space.queue, tail, head << PARENT | state & low_bits(PARENT) & -4, ways, pitch)
        head += 1
    return -1


@inline
def push(queue: Words, tail: int, state: int, ways: int, pitch: int) -> int:
    """Queue a step in each of the `ways`. All four are written, and kept only by advancing."""
    for direction in range(4):
        queue[unsigned(tail)] = state + (1 << STEPS) + 4 * step_of(direction, pitch) + direction
        tail += has_bit(ways, direction)
    return tail
