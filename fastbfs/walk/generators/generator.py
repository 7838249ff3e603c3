"""The generator of grids. For a tally, which needs only answers, it can make and solve in one kernel.

Those that a straight walk settles are never made (unmade.py). For the others, a task has *slots*, which are
filled again and again. A slot gets the next grid, or only its box (search/box.py); or the whole of the same
grid, if its box did not settle it.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words, Workspace
from fastbfs.jit.bits import unsigned, wrapping_add
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load_widest, store, widest
from fastbfs.model.generating.generator import Generator
from fastbfs.model.generating.options import BY_CHANCE
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.rng import draw, state_at
from fastbfs.model.moves import EVERY_MOVE
from fastbfs.walk.batch import Grids
from fastbfs.walk.generators.by_shape import blank_grids, check_possible, draw_random, fill_grids, place
from fastbfs.walk.generators.shapes import draw_ends, draw_frame, drawn_cells
from fastbfs.walk.generators.unmade import answer_straight
from fastbfs.walk.packed import COLS, OFFSET, ROWS, WORST_SUM, K, cell_at, extent_of, place_of
from fastbfs.walk.search import chain, routes
from fastbfs.walk.search.box import span_of, surest
from fastbfs.walk.search.chain import Searches, run_searches
from fastbfs.walk.search.plan import plans_for
from fastbfs.walk.search.routes import (
    COST_OF_A_BOX,
    FIRST_BOX_CREDIT,
    GRIDS_BETWEEN_TRIALS,
    SOLVED,
    first_search,
)
from fastbfs.walk.search.straight import LANES
from fastbfs.walk.search.task import Task

SLOT_CELLS = 2**18  # in all slots together, so that they stay in the cache
WHOLE = EMPTY = -1


@dataclass(frozen=True)
class Slots(Workspace):
    key: int
    first: int  # the index of the first grid
    rows: int
    cols: int
    chance: int
    walls: int
    crops: int  # whether boxes are tried
    left: Ints  # the places of the grids that must be made
    places: Words  # where the answer of each slot belongs, or EMPTY
    surest: Words  # the largest answer that settles its grid, or WHOLE
    states: Words  # of the random numbers, for each eight cells of a box


def make_and_solve(request: Request, _limit: int) -> Ints | None:
    """The answers of the request, or None unless one kernel can find them all."""
    count = len(request.indices)
    extent = extent_of(request.rows, request.cols)
    if not request.is_plain or extent > chain.LARGE_CELLS or not count:
        return None
    size = min(max(SLOT_CELLS // extent, 1), count)
    grids = blank_grids(request, size)
    (plan,), waits_for = plans_for(grids.records, 1, False)
    if chain.ready_for(plan) != ~0:
        return None
    inputs = grids.records, grids.pool, np.full(size, EVERY_MOVE, np.int8), waits_for, False
    results = np.empty(size, np.int32), False, np.empty(0, np.int8), np.empty(0, np.int64)
    task = Task(*inputs, *results, np.zeros(1, np.int8))
    answers, left = np.empty((2, count + LANES), np.int32)
    drawing = request.key, request.indices.start, request.rows, request.cols, request.chance
    if request.wall_count == BY_CHANCE and not answer_straight.is_put_off(count):
        left = left[: answer_straight(*drawing, min(request.extras[0], WORST_SUM), answers, left)]
    else:
        left = np.arange(count, dtype=np.int32)
    crops = request.wall_count == BY_CHANCE and request.rows * request.cols >= routes.FEWEST_CELLS_TO_CROP
    places = np.full(size, EMPTY, np.int64)
    most = np.full(size, WHOLE, np.int64)
    slots = Slots(
        *drawing, request.wall_count, crops, left, places, most, np.zeros(extent // 8 + 16, np.int64)
    )
    with chain.SPACES.borrow() as space:
        return answers[:count] if answer_random(slots, task, space, answers) else None


@kernel
def answer_random(slots: Slots, task: Task, space: Searches, answers: Ints) -> int:
    """Returns 0 if a search lacked room."""
    made, waiting, k = 0, 1, task.records[0, K]
    credit, most_credit = FIRST_BOX_CREDIT, FIRST_BOX_CREDIT + COST_OF_A_BOX * len(task.records)
    while waiting:
        waiting = 0
        for slot in range(len(task.records)):
            record, answer, most = task.records[slot], task.answers[slot], slots.surest[slot]
            if most != WHOLE and not 0 < answer <= most:
                crops = False
            else:
                if slots.places[slot] != EMPTY:
                    answers[unsigned(slots.places[slot])] = answer
                if made == len(slots.left):
                    slots.places[slot], slots.surest[slot], task.waits_for[slot] = EMPTY, WHOLE, SOLVED
                    continue
                credit = min(credit + COST_OF_A_BOX + 1, most_credit) if most != WHOLE else credit
                crops = slots.crops != 0 and (credit >= COST_OF_A_BOX or made % GRIDS_BETWEEN_TRIALS == 0)
                slots.places[slot], made = slots.left[unsigned(made)], made + 1
            stream = draw(slots.key, wrapping_add(slots.first, slots.places[slot]))
            slots.surest[slot] = draw_box(slots, record, task.pool, stream) if crops else WHOLE
            if slots.surest[slot] == WHOLE:
                record[ROWS], record[COLS] = slots.rows, slots.cols
                place(record, task.pool, draw_random(record, task.pool, stream, slots.chance, slots.walls))
            else:
                credit = max(credit - COST_OF_A_BOX, 0)
            search = task.waits_for[slot] = first_search(record[ROWS], record[COLS], k)
            waiting |= 1 << search
        if run_searches(task, waiting, ~0, space):
            return 0
    return 1


@kernel
def draw_box(slots: Slots, record: Words, pool: Bytes, stream: int) -> int:
    """Returns the largest answer that the box settles; or draws nothing, and returns WHOLE."""
    size, pitch = (slots.rows, slots.cols), slots.cols + 1
    ends = draw_ends(0, slots.rows, slots.cols, stream)
    start, home = place_of(ends[0], pitch), place_of(ends[1], pitch)
    margin = routes.MARGIN + (abs(start[0] - home[0]) + abs(start[1] - home[1])) // routes.STEPS_PER_MARGIN
    top, bottom = span_of(start[0], home[0], margin, slots.rows)
    left, right = span_of(start[1], home[1], margin, slots.cols)
    # Cells are drawn eight at a time, so a row of the box and its wall are a multiple of that.
    width = min(right - left | 7, slots.cols)
    left, height = min(max(left - (width - right + left) // 2, 0), slots.cols - width), bottom - top
    if 3 * height * width > 2 * slots.rows * slots.cols:
        return WHOLE
    words, skipped, count = (height * (width + 1) + 7) // 8, slots.cols - width, 0
    for row in range(height if skipped else 1):
        for word in range((width + 1) // 8 if skipped else words):
            slots.states[unsigned(count)] = state_at(stream, cell_at(top + row, left + 8 * word, pitch))
            count += 1
    cells = pool[record[OFFSET] :]
    for word in range(0, words, widest() // 8):  # what is drawn past the box stays within the slot
        store(cells, width + 1 + 8 * word, drawn_cells(load_widest(slots.states, word), slots.chance))
    draw_frame(cells, height, width + 1)
    record[ROWS], record[COLS], origin = height, width, record[OFFSET] + cell_at(-top, -left, width + 1)
    place(
        record, pool, (origin + start[0] * (width + 1) + start[1], origin + home[0] * (width + 1) + home[1])
    )
    return surest(start, home, (top, bottom), (left, left + width), size)


GENERATOR = Generator(
    Grids,
    {"size": (100, 100), "k": 16, "walls": 0.1, "shape": "random"},
    check_possible,
    blank_grids,
    fill_grids,
    make_and_solve,
)
