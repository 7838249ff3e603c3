"""All that the tools know of a kind of puzzle: a few facts, and four parts that are each loaded on first use.

The parts need numpy, which `--help` and one small board must not wait for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastbfs.core.lazy import load
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.model.generating.generator import Generator
    from fastbfs.model.parts import Drawing, Judging, Solving


class Kind:
    def __init__(
        self,
        syntax: Syntax,
        *,
        moves_name: str,
        has_limit: bool,
        reference_path: Callable[[Any, int], str | None],
        reference_seconds: Callable[[int], float],
        is_solution: Callable[[Any, str], bool],
    ) -> None:
        self.syntax, self.moves_name = syntax, moves_name
        self.has_limit = has_limit  # if not, a move limit is passed and ignored
        self.reference_path, self.is_solution = reference_path, is_solution
        self.reference_seconds = reference_seconds  # a rough, high guess, for that many cells
        self._modules: dict[str, Any] = {}

    @property
    def solving(self) -> Solving:
        return self._module("search.dispatch").SOLVING

    @property
    def generator(self) -> Generator[Any]:
        return self._module("generators.generator").GENERATOR

    @property
    def judging(self) -> Judging:
        return self._module("generators.adversarial").JUDGING

    @property
    def drawing(self) -> Drawing:
        return self._module("drawing").DRAWING

    def _module(self, name: str) -> Any:
        if name not in self._modules:
            self._modules[name] = load(f"fastbfs.{self.syntax.name}.{name}")
        return self._modules[name]
