"""Walk: get home with no three cells in a row adding up to more than K."""

from fastbfs.core.lazy import hand_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fastbfs.walk import reference
    from fastbfs.walk.api import concatenate, distances, from_array, generate, parse, paths, read, solve
    from fastbfs.walk.batch import Grids
    from fastbfs.walk.grid import Grid

__all__ = [
    "Grid",
    "Grids",
    "concatenate",
    "distances",
    "from_array",
    "generate",
    "parse",
    "paths",
    "read",
    "reference",
    "solve",
]

__getattr__, __dir__ = hand_on(
    __name__,
    {
        "api": "concatenate distances from_array generate parse paths read solve",
        "batch": "Grids",
        "grid": "Grid",
        "reference": "reference",
    },
)
