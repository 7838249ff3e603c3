"""A range of grids on its way through the searches (routes.py)."""

from dataclasses import dataclass

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, hazard_limit, safe_steps

GAVE_UP = -2  # in place of an answer, within a search


@dataclass(frozen=True)
class Task(Workspace):
    records: Table
    pool: Bytes
    first_moves: Bytes  # for each grid, a bit for each direction in which the walk may set out
    waits_for: Bytes  # for each grid, the search that is to try it next
    is_forced: int  # if so, a search gives up only when it has no room
    answers: Ints
    tracing: int  # whether the moves are wanted
    letters: Bytes  # they go here, in the order in which grids are solved
    ends: Words  # and this is where each grid's moves end; the last word counts the letters
    cancel: Bytes


@inline
def hand_on(task: Task, index: int, search: int) -> int:
    """Returns that search's bit. A kernel returns the bits of all searches that it has handed grids to."""
    task.waits_for[index] = search
    return 1 << search


@inline
def first_steps(task: Task, index: int) -> int:
    record = task.records[unsigned(index)]
    safe = safe_steps(task.pool, record[OFFSET] + record[START], record[COLS] + 1, hazard_limit(record))
    return safe & task.first_moves[unsigned(index)]


@inline
def steps_from_home(task: Task, index: int) -> int:
    record = task.records[unsigned(index)]
    return safe_steps(task.pool, record[OFFSET] + record[HOME], record[COLS] + 1, hazard_limit(record))


@inline
def room_for_moves(task: Task, index: int) -> int:
    """Where the moves of a grid that has just been solved are to end."""
    task.ends[-1] = task.ends[index] = task.ends[-1] + task.answers[index]
    return task.ends[index]
