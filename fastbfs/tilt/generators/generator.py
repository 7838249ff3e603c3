"""The generator of boards. For a tally, which needs only answers, it can make and solve in one kernel."""

from typing import Any

import numpy as np

from fastbfs.jit.arrays import Ints, Spares, Table, Words, scratch
from fastbfs.jit.kernel import optional_kernel
from fastbfs.model.generating.generator import Generator
from fastbfs.model.generating.request import Request
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.generators.by_answer import check_possible, fill_boards
from fastbfs.tilt.generators.uniform import blank_boards, draw_small, inner_cells, is_plain_and_small
from fastbfs.tilt.search.routes import ROUTED, SPACES, Searches, answer_small

BOARDS_AT_ONCE = 2**14  # few enough to stay in the cache
ROOMS: Spares[Any] = Spares(
    lambda: (scratch(BOARDS_AT_ONCE, np.int64), scratch((BOARDS_AT_ONCE, 2), np.int64))
)


def make_and_solve(request: Request, limit: int) -> Ints | None:
    """The answers of the request, or None unless it is for plain random small boards."""
    if not is_plain_and_small(request) or answer_random.is_put_off(len(request.indices)):
        return None
    rows = request.rows
    cols = request.cols
    answers = np.empty(len(request.indices), np.int32)
    drawing = request.key, request.indices.start, inner_cells(rows, cols), rows, cols, request.chance
    with ROOMS.borrow() as (indices, records), SPACES.borrow() as space:
        answer_random(*drawing, indices, records, limit, space, answers)
    return answers


@optional_kernel
def answer_random(
    key: int,
    first: int,
    cells: Words,
    rows: int,
    cols: int,
    chance: int,
    indices: Words,
    records: Table,
    limit: int,
    space: Searches,
    answers: Ints,
) -> int:
    for start in range(0, len(answers), BOARDS_AT_ONCE):
        count = min(BOARDS_AT_ONCE, len(answers) - start)
        for at in range(count):
            indices[at] = first + start + at
        draw_small(key, indices, cells, records[:count], cells, rows, cols, chance)
        answer_small(records[:count], limit, ROUTED, 0, answers[start : start + count], space)
    return 0


GENERATOR = Generator(
    Boards,
    {"size": (10, 10), "walls": 0.2},
    check_possible,
    lambda request, count: blank_boards(count, request.rows, request.cols),
    fill_boards,
    make_and_solve,
)
