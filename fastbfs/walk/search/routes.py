"""The searches of walk, which grids each gets, and every number that steers them.

    search      gets                                                  hands on to
    whole-16    grids of up to 16x16, a level at a time (whole.py)
    whole-32    up to 32x32                                           plain, when walks are few
    whole-64    up to 64x64, if K is low                              the same
    probe       any other grid, for a few steps (near.py)             by `after_probe`
    detours     wide, open grids (hadlock.py)                         from-home, when it stops gaining
    from-home   the probe again, in case home is shut in              plain
    plain       mazes and corridors, a state at a time (plain.py)

Each number names the workload of `fastbfs bench`, or the grids, that set it. None can change an answer.
"""

from fastbfs.jit.inline import inline
from fastbfs.model.searches import Search
from fastbfs.walk.grid import SYNTAX

# In the order in which they run.
PROBE, DETOURS, FROM_HOME, WHOLE_16, WHOLE_32, WHOLE_64, PLAIN, SOLVED = range(8)
ANY_SIZE = Search(range(SYNTAX.sides.stop))
SEARCHES = {
    "probe": ANY_SIZE,
    "detours": ANY_SIZE,
    "from-home": ANY_SIZE,
    "whole-16": Search(range(17)),
    "whole-32": Search(range(33)),
    "whole-64": Search(range(65)),
    "plain": ANY_SIZE,
}

# Choosing the first search.
MOSTLY_SHUT_IN = 9  # up to this K, the probe ends most walks sooner than a grid is set up: 32x32, K = 8
MANY_DETOURS = 15  # up to this K, whole-64 beats detours: 60x60, K = 14 and 16
FEW_WAYS_THROUGH, MOST_CELLS_FOR_PLAIN = 12, 2**15  # 100x100, K = 12
NARROWEST_WHOLE = 5  # rows or columns, for whole-32 and whole-64: 2x30 corridor

# The probe gives up after this many states, or with this many walks at once. Each is a number, and one more
# for so many cells.
PROBE_STATES, CELLS_PER_PROBE_STATE, MOST_PROBE_STATES = 64, 64, 2048  # walk-narrow, walk-stairs
PROBE_WALKS, CELLS_PER_PROBE_WALK = 6, 1024  # walk-hazard
FEW_WALKS_AFTER = 6  # steps: a probe that got so far met few walks, which suggests a maze: walk-maze
LONGEST_STRAIGHT = 64  # steps: a lone walk that goes so far straight on is for plain to leap: walk-corridor
POCKET_STATES, CELLS_PER_POCKET_STATE = 16, 32  # from home: walk-cut-off
LONGEST_POCKET = 150  # steps from home; any further is more likely a corridor: walk-corridor

SHORTEST_STRIP_IN_A_MAZE = 64  # with no side this long, a strip holds too few walks to pay: 63x63 maze
WIDEST_UPRIGHT = 24  # columns: the strips of a narrower, tall grid run down it: 1000x14

# Detours gives up after too many rounds, or too many visits to strips, for its progress toward home.
FREE_ROUNDS, PROGRESS_PER_ROUND = 8, 4  # walk-baffles
FREE_VISITS, CELLS_PER_VISIT = 32, 32  # walk-maze

# A whole grid is handed on if it has had fewer walks at once than this, in eighths, by the first check.
FIRST_CHECK = 16  # steps; the check is repeated whenever they double: 30x30 corridor
FEWEST_WALKS_32, FEWEST_WALKS_64 = 9, 10  # 30x30 corridor; 63x63 maze

CELLS_PER_TASK = 2**20, 2**22  # the fewest and the most: walk-stairs, walk-small


@inline
def first_search(rows: int, cols: int, k: int) -> int:
    if max(rows, cols) <= 16:
        return WHOLE_16
    return PROBE if k <= MOSTLY_SHUT_IN else by_size(rows, cols, k, PROBE)


@inline
def after_probe(rows: int, cols: int, k: int, steps: int) -> int:
    """For a grid on which the probe gave up after that many steps."""
    is_small_maze = max(rows, cols) < SHORTEST_STRIP_IN_A_MAZE and steps >= FEW_WALKS_AFTER
    return by_size(rows, cols, k, PLAIN if is_small_maze else DETOURS)


@inline
def by_size(rows: int, cols: int, k: int, otherwise: int) -> int:
    if min(rows, cols) < NARROWEST_WHOLE:
        return otherwise
    if max(rows, cols) <= 32:
        return WHOLE_32
    return WHOLE_64 if max(rows, cols) <= 64 and k <= MANY_DETOURS else otherwise


@inline
def is_nearly_closed(rows: int, cols: int, k: int) -> bool:
    """Whether a grid with any walls in it has so few ways through that plain beats detours."""
    return (
        cols >= 64
        and rows >= 64
        and rows * cols <= MOST_CELLS_FOR_PLAIN
        and MOSTLY_SHUT_IN + 1 < k <= FEW_WAYS_THROUGH
    )
