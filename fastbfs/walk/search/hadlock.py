"""The search: walks in order of their detours, a strip (walk/search/strips.py) at a time.

Every step goes toward home or away from it, so a walk's length is the straight distance plus twice its
steps away. Steps toward home are therefore *free*. Round n follows every walk with n steps away, as far as
free steps take it, and the first round to reach home has the answer (Hadlock's algorithm).

Within a round, any order of strips is right. Going from far to near lets each be visited about once:

    due     the strips that the last round's steps away led to, farthest first
    chain   those that free steps have led to in this round, a ring
    later   the next round's `due`

A round with a single walk is in a corridor, where rounds do not pay: `follow` takes it to the next fork.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, scratch
from fastbfs.jit.bits import choose, count_bits, has_bit, is_raised, low_bits, lowest_bit, shift_down
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import COL_STEPS, DOWN, LEFT, LETTERS, RIGHT, ROW_STEPS, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, cell_at, hazard_limit, place_of, step_of
from fastbfs.walk.search.queues import FARTHER, ROW, entry_of, forget, place_in, send, strip_at
from fastbfs.walk.search.strips import (
    ARRIVED,
    GONE,
    OWNER,
    ROUND,
    STRIP_WORDS,
    Four,
    arrival_before,
    cross,
    forced_steps,
    note_turns,
    only,
    prepare,
    take_arrivals,
)

NOT_HOME = -1


def strips_in(rows: Words, cols: Words) -> Words:
    return (rows + 2) * ((cols + 63) // 64)


def workspace(strips: int, tracing: bool) -> tuple[Words, Words, Words]:
    """The last three arguments of `search`. A strip is in each queue at most once."""
    ring = 1 << strips.bit_length()
    return (
        scratch((strips, STRIP_WORDS), np.int64, zeroed=True),
        scratch((strips * tracing, 8), np.int64),
        scratch((3, ring), np.int64),
    )


@kernel
def search(
    records: Table,
    pool: Bytes,
    answers: Ints,
    ends: Words,
    letters: Bytes,
    cancel: Bytes,
    strips: Table,
    turns: Table,
    queues: Table,
) -> int:
    """Answer each grid. Unless `ends` is empty, write its moves into `letters`, up to its end."""
    for index in range(len(records)):
        answers[index], direction = sweep(records[index], index + 1, pool, cancel, strips, turns, queues)
        if len(ends):
            trace_back(records[index], answers[index], direction, turns, letters, ends[index])
    return 0


@inline
def sweep(
    record: Words, owner: int, pool: Bytes, cancel: Bytes, strips: Table, turns: Table, queues: Table
) -> tuple[int, int]:
    """The answer, and the direction of the last step. It leaves no arrivals behind in `strips`."""
    pitch, width, k = record[COLS] + 1, (record[COLS] + 63) >> 6, hazard_limit(record)
    home_row, home_col = place_of(record[HOME], pitch)
    due, later, chain, ring = queues[0], queues[1], queues[2], queues.shape[1] - 1
    straight, due_count, later_count = set_out(record, pool, strips, due, later)
    detours = now = taken = head = tail = 0
    last_step = NOT_HOME
    while not is_raised(cancel):
        if taken == due_count and head == tail:
            if not later_count:
                break
            due, later, due_count, later_count, taken = later, due, later_count, 0, 0
            detours, now = detours + 1, ROUND - now
            if due_count == 1:
                detours += follow(record, owner, pool, cancel, strips, turns, due, now)

        seed, link = choose(taken < due_count, due[taken], -1), choose(head < tail, chain[head & ring], -1)
        entry, taken, head = max(seed, link), taken + (seed > link), head + (seed <= link)
        row, col = place_in(entry)
        at = strip_at(row, col, width)
        strip = strips[at]
        if strip[OWNER] != owner:
            prepare(strip, owner, pool, record[OFFSET] + cell_at(row, col, pitch), pitch, k)
        free_left, free_right = free_steps(home_col - col)
        arrived, leaving = cross(strip, take_arrivals(strip, now), free_left, free_right)
        if len(turns):
            note_turns(strip, turns[at], arrived, leaving)
        if entry < FARTHER:
            last_step = arrival_at(arrived, home_col - col)
            if last_step != NOT_HOME:
                break

        # Each queue is always written, and the entry kept only by advancing.
        soon = ROUND - now
        later[later_count] = entry
        later_count += send(strip, soon, LEFT, shift_down(leaving[LEFT] & ~free_left, 1))
        later_count += send(strip, soon, RIGHT, (leaving[RIGHT] & ~free_right) << 1)
        over_edge = leaving[LEFT] << 63, shift_down(leaving[RIGHT], 63), leaving[UP], leaving[DOWN]
        is_nearer = col > home_col, col + 63 < home_col, row > home_row, row < home_row
        for direction in range(4):
            if direction >= UP or over_edge[direction]:  # few walks leave by a strip's ends
                neighbour = strips[at + ROW_STEPS[direction] * width + COL_STEPS[direction]]
                beside = entry + ROW_STEPS[direction] * ROW + COL_STEPS[direction]
                if is_nearer[direction]:
                    chain[tail & ring] = beside - FARTHER
                    tail += send(neighbour, now, direction, over_edge[direction])
                else:
                    later[later_count] = beside + FARTHER
                    later_count += send(neighbour, soon, direction, over_edge[direction])

    forget(strips, width, due, taken, due_count)
    forget(strips, width, later, 0, later_count)
    forget(strips, width, chain, head, tail)
    return (-1 if last_step == NOT_HOME else straight + 2 * detours), last_step


@inline
def free_steps(home_bit: int) -> tuple[int, int]:
    """The cells of a strip from which a step left, and a step right, is toward home's column."""
    return ~low_bits(home_bit + 1), low_bits(home_bit)


@inline
def arrival_at(arrived: Four, bit: int) -> int:
    """A direction in which a walk has arrived at one cell, or NOT_HOME."""
    for direction in range(4):
        if has_bit(arrived[direction], bit):
            return direction
    return NOT_HOME


@inline
def set_out(record: Words, pool: Bytes, strips: Table, due: Words, later: Words) -> tuple[int, int, int]:
    """Take the first steps. Returns the straight distance to home, and the lengths of `due` and `later`."""
    pitch, width = record[COLS] + 1, (record[COLS] + 63) >> 6
    home_row, home_col = place_of(record[HOME], pitch)
    start_row, start_col = place_of(record[START], pitch)
    straight = abs(start_row - home_row) + abs(start_col - home_col)
    due_count = later_count = 0
    for direction in range(4):
        if pool[record[OFFSET] + record[START] + step_of(direction, pitch)] <= hazard_limit(record):
            row, col = start_row + ROW_STEPS[direction], start_col + COL_STEPS[direction]
            due[due_count] = later[later_count] = entry_of(row, col, home_row, home_col)
            free = abs(row - home_row) + abs(col - home_col) < straight
            queued = send(strips[strip_at(row, col, width)], 0 if free else ROUND, direction, 1 << (col & 63))
            due_count, later_count = due_count + (queued and free), later_count + (queued and not free)
    return straight, due_count, later_count


@inline
def follow(
    record: Words, owner: int, pool: Bytes, cancel: Bytes, strips: Table, turns: Table, due: Words, now: int
) -> int:
    """If `due[0]` holds one walk, move it on while it has no choice. Returns its steps away from home."""
    pitch, width = record[COLS] + 1, (record[COLS] + 63) >> 6
    row, col = place_in(due[0])
    strip = strips[strip_at(row, col, width)]
    walks = arrival = 0
    for direction in range(4):
        cells = strip[ARRIVED + now + direction]
        walks, arrival = walks + count_bits(cells), choose(cells != 0, direction, arrival)
    if walks != 1:
        return 0
    col += lowest_bit(take_arrivals(strip, now)[arrival])
    home_row, home_col = place_of(record[HOME], pitch)
    straight, walked = abs(row - home_row) + abs(col - home_col), 0
    while not is_raised(cancel):
        at = strip_at(row, col, width)
        strip = strips[at]
        if strip[OWNER] != owner:
            first = record[OFFSET] + cell_at(row, col & -64, pitch)
            prepare(strip, owner, pool, first, pitch, hazard_limit(record))
        home = (at == strip_at(home_row, home_col, width)) << (home_col & 63)
        direction, steps, cells = forced_steps(strip, col & 63, arrival, home)
        if not steps:
            break
        strip[GONE + direction] |= cells
        if len(turns):
            note_turns(strip, turns[at], only(arrival, cells), only(direction, cells))
        row, col = row + steps * ROW_STEPS[direction], col + steps * COL_STEPS[direction]
        arrival, walked = direction, walked + steps
    due[0] = entry_of(row, col, home_row, home_col)
    send(strips[strip_at(row, col, width)], now, arrival, 1 << (col & 63))
    return (walked + abs(row - home_row) + abs(col - home_col) - straight) >> 1


@inline
def trace_back(record: Words, length: int, direction: int, turns: Table, letters: Bytes, end: int) -> None:
    width = (record[COLS] + 63) >> 6
    row, col = place_of(record[HOME], record[COLS] + 1)
    for back in range(length):
        letters[end - 1 - back] = LETTERS[direction]
        row, col = row - ROW_STEPS[direction], col - COL_STEPS[direction]
        direction = arrival_before(turns[strip_at(row, col, width)], direction, col & 63)
