"""Tilt: roll the red marble into the hole, and not the blue one.

This file is only a face. Each name is imported on first use, and some are written once for both puzzles.
"""

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports

if TYPE_CHECKING:
    from fastbfs.learning.labels import (
        difficulty as difficulty,
        fingerprints as fingerprints,
        move_costs as move_costs,
        render as render,
    )
    from fastbfs.learning.prompts import prompts as prompts
    from fastbfs.learning.rewards import score as score
    from fastbfs.solving.api import solve as solve
    from fastbfs.tilt import reference as reference
    from fastbfs.tilt.api import (
        concatenate as concatenate,
        distances as distances,
        from_array as from_array,
        from_planes as from_planes,
        generate as generate,
        parse as parse,
        paths as paths,
        read as read,
    )
    from fastbfs.tilt.batch import Boards as Boards
    from fastbfs.tilt.board import Board as Board
    from fastbfs.tilt.play import step as step
    from fastbfs.tilt.records.census import census as census

__getattr__, __dir__, __all__ = lazy_exports(
    __name__,
    {
        "learning.labels": "difficulty fingerprints move_costs render",
        "learning.prompts": "prompts",
        "learning.rewards": "score",
        "solving.api": "solve",
        "tilt.api": "concatenate distances from_array from_planes generate parse paths read",
        "tilt.batch": "Boards",
        "tilt.board": "Board",
        "tilt.play": "step",
        "tilt.records.census": "census",
        "tilt.reference": "reference",
    },
)
