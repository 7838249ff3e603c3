"""Cutting a batch into tasks, and choosing each grid's first stage."""

from typing import NamedTuple

from fastbfs.jit.arrays import Ints, Table
from fastbfs.jit.bits import choose
from fastbfs.jit.kernel import kernel
from fastbfs.walk.packed import COLS, ROWS, extent_of
from fastbfs.walk.search.exits import slots_for
from fastbfs.walk.search.hadlock import strips_in
from fastbfs.walk.search.task import THIN, TINY, WIDE, bit_for
from fastbfs.walk.search.tiny import TINY_SIDE

CELLS_PER_TASK = 2**21
NARROWEST_WIDE = 12  # with fewer columns, a strip holds too few cells to pay


class Plan(NamedTuple):
    start: int
    stop: int
    cells: int
    strips: int  # the most that one grid needs
    slots: int
    stages: int  # a bit for each that a grid is in


PLAN_WORDS = len(Plan._fields)


@kernel
def plan_tasks(records: Table, answers: Ints, plans: Table) -> int:
    """Returns the number of plans."""
    count = start = cells = strips = slots = stages = 0
    for index in range(len(records)):
        rows, cols = records[index, ROWS], records[index, COLS]
        stage = choose(max(rows, cols) <= TINY_SIDE, TINY, choose(cols < NARROWEST_WIDE, THIN, WIDE))
        answers[index], stages, cells = stage, stages | bit_for(stage), cells + extent_of(rows, cols)
        strips, slots = max(strips, strips_in(rows, cols)), max(slots, slots_for(rows, cols))
        if cells >= CELLS_PER_TASK or index == len(records) - 1:
            for word, value in enumerate((start, index + 1, cells, strips, slots, stages)):
                plans[count, word] = value
            count, start = count + 1, index + 1
            cells = strips = slots = stages = 0
    return count
