"""The search for small boards: 32 boards at once, a level at a time, with no branch on any board.

A *state* is an int32, and the *queue* holds one level of all 32 boards:

    board << 22 | blue << 16 | vertical << 8 | red          0 is no state: it has both marbles on one cell

So `state >> 16` indexes both blue's slides and its word of `seen`, in which red is a bit.

Only the two tilts along a state's axis are tried, which is across the tilt that led to it. The same tilt
again moves nothing, and the opposite one ends where it would have from the state before. For that reason
too, one `seen` set serves both axes.

A level is three passes: `expand` and `keep_undecided` work on eight states a vector, `keep_unseen` on one.
"""

import numpy as np

from fastbfs.jit.arrays import Ints, Table, Words, scratch
from fastbfs.jit.bits import count_bits, has_bit, lowest_bit, without_lowest
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import gather, load, permute, resize, select, store, to_bits, union
from fastbfs.tilt.packed import METADATA, WALLS, is_small, pieces_of, size_of
from fastbfs.tilt.search.slides import DROPS, settle, write_slides

WAVE = 32
LANES = 8
BLUE, BOARD = 16, 22
VERTICAL = 1 << 8
NO_STATES = np.zeros(LANES, np.int32)
# Row m lists the set bits of m first: the order that moves the chosen lanes of a vector to its front.
CHOSEN_FIRST = np.argsort(~np.arange(256)[:, None] >> np.arange(LANES) & 1, kind="stable").astype(np.int8)


def workspace() -> tuple[Ints, Words, Ints, Ints]:
    """The last four arguments of `search`."""
    states = WAVE * 64 * 64 + LANES
    return (
        scratch(WAVE * 64, np.int32, zeroed=True),
        scratch(WAVE * 64, np.int64),
        scratch(states, np.int32),
        scratch(2 * states, np.int32),
    )


@kernel
def search(
    records: Table, limit: int, answers: Ints, slides: Ints, seen: Words, queue: Ints, found: Ints
) -> int:
    """Answer the small boards. Returns how many large ones were passed over."""
    large = 0
    for first in range(0, len(records), WAVE):
        boards = min(WAVE, len(records) - first)
        answers[first : first + boards] = -1
        count = begin(records, first, boards, slides, seen, queue)
        large += boards - count // 2
        decided = 0
        for depth in range(1, limit + 1):
            count, won = expand(queue, count, slides, found)
            decided |= won
            while won:
                answers[first + lowest_bit(won)] = depth
                won = without_lowest(won)
            if depth == limit:
                break
            count = keep_undecided(found, count, decided)
            count = keep_unseen(found, count, seen, queue)
            if count == 0:
                break
    return large


@inline
def begin(records: Table, first: int, boards: int, slides: Ints, seen: Words, queue: Ints) -> int:
    """Queue the start of each small board, once for each axis. Returns the queue's length."""
    for at in range(boards * 64):
        seen[at] = 0
    count = 0
    for board in range(boards):
        metadata = records[first + board, METADATA]
        rows, cols = size_of(metadata)
        if is_small(rows, cols):
            red, blue, hole = pieces_of(metadata)
            write_slides(slides, board * 64, records[first + board, WALLS], hole)
            seen[board * 64 + blue] = 1 << red
            queue[count] = board << BOARD | blue << BLUE | red
            queue[count + 1] = queue[count] | VERTICAL
            count += 2
    return count


@inline
def expand(queue: Ints, count: int, slides: Ints, found: Ints) -> tuple[int, int]:
    """Tilt each state both ways. Returns the length of `found`, and a bit for each board that was won."""
    won = load(NO_STATES, 0, LANES)
    store(queue, count, won)
    length = 0
    for at in range(0, count, LANES):
        state = load(queue, at, LANES)
        red, blue, board = state & 63, state >> BLUE & 63, state >> BOARD
        to_axis = (state & VERTICAL) >> 4  # the vertical ends lie 16 bits up
        red_ends = gather(slides, board << 6 | red) >> to_axis
        blue_ends = gather(slides, state >> BLUE) >> to_axis
        step = select(to_axis == 0, 1, to_axis >> 1)  # 1 or 8
        wins = red_ends & ~blue_ends
        won |= ((wins | wins >> 8) & DROPS) << board
        kept = board << BOARD | ~state & VERTICAL
        for side in range(2):
            red_end, blue_end = red_ends >> 8 * side & 255, blue_ends >> 8 * side & 255
            red_leads = red > blue if side else red < blue
            red_to, blue_to = settle(red_end, blue_end, red_leads, step if side else 0 - step)
            goes_on = (blue_end & DROPS == 0) & ((red_to != red) | (blue_to != blue)) & (state != 0)
            store(found, length, select(goes_on, kept | blue_to << BLUE | red_to, 0))
            length += LANES
    return length, union(won)


@inline
def keep_undecided(found: Ints, count: int, decided: int) -> int:
    """Close up `found` to the states of boards with no answer yet. Returns its new length."""
    length = 0
    for at in range(0, count, LANES):
        state = load(found, at, LANES)
        chosen = to_bits((state != 0) & (decided >> (state >> BOARD) & 1 == 0))
        store(found, length, permute(state, resize(load(CHOSEN_FIRST, chosen * LANES, LANES), 32)))
        length += count_bits(chosen)
    return length


@inline
def keep_unseen(found: Ints, count: int, seen: Words, queue: Ints) -> int:
    """Queue the states not met before. Returns the queue's length.

    The masks on the indices change nothing: they tell LLVM that no test for a negative index is needed.
    """
    length = 0
    for at in range(count):
        state = found[at]
        reds = seen[state >> BLUE & 0xFFFF]
        seen[state >> BLUE & 0xFFFF] = reds | 1 << (state & 63)
        queue[length & 0xFFFFFF] = state  # always written, and kept only by advancing
        length += has_bit(~reds, state & 63)
    return length
