"""The searches of walk, and the numbers that decide which grids each gets.

    search               gets                                 is in                hands on to
    whole-16, whole-32   grids of up to 16x16, and 32x32      both_ends/whole.py   plain, if walks are few
    probe                any other grid                       probe.py             see `after_probe`
    detours              open ground                          detours/             tiles, if it stops gaining
    tiles                many walks among many detours        both_ends/tiles.py   plain, if walks are few
    plain                mazes and corridors                  plain/
    straight             in a tally, random grids             straight.py          any of those
    box                  in a tally, large random grids       box.py               any of those, twice

The last two answer grids that are never made, so they cannot be forced on a batch. `verify --random` checks
them through a tally.

No number here can change an answer. The comment on each ends with the workload of `fastbfs bench`, or the
grids, on which it was tuned.
"""

from fastbfs.jit.inline import inline
from fastbfs.model.searches import Search
from fastbfs.walk.grid import SYNTAX

# In the order in which they run.
WHOLE_16, WHOLE_32, PROBE, DETOURS, TILES, PLAIN, SOLVED = range(7)
ANY_SIZE = Search(range(SYNTAX.sides.stop))
SEARCHES = {
    "whole-16": Search(range(17)),
    "whole-32": Search(range(33)),
    "probe": ANY_SIZE,
    "detours": ANY_SIZE,
    "tiles": ANY_SIZE,
    "plain": ANY_SIZE,
}

# A whole grid is set up all at once, which does not pay for a short search.
MOSTLY_SHUT_IN = 6  # up to this K, most walks end within a few steps: 24x24, K = 5 and 8
NARROW = 2  # most walks also end soon in a grid with up to this many rows or columns: 30x2, 1000x2
# whole-32 gives up if only FEW_WALKS go on from the two ends when they are FEW_WALKS_AT steps long.
FEW_WALKS, FEW_WALKS_AT = 3, 12  # 30x30 spiral

# Count the safe first steps from the start and from home, and multiply by K, or by 16 if K is larger.
# The probe is tried if the result is at most this.
FEW_WAYS_OUT = 64  # 48x48, 40% walls
# The probe gives up when it has more than PROBE_WALKS walks at once, or has used its budget of states. That
# budget grows with the cells of the grid.
PROBE_WALKS = 6  # walk-hazard
PROBE_STATES = 64  # walk-stairs, as are the next two
CELLS_PER_PROBE_STATE = 64
MOST_PROBE_STATES = 2048
LONGEST_STRAIGHT = 32  # a walk with so many steps in a straight line is left to plain: walk-corridor
MAZE_STEPS = 10  # a probe that got so far met few walks, which suggests a maze: walk-maze, walk-combs
MOST_IN_A_MAZE = 104  # cells in 256 that can be crossed each way; with more, only the start is in a maze

# Ground is open if OPEN_GROUND cells in 256 can be crossed straight: 1000x14, K = 16. A wider grid has more
# ways round a bad place. So that number falls as the shorter side grows (100x100, K = 15), but never below
# LEAST_OPEN_GROUND (walk-walls).
OPEN_GROUND = 150
SIDE_PER_CELL_LESS = 3
LEAST_OPEN_GROUND = 48

# In a tall grid with up to this many columns, strips run along the columns and not the rows: 1000x14.
WIDEST_UPRIGHT = 24

# Detours has a budget of rounds, and one of visits to strips. Both grow as it gets nearer to home, because
# the next search would have to cover the same cells again.
FREE_ROUNDS = 8  # 400x400, K = 12; 1000x1000, parted by a wall. So are the next two.
PROGRESS_PER_ROUND = 10
CELLS_PER_ROUND = 4096
FREE_VISITS, CELLS_PER_VISIT = 32, 128  # walk-maze; 1000x1000, home in a walled square

# Tiles gives up when its credit runs out. Each walk saves plain some work, and each visit to a block costs.
FIRST_CREDIT = 200  # walk-tight and a 63x63 maze, as are the next two
CREDIT_PER_WALK = 4
COST_OF_A_VISIT = 7
# After so many blocks only the walks from the start go on, or two large halves would both be searched.
BLOCKS_FOR_BOTH_ENDS = 512  # 1000x1000, parted by a wall

# A box's margin grows with the distance from the start to home: 100x100 and 300x300, K = 14 to 20.
MARGIN = 2
STEPS_PER_MARGIN = 10
FEWEST_CELLS_TO_CROP = 1500
# A box that settles its grid earns its cost back, and one more. With no credit, few grids get a box.
FIRST_BOX_CREDIT = 12  # 100x100, K = 12 to 14; 8x500. So are the next two.
COST_OF_A_BOX = 2
GRIDS_BETWEEN_TRIALS = 128

# If straight walks settle too few of a tally's grids, the next ones are all made: 10x10, K = 5 to 16.
TRIAL_GRIDS = 128
MOST_LEFT_OF_A_TRIAL = 112
GRIDS_AFTER_A_FAILED_TRIAL = 4096

CELLS_PER_TASK = 2**20, 2**25  # the fewest, and the most: walk-stairs, walk-10x10


@inline
def first_search(rows: int, cols: int, k: int) -> int:
    if max(rows, cols) <= 16:
        return WHOLE_16
    return WHOLE_32 if max(rows, cols) <= 32 and k > MOSTLY_SHUT_IN and cols > NARROW else PROBE


@inline
def is_worth_probing(rows: int, cols: int, k: int, ways_out: int) -> bool:
    return min(k, 16) * ways_out <= FEW_WAYS_OUT or min(rows, cols) <= NARROW


@inline
def probe_limits(area: int) -> tuple[int, int]:
    """On states, and on walks at once."""
    return min(PROBE_STATES + area // CELLS_PER_PROBE_STATE, MOST_PROBE_STATES), PROBE_WALKS


@inline
def after_probe(rows: int, cols: int, steps: int, in_rows: int, in_columns: int) -> int:
    """The probe made that many steps, and that many cells in 256 can be crossed straight in each way."""
    lengthwise = in_rows if cols >= rows else in_columns
    if steps >= MAZE_STEPS and lengthwise < OPEN_GROUND and min(in_rows, in_columns) < MOST_IN_A_MAZE:
        return PLAIN
    is_open = lengthwise >= max(OPEN_GROUND - min(rows, cols) // SIDE_PER_CELL_LESS, LEAST_OPEN_GROUND)
    return DETOURS if is_open else TILES
