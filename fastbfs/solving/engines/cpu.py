"""The kernels on the CPU as an engine."""

import sys
from collections.abc import Iterator

import numpy as np

from fastbfs.formats.segments import Puzzles
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Batch, inner
from fastbfs.model.generating.options import Answers
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.sifting import Sifted, sift
from fastbfs.model.moves import LETTERS, PackedPaths
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.searches import Search
from fastbfs.problems import KINDS, kind_of
from fastbfs.solving.engines.engine import Engine, Opinion
from fastbfs.solving.reading import by_kind

ANSWERS_AT_ONCE = 2**21
# These are checked as if they were searches: the usual route of a batch, and the call for one puzzle.
ROUTED, ALONE = "routed", "one at a time"


class Cpu(Engine):
    def answers(self, puzzles: Puzzles, limit: int, threads: int | None) -> Ints:
        if isinstance(puzzles, Batch):  # the usual case, without the cost of a place for each puzzle
            return kind_of(puzzles).solving.answers(puzzles, limit, threads, None)
        mixed = by_kind(puzzles)
        return mixed.in_order([self.answers(batch, limit, threads) for _, batch in mixed.parts])

    def paths(self, puzzles: Puzzles, limit: int, threads: int | None) -> PackedPaths:
        if isinstance(puzzles, Batch):
            return kind_of(puzzles).solving.paths(puzzles, limit, threads, None)
        mixed = by_kind(puzzles)
        found = [self.paths(batch, limit, threads) for _, batch in mixed.parts]
        if len(found) == 1:
            return found[0]
        answers = np.concatenate([np.empty(0, np.int32), *(paths.answers for paths in found)])
        letters = np.concatenate([LETTERS[:0], *(paths.letters for paths in found)])
        return PackedPaths(answers, letters)[mixed.order()]

    def searches(self, batch: Batch[Puzzle], limit: int, threads: int | None) -> Iterator[Opinion]:
        """What the usual route says, and every search of the puzzles that it accepts; and their moves."""
        kind = kind_of(batch)
        for name, search in {ROUTED: Search(range(sys.maxsize)), **kind.solving.searches}.items():
            places = np.flatnonzero(search.accepts(inner(batch)))
            work = batch[places], limit, threads, None if name == ROUTED else name
            yield Opinion(name, places, kind.solving.answers(*work))
            paths = kind.solving.paths(*work)
            yield Opinion(name, places, paths.answers, paths)
        everywhere, puzzles = np.arange(len(batch)), list(batch)
        answers = [kind.solving.solve_one(one, limit, False)[0] for one in puzzles]
        yield Opinion(ALONE, everywhere, np.array(answers))
        traced = [kind.solving.solve_one(one, limit, True) for one in puzzles]
        yield Opinion(ALONE, everywhere, np.array([one for one, _ in traced]), [moves for _, moves in traced])

    def sift(self, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
        for part in request.parts(ANSWERS_AT_ONCE):
            if (answers := KINDS[request.puzzle].generator.make_and_solve(part, limit)) is None:
                yield from super().sift(part, limit, wanted)
            else:
                yield sift(part.indices, answers, wanted)
