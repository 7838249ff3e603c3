"""Generating and solving with no text between, in flat memory: `tally` and `batches`."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import move_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import Progress
from fastbfs.jit.arrays import Ints, Words
from fastbfs.jit.bits import unsigned
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, kind_named
from fastbfs.tools.generate import block, blocks, per_block, with_defaults
from fastbfs.tools.pace import Pace, timed

# A task takes about this long: little to wait for at the end, yet much beside the cost of sending it.
SECONDS_ON_A_THREAD, SECONDS_ELSEWHERE = 0.1, 0.5
LARGEST_TASK = 2**22  # its answers take four bytes each

# The count of each answer; and minus the answer and the index of the hardest puzzles, in order.
Found: TypeAlias = tuple[dict[int, int], list[tuple[int, int]]]


def tally(
    puzzle: str,
    count: int,
    *,
    seed: int = 0,
    limit: int | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> dict[int, int]:
    """Generate `count` puzzles of "tilt" or "walk", solve them, and say how many have each answer, -1 first.

    `options` are those of the puzzle's `generate`. `threads` counts where there is no `executor`.
    """
    found = Tally(puzzle, count, limit, {"seed": seed, **options})
    found.run(threads, executor)
    return found.counts()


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
    """It holds whole tasks only, so it makes sense after Ctrl-C too."""

    def __init__(
        self, puzzle: str, count: int, limit: int | None, options: dict[str, Any], hardest: int = 0
    ) -> None:
        self._puzzle, self._options = puzzle, with_defaults(kind_named(puzzle, limit), count, options)
        self._indices = range(self._options["start"], self._options["start"] + int(count))
        self._limit, self._keep = move_limit(limit), hardest
        self._found: Found = {}, []

    def run(self, threads: int | None, executor: Executor | None) -> None:
        threads = thread_count(threads)
        cluster.check_executor(executor)
        work = functools.partial(count_answers, self._puzzle, self._options, self._limit, self._keep)
        is_local = executor is None or isinstance(executor, ThreadPoolExecutor)
        share = -(-len(self._indices) // threads // 4) + 1 if is_local and threads > 1 else LARGEST_TASK
        pace = Pace(min(share, LARGEST_TASK), SECONDS_ON_A_THREAD if is_local else SECONDS_ELSEWHERE)
        results = cluster.run_tasks(
            functools.partial(timed, work), pace.ranges(self._indices), executor, threads
        )
        with Progress(len(self._indices), " puzzles") as progress:
            for part, found, seconds in results:
                pace.note(part, seconds)
                self._found = _together(self._found, found, self._keep)
                progress.advance(len(part))

    def counts(self) -> dict[int, int]:
        return dict(sorted(self._found[0].items()))

    def hardest(self) -> Iterator[Batch[Puzzle]]:
        """The largest answer first, and of equal ones the lowest index."""
        kind = KINDS[self._puzzle]
        return (block(kind, self._options, range(index, index + 1)) for _, index in self._found[1])


def count_answers(puzzle: str, options: dict[str, Any], limit: int, keep: int, indices: range) -> Found:
    """One task, on one thread."""
    kind, size = KINDS[puzzle], per_block(options)
    answers = kind.make_and_solve(len(indices), limit, **options | {"start": indices.start})
    if answers is None:
        parts = (indices[first : first + size] for first in range(0, len(indices), size))
        answers = np.concatenate([kind.answers(block(kind, options, part), limit, 1) for part in parts])
    numbers, best = np.zeros(answers.max() + 2, np.int64), []
    add_up(answers, numbers)
    if keep:
        least = len(numbers) - 2 - np.searchsorted(numbers[::-1].cumsum(), keep)
        places = np.flatnonzero(answers >= least)
        places = places[np.argsort(-answers[places], kind="stable")[:keep]]
        best = list(zip((-answers[places]).tolist(), (places + indices.start).tolist(), strict=True))
    seen = np.flatnonzero(numbers)
    return dict(zip((seen - 1).tolist(), numbers[seen].tolist(), strict=True)), best


@kernel
def add_up(answers: Ints, numbers: Words) -> int:
    """`numbers[answer + 1]` counts each answer. numpy's `bincount` would hold the GIL."""
    for answer in answers:
        numbers[unsigned(answer + 1)] += 1
    return 0


def _together(one: Found, other: Found, keep: int) -> Found:
    counts = one[0] | {answer: count + one[0].get(answer, 0) for answer, count in other[0].items()}
    return counts, sorted(one[1] + other[1])[:keep]
