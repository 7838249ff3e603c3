"""The puzzles on which a rival is timed. A solver that remembers answers must not get the same ones twice."""

import itertools
import math
import os
import time
from collections.abc import Iterator

import numpy as np

from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner, join
from fastbfs.model.puzzle import Puzzle
from fastbfs.racing.workloads import Workload

GOLDEN_RATIO = (1 + 5**0.5) / 2
# A supply stops growing after this much time or memory. Its puzzles then come round again.
MOST_SECONDS, MOST_BYTES = 3, 2**27


class Supply:
    """Puzzles in a row without end: a first batch in an even order, and then the batches of other seeds."""

    def __init__(self, workload: Workload, first: Batch[Puzzle], seeds: Iterator[int]) -> None:
        self.first = first
        self.first_count = len(first)
        self.is_fixed = workload.is_users_own  # whether the first batch is all that there is
        self._workload = workload
        self._puzzles = first
        self._seeds = iter(()) if self.is_fixed else seeds
        self._seconds_left: float = MOST_SECONDS
        steps = itertools.count(round(len(first) / GOLDEN_RATIO))
        self._step = next(step for step in steps if math.gcd(step, len(first)) == 1)

    def places(self, start: int, count: int) -> Words:
        """Of that stretch of the row. Steps of the golden ratio spread it evenly over the first batch."""
        self._grow_to(start + count)
        turns = np.arange(start, start + count) % len(self._puzzles)
        return np.where(turns < self.first_count, turns * self._step % self.first_count, turns)

    def at(self, places: Words) -> Batch[Puzzle]:
        return self._puzzles[places]

    def _grow_to(self, count: int) -> None:
        batches = [self._puzzles]
        while sum(map(len, batches)) < count and self._seconds_left > 0 and _bytes_of(batches) < MOST_BYTES:
            if (seed := next(self._seeds, None)) is None:
                break
            began = time.monotonic()
            batches.append(self._workload.make(seed))
            self._seconds_left -= time.monotonic() - began
        if len(batches) > 1:
            self._puzzles = join(type(self._puzzles), batches)


def copies_of(workload: Workload, puzzles: Batch[Puzzle]) -> Supply:
    """For our own programs, which remember nothing."""
    return Supply(workload, puzzles, iter(()))


def for_programs(workload: Workload, puzzles: Batch[Puzzle]) -> Supply:
    """Each run is a new process, so every run may have the same puzzles."""
    return Supply(workload, puzzles, itertools.count(1))


def for_functions(workload: Workload, puzzles: Batch[Puzzle]) -> Supply:
    """A function may have seen the workload's own puzzles in an earlier call, so its seeds are random."""
    seeds = itertools.count(int.from_bytes(os.urandom(7)))
    return Supply(workload, puzzles if workload.is_users_own else workload.make(next(seeds)), seeds)


def _bytes_of(batches: list[Batch[Puzzle]]) -> int:
    return sum(inner(batch).records.nbytes + inner(batch).pool.nbytes for batch in batches)
