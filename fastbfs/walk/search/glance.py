"""Answers that need no search, for small grids, where setting one up is half of the work."""

from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import choose, unsigned
from fastbfs.jit.inline import inline
from fastbfs.model.moves import EVERY_MOVE
from fastbfs.walk.packed import COLS, OFFSET, ROWS, START, WALL, K, hazard_limit
from fastbfs.walk.search.routes import MOSTLY_SHUT_IN
from fastbfs.walk.search.task import GAVE_UP, Task, first_steps, steps_from_home


@inline
def answer_at_a_glance(task: Task, index: int, down: int, across: int) -> int:
    """Or GAVE_UP. Home lies that many rows `down` from the start, and that many columns `across`."""
    record = task.records[unsigned(index)]
    may_be_shut_in = record[K] <= MOSTLY_SHUT_IN and abs(down) + abs(across) > 1
    if may_be_shut_in and not (first_steps(task, index) and steps_from_home(task, index)):
        return -1
    if task.tracing or task.first_moves[unsigned(index)] != EVERY_MOVE:
        return GAVE_UP
    if goes_straight(task.pool, record, down, across):
        return abs(down) + abs(across)
    return -1 if min(record[ROWS], record[COLS]) == 1 else GAVE_UP  # a single line has no way round


@inline
def goes_straight(pool: Bytes, record: Words, down: int, across: int) -> bool:
    """Whether it is safe to step toward home every time, onto the lower hazard. No walk could be shorter."""
    cell, k, pitch = record[OFFSET] + record[START], hazard_limit(record), record[COLS] + 1
    upright, sideways = choose(down < 0, -pitch, pitch), choose(across < 0, -1, 1)
    rows, cols, behind, here = abs(down), abs(across), 0, 0
    while rows + cols:
        by_row = choose(rows > 0, pool[unsigned(cell + upright)], WALL)
        by_col = choose(cols > 0, pool[unsigned(cell + sideways)], WALL)
        if behind + here + min(by_row, by_col) > k:
            return False
        behind, here, is_upright = here, min(by_row, by_col), by_row < by_col
        cell += choose(is_upright, upright, sideways)
        rows, cols = rows - is_upright, cols - (not is_upright)
    return True
