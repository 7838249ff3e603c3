"""The set of the states that a wave has met, on either axis. A *key* is `board, blue, red` with no gaps.

Small boards get a byte for each key, which holds the *stamp* of the last wave to meet it: a look-up is one
load and one store, and nothing has to be cleared. Larger boards get a bit, as bytes would fill the cache.
"""

from fastbfs.jit.bits import has_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector
from fastbfs.tilt.search.waves.states import BLUE, MOST_STAMPED_BITS, Waves, WaveShape

LAST_STAMP = 127
STAMP, STAMPED_KEYS = range(2)  # the words of `clock`


@inline
def key_of(state: Vector, shape: WaveShape) -> Vector:
    cell_bits = shape[0] + shape[1]
    return state >> BLUE << cell_bits | state & (1 << cell_bits) - 1


@inline
def is_stamped(shape: WaveShape) -> bool:
    return shape[0] + shape[1] <= MOST_STAMPED_BITS


@inline
def begin_set(space: Waves, boards: int, shape: WaveShape) -> int:
    """Add the start states to the set. Returns the mark that says "seen"."""
    if not is_stamped(shape):
        for board in range(boards):
            key = key_of(space.queue[2 * board], shape)
            space.seen[unsigned(key >> 6)] = 1 << (key & 63)
        return 1
    if space.clock[STAMP] == LAST_STAMP:
        for key in range(space.clock[STAMPED_KEYS]):
            space.stamps[key] = 0
        space.clock[STAMP] = space.clock[STAMPED_KEYS] = 0
    stamp = space.clock[STAMP] = space.clock[STAMP] + 1
    space.clock[STAMPED_KEYS] = max(space.clock[STAMPED_KEYS], boards << 2 * (shape[0] + shape[1]))
    for board in range(boards):
        space.stamps[unsigned(key_of(space.queue[2 * board], shape))] = stamp
    return stamp


@inline
def mark_seen(space: Waves, picks: int, shape: WaveShape, stamp: int) -> None:
    """Mark each picked state as seen, and keep what the set held for it before.

    A separate loop then queues the new states. One loop for both would run at half the speed, because each
    look-up would have to wait until the state before it was queued.
    """
    for at in range(picks):
        key = key_of(space.picked[at], shape)
        if is_stamped(shape):
            space.marks[at], space.stamps[unsigned(key)] = space.stamps[unsigned(key)], stamp
        else:
            others = space.seen[unsigned(key >> 6)]
            space.seen[unsigned(key >> 6)] = others | 1 << (key & 63)
            space.marks[at] = has_bit(others, key & 63)


@inline
def end_set(space: Waves, tail: int, shape: WaveShape) -> None:
    """Leave the bits clear for the next wave."""
    for at in range(0 if is_stamped(shape) else tail):
        space.seen[unsigned(key_of(space.queue[at], shape) >> 6)] = 0
