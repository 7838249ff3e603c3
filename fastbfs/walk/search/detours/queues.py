"""The queues of strips that walks have arrived in.

An *entry* is   distance to home in strips:40  row:16  strip in the row:8   so the farthest is the largest.
`when` is 0 or ROUND, and picks one of a strip's two sets of arrivals.
"""

from fastbfs.jit.arrays import Table, Words
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.walk.search.detours.strips import ARRIVED, ROUND, WAITING

ROW_SHIFT, ROW_MASK = 8, 2**16 - 1
ROW, FARTHER = 1 << ROW_SHIFT, 1 << 24  # what one row, and one strip of distance, add to an entry
NOWHERE = 1 << 62 | FARTHER - 1  # farther than any entry


@inline
def entry_of(row: int, col: int, home_row: int, home_col: int) -> int:
    return (abs(row - home_row) + abs((col >> 6) - (home_col >> 6))) * FARTHER + row * ROW + (col >> 6)


@inline
def place_in(entry: int) -> tuple[int, int]:
    """The row, and the column of the strip's first cell."""
    return entry >> ROW_SHIFT & ROW_MASK, (entry & ROW - 1) << 6


@inline
def distance_of(entry: int, home_row: int, home_col: int) -> int:
    """The straight distance to home from the strip's nearest cell."""
    row, col = place_in(entry)
    return abs(row - home_row) + max(col - home_col, home_col - col - 63, 0)


@inline
def strip_at(row: int, col: int, width: int) -> int:
    """There is a spare row of strips above the grid, and one below. They stay empty, and save a test."""
    return (row + 1) * width + (col >> 6)


@inline
def send(strip: Words, when: int, direction: int, cells: int) -> bool:
    """Let walks arrive at `cells`, which may be none. Returns whether the strip must now join a queue."""
    waiting = strip[unsigned(WAITING + when)]
    strip[unsigned(ARRIVED + when + direction)] |= cells
    strip[unsigned(WAITING + when)] = waiting | cells
    return (cells != 0) & (waiting == 0)


@inline
def forget(strips: Table, width: int, queue: Words, head: int, tail: int) -> None:
    """Clear the arrivals of the strips still queued."""
    for at in range(head, tail):
        row, col = place_in(queue[at & len(queue) - 1])
        strip = strips[strip_at(row, col, width)]
        for word in range(2 * ROUND):
            strip[ARRIVED + word] = 0
