"""What tilt offers the tools: a `Kind`, as fastbfs/problems.py describes it."""
# ruff: noqa: F401

from __future__ import annotations

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports
from fastbfs.model.plugin import HEAVY_PARTS
from fastbfs.tilt import reference
from fastbfs.tilt.board import SYNTAX, Board

if TYPE_CHECKING:
    from fastbfs.tilt.api import render
    from fastbfs.tilt.batch import batch_type
    from fastbfs.tilt.drawing import animation, pictures, text_frames
    from fastbfs.tilt.generators.adversarial import adversarial_families, varied_options
    from fastbfs.tilt.generators.generator import GENERATOR
    from fastbfs.tilt.generators.mistakes import illegal_move, mistaken_solvers
    from fastbfs.tilt.kernels import KERNELS, kernels_to_solve
    from fastbfs.tilt.search.dispatch import RULES, answers, paths, solve_one
    from fastbfs.tilt.search.routes import SEARCHES


HAS_LIMIT = True
MOVES_NAME = "tilts"
SIMPLER_CELLS = {"#": "."}

is_solution = reference.is_solution


def reference_path(board: Board, limit: int) -> str | None:
    return reference.path(board, limit=limit)


def reference_seconds(area: int) -> float:
    return 1e-7 * area**2


__getattr__, __dir__, _ = lazy_exports(__name__, HEAVY_PARTS)
