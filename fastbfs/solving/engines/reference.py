"""The plain-Python references as an engine. `solutions` needs no numpy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fastbfs.formats.segments import Puzzles
from fastbfs.problems import kind_of
from fastbfs.solving.engines.engine import Engine

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints
    from fastbfs.model.moves import PackedPaths


class Reference(Engine):
    uses_kernels = False

    def solutions(self, puzzles: Puzzles, limit: int, with_moves: bool) -> list[tuple[int, str | None]]:
        paths = (kind_of(puzzle).reference_path(puzzle, limit) for puzzle in puzzles)
        return [(len(path) if path else -1, path) for path in paths]

    def answers(self, puzzles: Puzzles, limit: int, threads: int | None) -> Ints:
        return self.paths(puzzles, limit, threads).answers

    def paths(self, puzzles: Puzzles, limit: int, threads: int | None) -> PackedPaths:
        import numpy as np

        from fastbfs.model.moves import PackedPaths

        found = self.solutions(puzzles, limit, True)
        letters = np.frombuffer("".join(path or "" for _, path in found).encode(), np.int8)
        return PackedPaths(np.array([answer for answer, _ in found], np.int32), letters)
