"""Counting a puzzle's shortest solutions and its states, by one plain search for either puzzle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastbfs.jit.arrays import Bytes, Integers, Ints, Table, Words, Workspace, scratch
from fastbfs.jit.bits import is_raised, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.ranges import run_ranges
from fastbfs.model.packed import Packed

BLOCKED, WINS = -1, -2  # in place of the state after a move
MOST_SOLUTIONS = 2**63 - 1


class Difficulty(NamedTuple):
    """`solutions` stops at 2**63 - 1. `states` are those that play can reach with the game still on."""

    answers: Ints
    solutions: Words
    states: Words


@dataclass(frozen=True)
class Counting(Workspace):
    answers: Ints
    solutions: Words
    states: Words
    places: Ints  # for each state, its place in the queue plus 1; or 0
    queue: Ints
    ways: Words  # how many shortest move sequences lead to each queued state
    cancel: Bytes


class StateCounter(NamedTuple):
    """A puzzle's part of the work."""

    kernel: Callable[[Table, Any, Counting], int]  # it calls `count_all`
    most_states: Callable[[Packed], int]


def measure(puzzles: Packed, counter: StateCounter, threads: int | None) -> Difficulty:
    found = Difficulty(np.empty(len(puzzles), np.int32), *np.empty((2, len(puzzles)), np.int64))

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = puzzles[start:stop]
        room = counter.most_states(puzzles[start:stop])
        search = scratch(room, np.int32, zeroed=True), scratch(room, np.int32), scratch(room, np.int64)
        results = found.answers[start:stop], found.solutions[start:stop], found.states[start:stop]
        counter.kernel(part.records, part.pool, Counting(*results, *search, cancel))

    run_ranges(work, puzzles.ranges(), threads, slow=True)
    return found


@inline
def count_all(records: Table, pool: Integers, space: Counting, start_of: Any, after: Any) -> None:
    """`after(record, pool, state, direction)` is the next state, BLOCKED or WINS."""
    places, queue, ways = space.places, space.queue, space.ways
    for index in range(len(records)):
        queue[0], ways[0] = start_of(records[index]), 1
        places[queue[0]] = tail = 1
        head, level_end, depth, answer, solutions = 0, 0, 0, -1, 0
        while head < tail and not is_raised(space.cancel):
            if head == level_end:
                level_end, depth = tail, depth + 1
            for direction in range(4):
                state = after(records[index], pool, queue[unsigned(head)], direction)
                if state == WINS and (answer < 0 or answer == depth):
                    answer, solutions = depth, capped_sum(solutions, ways[head])
                elif state >= 0:
                    if not places[unsigned(state)]:
                        queue[tail], ways[tail], places[state], tail = state, 0, tail + 1, tail + 1
                    if places[state] > level_end:
                        ways[places[state] - 1] = capped_sum(ways[places[state] - 1], ways[head])
            head += 1
        space.answers[index], space.solutions[index], space.states[index] = answer, solutions, tail
        for at in range(tail):
            places[unsigned(queue[at])] = 0


@inline
def capped_sum(a: int, b: int) -> int:
    return min(a, MOST_SOLUTIONS - b) + b
