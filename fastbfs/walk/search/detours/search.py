"""The search for open ground: walks in order of their detours, a strip (strips.py) at a time.

Every step goes toward home or away from it, so a walk's length is the straight distance plus twice its
steps away. Steps toward home are therefore *free*. Round n follows every walk with n steps away, as far as
free steps take it, and the first round to reach home has the answer (Hadlock's algorithm).

Within a round, any order of strips is right. Going from far to near lets each be visited about once:

    due     the strips that the last round's steps away led to, farthest first
    chain   those that free steps have led to in this round, a ring
    later   the next round's `due`

A strip costs the same whether it holds 64 walks or one, so this pays only while few rounds bring much
progress toward home. Otherwise the search gives up.
"""

from typing import NamedTuple

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import (
    choose,
    has_bit,
    is_raised,
    low_bits,
    prefetch,
    shift_down,
    unsigned,
)
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import COL_STEPS, DOWN, LEFT, LETTERS, RIGHT, ROW_STEPS, UP
from fastbfs.walk.packed import COLS, HOME, OFFSET, ROWS, START, cell_at, hazard_limit, place_of, row_step
from fastbfs.walk.search.detours.queues import (
    FARTHER,
    NOWHERE,
    ROW,
    distance_of,
    entry_of,
    forget,
    place_in,
    send,
    strip_at,
)
from fastbfs.walk.search.detours.strips import (
    COPY_PITCH,
    OWNER,
    ROUND,
    STRIP_WORDS,
    Sweeps,
    copy_columns,
    cross,
    is_upright,
    joins_in,
    prepare,
    take_arrivals,
)
from fastbfs.walk.search.joins import NO_ARRIVAL, arrival_at, arrival_before, note_turns
from fastbfs.walk.search.routes import (
    CELLS_PER_ROUND,
    CELLS_PER_VISIT,
    DETOURS,
    FREE_ROUNDS,
    FREE_VISITS,
    PROGRESS_PER_ROUND,
    TILES,
)
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, hand_on, room_for_moves

READ_AHEAD = 4  # rows


class View(NamedTuple):
    """A grid as the strips see it. An upright one has its rows and columns swapped, and its moves."""

    swap: int  # XORed into a direction
    width: int  # in strips
    start_row: int
    start_col: int
    home_row: int
    home_col: int


@inline
def view_of(record: Words) -> View:
    start, home = place_of(record[START], record[COLS] + 1), place_of(record[HOME], record[COLS] + 1)
    if is_upright(record[ROWS], record[COLS]):
        return View(UP, (record[ROWS] + 63) >> 6, start[1], start[0], home[1], home[0])
    return View(0, (record[COLS] + 63) >> 6, start[0], start[1], home[0], home[1])


@kernel
def search_detours(task: Task, space: Sweeps) -> int:
    handed_to = 0
    for index in range(len(task.records)):
        if task.waits_for[index] == DETOURS:
            record = task.records[index]
            view = view_of(record)
            task.answers[index], direction = sweep(task, record, view, first_steps(task, index), space)
            if task.tracing and task.answers[index] > 0:
                end = room_for_moves(task, index)
                trace_back(view, task.answers[index], direction, space.turns, task.letters, end)
            if task.answers[index] == GAVE_UP:
                handed_to |= hand_on(task, index, TILES)
    return handed_to


@inline
def sweep(task: Task, record: Words, view: View, first: int, space: Sweeps) -> tuple[int, int]:
    """The answer or GAVE_UP, and the direction of the last step. It leaves no arrivals behind."""
    pitch, k = record[COLS] + 1, hazard_limit(record)
    width, home_row, home_col = view.width, view.home_row, view.home_col
    pool, strips, owner = task.pool, space.strips, space.searches[0] + 1
    space.searches[0] = owner
    due, later, chain, ring = space.queues[0], space.queues[1], space.queues[2], space.queues.shape[1] - 1
    straight, due_count, later_count = set_out(view, first, strips, due, later)
    detours = now = taken = head = tail = visits = progress = 0
    nearest, most_visits, most_detours = NOWHERE, FREE_VISITS, FREE_ROUNDS
    answer, last_step = -1, NO_ARRIVAL
    while True:
        if taken == due_count and head == tail:
            if not later_count or is_raised(task.cancel):
                break
            reached = straight - distance_of(nearest, home_row, home_col)
            if reached > progress:
                # Roughly the cells that a plain search would have explored by now.
                explored = min(record[ROWS] * record[COLS], 2 * reached * reached)
                progress, most_visits = reached, 2 * visits + FREE_VISITS + explored // CELLS_PER_VISIT
                most_detours = FREE_ROUNDS + progress // PROGRESS_PER_ROUND + explored // CELLS_PER_ROUND
            if (visits > most_visits or detours > most_detours) and not task.is_forced:
                answer = GAVE_UP
                break
            due, later, due_count, later_count, taken = later, due, later_count, 0, 0
            detours, now = detours + 1, ROUND - now

        seed = choose(taken < due_count, due[unsigned(taken)], -1)
        link = choose(head < tail, chain[unsigned(head & ring)], -1)
        entry, taken, head = max(seed, link), taken + (seed > link), head + (seed <= link)
        nearest, visits = min(nearest, entry), visits + 1
        row, col = place_in(entry)
        at = strip_at(row, col, width)
        strip = strips[unsigned(at)]
        ahead = READ_AHEAD if row < home_row else -READ_AHEAD
        if strip[OWNER] != owner:
            if view.swap:
                cell = record[OFFSET] + cell_at(col, row, pitch)
                in_copy = copy_columns(pool, cell, pitch, record[ROWS] - col, space.copied)
                prepare(strip, owner, space.copied, in_copy, COPY_PITCH, k)
            else:
                prepare(strip, owner, pool, record[OFFSET] + cell_at(row, col, pitch), pitch, k)
                prefetch(pool, record[OFFSET] + cell_at(row + ahead, col, pitch) + 32)
        for word in (0, 8, 16):
            prefetch(strips, (at + ahead * width) * STRIP_WORDS + word)
        free_left, free_right = free_steps(home_col - col)
        arrived, leaving = cross(strip, take_arrivals(strip, now), free_left, free_right)
        if task.tracing:
            note_turns(space.turns, 8 * at, joins_in(strip), arrived, leaving)
        if entry < FARTHER:
            last_step = arrival_at(arrived, home_col - col)
            if last_step != NO_ARRIVAL:
                answer = straight + 2 * detours
                break

        # To avoid a branch, the entry is always written. The queue's length grows only if it is wanted.
        soon = ROUND - now
        later[unsigned(later_count)] = entry
        later_count += send(strip, soon, LEFT, shift_down(leaving[LEFT] & ~free_left, 1))
        later_count += send(strip, soon, RIGHT, (leaving[RIGHT] & ~free_right) << 1)
        over_edge = leaving[LEFT] << 63, shift_down(leaving[RIGHT], 63), leaving[UP], leaving[DOWN]
        is_nearer = col > home_col, col + 63 < home_col, row > home_row, row < home_row
        for direction in range(4):
            if direction >= UP or over_edge[direction]:  # few walks leave by a strip's ends
                neighbour = strips[unsigned(at + ROW_STEPS[direction] * width + COL_STEPS[direction])]
                beside = entry + ROW_STEPS[direction] * ROW + COL_STEPS[direction]
                if is_nearer[direction]:
                    chain[unsigned(tail & ring)] = beside - FARTHER
                    tail += send(neighbour, now, direction, over_edge[direction])
                else:
                    later[unsigned(later_count)] = beside + FARTHER
                    later_count += send(neighbour, soon, direction, over_edge[direction])

    forget(strips, width, due, taken, due_count)
    forget(strips, width, later, 0, later_count)
    forget(strips, width, chain, head, tail)
    return answer, last_step


@inline
def free_steps(home_bit: int) -> tuple[int, int]:
    """The cells of a strip from which a step left, and a step right, is toward home's column."""
    return ~low_bits(home_bit + 1), low_bits(home_bit)


@inline
def set_out(view: View, first: int, strips: Table, due: Words, later: Words) -> tuple[int, int, int]:
    """Take the first steps. Returns the straight distance to home, and the lengths of `due` and `later`."""
    _, width, start_row, start_col, home_row, home_col = view
    straight = abs(start_row - home_row) + abs(start_col - home_col)
    due_count = later_count = 0
    for direction in range(4):
        if has_bit(first, direction ^ view.swap):
            row, col = start_row + ROW_STEPS[direction], start_col + COL_STEPS[direction]
            due[due_count] = later[later_count] = entry_of(row, col, home_row, home_col)
            free = abs(row - home_row) + abs(col - home_col) < straight
            queued = send(strips[strip_at(row, col, width)], 0 if free else ROUND, direction, 1 << (col & 63))
            due_count, later_count = due_count + (queued and free), later_count + (queued and not free)
    return straight, due_count, later_count


@inline
def trace_back(view: View, length: int, direction: int, turns: Words, letters: Bytes, end: int) -> None:
    width, row, col = view.width, view.home_row, view.home_col
    for back in range(length):
        letters[unsigned(end - 1 - back)] = LETTERS[unsigned(direction ^ view.swap)]
        row, col = row - row_step(direction), col - row_step(direction ^ 2)
        direction = arrival_before(turns, 8 * strip_at(row, col, width), 1, direction, col & 63)
