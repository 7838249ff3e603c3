"""Generating and solving without text, in a fixed amount of memory: `tally` and `batches`."""

from __future__ import annotations

import concurrent.futures
import functools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import check_int, move_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import Progress
from fastbfs.jit.arrays import Ints, Words
from fastbfs.jit.bits import unsigned
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import Batch, join
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, kind_named
from fastbfs.tools.generate import block, blocks, per_block, with_defaults
from fastbfs.tools.pace import Pace, timed

# A task takes about this long. A longer one would leave cores idle at the end, and a shorter one costs
# too much to send.
SECONDS_ON_A_THREAD, SECONDS_ELSEWHERE = 0.1, 0.5
LARGEST_TASK, TASKS_PER_THREAD, ANSWERS_AT_ONCE = 2**30, 4, 2**21

Options = dict[str, Any]  # all of `generate`'s, with the seed


class Hardest(NamedTuple):
    """The largest answer first, and of equal ones the lowest index."""

    indices: Words
    answers: Ints
    puzzles: Batch[Puzzle]


class Counts(dict[int, int]):
    """How many puzzles have each answer, -1 first."""

    hardest: Hardest


class Found(NamedTuple):
    """What is known of some puzzles of one setting. It never changes, so Ctrl-C cannot leave it half made."""

    done: list[tuple[int, int]]  # the start and stop of each stretch of indices, in order
    counts: dict[int, int]
    hardest: list[tuple[int, int]]  # answer and index, in the order of `Hardest`

    def joined(self, other: Found, keep: int) -> Found:
        done: list[tuple[int, int]] = []
        for start, stop in sorted(self.done + other.done):
            done.append((done.pop()[0] if done and done[-1][1] == start else start, stop))
        sums = {answer: count + self.counts.get(answer, 0) for answer, count in other.counts.items()}
        hardest = sorted(self.hardest + other.hardest, key=lambda one: (-one[0], one[1]))
        return Found(done, self.counts | sums, hardest[:keep])

    def missing(self, indices: range) -> list[range]:
        stretches = pairwise([(0, indices.start), *self.done, (indices.stop, 0)])
        return [range(stop, start) for (_, stop), (start, _) in stretches if stop < start]


NOTHING = Found([], {}, [])


def tally(
    puzzle: str,
    count: int,
    *,
    seed: int = 0,
    limit: int | None = None,
    hardest: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Counts:
    """Generate `count` puzzles of "tilt" or "walk", solve them, and say how many have each answer, -1 first.

    The dict also has `.hardest`: the `indices`, `answers` and `puzzles` of that many hardest puzzles.
    `options` are those of the puzzle's `generate`. `threads` is used only if there is no `executor`.
    """
    job = Tally(puzzle, count, limit, [{"seed": seed, **options}], check_int("hardest", hardest))
    job.run(threads, executor)
    counts = Counts(sorted(job.found[0].counts.items()))
    counts.hardest = job.hardest(0, hardest)
    return counts


def batches(
    puzzle: str,
    count: int,
    *,
    seed: int = 0,
    limit: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Iterator[tuple[Batch[Puzzle], Ints]]:
    """`count` puzzles of "tilt" or "walk" with their answers, in order and a block at a time.

    A few blocks are made ahead, on threads. `options` are those of the puzzle's `generate`.
    """
    kind, most = kind_named(puzzle, limit), move_limit(limit)
    options = with_defaults(kind, count, {"seed": seed, **options})
    return blocks(kind, int(count), options, lambda batch: (batch, kind.answers(batch, most, 1)), threads)


class Tally:
    """A count for each of several *settings* of the generator. All are checked before any is counted."""

    def __init__(
        self, puzzle: str, count: int, limit: int | None, settings: Sequence[Options], keep: int
    ) -> None:
        self.puzzle, self.limit, self.keep = puzzle, limit, keep
        self.settings = [with_defaults(kind_named(puzzle, limit), count, options) for options in settings]
        self.indices = range(self.settings[0]["start"], self.settings[0]["start"] + int(count))
        self.found = [NOTHING] * len(settings)

    def run(
        self, threads: int | None, executor: Executor | None, after_task: Callable[[], object] = lambda: None
    ) -> None:
        """Count what is not in `found` yet."""
        threads, largest = thread_count(threads), LARGEST_TASK
        cluster.check_executor(executor)
        if executor is None and threads > 1:
            largest = min(len(self.indices) // (TASKS_PER_THREAD * threads) + 1, largest)
        # The class is looked up only if needed: Python cannot import it once the main thread has ended.
        is_local = executor is None or isinstance(executor, concurrent.futures.ThreadPoolExecutor)
        paces = [Pace(largest, SECONDS_ON_A_THREAD if is_local else SECONDS_ELSEWHERE) for _ in self.settings]
        missing = [found.missing(self.indices) for found in self.found]
        tasks = (
            (number, options, part)
            for number, options in enumerate(self.settings)
            for gap in missing[number]
            for part in paces[number].ranges(gap)
        )
        count = functools.partial(count_answers, self.puzzle, move_limit(self.limit), self.keep)
        work = functools.partial(timed, count)
        with Progress(sum(len(gap) for gaps in missing for gap in gaps), " puzzles") as progress:
            for (number, _, part), found, seconds in cluster.run_tasks(work, tasks, executor, threads):
                paces[number].note(part, seconds)
                self.found[number] = self.found[number].joined(found, self.keep)
                after_task()
                progress.advance(len(part))

    def hardest(self, number: int, count: int) -> Hardest:
        """Of one setting. The puzzles are made again from their indices."""
        kind, pairs = KINDS[self.puzzle], self.found[number].hardest[:count]
        puzzles = [block(kind, self.settings[number], range(index, index + 1)) for _, index in pairs]
        answers, indices = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
        return Hardest(indices, answers.astype(np.int32), join(kind.batch_type, puzzles))


def count_answers(puzzle: str, limit: int, keep: int, task: tuple[int, Options, range]) -> Found:
    """One task, on one thread."""
    (_, options, indices), kind, found = task, KINDS[puzzle], NOTHING
    for part in _in_parts(indices, ANSWERS_AT_ONCE):
        answers = kind.make_and_solve(len(part), limit, **options | {"start": part.start})
        if answers is None:
            batches = (block(kind, options, one) for one in _in_parts(part, per_block(options)))
            answers = np.concatenate([kind.answers(batch, limit, 1) for batch in batches])
        found = found.joined(_found_in(answers, part, keep), keep)
    return found


def _in_parts(indices: range, size: int) -> Iterator[range]:
    return (indices[first : first + size] for first in range(0, len(indices), size))


def _found_in(answers: Ints, indices: range, keep: int) -> Found:
    numbers, hardest = np.zeros(answers.max() + 2, np.int64), []
    add_up(answers, numbers)
    if keep:
        least = len(numbers) - 2 - int(np.searchsorted(numbers[::-1].cumsum(), min(keep, len(answers))))
        above = np.flatnonzero(answers > least)
        places = np.r_[above, np.flatnonzero(answers == least)[: keep - len(above)]]
        hardest = list(zip(answers[places].tolist(), (places + indices.start).tolist(), strict=True))
    seen = np.flatnonzero(numbers)
    counts = dict(zip((seen - 1).tolist(), numbers[seen].tolist(), strict=True))
    return Found([(indices.start, indices.stop)], counts, hardest)


@kernel
def add_up(answers: Ints, numbers: Words) -> int:
    """`numbers[answer + 1]` counts each answer. numpy's `bincount` would hold the GIL."""
    for answer in answers:
        numbers[unsigned(answer + 1)] += 1
    return 0
