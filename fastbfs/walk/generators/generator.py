"""The generator of grids, from its parts."""

from fastbfs.model.generating.generator import Generator
from fastbfs.walk.batch import Grids
from fastbfs.walk.generators.by_shape import blank_grids, check_possible, fill_grids
from fastbfs.walk.generators.solved import make_and_solve

GENERATOR = Generator(
    Grids,
    {"size": (100, 100), "k": 16, "walls": 0.1, "shape": "random"},
    check_possible,
    blank_grids,
    fill_grids,
    make_and_solve,
)
