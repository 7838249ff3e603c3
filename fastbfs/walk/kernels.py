"""The kernels of walk, by what they are for."""

from fastbfs.model.kernels import Kernels
from fastbfs.model.moves import copy_paths
from fastbfs.walk import text
from fastbfs.walk.generators import by_shape
from fastbfs.walk.search import hadlock, near, plain, plan, tiles, whole

KERNELS = Kernels(
    solving=[
        hadlock.search_hadlock,
        tiles.search_tiles,
        whole.search_32,
        whole.search_16,
        plain.search_plain,
        near.search_near,
        plan.plan_tasks,
        copy_paths,
    ],
    solving_larger=[],
    making=[by_shape.fill_random],
    making_to_order=[by_shape.fill],
    text=[text.scan, text.write],
)
