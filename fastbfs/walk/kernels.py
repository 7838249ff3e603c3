"""The kernels of walk, and what they are for."""

from typing import Any

from fastbfs.jit.kernel import Kernel
from fastbfs.model.moves import copy_paths
from fastbfs.model.packed import Packed
from fastbfs.model.plugin import Use
from fastbfs.walk import text
from fastbfs.walk.generators import by_shape, solved
from fastbfs.walk.packed import COLS, ROWS, K
from fastbfs.walk.search import plan
from fastbfs.walk.search.chain import SEARCH_KERNELS, run_searches
from fastbfs.walk.search.routes import DETOURS, PROBE, TILES, first_search

SAMPLE = 64  # grids

KERNELS: dict[Kernel[Any], Use] = {
    by_shape.fill: Use.MAKE_TO_ORDER,
    **dict.fromkeys([*reversed(SEARCH_KERNELS), run_searches, plan.plan_tasks, copy_paths], Use.SOLVE),
    solved.answer_random: Use.TALLY,
    text.scan: Use.TEXT,
    text.write: Use.TEXT,
    by_shape.fill_random: Use.MAKE,
}


def kernels_to_solve(grids: Packed) -> list[Kernel[Any]]:
    searches = {first_search(*size) for size in grids.records[:SAMPLE, [ROWS, COLS, K]].tolist()}
    searches |= {DETOURS, TILES} if PROBE in searches else set()
    slowest_first = (SEARCH_KERNELS[search] for search in sorted(searches, reverse=True))
    return [*slowest_first, run_searches, plan.plan_tasks]
