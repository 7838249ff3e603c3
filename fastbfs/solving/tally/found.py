"""What is known so far of the puzzles of one setting."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.generating.options import UNSOLVABLE, Answers
from fastbfs.model.generating.sifting import Sifted

Z_FOR_95_PERCENT = 1.959964


class Summary(NamedTuple):
    """A figure is NaN if there is no puzzle to work it out from."""

    puzzles: int
    solvable: float
    least_share: float  # Wilson's interval for that share
    most_share: float
    mean: float
    largest: float


class Found(NamedTuple):
    """It never changes, so Ctrl-C cannot leave it half made."""

    done: list[tuple[int, int]]  # the start and stop of each stretch of indices, in order
    counts: dict[int, int]
    indices: Words  # of the hardest puzzles, rising
    answers: Ints  # theirs

    def joined(self, other: Found, keep: int) -> Found:
        """`other` is one stretch. Of the hardest puzzles of both, `keep` are kept."""
        done: list[tuple[int, int]] = []
        for start, stop in sorted(self.done + other.done):
            if done and done[-1][1] == start:  # the two stretches touch
                start, _ = done.pop()
            done.append((start, stop))
        sums = {answer: count + self.counts.get(answer, 0) for answer, count in other.counts.items()}
        indices, answers = self.indices, self.answers
        if len(other.indices):
            at = np.searchsorted(indices, other.indices[0])
            indices = np.concatenate([indices[:at], other.indices, indices[at:]])
            answers = np.concatenate([answers[:at], other.answers, answers[at:]])
        if len(answers) > keep:
            least = np.partition(answers, -keep)[-keep]
            is_kept = answers > least
            is_kept[np.flatnonzero(answers == least)[: keep - np.count_nonzero(is_kept)]] = True
            indices = indices[is_kept]
            answers = answers[is_kept]
        return Found(done, self.counts | sums, indices, answers)

    def missing(self, indices: range) -> list[range]:
        stretches = pairwise([(0, indices.start), *self.done, (indices.stop, 0)])
        return [range(stop, start) for (_, stop), (start, _) in stretches if stop < start]

    def rivals(self, start: int, keep: int) -> Answers:
        """The answers with which a puzzle from the index `start` on could be among the hardest."""
        if len(self.answers) < keep:
            return Answers((range(UNSOLVABLE, NO_LIMIT),))
        least = int(self.answers.min())
        loses_a_tie = start > self.indices[self.answers == least][-1]
        return Answers((range(least + 1 if loses_a_tie else least, NO_LIMIT),))

    def ranked(self) -> tuple[Words, Ints]:
        """The largest answer first, and of equal ones the lowest index."""
        order = np.argsort(-self.answers, stable=True)
        return self.indices[order], self.answers[order]

    def summary(self) -> Summary:
        solved = {answer: n for answer, n in self.counts.items() if answer >= 0}
        if not (total := sum(self.counts.values())):
            return Summary(0, *[math.nan] * 5)
        share = sum(solved.values()) / total
        weight = Z_FOR_95_PERCENT**2 / total
        middle = share + weight / 2
        reach = math.sqrt(weight * (share * (1 - share) + weight / 4))
        mean = sum(answer * n for answer, n in solved.items()) / sum(solved.values()) if solved else math.nan
        least = max((middle - reach) / (1 + weight), 0)
        most = min((middle + reach) / (1 + weight), 1)
        return Summary(total, share, least, most, mean, max(solved, default=math.nan))


NOTHING = Found([], {}, np.empty(0, np.int64), np.empty(0, np.int32))


def found_in(sifted: Sifted) -> Found:
    seen = np.flatnonzero(sifted.counts)
    counts = dict(zip((seen - 1).tolist(), sifted.counts[seen].tolist(), strict=True))
    return Found([(sifted.tried.start, sifted.tried.stop)], counts, sifted.indices, sifted.answers)
