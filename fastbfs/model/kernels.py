"""What kernels are used for, so that a command can compile just those that it will need, on all cores.

Each puzzle's kernels.py has one table of them, with the slowest to compile first. The kernels that they call
need not be listed. A kernel that is missing from the table is still compiled, on its first call.
"""

from enum import Flag, auto


class Use(Flag):
    SOLVE = auto()  # a few puzzles within the judge's limits
    SOLVE_LARGER = auto()
    MAKE = auto()  # plain random puzzles
    MAKE_TO_ORDER = auto()  # with a chosen answer or shape
    TALLY = auto()  # make and solve plain random puzzles at once
    TEXT = auto()
    JUDGE = SOLVE | MAKE | MAKE_TO_ORDER | TEXT
