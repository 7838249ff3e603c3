"""The moves that solve a small board: the search of tilt/search/waves.py for one board, remembering the way.

A queue entry is   parent:16  direction:2  blue:6  red:6   where the direction is the tilt that led to it.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, scratch
from fastbfs.jit.bits import choose
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.moves import LEFT, LETTERS, UP
from fastbfs.tilt.packed import METADATA, WALLS, is_small, pieces_of, size_of
from fastbfs.tilt.search.slides import DROPS, STEPS, write_slides

DIRECTION, PARENT = 12, 14


def workspace() -> tuple[Ints, Words, Ints]:
    """The last three arguments of `trace`."""
    return scratch(64, np.int32), scratch(64, np.int64), scratch(64 * 64 + 2, np.int32)


@kernel
def trace(
    records: Table, answers: Ints, ends: Words, letters: Bytes, slides: Ints, seen: Words, queue: Ints
) -> int:
    """Write the moves of each solvable small board into `letters`, up to its place in `ends`."""
    for index in range(len(records)):
        metadata = records[index, METADATA]
        rows, cols = size_of(metadata)
        if answers[index] > 0 and is_small(rows, cols):
            red, blue, hole = pieces_of(metadata)
            write_slides(slides, 0, records[index, WALLS], hole)
            entry = first_win(red, blue, slides, seen, queue)
            for back in range(answers[index]):
                letters[ends[index] - 1 - back] = LETTERS[entry >> DIRECTION & 3]
                entry = queue[entry >> PARENT]
    return 0


@inline
def first_win(red: int, blue: int, slides: Ints, seen: Words, queue: Ints) -> int:
    """The entry of the winning tilt."""
    for cell in range(64):
        seen[cell] = 0
    seen[blue] = 1 << red
    # The start comes twice, as if a tilt along each axis had led to it.
    queue[0], queue[1] = LEFT << DIRECTION | blue << 6 | red, UP << DIRECTION | blue << 6 | red
    head, tail = 0, 2
    while head < tail:
        red, blue, across = queue[head] & 63, queue[head] >> 6 & 63, ~queue[head] >> DIRECTION & 2
        for side in range(2):
            direction = across + side
            red_end, blue_end = slides[red] >> 8 * direction & 255, slides[blue] >> 8 * direction & 255
            entry = head << PARENT | direction << DIRECTION
            if red_end & ~blue_end & DROPS:
                return entry
            short = choose(red_end == blue_end, STEPS[direction], 0)
            leads = (red > blue) == side
            red_to, blue_to = (
                (red_end >> 1) - choose(leads, 0, short),
                (blue_end >> 1) - choose(leads, short, 0),
            )
            red_to, blue_to, plays_on = red_to & 63, blue_to & 63, ~blue_end & DROPS
            queue[tail] = entry | blue_to << 6 | red_to
            tail += ~seen[blue_to] >> red_to & plays_on
            seen[blue_to] |= plays_on << red_to
        head += 1
    return 0
