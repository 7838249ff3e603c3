"""An *engine* solves puzzles of any kind: the reference, the CPU's kernels, or a GPU. This file picks."""

import functools
from collections.abc import Sequence

from fastbfs.core.checks import gpu_number
from fastbfs.core.forks import no_fork
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import kind_of
from fastbfs.solving.engines.engine import Engine
from fastbfs.solving.engines.reference import Reference

ENGINES = ("auto", "native", "reference")

# About what it costs to import numpy and link the kernels.
KERNEL_START_SECONDS = 0.2


def engine_for(name: str = "native", *, device: str = "cpu", puzzles: Sequence[Puzzle] = ()) -> Engine:
    """The name "auto" takes the reference if it would solve the `puzzles` before the kernels are loaded."""
    if name == "reference" or (name == "auto" and reference_seconds(puzzles) <= KERNEL_START_SECONDS):
        return Reference()
    return _on_device(gpu_number(device))


@functools.cache
def _on_device(number: int | None) -> Engine:
    with no_fork():
        if number is None:
            from fastbfs.solving.engines.cpu import Cpu

            return Cpu()
        from fastbfs.solving.engines.cuda import Cuda

        return Cuda(number)


def shortest(puzzle: Puzzle, limit: int) -> str | None:
    """One puzzle's moves, by whichever engine is quicker."""
    return engine_for("auto", puzzles=[puzzle]).solutions([puzzle], limit, True)[0][1]


def reference_seconds(puzzles: Sequence[Puzzle]) -> float:
    return sum(kind_of(puzzle).reference_seconds(area(puzzle)) for puzzle in puzzles)
