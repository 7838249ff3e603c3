"""A search by name, so that tests and benchmarks can force it. Each puzzle has a table of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fastbfs.model.packed import Packed


class Search(NamedTuple):
    sides: range  # it accepts a puzzle whose longer side is one of these

    def accepts(self, puzzles: Packed) -> np.ndarray:
        longest = np.maximum(*puzzles.sizes())
        return (self.sides.start <= longest) & (longest < self.sides.stop)


def check_forced(searches: Mapping[str, Search], name: str, puzzles: Packed) -> None:
    """Kernels have no bounds checks, so a search must never get a puzzle that it has no room for."""
    if not searches[name].accepts(puzzles).all():
        raise ValueError(f"the search {name!r} cannot take this work")
