"""Running the searches that routes.py chooses, on threads. Arguments here have been checked."""

import functools

import numpy as np

from fastbfs.core.cores import thread_count
from fastbfs.jit.arrays import Bytes, Ints, Spares, scratch
from fastbfs.jit.ascii import TEXT_SLACK
from fastbfs.jit.ranges import run_one
from fastbfs.model.batch import inner
from fastbfs.model.moves import EVERY_MOVE, PackedPaths, letters_from, letters_in_order
from fastbfs.model.packed import Packed
from fastbfs.model.parts import Solving
from fastbfs.model.searches import check_forced
from fastbfs.walk.batch import Grids
from fastbfs.walk.grid import Grid
from fastbfs.walk.packed import RECORD_WORDS, SPARE_CELLS, extent_of
from fastbfs.walk.search import distances as spreading, routes
from fastbfs.walk.search.chain import KEPT_SLOTS, LARGE_CELLS, run_searches, search_all
from fastbfs.walk.search.plan import Plan, plans_for
from fastbfs.walk.search.task import Task
from fastbfs.walk.text import OneGrid, scan_one

SINGLE_EXTENT, SINGLE_PLAN = 2**16, Plan(0, 1, 0, 0, 0, 0, 0)  # such a grid fits the kept workspaces


def answers(grids: Grids, limit: int, threads: int | None, forced: str | None = None) -> Ints:
    """A walk has no move limit; the argument is there because every kind of puzzle is given one."""
    return search(inner(grids), None, False, threads, forced)[0]


def paths(grids: Grids, limit: int, threads: int | None, forced: str | None = None) -> PackedPaths:
    return PackedPaths(*search(inner(grids), None, True, threads, forced))


def search(
    grids: Packed, first_moves: Bytes | None, tracing: bool, threads: int | None, forced: str | None = None
) -> tuple[Ints, Bytes]:
    """The answers and the letters. `first_moves` may narrow each grid's first step to some directions."""
    tasks, waits_for = plans_for(grids.records, thread_count(threads), tracing)
    found = np.empty(len(grids), np.int32)
    plans = {plan.start: plan for plan in tasks}
    first = 0
    if forced:
        check_forced(routes.SEARCHES, forced, grids)
        number = list(routes.SEARCHES).index(forced)
        waits_for.fill(number)
        first = 1 << number
    allowed = np.full(len(grids), EVERY_MOVE, np.int8) if first_moves is None else first_moves

    def work(start: int, stop: int, cancel: Bytes) -> list[Bytes]:
        # A shortest walk takes no step twice, and a cell has four.
        letters = np.empty(4 * plans[start].cells if tracing else 0, np.int8)
        part = slice(start, stop)
        ends = np.zeros(stop - start + 1 if tracing else 0, np.int64)
        inputs = grids.records[part], grids.pool, allowed[part], waits_for[part], bool(forced)
        task = Task(*inputs, found[part], tracing, letters, ends, cancel)
        search_all(task, plans[start], first or plans[start].searches)
        return [letters_in_order(found[part], ends, letters)] if tracing else []

    slow = any(plan.slots > KEPT_SLOTS for plan in plans.values())
    return found, letters_from(work, [plan[:2] for plan in plans.values()], threads, slow=slow)


def _single_space() -> tuple[OneGrid, list[Task]]:
    """Room for one grid, and a task on it without moves and with."""
    pool = scratch(SINGLE_EXTENT + SPARE_CELLS, np.int8, zeroed=True)
    grid = OneGrid(np.empty((1, RECORD_WORDS), np.int64), pool)
    answer = np.empty(1, np.int32)
    inputs = grid.records, pool, np.full(1, EVERY_MOVE, np.int8), np.empty(1, np.int8), False
    results = scratch(4 * SINGLE_EXTENT, np.int8), np.empty(2, np.int64), np.zeros(1, np.int8)
    return grid, [Task(*inputs, answer, tracing, *results) for tracing in (False, True)]


SINGLES = Spares(_single_space)


def solve_one(grid: Grid, limit: int, tracing: bool) -> tuple[int, str | None]:
    """One grid's answer and moves. Making a batch of a small one would take far longer than its search."""
    rows, cols = grid.size
    if extent_of(rows, cols) > SINGLE_EXTENT:
        found, letters = search(inner(Grids([grid])), None, tracing, 1)
        return int(found[0]), letters.tobytes().decode() or None
    with SINGLES.borrow() as (space, tasks):
        task = tasks[tracing]
        scan_one(("\n".join(grid.rows) + "\n" * TEXT_SLACK).encode(), rows, cols, grid.k, space)
        first = routes.first_search(rows, cols, grid.k)
        task.waits_for[0] = first
        task.ends[-1] = 0
        search_all(task, SINGLE_PLAN, 1 << first)
        answer = task.answers.item()
        if tracing and answer > 0:
            return answer, task.letters[:answer].tobytes().decode()
        return answer, None


def distances(grid: Grid) -> Ints:
    packed = inner(Grids([grid]))
    rows, cols = grid.size
    space = spreading.levels_for(extent_of(rows, cols))
    search = functools.partial(spreading.write_distances, packed.records[0], packed.pool, space)
    run_one(search, slow=rows * cols > LARGE_CELLS)
    return space.steps.reshape(rows + 2, cols + 1)[1:-1, :-1].copy()


SOLVING = Solving(Grid, Grids, routes.SEARCHES, answers, paths, solve_one, (run_searches,))
