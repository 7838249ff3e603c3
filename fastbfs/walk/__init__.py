"""Walk: get home with no three consecutive cells adding up to more than K."""

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports

if TYPE_CHECKING:
    from fastbfs.walk import reference as reference
    from fastbfs.walk.api import (
        concatenate as concatenate,
        difficulty as difficulty,
        distances as distances,
        fingerprints as fingerprints,
        from_array as from_array,
        from_planes as from_planes,
        generate as generate,
        move_costs as move_costs,
        parse as parse,
        paths as paths,
        prompts as prompts,
        read as read,
        render as render,
        score as score,
        solve as solve,
    )
    from fastbfs.walk.batch import Grids as Grids
    from fastbfs.walk.grid import Grid as Grid

__getattr__, __dir__, __all__ = lazy_exports(
    __name__,
    {
        "api": "concatenate difficulty distances fingerprints from_array from_planes generate "
        "move_costs parse paths prompts read render score solve",
        "batch": "Grids",
        "grid": "Grid",
        "reference": "reference",
    },
)
