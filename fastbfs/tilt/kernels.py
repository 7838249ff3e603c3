"""The kernels of tilt, by what they are for."""

from typing import Any

from fastbfs.jit.kernel import Kernel
from fastbfs.model.kernels import Kernels
from fastbfs.model.packed import Packed
from fastbfs.tilt import text
from fastbfs.tilt.generators import by_answer, uniform
from fastbfs.tilt.search import plan, routes, waves
from fastbfs.tilt.search.dispatch import FIRST_TILTS
from fastbfs.tilt.search.hopeless import drop_hopeless


def likely_to_solve(boards: Packed) -> list[Kernel[Any]]:
    if boards.has_pool():
        return [waves.search_large, plan.plan_tasks]
    name, _ = routes.first_search(boards.records, False)
    return [waves.search_small, *([FIRST_TILTS[name][0], drop_hopeless] if name in FIRST_TILTS else [])]


KERNELS = Kernels(
    solving=[waves.search_small],
    solving_larger=[waves.search_large, plan.plan_tasks],
    making=[uniform.draw_small, uniform.draw_large],
    making_to_order=[by_answer.fill],
    text=[text.scan, text.write],
    likely_to_solve=likely_to_solve,
)
