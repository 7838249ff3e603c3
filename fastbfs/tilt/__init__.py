"""Tilt: roll the red marble into the hole, and not the blue one."""

from fastbfs.core.lazy import hand_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fastbfs.tilt import reference
    from fastbfs.tilt.api import concatenate, distances, from_array, generate, parse, paths, read, solve, step
    from fastbfs.tilt.batch import Boards
    from fastbfs.tilt.board import Board
    from fastbfs.tilt.records.census import census

__all__ = [
    "Board",
    "Boards",
    "census",
    "concatenate",
    "distances",
    "from_array",
    "generate",
    "parse",
    "paths",
    "read",
    "reference",
    "solve",
    "step",
]

__getattr__, __dir__ = hand_on(
    __name__,
    {
        "api": "concatenate distances from_array generate parse paths read solve step",
        "batch": "Boards",
        "board": "Board",
        "records.census": "census",
        "reference": "reference",
    },
)
