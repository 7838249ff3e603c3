"""The named workloads, for `fastbfs bench`, the benchmark suite and the tests that pin their checksums."""

import fnmatch
import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fastbfs import tilt, walk
from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, has_judges_limit, limit_in_words
from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing
from fastbfs.formats import load
from fastbfs.formats.sources import opened
from fastbfs.jit.arrays import Bytes, Ints
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.batch import Batch, inner, join, with_limit
from fastbfs.model.kind import Kind
from fastbfs.model.puzzle import Puzzle, limit_of
from fastbfs.problems import KINDS, PROBLEMS, Problem, kind_of
from fastbfs.racing import patterns
from fastbfs.solving.engines import CPU, engine_on
from fastbfs.solving.reading import valid_segments_in, wanted_for
from fastbfs.tilt.packed import is_small

WALK_SIDE = 400  # the reference needs seconds for one such grid, and most of a minute at 1000


Draw = Callable[..., Batch[Puzzle]]  # takes `seed`


class Workload(NamedTuple):
    name: str
    about: str
    draw: Draw
    limit: int = JUDGE_LIMIT
    every_start: bool = False  # `tilt.distances` in place of `solve`
    is_users_own: bool = False  # if so, it has no other seeds, and a rival must answer every puzzle

    def make(self, seed: int = 0) -> Batch[Puzzle]:
        """Other seeds give fresh puzzles of the same sort."""
        return with_limit(self.draw(seed=seed), self.limit)

    def __str__(self) -> str:
        limit = limit_in_words(self.limit if self.kind.has_limit else NO_LIMIT)
        return f"{self.name:15}limit {limit:<6}{self.about}"

    @property
    def kind(self) -> Kind:
        if self.is_users_own:
            return kind_of(self.make())
        return KINDS["walk" if "walk" in self.name else "tilt"]

    @property
    def problem(self) -> Problem:
        """The problem whose hard cases are like it."""
        own = [problem for problem in PROBLEMS.values() if problem.kind is self.kind]
        return next((problem for problem in own if problem.limit == self.limit), own[0])

    def judged_as(self, named: Problem | None) -> Problem:
        """What a rival must answer: by default, numbers of moves within the workload's limit."""
        limit = self.limit if self.kind.has_limit else NO_LIMIT
        return named or self.problem._replace(limit=limit)

    def check_fits(self, problem: Problem | None) -> None:
        if problem and problem.kind is not self.kind:
            raise InputError(
                f"problem {problem.number} is about {problem.kind.syntax.name}, and {self.name} is not"
            )
        if problem and self.kind.has_limit and self.limit != problem.limit:
            limits = f"{limit_in_words(problem.limit)}, and {self.name} has {limit_in_words(self.limit)}"
            raise InputError(f"problem {problem.number} has the limit {limits}")

    def is_for_a_gpu(self) -> bool:
        """Whether a GPU has any part in solving it."""
        is_solved = self.kind is KINDS["tilt"] and not self.every_start
        return is_solved and bool(is_small(*inner(self.make()).sizes()).any())

    def prepare(self) -> Any:
        return list(self.make()) if self.every_start else self.make()

    def run(self, puzzles: Any, threads: int | None, device: str = "cpu") -> Ints:
        if not self.every_start:
            return engine_on(device).answers(puzzles, self.limit, threads)
        found = np.empty((len(puzzles), *puzzles[0].size * 2), np.int32)

        def work(start: int, stop: int, _: Bytes) -> None:
            for index in range(start, stop):
                found[index] = tilt.distances(puzzles[index])

        run_ranges(work, even_ranges(len(puzzles), 100), threads)
        return found

    def searches_in(self, puzzle: Puzzle) -> int:
        """How many searches the reference needs for the same result."""
        floor = "".join(puzzle.rows).count(".") + 2
        return floor * (floor - 1) if self.every_start else 1


def _shuffled(batches: Sequence[Batch[Puzzle]]) -> Batch[Puzzle]:
    batch = join(type(batches[0]), batches)
    return batch[np.arange(len(batch)) * 1_000_003 % len(batch)]


def _mixed_boards(seed: int) -> Batch[Puzzle]:
    sides = range(5, 11)
    settings = product(product(sides, sides), (0, 0.1, 0.25, 0.4))
    return _shuffled([tilt.generate(1500, size=size, walls=walls, seed=seed) for size, walls in settings])


def _small_grids(seed: int) -> Batch[Puzzle]:
    sides = range(8, 33, 3)
    sizes = product(sides, sides)
    return _shuffled([walk.generate(250, size=size, k=14 + sum(size) % 8, seed=seed) for size in sizes])


def _drawn(pattern: patterns.Pattern, k: int, walls: float = 0) -> Draw:
    return partial(patterns.drawn, pattern, 32, (WALK_SIDE, WALK_SIDE), k, walls)


def _across(k: int, walls: float = 0) -> Draw:
    return _drawn(patterns.corner_to_corner, k, walls)


def _boards(count: int, side: int = 10, **options: Any) -> Draw:
    return partial(tilt.generate, count, size=(side, side), **options)


def _grids(count: int, size: tuple[int, int], **options: Any) -> Draw:
    return partial(walk.generate, count, size=size, **options)


def _shaped(shape: str) -> Draw:
    return _grids(32, (WALK_SIDE, WALK_SIDE), k=27, shape=shape)


_thin_grids = partial(patterns.drawn, patterns.corner_to_corner, 1000, (1000, 2), 27)

WORKLOADS = {
    one.name: one
    for one in (
        Workload("random", "10x10, a fifth walls", _boards(200_000)),
        Workload("unlimited", "10x10, with no limit", _boards(200_000), NO_LIMIT),
        Workload("mixed", "5x5 to 10x10, four densities", _mixed_boards),
        Workload("small", "5x5", _boards(400_000, 5)),
        Workload("deep", "10x10, 15 to 20 tilts", _boards(40_000, answer=(15, 20)), NO_LIMIT),
        Workload("unsolvable", "10x10, never won", _boards(60_000, answer=-1), NO_LIMIT),
        Workload("medium", "11x11, with no limit", _boards(50_000, 11), NO_LIMIT),
        Workload("large", "32x32, with no limit", _boards(500, 32), NO_LIMIT),
        Workload("largest", "64x64, with no limit", _boards(50, 64), NO_LIMIT),
        Workload("distances", "every start of a 10x10 layout", _boards(400), NO_LIMIT, every_start=True),
        Workload("walk-hazard", "corner to corner, K = 16, a tenth walls", _across(16, 0.1)),
        Workload("walk-walls", "corner to corner, K = 27, 30% walls", _across(27, 0.3)),
        Workload("walk-open", "corner to corner, K = 27, no walls", _across(27)),
        Workload("walk-cut-off", "K = 16, home walled in", _drawn(patterns.walled_in, 16, 0.1)),
        Workload("walk-corridor", "one winding corridor", _shaped("corridor")),
        Workload("walk-maze", "a maze", _shaped("maze")),
        Workload("walk-small", "8 to 32 a side", _small_grids),
        Workload("walk-tiny", "8x8", _grids(100_000, (8, 8))),
        Workload("walk-10x10", "10x10", _grids(100_000, (10, 10))),
        Workload("walk-tight", "60x60, K = 12", _grids(3000, (60, 60), k=12)),
        Workload("walk-narrow", "1000x6, K = 24", _grids(500, (1000, 6), k=24)),
        Workload("walk-thin", "1000x2, from top to bottom", _thin_grids),
        Workload("walk-baffles", "K = 16, round a wall every 20 rows", _drawn(patterns.baffles, 16, 0.1)),
        Workload("walk-combs", "two combs with upright teeth", _drawn(patterns.combs, 27)),
        Workload("walk-columns", "a corridor that runs up and down", _drawn(patterns.columns, 27)),
        Workload("walk-stairs", "a corridor that turns at every step", _drawn(patterns.stairs, 27)),
    )
}
USUAL_WORKLOADS = "random", "unlimited", "walk-small"


class Solved(NamedTuple):
    puzzles: Batch[Puzzle]
    answers: Ints
    limit: int | None


def workload(name: str) -> Solved:
    """The `puzzles` of a workload of `bench`, their `answers`, and the `limit` for those."""
    (found, *others) = chosen([name])
    if others:
        raise InputError(f"{name!r} names {1 + len(others)} workloads, not one")
    puzzles = found.make()
    has_limit = found.kind.has_limit and found.limit != NO_LIMIT
    return Solved(puzzles, found.run(puzzles, None), found.limit if has_limit else None)


def usual_for(problem: Problem) -> str:
    usual = (WORKLOADS[name] for name in USUAL_WORKLOADS if WORKLOADS[name].kind is problem.kind)
    return next(one.name for one in usual if one.limit == problem.limit or not one.kind.has_limit)


def chosen(names: Sequence[str]) -> list[Workload]:
    """The workloads that match these names or patterns, or all for none."""
    for name in names:
        if not fnmatch.filter(WORKLOADS, name):
            raise InputError(f"there is no workload {name!r}; there are {', '.join(WORKLOADS)}")
    found = (one for name in names or "*" for one in fnmatch.filter(WORKLOADS, name))
    return [WORKLOADS[name] for name in dict.fromkeys(found)]


def from_file(path: str | None, limit: int | None) -> Workload:
    with opened(path) as source:
        parts = list(valid_segments_in(source, wanted_for(None)))
        batches = [batch for part in parts for batch in part.batches()]
        if len(set(map(type, batches))) > 1:
            raise InputError("a workload has puzzles of one kind, and this has both")
        if limit is None and len(set(map(limit_of, batches))) > 1:
            raise InputError("these tables have different limits, so give --limit")
    name = os.path.basename(source.name.rstrip("/"))
    return from_batch(name, load.batch_of(type(batches[0]), parts), limit)


def from_batch(name: str, puzzles: Batch[Puzzle], limit: int | None) -> Workload:
    """A user's own puzzles, under `limit`, or for None under their own."""
    if not len(puzzles):
        raise InputError("there are no puzzles to time")
    limit = limit_of(puzzles) if limit is None else limit
    is_limited = has_judges_limit(*inner(puzzles).sizes())
    if limit == BY_SIZE and is_limited.all() == is_limited.any():
        limit = JUDGE_LIMIT if is_limited.all() else NO_LIMIT
    return Workload(name, "your own", lambda seed: puzzles, limit, is_users_own=True)


def export(workload: Workload, folder: str) -> None:
    """NAME.in, and in NAME.out its answers within the workload's limit."""
    puzzles = workload.make()
    answers = "".join(map("{}\n".format, CPU.answers(puzzles, workload.limit, None).tolist()))
    os.makedirs(folder, exist_ok=True)
    for suffix, text in ((".in", puzzles.to_text()), (".out", answers)):
        with replacing(os.path.join(folder, workload.name + suffix), durable=False) as file:
            file.write(text.encode())
