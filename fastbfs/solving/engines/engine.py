"""All that a tool may ask of an engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import Puzzles
from fastbfs.model.kind import Kind
from fastbfs.problems import KINDS

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints, Words
    from fastbfs.model.batch import Batch
    from fastbfs.model.generating.options import Answers
    from fastbfs.model.generating.request import Request
    from fastbfs.model.generating.sifting import Sifted
    from fastbfs.model.moves import PackedPaths
    from fastbfs.model.puzzle import Puzzle


class Opinion(NamedTuple):
    """What one search says of the puzzles at some places of a batch."""

    search: str
    places: Words
    answers: Ints
    moves: Iterable[str | None] | None = None


class Engine(ABC):
    """It holds nothing but its settings, so it can be sent to a worker."""

    uses_kernels = True  # if so, its input is best read by kernels too

    @abstractmethod
    def answers(self, puzzles: Puzzles, limit: int, threads: int | None) -> Ints: ...

    @abstractmethod
    def paths(self, puzzles: Puzzles, limit: int, threads: int | None) -> PackedPaths: ...

    def solutions(self, puzzles: Puzzles, limit: int, with_moves: bool) -> list[tuple[int, str | None]]:
        """Each puzzle's answer and moves as Python objects, on one thread. The moves may be left out."""
        if with_moves:
            return [(len(path) if path else -1, path) for path in self.paths(puzzles, limit, 1)]
        return [(answer, None) for answer in self.answers(puzzles, limit, 1).tolist()]

    def sift(self, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
        """Make and solve the puzzles on one thread, a part at a time and in order."""
        from fastbfs.model.generating.sifting import sift

        for part in request.parts(request.per_block):
            puzzles = KINDS[part.puzzle].generator.make(part, 1)
            yield sift(part.indices, self.answers(puzzles, limit, 1), wanted)

    def searches(self, batch: Batch[Puzzle], limit: int, threads: int | None) -> Iterator[Opinion]:
        """For `verify`: what each of its searches on the CPU says."""
        return iter(())

    def device_opinions(self, batch: Batch[Puzzle], limit: int) -> list[Opinion]:
        """For `verify`: what its own hardware says, unchecked. A forked worker could not ask that."""
        return []

    def refusal(self, kind: Kind, request: Request | None = None) -> str | None:
        """Why it cannot do this work, if it cannot."""
        return None

    def start(self) -> str | None:
        """Raise unless it can work in this process. Returns the name of its own hardware, if it has any."""
        return None

    def tasks_at_once(self, threads: int) -> int:
        """How many of these threads it can keep busy."""
        return threads

    def check(self, kind: Kind, request: Request | None = None) -> None:
        if cause := self.refusal(kind, request):
            raise InputError(cause)
