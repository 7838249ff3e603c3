"""Tilt: roll the red marble into the hole, and not the blue one."""

from typing import TYPE_CHECKING

from fastbfs.core.lazy import lazy_exports

if TYPE_CHECKING:
    from fastbfs.tilt import reference as reference
    from fastbfs.tilt.api import (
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
        step as step,
    )
    from fastbfs.tilt.batch import Boards as Boards
    from fastbfs.tilt.board import Board as Board
    from fastbfs.tilt.records.census import census as census

__getattr__, __dir__, __all__ = lazy_exports(
    __name__,
    {
        "api": "concatenate difficulty distances fingerprints from_array from_planes generate "
        "move_costs parse paths prompts read render score solve step",
        "batch": "Boards",
        "board": "Board",
        "records.census": "census",
        "reference": "reference",
    },
)
