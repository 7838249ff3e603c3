"""What tilt offers the tools: a `Kind`, as fastbfs/problems.py describes it."""
# ruff: noqa: F401

from __future__ import annotations

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports
from fastbfs.model.puzzle import area
from fastbfs.tilt import reference
from fastbfs.tilt.board import SYNTAX, Board

if TYPE_CHECKING:
    from fastbfs.tilt.api import generate
    from fastbfs.tilt.batch import batch_type
    from fastbfs.tilt.drawing import animation, pictures, text_frames
    from fastbfs.tilt.generators.adversarial import adversarial_cases, varied_options
    from fastbfs.tilt.search.dispatch import answers, paths


HAS_LIMIT = True
MOVES = "tilts"
SIMPLER_CELLS = {"#": "."}

is_solution = reference.is_solution


def reference_path(board: Board, limit: int) -> str | None:
    return reference.path(board, limit=limit)


def reference_seconds(board: Board) -> float:
    return 1e-7 * area(board) ** 2


__getattr__, __dir__, _ = lazy_exports(
    __name__,
    {
        "api": "generate",
        "batch": "batch_type",
        "drawing": "animation pictures text_frames",
        "search.dispatch": "answers paths",
        "generators.adversarial": "adversarial_cases varied_options",
    },
)
