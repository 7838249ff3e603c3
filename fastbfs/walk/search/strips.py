"""One step of the search, for 64 cells at once.

A *strip* is 64 cells of a row, a bit each, with the leftmost in bit 0. A walk through a cell *joins* two
of its neighbours, and is safe when the three hazards add up to K or less. A strip has these words:

    ACROSS UPRIGHT          the cells where the join is safe:   left-right   up-down
    LEFT_UP ... RIGHT_DOWN                                      the four corners
    OWNER                   the grid that the joins are for; they are computed on the first visit
    GONE + direction        the cells that some walk has left in that direction
    ARRIVED + direction     the cells that walks have entered going that way, and not yet left
    WAITING                 all arrivals together, so not 0 while the strip is in a queue

ARRIVED and WAITING come twice, ROUND apart: for this round and for the next.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import has_bit, low_bits, lowest_bit, reverse_bits, shift_down, wrapping_add
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import load, to_bits
from fastbfs.model.moves import DOWN, LEFT, RIGHT, UP

ACROSS, UPRIGHT, LEFT_UP, LEFT_DOWN, RIGHT_UP, RIGHT_DOWN, OWNER = range(7)
GONE, ARRIVED, WAITING, ROUND = 7, 11, 15, 5
STRIP_WORDS = ARRIVED + 2 * ROUND
U_TURN = OWNER  # a step straight back, which is never looked up
# The join that a walk needs, by the direction it arrives in and the one it leaves in.
JOINS = np.array(
    [
        [ACROSS, U_TURN, RIGHT_UP, RIGHT_DOWN],
        [U_TURN, ACROSS, LEFT_UP, LEFT_DOWN],
        [LEFT_DOWN, RIGHT_DOWN, UPRIGHT, U_TURN],
        [LEFT_UP, RIGHT_UP, U_TURN, UPRIGHT],
    ],
    np.int64,
)

Four = tuple[int, int, int, int]  # a word for each direction


@inline
def prepare(strip: Words, owner: int, pool: Bytes, at: int, pitch: int, k: int) -> None:
    """Compute the joins of the cells from `pool[at]` on. Lanes past the row's end lie behind its wall."""
    strip[OWNER] = owner
    here = load(pool, at, 64)
    left, right = here + load(pool, at - 1, 64), here + load(pool, at + 1, 64)
    up, down = load(pool, at - pitch, 64), load(pool, at + pitch, 64)
    strip[ACROSS], strip[UPRIGHT] = to_bits(left + right - here <= k), to_bits(up + here + down <= k)
    strip[LEFT_UP], strip[LEFT_DOWN] = to_bits(left + up <= k), to_bits(left + down <= k)
    strip[RIGHT_UP], strip[RIGHT_DOWN] = to_bits(right + up <= k), to_bits(right + down <= k)
    for direction in range(4):
        strip[GONE + direction] = 0


@inline
def take_arrivals(strip: Words, now: int) -> Four:
    at = ARRIVED + now
    arrived = strip[at + LEFT], strip[at + RIGHT], strip[at + UP], strip[at + DOWN]
    for word in range(ROUND):
        strip[at + word] = 0
    return arrived


@inline
def run_on(leaving: int, straight: int, free: int) -> int:
    """`leaving` rightward, with the cells after them that a walk passes `straight` through, by `free` steps.

    Adding a bit to a run of ones carries to the run's end, and flips exactly the bits on the way.
    """
    track = straight & free << 1
    entered = leaving << 1 & track
    return leaving | ((wrapping_add(track, entered) ^ track | entered) & track)


@inline
def cross(strip: Words, arrived: Four, free_left: int, free_right: int) -> tuple[Four, Four]:
    """Where walks arrive in this strip, free steps along it included, and where they newly leave."""
    leftward, rightward, upward, downward = arrived
    # A walk that arrives going up has come from the cell below, and so on.
    right = rightward & strip[ACROSS] | upward & strip[RIGHT_DOWN] | downward & strip[RIGHT_UP]
    left = leftward & strip[ACROSS] | upward & strip[LEFT_DOWN] | downward & strip[LEFT_UP]
    right = run_on(right, strip[ACROSS], free_right) & ~strip[GONE + RIGHT]
    if free_left:
        left = reverse_bits(run_on(reverse_bits(left), reverse_bits(strip[ACROSS]), reverse_bits(free_left)))
    left &= ~strip[GONE + LEFT]
    rightward |= (right & free_right) << 1
    leftward |= shift_down(left & free_left, 1)
    up = (upward & strip[UPRIGHT] | rightward & strip[LEFT_UP] | leftward & strip[RIGHT_UP]) & ~strip[
        GONE + UP
    ]
    down = downward & strip[UPRIGHT] | rightward & strip[LEFT_DOWN] | leftward & strip[RIGHT_DOWN]
    leaving = left, right, up, down & ~strip[GONE + DOWN]
    for direction in range(4):
        strip[GONE + direction] |= leaving[direction]
    return (leftward, rightward, upward, downward), leaving


@inline
def open_cells(strip: Words, arrival: int, direction: int) -> int:
    """The cells that a walk with this arrival could leave in `direction`, and would be the first to."""
    return strip[JOINS[arrival, direction] & 7] & ~strip[GONE + direction]


@inline
def forced_steps(strip: Words, bit: int, arrival: int, home: int) -> tuple[int, int, int]:
    """For one walk with just one way on: its direction, its steps that way, and the cells that it leaves.

    It takes no steps where it has a choice, has none, or is on the bit `home`.
    """
    turn = first_across(arrival)
    ahead, one_way, other_way = (
        open_cells(strip, arrival, arrival) & ~home,
        open_cells(strip, arrival, turn) & ~home,
        open_cells(strip, arrival, turn + 1) & ~home,
    )
    only_ahead = ahead & ~one_way & ~other_way
    if not has_bit(only_ahead, bit):
        return turn + has_bit(other_way, bit), has_bit((one_way ^ other_way) & ~ahead, bit), 1 << bit
    if arrival == RIGHT:
        steps = lowest_bit(~shift_down(only_ahead, bit))
        return arrival, steps, low_bits(steps) << bit
    if arrival == LEFT:
        steps = lowest_bit(reverse_bits(~(only_ahead << 63 - bit)))
        return arrival, steps, low_bits(steps) << bit + 1 - steps
    return arrival, 1, 1 << bit


@inline
def only(direction: int, cells: int) -> Four:
    return (
        cells * (direction == LEFT),
        cells * (direction == RIGHT),
        cells * (direction == UP),
        cells * (direction == DOWN),
    )


@inline
def note_turns(strip: Words, turns: Words, arrived: Four, leaving: Four) -> None:
    """For each direction and each of the two arrivals across it, note the cells left after such a turn."""
    for direction in range(4):
        for side in range(2):
            arrival, at = first_across(direction) + side, 2 * direction + side
            turned = arrived[arrival] & strip[JOINS[arrival, direction]]
            turns[at] = turns[at] & ~leaving[direction] | turned & leaving[direction]


@inline
def first_across(direction: int) -> int:
    """The first of the two directions on the other axis."""
    return ~direction & 2


@inline
def arrival_before(turns: Words, direction: int, bit: int) -> int:
    """The direction in which a shortest walk entered the cell that it left in `direction`."""
    for side in range(2):
        if has_bit(turns[2 * direction + side], bit):
            return first_across(direction) + side
    return direction
