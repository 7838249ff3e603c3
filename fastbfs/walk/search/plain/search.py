"""The search for mazes and corridors: plain breadth-first, a state at a time, with no branch on the grid.

A *state* is   steps so far << 32 | slot << 4 | direction of arrival << 2   with slots as in exits.py. Its low
bits pick the cell's nibble of exits, and that picks a row of `offsets`: one addition makes every successor.

The queue is worked through in *bursts*. Between two, if only a few walks are left and all are in tunnels,
they *leap* ahead together.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Shorts, Words, Workspace, scratch
from fastbfs.jit.bits import count_bits, is_raised, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.lanes import CHOSEN_FIRST
from fastbfs.jit.vectors import load, permute, store
from fastbfs.model.moves import LETTERS
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, hazard_limit, step_of
from fastbfs.walk.search.plain.exits import EVERY_ARRIVAL, STOP, STRIDE, fence, fill, first_slot, tunnel_ahead
from fastbfs.walk.search.routes import PLAIN, SOLVED
from fastbfs.walk.search.task import (
    GAVE_UP,
    Task,
    first_steps,
    room_for_moves,
)

ARRIVAL, SLOT, STEPS = 2, 4, 32  # where the fields of a state begin
ONE_SLOT = 1 << SLOT
ONE_STEP = 1 << STEPS
SLOT_MASK = 2**28 - 1
SHORTEST_BURST, LONGEST_BURST = 8, 1024
MOST_LEAPERS, LONGEST_LEAP = 8, 256
FIRST_CAPACITY = 2**17
ROWS_AT_ONCE, SMALLEST_BAND = 8, 512

DIRECTIONS_IN = CHOSEN_FIRST[:16, :4].astype(np.int64)
# A cell's byte of `turns` has two bits for each direction of leaving: that direction XOR the arrival's.
TURNS = np.array(
    [
        sum((arrival ^ way) << 2 * way for way in range(4) if ways >> way & 1)
        for arrival in range(4)
        for ways in range(16)
    ],
    np.uint8,
).view(np.int8)


@dataclass(frozen=True)
class Plain(Workspace):
    exits: Shorts
    turns: Bytes
    offsets: Words
    queue: Words


def plain_for(slots: int, capacity: int = FIRST_CAPACITY) -> Plain:
    return Plain(
        scratch(slots, np.int16), scratch(slots, np.int8), scratch(64, np.int64), scratch(capacity, np.int64)
    )


@kernel
def search_plain(task: Task, space: Plain) -> int:
    """Returns how many grids found the queue too short, and are still waiting."""
    unfinished = 0
    for index in range(len(task.records)):
        if task.waits_for[index] == PLAIN:
            record = task.records[index]
            last = spread(task, record, first_steps(task, index), space)
            if last == GAVE_UP:
                unfinished += 1
                continue
            task.answers[index], task.waits_for[index] = last >> STEPS, SOLVED
            if task.tracing and last > 0:
                trace_back(last, record[COLS] + 1, space.turns, task.letters, room_for_moves(task, index))
    return unfinished


@inline
def spread(task: Task, record: Words, first: int, space: Plain) -> int:
    """The first state on home, -1 where there is none, or GAVE_UP."""
    pitch, queue = record[COLS] + 1, space.queue
    to_slot = first_slot(pitch) - pitch
    start, home = record[START] + to_slot, record[HOME] + to_slot
    write_offsets(space.offsets, pitch)
    store(queue, 0, load(space.offsets, 4 * first, 4) + (start << SLOT))
    head, tail, burst = 0, count_bits(first), SHORTEST_BURST
    low = high = start & -STRIDE
    while head < tail:
        slot = queue[head] >> SLOT & SLOT_MASK
        if slot == home:
            return queue[head]
        if not low <= slot < high:
            low, high = widen_band(task, record, low, high, slot, space)
            if low <= home < high:
                space.exits[home] = STOP
            continue
        if is_raised(task.cancel):
            return GAVE_UP
        if head > max(tail - head, LONGEST_BURST):  # the queue stays in the cache
            for at in range(tail - head):
                queue[at] = queue[unsigned(head + at)]
            head, tail = 0, tail - head
        if tail + 3 * LONGEST_BURST + 4 > len(queue):
            return GAVE_UP
        has_leapt = tail - head <= MOST_LEAPERS and leap(space, head, tail, pitch)
        burst = 2 * (tail - head) + 2 if has_leapt else min(2 * burst, LONGEST_BURST)
        head, tail = run_burst(space, head, tail, burst, task.tracing)
    return -1


@inline
def run_burst(space: Plain, head: int, tail: int, burst: int, tracing: int) -> tuple[int, int]:
    """Expand up to `burst` states, or up to one on a STOP. Returns the queue's new head and tail."""
    end = head + burst
    while head < min(tail, end):
        state = space.queue[unsigned(head)]
        slot = state >> SLOT & SLOT_MASK
        entry = space.exits[slot]
        if entry == STOP:
            break
        ways = entry >> (state & ONE_SLOT - 1) & 15
        space.exits[slot] = entry & ~(ways * EVERY_ARRIVAL)
        if tracing:
            space.turns[slot] |= TURNS[(state & 12) << 2 | ways]
        store(space.queue, tail, load(space.offsets, 4 * ways, 4) + (state & -ONE_SLOT))
        head, tail = head + 1, tail + count_bits(ways)
    return head, tail


@inline
def leap(space: Plain, head: int, tail: int, pitch: int) -> bool:
    """Move all walks on by the same steps, which keeps their order. Returns whether that was worth trying.

    A tunnel has one way in, which is marked as taken, so its cells need no marks. Nor need they be written in
    `turns`, where the 0 that is there already means "straight on".
    """
    steps, total = LONGEST_LEAP, 0
    while steps == LONGEST_LEAP:
        for at in range(head, tail):
            slot = space.queue[unsigned(at)] >> SLOT & SLOT_MASK
            arrival = space.queue[unsigned(at)] >> ARRIVAL & 3
            steps = tunnel_ahead(space.exits, slot, arrival, step_of(arrival, pitch), steps)
        for at in range(head, tail):
            ahead = step_of(space.queue[unsigned(at)] >> ARRIVAL & 3, pitch)
            space.queue[unsigned(at)] += steps * (ONE_STEP + ONE_SLOT * ahead)
        total += steps
    return total >= SHORTEST_BURST


@inline
def write_offsets(offsets: Words, pitch: int) -> None:
    """For each set of directions, what a step in each of them adds to a state."""
    for direction in range(4):
        offsets[direction] = ONE_STEP + ONE_SLOT * step_of(direction, pitch) + (direction << ARRIVAL)
    steps = load(offsets, 0, 4)
    for ways in range(16):
        store(offsets, 4 * ways, permute(steps, load(DIRECTIONS_IN, 4 * ways, 4)))


@inline
def widen_band(task: Task, record: Words, low: int, high: int, slot: int, space: Plain) -> tuple[int, int]:
    """Fill the table further on the side of `slot`. Returns the band's new ends."""
    pitch = record[COLS] + 1
    first, row = first_slot(pitch), pitch + STRIDE - 1 & -STRIDE
    last = first + record[ROWS] * pitch + STRIDE - 1 & -STRIDE
    more = max(ROWS_AT_ONCE * row, SMALLEST_BAND)
    new_low = max(low - more, first) if slot < low or low == high else low
    new_high = min(high + more, last) if slot >= high or low == high else high
    for start, stop in ((new_low, low), (high, new_high)):
        first_cell = record[OFFSET] + pitch + start - first
        fill(space.exits, start, stop, task.pool, first_cell, pitch, hazard_limit(record))
        for at in range(start, stop if task.tracing else 0):
            space.turns[unsigned(at)] = 0
    fence(space.exits, new_low - row, pitch)
    fence(space.exits, new_high, pitch)
    return new_low, new_high


@inline
def trace_back(state: int, pitch: int, turns: Bytes, letters: Bytes, end: int) -> None:
    slot, direction = state >> SLOT & SLOT_MASK, state >> ARRIVAL & 3
    step, letter = step_of(direction, pitch), LETTERS[direction]
    for at in range(end - 1, end - 1 - (state >> STEPS), -1):
        letters[unsigned(at)] = letter
        slot -= step
        turn = turns[unsigned(slot)] >> 2 * direction & 3
        if turn:
            direction ^= turn
            step, letter = step_of(direction, pitch), LETTERS[direction & 3]
