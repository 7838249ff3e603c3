"""The kernels of tilt, by what they are for."""

from typing import Any

from fastbfs.jit.kernel import Kernel
from fastbfs.model.kernels import Kernels
from fastbfs.model.packed import Packed
from fastbfs.tilt import text
from fastbfs.tilt.generators import by_answer, solved, uniform
from fastbfs.tilt.search import plan, routes, waves


def likely_to_solve(boards: Packed) -> list[Kernel[Any]]:
    if boards.has_pool():
        return [waves.search_large, plan.plan_tasks]
    return [routes.answer_small]


KERNELS = Kernels(
    solving=[routes.answer_small],
    solving_larger=[waves.search_large, plan.plan_tasks],
    making=[uniform.draw_small, uniform.draw_large],
    making_to_order=[by_answer.fill],
    tallying=[solved.answer_random],
    text=[text.scan, text.write],
    likely_to_solve=likely_to_solve,
)
