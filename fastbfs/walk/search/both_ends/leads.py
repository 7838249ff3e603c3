"""Which blocks of a tiled grid (tiles.py) the next round must visit.

Each visit leaves a *lead*, which says where its new steps went:

    bits 5 and up    the slot, divided by END
    bit 4            STAY: there is a new step, so the block itself must be visited again
    bits 0 to 3      for each direction, whether a new step leaves the block that way

The low five bits are its *ways*. A slot is a multiple of END, which is 4, so a shift by 3 makes room for
them.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Ints, Words, Workspace, scratch
from fastbfs.jit.bits import has_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.lanes import LANES, append
from fastbfs.jit.vectors import Vector, load, to_bits, union
from fastbfs.model.moves import COL_STEPS, DOWN, LEFT, RIGHT, ROW_STEPS, UP
from fastbfs.walk.search.both_ends.blocks import BLOCK, COLOUR, END, END_BITS, Place
from fastbfs.walk.search.joins import Four

HEIGHT, WIDTH = 16, 32  # of a block
LAST_COLUMN = 1 << WIDTH - 1
STAY = 0b10000
EVERY_WAY = 0b11111
SLOT_SHIFT = 5 - END_BITS
TOP_LANE, BOTTOM_LANE = -np.eye(LANES, dtype=np.int32)[[0, -1]]
# For each way, what it adds to a slot, and what it adds for each block across the grid.
SIDEWAYS, UPRIGHT = (BLOCK * np.array([*steps, 0, 0, 0, 0], np.int32) for steps in (COL_STEPS, ROW_STEPS))


@dataclass(frozen=True)
class Queue(Workspace):
    slots: Ints  # those of the start come first
    leads: Ints  # one for each of them
    is_queued: Words  # for each slot; between searches, all are 0


def queue_for(blocks: int) -> Queue:
    slots, leads = scratch((2, 2 * blocks + LANES), np.int32)
    return Queue(slots, leads, scratch(blocks * BLOCK // END, np.int64, zeroed=True))


@inline
def first_lead(slot: int, place: Place, directions: int) -> int:
    row, col = place[0] % HEIGHT, place[1] % WIDTH
    edges = (col == 0) << LEFT | (col == WIDTH - 1) << RIGHT | (row == 0) << UP | (row == HEIGHT - 1) << DOWN
    return slot << SLOT_SHIFT | directions & edges | STAY * (directions != 0)


@inline
def lead_of(slot: int, fresh: Four, upper: Vector, are_any: bool) -> int:
    left, right = to_bits(fresh[LEFT] << WIDTH - 1 >= LAST_COLUMN), to_bits(fresh[RIGHT] >= LAST_COLUMN)
    up = union(fresh[UP] & upper & load(TOP_LANE, 0, LANES))
    down = union(fresh[DOWN] & ~upper & load(BOTTOM_LANE, 0, LANES))
    edges = (left != 0) << LEFT | (right != 0) << RIGHT | (up != 0) << UP | (down != 0) << DOWN
    return slot << SLOT_SHIFT | edges | STAY * are_any


@inline
def follow_leads(queue: Queue, leads: int, across: int) -> int:
    """Follow the queue's first `leads`, and queue each slot that they go to, once. Returns how many.

    One store for all the ways of a lead, at a place that is known early, lets the CPU start on the next lead.
    """
    offsets, count = load(SIDEWAYS, 0, LANES) + load(UPRIGHT, 0, LANES) * across, 0
    for at in range(leads):
        source, ways = queue.leads[at] >> SLOT_SHIFT & -END, queue.leads[at] & EVERY_WAY
        slot, queued = source ^ COLOUR, 0  # a step changes the colour
        for way, apart in enumerate((-1, 1, -across, across, 0)):
            to = unsigned((slot >> END_BITS) + apart * (BLOCK // END))
            queued |= queue.is_queued[to] << way
            queue.is_queued[to] |= has_bit(ways, way)
        count = append(queue.slots, count, offsets + slot, ways & ~queued)
    return count


@inline
def take(queue: Queue, at: int) -> int:
    slot = queue.slots[unsigned(at)] + 0  # as an int64, or helpers are compiled for both types
    queue.is_queued[unsigned(slot >> END_BITS)] = 0
    return slot
