"""Making plain random grids and solving them in one kernel, for `tally`, which needs only their answers."""

import numpy as np

from fastbfs.jit.arrays import Ints, Words
from fastbfs.jit.bits import unsigned, wrapping_add
from fastbfs.jit.kernel import kernel
from fastbfs.model.generating.request import Request
from fastbfs.model.moves import EVERY_MOVE
from fastbfs.walk.generators.by_shape import blank_grids, fill_random
from fastbfs.walk.packed import COLS, ROWS, K, extent_of
from fastbfs.walk.search import chain, dispatch
from fastbfs.walk.search.chain import Searches, run_searches
from fastbfs.walk.search.plan import plans_for
from fastbfs.walk.search.routes import first_search
from fastbfs.walk.search.task import Task

BLOCK_CELLS = 2**18  # at a time, so that they stay in the cache


def make_and_solve(request: Request, _limit: int) -> Ints | None:
    """The answers of the request, or None unless it is for plain random grids."""
    count, extent = len(request.indices), extent_of(request.rows, request.cols)
    if not request.is_plain or extent > chain.LARGE_CELLS:
        return None
    grids = blank_grids(request, size := min(max(BLOCK_CELLS // extent, 1), count))
    (plan,), waits_for = plans_for(grids.records, 1, False)
    inputs = grids.records, grids.pool, np.full(size, EVERY_MOVE, np.int8), waits_for, False
    results = np.empty(size, np.int32), False, np.empty(0, np.int8), np.empty(0, np.int64)
    task, indices = Task(*inputs, *results, np.zeros(1, np.int8)), np.empty(size, np.int64)
    answers, done = np.empty(count, np.int32), 0
    while done < count:
        drawing = request.key, request.indices[done], request.chance, request.wall_count, indices
        with chain.SPACES.borrow() as space:
            done += answer_random(*drawing, task, chain.ready_for(plan), space, answers[done:])
        if done < count:  # the last block needs more room
            answers[done : done + size] = dispatch.search(grids, None, False, 1)[0][: count - done]
            done += size
    return answers


@kernel
def answer_random(
    key: int,
    first: int,
    chance: int,
    walls: int,
    indices: Words,
    task: Task,
    ready: int,
    space: Searches,
    answers: Ints,
) -> int:
    """Fill the task's grids again and again. Returns how many were answered before a search lacked room."""
    records = task.records
    search = first_search(records[0, ROWS], records[0, COLS], records[0, K])
    for start in range(0, len(answers), len(records)):
        for at in range(len(records)):
            indices[at], task.waits_for[at] = wrapping_add(first, start + at), search
        fill_random(key, indices, chance, walls, records, task.pool)
        if run_searches(task, 1 << search, ready, space):
            return start
        for at in range(min(len(records), len(answers) - start)):
            answers[unsigned(start + at)] = task.answers[at]
    return len(answers)
