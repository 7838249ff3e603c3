"""The boards that one search hands on to the next."""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Ints, Table, Workspace, scratch
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, every_other, load, store
from fastbfs.tilt.packed import METADATA, WALLS

MOST_BOARDS = 2**12  # at a time, so that they stay in the cache


@dataclass(frozen=True)
class Undecided(Workspace):
    records: Table
    places: Ints  # where each one's answer belongs
    answers: Ints


def undecided_space() -> Undecided:
    return Undecided(scratch((MOST_BOARDS, 2), np.int64, zeroed=True), *scratch((2, MOST_BOARDS), np.int32))


@inline
def eight_boards(left: Undecided, first: int) -> tuple[Vector, Vector]:
    """Their walls, and their metadata. `first` is a multiple of eight."""
    words = load(left.records, 2 * first, 16)
    return every_other(words, WALLS), every_other(words, METADATA)


@inline
def hand_on(records: Table, index: int, left: Undecided, count: int) -> None:
    store(left.records, 2 * count, load(records, 2 * index, 2))
    left.places[unsigned(count)] = index


@inline
def move_up(left: Undecided, at: int, count: int) -> None:
    """Move the board at `at` to the place `count`, which is not after it."""
    store(left.records, 2 * count, load(left.records, 2 * at, 2))
    left.places[unsigned(count)] = left.places[unsigned(at)]
