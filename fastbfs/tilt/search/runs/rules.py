"""The rules of a tilt, on the numbers of runs. They work on vectors of any length.

A *run* is a stretch of floor along one axis, which ends at a wall or at the hole. Before a tilt, all that
matters about a marble is its run along that axis; and if both marbles share it, which of them is first.
The runs of each axis are numbered in reading order, and 0 is the hole:

    along rows   1 1 # 2      along columns   1 2 # 4
                 3 3 0 4                      1 2 0 4
                 # 5 5 5                      # 2 3 4

An axis has about 17 runs. So "in which run across does a marble end" is a *table* that fits in a vector, and
one look-up tilts a marble in every lane. Tilts alternate between the axes (waves/search.py says why), so the
move sequences form two binary trees. The lower half of every vector is for the tree that begins along the
rows, and the upper half for the other. A *side* is 0 for left or up, and 1 for right or down.

Wins are seen two tilts early, so only the even levels up to 8 are tested. The *outlook* of a run says which
ways of making one or two tilts would drop a lone marble from it. Marbles in different runs do not touch in
the next tilt, and a winning tilt begins with them in different runs. So the wins are the ways that drop red
and not blue. Two more bits say whether marbles that share the run can win in two tilts.
"""

from fastbfs.jit.bits import lowest_bit, without_lowest
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Mask, Vector, select, to_bits
from fastbfs.tilt.packed import FIRST_COLUMN, LAST_COLUMN
from fastbfs.tilt.search.undecided import Undecided, move_up

MOST_RUNS, MOST_TILTS = 31, 10
GROUP = 32  # boards that take turns, so that their work overlaps in the CPU

# The bits of an outlook.
ONE_TILT = 0x03
TWO_TILTS = 0x3C
RED_FIRST = 0x40
BLUE_FIRST = 0x80

# The runs of red and of blue, and a byte whose top bit is set where red comes first in a run that they share.
States = tuple[Vector, Vector, Vector]
# For each run, something about the place where a marble ends; and about the place of one that follows it.
Ends = tuple[Vector, Vector]


@inline
def across(cell: int) -> int:
    """The same cell, with rows and columns swapped."""
    return cell >> 3 | (cell & 7) << 3


@inline
def firsts_of(floor: int) -> int:
    """The first cell of each run along the rows."""
    return floor & ~(floor << 1 & ~FIRST_COLUMN)


@inline
def lasts_of(floor: int) -> int:
    return floor & ~(floor >> 1 & ~LAST_COLUMN)


@inline
def red_follows(states: States, side: int) -> Mask:
    """Where red would roll behind blue, if they share a run."""
    return states[2] >= 128 if side else states[2] < 128


@inline
def after_tilt(states: States, red_is_behind: Mask, red_ends: Ends, blue_end: Vector) -> States:
    """Marbles that end in one run are in the order of the runs that they left, as runs are numbered."""
    red, blue, _ = states
    red_end, short_of_end = red_ends
    return (
        select((red == blue) & red_is_behind, short_of_end, red_end),
        select((red == blue) & ~red_is_behind, short_of_end, blue_end),
        red - blue,
    )


@inline
def outlook_of(one_tilt: Vector, after_back: Ends, after_forth: Ends) -> Vector:
    """From the ways of one tilt: those of the runs themselves, and those of the runs that they lead to."""
    back, back_short = after_back
    forth, forth_short = after_forth
    zeros = one_tilt & 0
    outlook = one_tilt | back << 2 | forth << 4
    outlook |= select(back & ~back_short | forth_short & ~forth == 0, zeros, RED_FIRST)
    return outlook | select(back_short & ~back | forth & ~forth_short == 0, zeros, BLUE_FIRST)


@inline
def winning_ways(states: States, red_outlook: Vector, blue_outlook: Vector) -> Vector:
    red, blue, order = states
    if_shared = select(order >= 128, RED_FIRST, order & 0 | BLUE_FIRST)
    if_apart = ~blue_outlook & (ONE_TILT | TWO_TILTS)
    return red_outlook & select(red == blue, if_shared, if_apart)


@inline
def answer_at(level: int, ways: Vector, limit: int) -> int:
    """What the ways to win from this level give, or -1."""
    answer = level + 2 - (to_bits(ways & ONE_TILT != 0) != 0)
    is_won = (to_bits(ways != 0) != 0) & (answer <= limit)
    return is_won * (answer + 1) - 1


@inline
def lanes_that_win(ways: Vector, answer: int) -> int:
    """A bit for each lane with a way of that length."""
    return to_bits(ways & (ONE_TILT if answer & 1 else 255 - ONE_TILT) != 0)


@inline
def lanes_that_have_won(states: States) -> int:
    return to_bits((states[0] == 0) & (states[1] != 0))


@inline
def keep_for_the_waves(left: Undecided, first: int, boards: int, kept: int) -> int:
    """`boards` has a bit for each to keep, of the group that starts at `first`. Returns the new `kept`."""
    while boards:
        move_up(left, first + lowest_bit(boards), kept)
        kept, boards = kept + 1, without_lowest(boards)
    return kept
