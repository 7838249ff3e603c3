"""Cutting a batch that may hold large boards into tasks."""

from fastbfs.jit.arrays import Table
from fastbfs.jit.kernel import kernel
from fastbfs.tilt.packed import METADATA, is_small, size_of
from fastbfs.tilt.search.routes import WEIGHT_PER_TASK


@kernel
def plan_tasks(records: Table, plans: Table) -> int:
    """Each plan is a start, a stop and the number of large boards between. Returns how many there are."""
    count = start = weight = large = 0
    for index in range(len(records)):
        rows, cols = size_of(records[index, METADATA])
        weight, large = weight + rows * cols * min(rows, cols), large + (not is_small(rows, cols))
        if weight >= WEIGHT_PER_TASK or index == len(records) - 1:
            plans[count, 0], plans[count, 1], plans[count, 2] = start, index + 1, large
            count, start, weight, large = count + 1, index + 1, 0, 0
    return count
