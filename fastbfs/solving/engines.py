"""An *engine* solves puzzles of any kind: the reference, the kernels on the CPU, or a GPU.

An engine holds nothing but its settings, so it can be sent to a worker. Choosing one imports no numpy.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING

from fastbfs.core.checks import gpu_number
from fastbfs.core.errors import InputError
from fastbfs.core.forks import no_fork
from fastbfs.model.kind import Kind
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import KINDS, TILT, kind_of

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints, Words
    from fastbfs.model.batch import Batch
    from fastbfs.model.generating.options import Answers
    from fastbfs.model.generating.request import Request
    from fastbfs.model.generating.sifting import Sifted
    from fastbfs.model.moves import PackedPaths
    from fastbfs.model.parts import Solving

ENGINES = ("auto", "native", "reference")
KERNEL_START_SECONDS = 0.2  # about what it costs to import numpy and link the kernels
ANSWERS_AT_ONCE = 2**21


class Reference:
    """The rules in plain Python."""

    def solutions(self, puzzles: Puzzles, limit: int, with_moves: bool) -> list[tuple[int, str | None]]:
        """Each puzzle's answer and moves, as Python objects."""
        return [_with_its_length(kind_of(puzzle).reference_path(puzzle, limit)) for puzzle in puzzles]


class Native:
    """The kernels, on the CPU."""

    def solve(self, solving: Solving, puzzles: object, limit: int, threads: int | None) -> int | Ints:
        """The answer of one puzzle, or the answers of many, as a user has given them."""
        return solving.answers_for_a_user(puzzles, limit, threads)

    def answers(self, batch: Batch[Puzzle], limit: int, threads: int | None) -> Ints:
        return kind_of(batch).solving.answers(batch, limit, threads, None)

    def paths(self, batch: Batch[Puzzle], limit: int, threads: int | None) -> PackedPaths:
        return kind_of(batch).solving.paths(batch, limit, threads, None)

    def solutions(self, puzzles: Puzzles, limit: int, with_moves: bool) -> list[tuple[int, str | None]]:
        """As the reference's, on one thread. The moves may be left out."""
        if with_moves:
            return list(map(_with_its_length, puzzles.paths_by(lambda batch: self.paths(batch, limit, 1))))
        answers = puzzles.answers_by(lambda batch: self.answers(batch, limit, 1))
        return [(answer, None) for answer in answers.tolist()]

    def sift(self, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
        """Make and solve the puzzles on one thread, a part at a time and in order."""
        with no_fork():
            from fastbfs.model.generating.sifting import sift

        generator = KINDS[request.puzzle].generator
        for part in request.parts(ANSWERS_AT_ONCE):
            if (answers := generator.make_and_solve(part, limit)) is not None:
                yield sift(part.indices, answers, wanted)
                continue
            for block in part.parts(part.per_block):
                yield sift(block.indices, self.answers(generator.make(block, 1), limit, 1), wanted)

    def unchecked_answers(self, batch: Batch[Puzzle], limit: int) -> tuple[Words, Ints] | None:
        """For `verify`: which puzzles its own hardware answers, and how. The CPU is not such hardware."""
        return None

    def refusal(self, kind: Kind, request: Request | None = None) -> str | None:
        """Why it cannot do this work, if it cannot."""
        return None

    def check(self, kind: Kind, request: Request | None = None) -> None:
        if cause := self.refusal(kind, request):
            raise InputError(cause)

    def start(self) -> str | None:
        """Raise unless it can work in this process. Returns the name of its own hardware, if it has any."""
        return None

    def tasks_at_once(self, threads: int) -> int:
        """How many of these threads it can keep busy."""
        return threads


class Cuda(Native):
    """An NVIDIA GPU. It finds the answers of small tilt boards, and moves come from the CPU."""

    def __init__(self, number: int) -> None:
        self._number = number

    def solve(self, solving: Solving, puzzles: object, limit: int, threads: int | None) -> int | Ints:
        answers = self.answers(solving.as_batch(puzzles), limit, threads)
        return int(answers[0]) if isinstance(puzzles, Puzzle) else answers

    def answers(self, batch: Batch[Puzzle], limit: int, threads: int | None) -> Ints:
        self.check(kind_of(batch))
        return _gpu_jobs().answers(self._number, batch, limit, threads)

    def sift(self, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
        self.check(KINDS[request.puzzle], request)
        return _gpu_jobs().sift(self._number, request, limit, wanted)

    def unchecked_answers(self, batch: Batch[Puzzle], limit: int) -> tuple[Words, Ints]:
        self.check(kind_of(batch))
        return _gpu_jobs().unchecked_answers(self._number, batch, limit)

    def refusal(self, kind: Kind, request: Request | None = None) -> str | None:
        advice = "use the device cpu"
        if kind is not TILT:
            return f"a GPU solves only tilt, not {kind.syntax.name}: {advice}"
        if request and not _gpu_jobs().can_make(request):
            return (
                f"a GPU makes only random boards up to 10x10, with no answer, split or exact walls: {advice}"
            )
        return None

    def start(self) -> str:
        return _gpu_jobs().name_of(self._number)

    def tasks_at_once(self, threads: int) -> int:
        return min(threads, _gpu_jobs().TASKS_AT_ONCE)


CPU = Native()


def engine_on(device: str) -> Native:
    if device == "cpu":  # the usual case, without the cost of reading the name
        return CPU
    number = gpu_number(device)
    return CPU if number is None else Cuda(number)


def engine_named(name: str, puzzles: Puzzles) -> Reference | Native:
    """The name "auto" takes the reference if that would solve the puzzles before the kernels are loaded."""
    is_quicker = name == "auto" and _reference_seconds(puzzles) <= KERNEL_START_SECONDS
    return Reference() if name == "reference" or is_quicker else CPU


def shortest(puzzle: Puzzle, limit: int) -> str | None:
    """One puzzle's moves, by whichever engine is quicker."""
    alone = Puzzles([puzzle])
    ((_, moves),) = engine_named("auto", alone).solutions(alone, limit, True)
    return moves


def _reference_seconds(puzzles: Puzzles) -> float:
    return sum(kind_of(puzzle).reference_seconds(area(puzzle)) for puzzle in puzzles)


def _with_its_length(moves: str | None) -> tuple[int, str | None]:
    return (len(moves) if moves else -1), moves


@functools.cache
def _gpu_jobs() -> ModuleType:
    with no_fork():
        from fastbfs.tilt.gpu import jobs
    return jobs
