"""An NVIDIA GPU as an engine. It finds the answers of small tilt boards; moves come from the CPU."""

from collections.abc import Iterator

from fastbfs.formats.segments import Puzzles
from fastbfs.jit.arrays import Ints
from fastbfs.jit.gpu.driver import gpu_numbered
from fastbfs.model.batch import Batch
from fastbfs.model.generating.options import Answers
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.sifting import Sifted
from fastbfs.model.kind import Kind
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, kind_of
from fastbfs.solving.engines.cpu import Cpu
from fastbfs.solving.engines.engine import Opinion
from fastbfs.tilt.generators.uniform import is_plain_and_small
from fastbfs.tilt.gpu import jobs


class Cuda(Cpu):
    def __init__(self, number: int) -> None:
        self._number = number

    def answers(self, puzzles: Puzzles, limit: int, threads: int | None) -> Ints:
        if not isinstance(puzzles, Batch):
            return super().answers(puzzles, limit, threads)  # it comes back with each kind's batch
        self.check(kind_of(puzzles))
        return jobs.answers(self._number, puzzles, limit, threads)

    def sift(self, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
        self.check(KINDS[request.puzzle], request)
        return jobs.sift(self._number, request, limit, wanted)

    def device_opinions(self, batch: Batch[Puzzle], limit: int) -> list[Opinion]:
        self.check(kind_of(batch))
        return [Opinion(self.start(), *jobs.unchecked_answers(self._number, batch, limit))]

    def refusal(self, kind: Kind, request: Request | None = None) -> str | None:
        advice = "use the device cpu"
        if kind is not KINDS["tilt"]:
            return f"a GPU solves only tilt, not {kind.syntax.name}: {advice}"
        if request and not is_plain_and_small(request):
            return (
                f"a GPU makes only random boards up to 10x10, with no answer, split or exact walls: {advice}"
            )
        return None

    def start(self) -> str:
        return gpu_numbered(self._number).name

    def tasks_at_once(self, threads: int) -> int:
        return min(threads, jobs.TASKS_AT_ONCE)
