"""A range of grids on its way through the searches.

Until a grid is solved, its answer holds a *stage*, which says what is to be tried next:

    NEW       near.py, for a few steps. Then, by its size and by how many walks there were, one of:
    TINY      tiny.py
    WIDE      hadlock.py, until it stops getting nearer to home
    STALLED   near.py from home, in case that is shut in
    THIN      plain.py, to the end
"""

from dataclasses import dataclass

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace
from fastbfs.jit.inline import inline
from fastbfs.walk.packed import COLS, OFFSET, START, hazard_limit, safe_steps

NEW, TINY, WIDE, STALLED, THIN = range(-2, -7, -1)


@dataclass(frozen=True)
class Task(Workspace):
    records: Table
    pool: Bytes
    first_moves: Bytes  # for each grid, a bit for each direction in which the walk may set out
    answers: Ints
    tracing: int  # whether the moves are wanted
    letters: Bytes  # they go here, in the order in which grids are solved
    ends: Words  # and this is where each grid's moves end; the last word counts the letters
    cancel: Bytes


@inline
def bit_for(stage: int) -> int:
    """For a set of stages. An answer has a bit too, which means nothing."""
    return 1 << max(-stage, 0)


@inline
def first_steps(task: Task, index: int) -> int:
    record = task.records[index]
    safe = safe_steps(task.pool, record[OFFSET] + record[START], record[COLS] + 1, hazard_limit(record))
    return safe & task.first_moves[index]


@inline
def room_for_moves(task: Task, index: int) -> int:
    """Where the moves of a grid that has just been solved are to end."""
    task.ends[-1] = task.ends[index] = task.ends[-1] + task.answers[index]
    return task.ends[index]
