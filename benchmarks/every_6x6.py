"""Solve all 27,525,120 boards of 6x6 with each tilt search, and compare the counts with the census.

.venv/bin/python benchmarks/every_6x6.py
"""

import sys
from collections import Counter
from itertools import permutations

import numpy as np

from fastbfs import Verdict, tilt
from fastbfs.core.checks import NO_LIMIT
from fastbfs.tilt import plugin

# Walls round a board change nothing but the kernel and the width of its lanes.
PADDINGS = {"small": ((1, 1), (1, 1)), "large": ((1, 6), (1, 1)), "large and wide": ((1, 1), (28, 1))}


def insides():
    walls = np.where(np.arange(2**13)[:, None] >> np.arange(13) & 1, *b"#.").astype(np.uint8)
    for pieces in permutations(range(16), 3):
        cells = np.empty((len(walls), 16), np.uint8)
        cells[:, [cell for cell in range(16) if cell not in pieces]], cells[:, pieces] = walls, list(b"RBO")
        yield cells.reshape(-1, 4, 4)


def main():
    counts = {name: Counter() for name in PADDINGS}
    for cells in insides():
        for name, padding in PADDINGS.items():
            boards = tilt.from_array(np.pad(cells, ((0, 0), *padding), constant_values=ord("#")))
            scores = tilt.score(boards, tilt.paths(boards, limit=None))
            if (scores.verdicts != Verdict.OPTIMAL).any():
                sys.exit(f"{name}: some moves are not a shortest win")
            for search in (None, "tree", "runs", "waves") if name == "small" else ():
                if (plugin.answers(boards, NO_LIMIT, None, search) != scores.answers).any():
                    sys.exit(f"{search}: some answers differ")
            counts[name].update(dict(zip(*np.unique(scores.answers, return_counts=True), strict=True)))
    for name, found in counts.items():
        if found != tilt.census((6, 6)).counts:
            sys.exit(f"{name}: the counts are not the census's")
        print(f"{name}: {found.total():,} boards agree with the census")


if __name__ == "__main__":
    main()
