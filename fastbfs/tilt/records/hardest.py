"""The search for the hardest board: a chain of annealing on each core.

A layout scores by the most tilts that any start on it needs. A chain cools over RUN_STEPS changes, and then
starts afresh.
"""

import time
from collections.abc import Iterator

import numpy as np

from fastbfs.core.cores import thread_count
from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import count_bits
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.batch import wrap
from fastbfs.model.generating.rng import draw, key_of
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.board import Board
from fastbfs.tilt.generators.mutate import fresh_layout, is_kept, vary
from fastbfs.tilt.packed import METADATA, WALLS, inside_of
from fastbfs.tilt.search.retrograde.small import (
    ANALYSES,
    MOST_LEVELS,
    Analysis,
    analyse,
    lanes_for,
    nth_start,
    small_size,
)

# A chain is the record of its best board, and then these words.
BEST_DEPTH, NOW_WALLS, NOW_HOLE, NOW_DEPTH, STEP, KEY = range(2, 8)
STEPS_PER_CALL = 4000
RUN_STEPS = 120_000
HOTTEST, COLDEST = 20, 12  # for 10x10, and down to a third of that for fewer cells
FIRST_WALLS = 64


def climb(size: tuple[int, int], seconds: float, seed: int) -> Iterator[tuple[int, Board]]:
    """The most tilts so far and a board that needs them, several times a second until time is up."""
    rows, cols = small_size(size)
    chains = np.zeros((thread_count(None), 8), np.int64)
    chains[:, KEY] = [key_of("hardest", seed, number) for number in range(len(chains))]

    def work(number: int, _stop: int, _cancel: Bytes) -> None:
        with ANALYSES.borrow() as space:
            anneal(chains[number], rows, cols, space)

    deadline = None
    while deadline is None or time.monotonic() < deadline:
        run_ranges(work, even_ranges(len(chains), 1), None)
        best = chains[chains[:, BEST_DEPTH].argmax()]
        board = wrap(Boards, PackedBoards(best[None, :BEST_DEPTH]))[0]
        deadline = deadline or time.monotonic() + seconds  # the time spent on compiling does not count
        yield int(best[BEST_DEPTH]), board


@kernel
def anneal(chain: Words, rows: int, cols: int, space: Analysis) -> int:
    inside, lanes = inside_of(rows, cols), lanes_for(rows)
    cells = count_bits(inside)
    for step in range(chain[STEP], chain[STEP] + STEPS_PER_CALL):
        stream, age = draw(chain[KEY], step), step % RUN_STEPS
        if age == 0:
            walls, hole = fresh_layout(inside, FIRST_WALLS, stream)
            chain[NOW_DEPTH] = 0
        else:
            walls, hole = vary(chain[NOW_WALLS], chain[NOW_HOLE], inside, stream)
        depth = analyse(walls, hole, lanes, MOST_LEVELS, space)
        heat = (HOTTEST - (HOTTEST - COLDEST) * age // RUN_STEPS) * (cells + 32) // 96
        if is_kept(chain[NOW_DEPTH] - depth, heat, stream):
            chain[NOW_WALLS], chain[NOW_HOLE], chain[NOW_DEPTH] = walls, hole, depth
        if depth > chain[BEST_DEPTH]:
            chain[WALLS], chain[METADATA] = walls, nth_start(space.levels, depth, 0, rows, cols, hole)
            chain[BEST_DEPTH] = depth
    chain[STEP] += STEPS_PER_CALL
    return 0
