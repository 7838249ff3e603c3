"""A puzzle's kernels by what they are for, so that a command can compile just those that it will need."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fastbfs.jit.kernel import Kernel
from fastbfs.model.packed import Packed


class Kernels(NamedTuple):
    """In each list, the slowest to compile is first."""

    solving: list[Kernel[Any]]  # enough for a few puzzles within the judge's limits
    solving_larger: list[Kernel[Any]]
    making: list[Kernel[Any]]  # plain random puzzles
    making_to_order: list[Kernel[Any]]  # with a chosen answer or shape
    tallying: list[Kernel[Any]]  # making and solving plain random puzzles at once
    text: list[Kernel[Any]]
    likely_to_solve: Callable[[Packed], list[Kernel[Any]]]  # those puzzles, and more like them

    def of_every_group(self) -> list[Kernel[Any]]:
        return [*self.solving, *self.solving_larger, *self.making, *self.making_to_order, *self.text]

    def for_the_judge(self) -> list[Kernel[Any]]:
        """All that making and solving test cases can need."""
        return [*self.making_to_order, *self.solving, *self.text, *self.making]
