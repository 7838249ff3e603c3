"""What the puzzles' plugin.py and kernels.py have in common."""

from enum import Flag, auto

# The parts of a plugin that need numpy, by the module of the puzzle that has them. They are imported on use.
HEAVY_PARTS = {
    "api": "render",
    "batch": "batch_type",
    "drawing": "animation pictures text_frames",
    "kernels": "KERNELS kernels_to_solve",
    "search.dispatch": "RULES answers paths solve_one",
    "search.routes": "SEARCHES",
    "generators.mistakes": "illegal_move mistaken_solvers",
    "generators.generator": "GENERATOR",
    "generators.adversarial": "adversarial_families varied_options",
}


class Use(Flag):
    """What a kernel is for. With this, a command can compile just the kernels that it needs, on all cores.

    Each puzzle's kernels.py has one table of them, with the slowest to compile first. The kernels that they
    call need not be listed. A kernel that is missing from the table is still compiled, on its first call.
    """

    SOLVE = auto()  # a few puzzles within the judge's limits
    SOLVE_LARGER = auto()
    MAKE = auto()  # plain random puzzles
    MAKE_TO_ORDER = auto()  # with a chosen answer or shape
    TALLY = auto()  # make and solve plain random puzzles at once
    TEXT = auto()
    JUDGE = SOLVE | MAKE | MAKE_TO_ORDER | TEXT
