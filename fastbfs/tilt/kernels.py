"""The kernels of tilt, and what they are for."""

from typing import Any

from fastbfs.jit.kernel import Kernel
from fastbfs.model.packed import Packed
from fastbfs.model.plugin import Use
from fastbfs.tilt import text
from fastbfs.tilt.generators import by_answer, solved, uniform
from fastbfs.tilt.search import dispatch, routes, runs
from fastbfs.tilt.search.waves.search import search_large, search_small

KERNELS: dict[Kernel[Any], Use] = {
    by_answer.fill: Use.MAKE_TO_ORDER,
    routes.answer_small: Use.SOLVE,
    solved.answer_random: Use.TALLY,
    search_large: Use.SOLVE_LARGER,
    text.scan: Use.TEXT,
    text.write: Use.TEXT,
    uniform.draw_small: Use.MAKE,
    uniform.draw_large: Use.MAKE,
    dispatch.plan_tasks: Use.SOLVE_LARGER,
}


def kernels_to_solve(boards: Packed) -> list[Kernel[Any]]:
    if boards.has_pool():
        return [search_large, dispatch.plan_tasks]
    return [search_small, runs.search_runs, routes.answer_small]  # the slowest to compile go first
