"""Cutting a batch into tasks."""

from typing import NamedTuple

import numpy as np

from fastbfs.jit.arrays import Bytes, Table
from fastbfs.jit.kernel import kernel
from fastbfs.walk.packed import COLS, ROWS, K, extent_of
from fastbfs.walk.search.both_ends.tiles import blocks_in
from fastbfs.walk.search.detours.strips import strips_in
from fastbfs.walk.search.plain.exits import slots_for
from fastbfs.walk.search.routes import CELLS_PER_TASK, first_search

FEWEST_CELLS, MOST_CELLS = CELLS_PER_TASK
TASKS_PER_THREAD = 4
FITS_ANYWHERE = 2**12  # cells: no need to work out the room for so small a grid


class Plan(NamedTuple):
    start: int
    stop: int
    cells: int
    strips: int  # the most that one grid needs
    blocks: int
    slots: int
    searches: int  # a bit for each that a grid goes to first


def plans_for(records: Table, threads: int, tracing: bool) -> tuple[list[Plan], Bytes]:
    """The tasks, and each grid's first search."""
    plans = np.empty((len(records), len(Plan._fields)), np.int64)
    waits_for = np.empty(len(records), np.int8)
    count = plan_tasks(records, threads, tracing, waits_for, plans)
    return list(map(Plan._make, plans[:count].tolist())), waits_for


@kernel
def plan_tasks(records: Table, threads: int, tracing: int, waits_for: Bytes, plans: Table) -> int:
    """Choose each grid's first search too. Returns the number of plans."""
    total = 0
    for index in range(len(records) if threads > 1 else 0):
        total += extent_of(records[index, ROWS], records[index, COLS])
    most = MOST_CELLS // 4 if tracing else MOST_CELLS  # the moves need room for four letters a cell
    per_task = min(max(total // (TASKS_PER_THREAD * threads), FEWEST_CELLS), most) if total else most
    count = start = cells = strips = blocks = slots = searches = 0
    for index in range(len(records)):
        rows, cols = records[index, ROWS], records[index, COLS]
        search = waits_for[index] = first_search(rows, cols, records[index, K])
        cells, searches = cells + extent_of(rows, cols), searches | 1 << search
        if rows * cols > FITS_ANYWHERE:
            strips, slots = max(strips, strips_in(rows, cols)), max(slots, slots_for(rows, cols))
            blocks = max(blocks, blocks_in(rows, cols))
        if cells >= per_task or index == len(records) - 1:
            for word, value in enumerate((start, index + 1, cells, strips, blocks, slots, searches)):
                plans[count, word] = value
            count, start = count + 1, index + 1
            cells = strips = blocks = slots = searches = 0
    return count
