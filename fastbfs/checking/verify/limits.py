"""What the move limit does to a check: how much it cuts off, and whether another would explain a mismatch."""

import math

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, has_judges_limit, limit_in_words
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import kind_of
from fastbfs.solving.engines import CPU


class CutOff:
    """Counts the puzzles that can be won, but not within their limit."""

    def __init__(self, seconds: float) -> None:
        """It stops counting after puzzles that would take the reference that long."""
        self.limits: set[int] = set()
        self.count = 0
        self.is_exact = True
        self._seconds_left = seconds

    def add(self, puzzles: Puzzles, limit: int) -> None:
        for batch in puzzles.batches():
            if limit != BY_SIZE:
                self._count_in(batch, limit)
                continue
            limited = batch
            if kind_of(batch).has_limit and inner(batch).has_pool():
                limited = batch[has_judges_limit(*inner(batch).sizes())]
            if len(limited) < len(batch):
                self.limits.add(NO_LIMIT)
            self._count_in(limited, JUDGE_LIMIT)

    def _count_in(self, batch: Batch[Puzzle], limit: int) -> None:
        kind = kind_of(batch)
        if not kind.has_limit or not len(batch):
            return
        self.limits.add(limit)
        if limit == NO_LIMIT:
            return
        each = kind.reference_seconds(int(inner(batch).areas().max()))
        sample = batch[: math.ceil(min(len(batch), max(self._seconds_left, 0) / each))]
        self._seconds_left -= each * len(sample)
        self.is_exact &= len(sample) == len(batch)
        self.count += int((CPU.answers(sample, NO_LIMIT, 1) > limit).sum())

    def limits_in_words(self) -> str:
        return "limit: " + " and ".join(map(limit_in_words, sorted(self.limits or [NO_LIMIT])))

    def __str__(self) -> str:
        count = self.count if self.is_exact else f"at least {self.count}"
        return self.limits_in_words() + (f"; cut off by it: {count}" if self.limits - {NO_LIMIT} else "")


class OtherLimit:
    """Finds a limit under which all wrong answers would be right."""

    def __init__(self) -> None:
        self._least = 0
        self._most = NO_LIMIT

    def add(self, puzzles: Puzzles, numbers: Words, is_wrong: np.ndarray) -> None:
        self._least = int(numbers.max(initial=self._least))
        if self._least > self._most or not is_wrong.any():
            return
        for places, batch in puzzles.parts():
            own = places[places < len(numbers)]
            wrong = np.flatnonzero(is_wrong[own])
            true = CPU.answers(batch[wrong], NO_LIMIT, 1)
            said = numbers[own[wrong]]
            is_dropped = (said == -1) & (true > 0) & kind_of(batch).has_limit
            is_explained = (is_dropped | (said == true)).all()
            if is_explained:
                self._most = int((true[is_dropped] - 1).min(initial=self._most))
            else:
                self._most = 0

    def found(self) -> int | None:
        """A usual limit if one fits, or else the least that does."""
        for limit in (NO_LIMIT, JUDGE_LIMIT, self._least):
            if limit > 0 and self._least <= limit <= self._most:
                return limit
        return None
