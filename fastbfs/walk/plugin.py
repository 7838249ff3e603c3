"""What walk offers the tools: a `Kind`, as fastbfs/problems.py describes it."""
# ruff: noqa: F401

from __future__ import annotations

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports
from fastbfs.model.plugin import HEAVY_PARTS
from fastbfs.walk import reference
from fastbfs.walk.grid import SYNTAX, Grid

if TYPE_CHECKING:
    from fastbfs.walk.api import render
    from fastbfs.walk.batch import batch_type
    from fastbfs.walk.drawing import animation, pictures, text_frames
    from fastbfs.walk.generators.adversarial import adversarial_families, varied_options
    from fastbfs.walk.generators.generator import GENERATOR
    from fastbfs.walk.generators.mistakes import illegal_move, mistaken_solvers
    from fastbfs.walk.kernels import KERNELS, kernels_to_solve
    from fastbfs.walk.search.dispatch import RULES, answers, paths, solve_one
    from fastbfs.walk.search.routes import SEARCHES


HAS_LIMIT = False
MOVES_NAME = "steps"
SIMPLER_CELLS = {"X": "0", "1": "0", **{str(hazard): f"0{hazard - 1}" for hazard in range(2, 10)}}

is_solution = reference.is_solution


def reference_path(grid: Grid, limit: int) -> str | None:
    return reference.path(grid)


def reference_seconds(area: int) -> float:
    return 2e-5 * area


__getattr__, __dir__, _ = lazy_exports(__name__, HEAVY_PARTS)
