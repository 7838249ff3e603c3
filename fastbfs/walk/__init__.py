"""Walk: get home with no three consecutive cells adding up to more than K.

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
    from fastbfs.walk import reference as reference
    from fastbfs.walk.api import (
        concatenate as concatenate,
        distances as distances,
        from_array as from_array,
        from_planes as from_planes,
        generate as generate,
        parse as parse,
        paths as paths,
        read as read,
        solve as solve,
    )
    from fastbfs.walk.batch import Grids as Grids
    from fastbfs.walk.grid import Grid as Grid

__getattr__, __dir__, __all__ = lazy_exports(
    __name__,
    {
        "learning.labels": "difficulty fingerprints move_costs render",
        "learning.prompts": "prompts",
        "learning.rewards": "score",
        "walk.api": "concatenate distances from_array from_planes generate parse paths read solve",
        "walk.batch": "Grids",
        "walk.grid": "Grid",
        "walk.reference": "reference",
    },
)
