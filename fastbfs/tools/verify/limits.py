"""What the move limit does to a check: how much it cuts off, and whether another would explain a mismatch."""

import math

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, has_judges_limit, limit_in_words
from fastbfs.core.errors import InputError
from fastbfs.formats.segments import Puzzles
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.tools.engines import engine_for
from fastbfs.tools.reading import by_kind

FEWEST_TO_REFUSE = 10


class CutOff:
    """Counts the puzzles that can be won, but not within their limit."""

    def __init__(self, seconds: float) -> None:
        """It stops counting after puzzles that would take the reference that long."""
        self.limits: set[int] = set()
        self.count, self.is_exact, self._seconds_left = 0, True, seconds
        self._by_default = self._looked_at = 0  # where no limit was named: cut off, and of how many

    def add(self, puzzles: Puzzles, limit: int) -> None:
        for _, batch in by_kind(puzzles).parts:
            if limit != BY_SIZE:
                self._count_in(batch, limit)
                continue
            limited = batch
            if kind_of(batch).has_limit and inner(batch).has_pool():
                limited = batch[has_judges_limit(*inner(batch).sizes())]
            if len(limited) < len(batch):
                self.limits.add(NO_LIMIT)
            found, share = self._count_in(limited, JUDGE_LIMIT)
            self._by_default += found
            self._looked_at += round(share * len(batch))

    def _count_in(self, batch: Batch[Puzzle], limit: int) -> tuple[int, float]:
        """Returns how many were cut off, and the share of the batch that there was time to look at."""
        kind = kind_of(batch)
        if not kind.has_limit or not len(batch):
            return 0, 1
        self.limits.add(limit)
        if limit == NO_LIMIT:
            return 0, 1
        each = kind.reference_seconds(int(inner(batch).areas().max()))
        sample = batch[: math.ceil(min(len(batch), max(self._seconds_left, 0) / each))]
        self._seconds_left -= each * len(sample)
        self.is_exact &= len(sample) == len(batch)
        found = int((engine_for().answers(sample, NO_LIMIT, 1) > limit).sum())
        self.count += found
        return found, len(sample) / len(batch)

    def refuse_if_most(self, choices: str) -> None:
        """Comparing -1 with -1 would check next to nothing."""
        if self._looked_at >= FEWEST_TO_REFUSE and 2 * self._by_default > self._looked_at:
            share = f"{self._by_default:,} of {self._looked_at:,} puzzles"
            raise InputError(f"the default limit of {JUDGE_LIMIT} would cut off {share}: give {choices}")

    def limits_in_words(self) -> str:
        return "limit: " + " and ".join(map(limit_in_words, sorted(self.limits or [NO_LIMIT])))

    def __str__(self) -> str:
        count = self.count if self.is_exact else f"at least {self.count}"
        return self.limits_in_words() + (f"; cut off by it: {count}" if self.limits - {NO_LIMIT} else "")


class OtherLimit:
    """Finds a limit under which all wrong answers would be right."""

    def __init__(self) -> None:
        self._least, self._most = 0, NO_LIMIT

    def add(self, puzzles: Puzzles, numbers: Words, is_wrong: np.ndarray) -> None:
        self._least = int(numbers.max(initial=self._least))
        if self._least > self._most or not is_wrong.any():
            return
        for places, batch in by_kind(puzzles).parts:
            own = places[places < len(numbers)]
            wrong = np.flatnonzero(is_wrong[own])
            true, said = engine_for().answers(batch[wrong], NO_LIMIT, 1), numbers[own[wrong]]
            is_dropped = (said == -1) & (true > 0) & kind_of(batch).has_limit
            is_explained = (is_dropped | (said == true)).all()
            self._most = int((true[is_dropped] - 1).min(initial=self._most)) if is_explained else 0

    def found(self) -> int | None:
        usual = (limit for limit in (NO_LIMIT, JUDGE_LIMIT) if self._least <= limit <= self._most)
        return next(usual, self._least if 0 < self._least <= self._most else None)
