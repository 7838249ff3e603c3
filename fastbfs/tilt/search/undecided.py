"""The boards that a search of the first few tilts hands on to the waves."""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Ints, Spares, Table, Workspace, scratch
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import load, store

MOST_BOARDS = 2**14  # in one call


@dataclass(frozen=True)
class Undecided(Workspace):
    records: Table
    places: Ints  # where each one's answer belongs
    answers: Ints


UNDECIDED = Spares(
    lambda: Undecided(scratch((MOST_BOARDS, 2), np.int64), *scratch((2, MOST_BOARDS), np.int32))
)


@inline
def hand_on(records: Table, index: int, left: Undecided, count: int) -> None:
    store(left.records, 2 * count, load(records, 2 * index, 2))
    left.places[unsigned(count)] = index
