"""The search on a GPU: a thread takes one small board at a time, breadth first.

No thread waits for another. A state is

    vertical:1  blue:6  red:6

and is kept *turned* to its axis: a cell is `line * 8 + place`, so one piece of code tilts along rows and
columns. A GPU's registers have 32 bits, and `uint32` tells the compiler where that is enough.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Shorts, Table, Words
from fastbfs.jit.bits import choose, has_bit, transposed, uint32, unsigned
from fastbfs.jit.gpu.kernel import BLOCK, gpu_kernel
from fastbfs.jit.inline import inline
from fastbfs.tilt.packed import METADATA, WALLS, pieces_of

QUEUE = 64  # states, in a ring
STEPS = 4  # taking a new board holds up 31 other threads, so a thread looks for one only this often
VERTICAL = 1 << 12
# A *result* is a byte: the answer plus 1, or LEFT_TO_THE_CPU for a board whose queue or answer did not fit.
RESULTS = 128
LEFT_TO_THE_CPU = RESULTS - 1


def _run_around(line: int, place: int) -> int:
    first = last = place
    while first > 0 and not line >> first - 1 & 1:
        first -= 1
    while last < 7 and not line >> last + 1 & 1:
        last += 1
    return last << 3 | first


# For each line of walls and each place in it, the ends of its run:  last:3  first:3
RUNS = np.array([_run_around(line, place) for line in range(256) for place in range(8)], np.int8)


@gpu_kernel(seen=64 * BLOCK, queue=QUEUE * BLOCK, runs=len(RUNS))
def search(
    thread: int,
    threads: int,
    seen: Words,
    queue: Shorts,
    runs: Bytes,
    all_runs: Bytes,
    records: Table,
    limit: int,
    results: Bytes,
) -> int:
    """Boards `thread`, `thread + threads` and so on.

    A thread's part of `seen` has a word for each cell of blue, with a bit for each cell of red. A word counts
    only if its bit is set in `written`, so it is never cleared. The next record is loaded a whole search
    ahead of its use.
    """
    for entry in range(len(runs)):  # a block's threads all write the same, so none waits for the others
        runs[unsigned(entry)] = all_runs[unsigned(entry)]
    own, count = uint32(thread & BLOCK - 1), uint32(len(results))
    at, coming = count, uint32(thread)
    head = tail = level_end = level = result = row_hole = column_hole = uint32(0)
    rows = columns = 0  # the walls, along each axis
    written = 0
    next_walls, next_metadata = record_at(records, coming)
    while True:
        if head == tail:  # this board is decided, so take the next
            if at < count:
                results[at] = result
            if coming >= count:
                return 0
            at, coming, rows = coming, uint32(coming + threads), next_walls
            red, blue, hole = pieces_of(next_metadata)
            next_walls, next_metadata = record_at(records, coming)
            state, columns = uint32((blue & 63) << 6 | red & 63), transposed(rows)
            row_hole, column_hole = (
                hole_in_run(rows, hole & 63, runs),
                hole_in_run(columns, turned(hole), runs),
            )
            queue[slot(0, own)], queue[slot(1, own)] = state, turned(state) | VERTICAL
            written, seen[slot(blue & 63, own)] = 1 << (blue & 63), 1 << (red & 63)
            won = (limit > 0) & (wins_next(state, row_hole) | wins_next(turned(state), column_hole))
            result = uint32(2 * won)
            head, level_end = uint32(0), uint32(2)
            level = uint32(2)  # the answer, if a state that this level finds wins with its next tilt
            tail = head if won | (limit < 2) else level_end
        for _ in range(STEPS):
            if head == tail:
                continue
            state, head = uint32(queue[slot(head & QUEUE - 1, own)]), uint32(head + 1)
            vertical, won = state & VERTICAL != 0, False
            walls, along = choose(vertical, columns, rows), column_hole if vertical else row_hole
            across = row_hole if vertical else column_hole
            for after, lost in tilts(state, walls, along, runs):
                key = turned(after) if vertical else after
                blue, red_bit = key >> 6 & 63, 1 << (key & 63)
                reds = seen[slot(blue, own)] if has_bit(written, blue) else 0
                if (not lost) & (reds & red_bit == 0):
                    seen[slot(blue, own)], written = reds | red_bit, written | 1 << blue
                    queue[slot(tail & QUEUE - 1, own)] = turned(after) | (0 if vertical else VERTICAL)
                    tail, won = uint32(tail + 1), won | wins_next(turned(after), across)
            if won:
                result, tail = uint32(level + 1), head
            elif (uint32(tail - head) >= QUEUE) | (level >= LEFT_TO_THE_CPU - 2):
                result, tail = uint32(LEFT_TO_THE_CPU), head
            elif head == level_end:
                level_end, level = tail, uint32(level + 1)
                if level > uint32(limit):
                    tail = head


@inline
def slot(number: int, own: int) -> int:
    """The threads of a block have neighbouring slots, which lie in different banks of its memory."""
    return uint32(number * BLOCK + own)


@inline
def record_at(records: Table, at: int) -> tuple[int, int]:
    """Past the end, the last record."""
    at = min(at, uint32(len(records) - 1))
    return records[at, WALLS], records[at, METADATA]


@inline
def turned(cells: int) -> int:
    """One cell or two, from rows to columns or back."""
    return uint32((cells & 0o707) << 3 | cells >> 3 & 0o707)


@inline
def run_of(walls: int, cell: int, runs: Bytes) -> tuple[int, int]:
    """The first and the last cell that a marble could roll to, if there were no hole."""
    ends = runs[uint32((walls >> (cell & 56) & 255) << 3 | cell & 7)]
    return uint32(cell & 56 | ends & 7), uint32(cell & 56 | ends >> 3 & 7)


@inline
def hole_in_run(walls: int, hole: int, runs: Bytes) -> int:
    """last:8  hole:8  first:8"""
    first, last = run_of(walls, hole, runs)
    return uint32(last << 16 | hole << 8 | first)


@inline
def wins_next(state: int, hole_run: int) -> bool:
    """Red is in the hole's run, and blue is not on the same side of the hole in it."""
    red, blue, hole = uint32(state & 63), uint32(state >> 6 & 63), uint32(hole_run >> 8 & 255)
    low = uint32(hole_run & 255) if red < hole else hole
    high = hole if red < hole else uint32(hole_run >> 16)
    return (uint32(red - low) <= uint32(high - low)) & (uint32(blue - low) > uint32(high - low))


@inline
def tilts(state: int, walls: int, hole_run: int, runs: Bytes) -> tuple[tuple[int, bool], tuple[int, bool]]:
    """Back and forth: the state after it, and whether blue drops. Red cannot drop alone: see `wins_next`."""
    red, blue, hole = uint32(state & 63), uint32(state >> 6 & 63), uint32(hole_run >> 8 & 255)
    red_first, red_last = run_of(walls, red, runs)
    blue_first, blue_last = run_of(walls, blue, runs)
    share_a_run = red_first == blue_first
    red_leads, blue_leads = share_a_run & (red < blue), share_a_run & (blue < red)
    back = uint32(uint32(blue_first + red_leads) << 6 | uint32(red_first + blue_leads))
    forth = uint32(uint32(blue_last - blue_leads) << 6 | uint32(red_last - red_leads))
    return (back, (blue_first <= hole) & (hole < blue)), (forth, (blue < hole) & (hole <= blue_last))
