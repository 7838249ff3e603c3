"""Sifting generated puzzles: counting all of their answers, and picking out those that are looked for."""

from typing import NamedTuple

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.jit.bits import unsigned
from fastbfs.jit.kernel import kernel
from fastbfs.model.generating.options import Answers


class Sifted(NamedTuple):
    tried: range
    counts: Words  # `counts[answer + 1]`
    indices: Words  # of the puzzles that were picked, rising
    answers: Ints  # theirs


def sift(tried: range, answers: Ints, wanted: Answers) -> Sifted:
    counts = np.zeros(answers.max(initial=0) + 2, np.int64)
    places = np.empty(len(answers) + 1, np.int64)
    places = places[: count_and_pick(answers, wanted.flags(len(counts)), counts, places)]
    return Sifted(tried, counts, places + tried.start, answers[places])


@kernel
def count_and_pick(answers: Ints, is_wanted: Bytes, counts: Words, places: Words) -> int:
    """Returns how many places were picked. numpy's `bincount` would hold the GIL."""
    picked = 0
    for place in range(len(answers)):
        slot = unsigned(answers[place] + 1)
        counts[slot] += 1
        places[unsigned(picked)] = place
        picked += is_wanted[slot]
    return picked
