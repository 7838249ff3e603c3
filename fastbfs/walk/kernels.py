"""The kernels of walk, by what they are for."""

from typing import Any

from fastbfs.jit.kernel import Kernel
from fastbfs.model.kernels import Kernels
from fastbfs.model.moves import copy_paths
from fastbfs.model.packed import Packed
from fastbfs.walk import text
from fastbfs.walk.generators import by_shape, solved
from fastbfs.walk.packed import COLS, ROWS, K
from fastbfs.walk.search import chain, hadlock, near, plain, plan, routes, tiles, whole

SAMPLE = 64  # grids


def likely_to_solve(grids: Packed) -> list[Kernel[Any]]:
    kernels: dict[int, list[Kernel[Any]]] = {
        routes.PROBE: [tiles.search_tiles, hadlock.search_hadlock, near.search_near],
        routes.WHOLE_32: [whole.search_32],
        routes.WHOLE_16: [whole.search_16],
    }
    firsts = {routes.first_search(*size) for size in grids.records[:SAMPLE, [ROWS, COLS, K]].tolist()}
    return [
        *(kernel for first in kernels if first in firsts for kernel in kernels[first]),
        chain.run_searches,
        plan.plan_tasks,
    ]


KERNELS = Kernels(
    solving=[
        hadlock.search_hadlock,
        tiles.search_tiles,
        whole.search_32,
        whole.search_16,
        plain.search_plain,
        near.search_near,
        chain.run_searches,
        plan.plan_tasks,
        copy_paths,
    ],
    solving_larger=[],
    making=[by_shape.fill_random],
    making_to_order=[by_shape.fill],
    tallying=[solved.answer_random],
    text=[text.scan, text.write],
    likely_to_solve=likely_to_solve,
)
