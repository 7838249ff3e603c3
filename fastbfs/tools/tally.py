"""`tally`: generating and solving with no text between, and keeping only the count of each answer."""

from __future__ import annotations

import functools
from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import move_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import Progress
from fastbfs.problems import KINDS, kind_named
from fastbfs.tools.generate import block, per_block, with_defaults
from fastbfs.tools.pace import Pace, timed

# A task takes about this long: little to wait for at the end, yet much beside the cost of sending it.
SECONDS_ON_A_THREAD, SECONDS_ELSEWHERE = 0.03, 0.5
LARGEST_TASK = 2**30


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
    options = with_defaults(kind_named(puzzle, limit), count, {"seed": seed, **options})
    task = functools.partial(timed, functools.partial(count_answers, puzzle, options, move_limit(limit)))
    threads, indices = thread_count(threads), range(options["start"], options["start"] + int(count))
    cluster.check_executor(executor)
    is_local = executor is None or isinstance(executor, ThreadPoolExecutor)
    pace = Pace(LARGEST_TASK, SECONDS_ON_A_THREAD if is_local else SECONDS_ELSEWHERE)
    counts: Counter[int] = Counter()
    with Progress(len(indices), " puzzles") as progress:
        for part, found, seconds in cluster.run_tasks(task, pace.ranges(indices), executor, threads):
            pace.note(part, seconds)
            counts.update(found)
            progress.advance(len(part))
    return dict(sorted(counts.items()))


def count_answers(puzzle: str, options: dict[str, Any], limit: int, indices: range) -> dict[int, int]:
    """One task, on one thread."""
    kind, size, counts = KINDS[puzzle], per_block(options), Counter[int]()
    for first in range(0, len(indices), size):
        found = np.bincount(kind.answers(block(kind, options, indices[first : first + size]), limit, 1) + 1)
        counts.update({int(place) - 1: int(found[place]) for place in np.flatnonzero(found)})
    return counts
