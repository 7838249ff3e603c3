"""The kernels of tilt, by what they are for."""

from fastbfs.model.kernels import Kernels
from fastbfs.tilt import text
from fastbfs.tilt.generators import by_answer, uniform
from fastbfs.tilt.search import plan, waves

KERNELS = Kernels(
    solving=[waves.search_small],
    solving_larger=[waves.search_large, plan.plan_tasks],
    making=[uniform.draw_small, uniform.draw_large],
    making_to_order=[by_answer.fill],
    text=[text.scan, text.write],
)
