"""The generator of boards, from its parts."""

from fastbfs.model.generating.generator import Generator
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.generators.by_answer import check_possible, fill_boards
from fastbfs.tilt.generators.solved import make_and_solve
from fastbfs.tilt.generators.uniform import blank_boards

GENERATOR = Generator(
    Boards,
    {"size": (10, 10), "walls": 0.2},
    check_possible,
    lambda request, count: blank_boards(count, request.rows, request.cols),
    fill_boards,
    make_and_solve,
)
