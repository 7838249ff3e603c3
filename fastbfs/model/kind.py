"""All that the rest of the package knows of a kind of puzzle: a few facts, and some *parts*.

Each part is loaded on first use. The parts need numpy, which `--help` and one small board must not wait for.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastbfs.core.lazy import load
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch
    from fastbfs.model.generating.generator import Generator
    from fastbfs.model.parts import Judging, Solving
    from fastbfs.model.play import Rules


class Kind:
    def __init__(
        self,
        syntax: Syntax,
        *,
        moves_name: str,
        rules_in_words: str,
        has_limit: bool,
        reference_path: Callable[[Any, int], str | None],
        reference_seconds: Callable[[int], float],
        is_solution: Callable[[Any, str], bool],
    ) -> None:
        self.syntax = syntax
        self.moves_name = moves_name
        self.rules_in_words = rules_in_words
        self.has_limit = has_limit  # if not, a move limit is passed and ignored
        self.reference_path = reference_path
        self.is_solution = is_solution
        self.reference_seconds = reference_seconds  # a rough, high guess, for that many cells

    @property
    def solving(self) -> Solving:
        return module_of(self.syntax, "search.dispatch").SOLVING

    @property
    def generator(self) -> Generator[Any]:
        return module_of(self.syntax, "generators.generator").GENERATOR

    @property
    def rules(self) -> Rules:
        return module_of(self.syntax, "play").RULES

    @property
    def judging(self) -> Judging:
        return module_of(self.syntax, "generators.adversarial").JUDGING


@functools.cache
def module_of(syntax: Syntax, name: str) -> Any:
    """Every puzzle's package has the same name for the same job."""
    return load(f"fastbfs.{syntax.name}.{name}")


def batch_type_of(syntax: Syntax) -> type[Batch[Puzzle]]:
    return module_of(syntax, "search.dispatch").SOLVING.batch_type
