"""Generating and solving without text, in a fixed amount of memory: `tally`, `sweep` and `batches`."""

import contextlib
import functools
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import chain
from typing import Unpack

from fastbfs.core import cluster
from fastbfs.core.checks import check_count, check_int, move_limit
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Batch, with_limit
from fastbfs.model.generating.options import Options
from fastbfs.model.generating.request import Request
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_named
from fastbfs.solving.engines import CPU, engine_on
from fastbfs.solving.tally.checkpoint import Checkpoint, TallyJob
from fastbfs.solving.tally.found import NOTHING, Found, found_in
from fastbfs.solving.tally.results import Sweep, Tally
from fastbfs.solving.tally.settings import Over, settings_of, spelled
from fastbfs.solving.tasks import Sifter, SiftTask, blocks


def tally(
    puzzle: str,
    count: float,
    *,
    limit: int | None = None,
    hardest: int = 0,
    checkpoint: PathLike | None = None,
    device: str = "cpu",
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Tally:
    """Generate `count` puzzles of "tilt" or "walk", solve them, and say how many have each answer, -1 first.

    `hardest` is how many of the hardest puzzles to keep. With a `checkpoint`, the same call goes on where
    the last one stopped. `options` are those of the puzzle's `generate`; the default `seed` is the
    checkpoint's, or else 0. `threads` is used only if there is no `executor`.
    """
    counting = TallyRun(puzzle, count, options, {}, limit, hardest, checkpoint, device)
    return counting.run(threads, executor)[0]


def sweep(
    puzzle: str,
    count: float,
    *,
    over: Over,
    limit: int | None = None,
    hardest: int = 0,
    checkpoint: PathLike | None = None,
    device: str = "cpu",
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """A `tally` for each combination in `over`, such as `{"walls": [0, 0.1], "size": "6..10:2"}`."""
    return TallyRun(puzzle, count, options, over, limit, hardest, checkpoint, device).run(threads, executor)


def batches(
    puzzle: str,
    count: float,
    *,
    limit: int | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Iterator[tuple[Batch[Puzzle], Ints]]:
    """`count` puzzles of "tilt" or "walk" with their answers, in order and a block at a time.

    A few blocks are made ahead, on threads. `options` are those of the puzzle's `generate`.
    """
    request = kind_named(puzzle, limit).generator.request(check_count(count), **options)
    most = move_limit(limit)

    def solved(batch: Batch[Puzzle]) -> tuple[Batch[Puzzle], Ints]:
        return with_limit(batch, most), CPU.answers(batch, most, 1)

    return blocks(request, solved, threads)


class TallyRun:
    """A tally of one or more settings. All are checked before any is counted."""

    def __init__(
        self,
        puzzle: str,
        count: float,
        options: Options,
        over: Over,
        limit: int | None,
        hardest: int,
        checkpoint: PathLike | None,
        device: str,
    ) -> None:
        kind = kind_named(puzzle, limit)
        self._engine = engine_on(device)
        self._checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        self._swept = list(over)
        self._hardest = check_int("hardest", hardest)
        if self._checkpoint and self._checkpoint.seed is not None:
            options = {"seed": self._checkpoint.seed, **options}
        requests = [kind.generator.request(check_count(count), **one) for one in settings_of(options, over)]
        for request in requests:
            self._engine.check(kind, request)
        limit = None if limit is None else check_int("limit", limit)
        self.job = TallyJob(requests, limit, max(self._hardest, 1))  # one is always kept, to be named
        self._found = [NOTHING] * len(requests)
        if self._checkpoint and (resumed := self._checkpoint.resumed(self.job)):
            self._found = resumed[1]
        else:
            _check_distinct(requests, self._swept)

    def result(self) -> Sweep:
        """Of what has been counted so far."""
        each = zip(self.job.requests, self._found, strict=True)
        tallies = [Tally(request, self.job.limit, found, self._hardest) for request, found in each]
        return Sweep(tallies, self._swept)

    def run(self, threads: int | None, executor: Executor | None) -> Sweep:
        cluster.check_executor(executor)
        sifter = Sifter(self._engine, threads, executor)
        checkpoint = self._checkpoint
        if checkpoint is None:
            self._count(sifter)
            return self.result()
        with checkpoint.owned():
            self.job, self._found = checkpoint.resumed(self.job) or (self.job, self._found)
            checkpoint.save(self.job, self._found)
            try:
                self._count(sifter)
                checkpoint.save(self.job, self._found)
            except BaseException:  # not `finally`, because a signal may come during the save above
                with contextlib.suppress(OSError):
                    checkpoint.save(self.job, self._found)
                raise
        return self.result()

    def _count(self, sifter: Sifter) -> None:
        requests, limit, keep = self.job
        found = self._found
        paces = [sifter.pace(request, len(request.indices)) for request in requests]
        missing = [one.missing(requests[0].indices) for one in found]

        def tasks() -> Iterator[SiftTask]:
            for number, request in enumerate(requests):
                for part in chain.from_iterable(map(paces[number].ranges, missing[number])):
                    wanted = found[number].rivals(part.start, keep)
                    yield SiftTask(number, self._engine, request.part(part), move_limit(limit), wanted)

        count = sum(len(gap) for gaps in missing for gap in gaps)
        work = functools.partial(count_answers, keep)
        for task, more in sifter.run(work, tasks(), paces.__getitem__, count):
            found[task.number] = found[task.number].joined(more, keep)
            if self._checkpoint:
                self._checkpoint.save_if_due(self.job, found)


def count_answers(keep: int, task: SiftTask) -> Found:
    """One task, on one thread."""
    found = NOTHING
    for sifted in task.sifted():
        found = found.joined(found_in(sifted), keep)
    return found


def _check_distinct(requests: list[Request], swept: list[str]) -> None:
    """One result must not be shown under two names."""
    by_key: dict[int, Request] = {}
    for request in requests:
        if (twin := by_key.setdefault(request.key, request)) is request:
            continue
        if twin.walls != request.walls:
            both = f"walls {spelled(twin.walls)} and {spelled(request.walls)}"
            raise InputError(f"{both} are both rounded to {request.walls_used:.3g}: take a larger step")
        setting = ", ".join(f"{name} {spelled(dict(request.options())[name])}" for name in swept)
        raise InputError(f"the sweep has {setting} twice")
