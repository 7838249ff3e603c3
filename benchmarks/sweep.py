"""Race the C baseline over sizes, densities, K, shapes and orientations, and print the worst ratios.

.venv/bin/python benchmarks/sweep.py [WORD...]      only the cases whose names hold every WORD
.venv/bin/python benchmarks/sweep.py --search NAME   force that search, on the cases that it accepts
"""

import argparse
import contextlib
import functools
from itertools import product

from fastbfs import tilt, walk
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.progress import timed
from fastbfs.model.batch import inner
from fastbfs.problems import KINDS, kind_of
from fastbfs.racing import measure, patterns, workloads
from fastbfs.racing.timing import race

ROUNDS, SHOWN = 3, 12
DENSITIES = (0, 0.1, 0.25, 0.5)
BOARD_SIZES = [(3, 5), (4, 4), (3, 10), (7, 7), (10, 10), (3, 11), (11, 11), (15, 4), (3, 64), (64, 3)]
BOARD_SIZES += [(6, 64), (18, 18), (19, 19), (32, 32), (35, 35), (64, 12), (64, 64)]
GRID_SIZES = [(1, 2), (2, 2), (4, 4), (8, 8), (1, 9), (9, 1), (9, 9), (3, 20), (16, 16), (40, 40), (200, 65)]
GRID_SIZES += [
    (1, 10_000),
    (10_000, 1),
    (2, 1000),
    (1000, 2),
    (1000, 6),
    (1000, 14),
    (1000, 1000),
    (3162, 3162),
]
PATTERN_SIZES = [(30, 30), (200, 70), (1000, 1000)]
PATTERNS = [("walled_in", 16), ("baffles", 16), ("halves", 16), ("halves", 27), ("corner_to_corner", 27)]
PATTERNS += [("columns", 27), ("combs", 27), ("spiral", 27), ("stairs", 27)]
ORIENTATIONS = {
    "as drawn": lambda cells: cells,
    "turned round": lambda cells: cells[:, ::-1, ::-1],
    "transposed": lambda cells: cells.transpose(0, 2, 1),
}


def count_for(size, cells=3_000_000):
    return min(max(cells // (size[0] * size[1]), 2), 50_000)


def oriented(make, k, turn):
    return walk.from_array(turn(make().to_array()), k=k)


def cases():
    """A name, a function that makes the puzzles, and the limit."""
    for size, walls, limit in product(BOARD_SIZES, DENSITIES, (10, NO_LIMIT)):
        make = functools.partial(tilt.generate, count_for(size, 500_000), size=size, walls=walls)
        yield f"tilt {size[0]}x{size[1]} walls={walls} limit={limit if limit == 10 else None}", make, limit
    for size, walls, k in product(GRID_SIZES, DENSITIES, (0, 10, 16, 27)):
        make = functools.partial(walk.generate, count_for(size), size=size, walls=walls, k=k)
        yield f"walk {size[0]}x{size[1]} walls={walls} k={k}", make, NO_LIMIT
    for size, (way, turn) in product(PATTERN_SIZES, ORIENTATIONS.items()):
        for shape, k in [*PATTERNS, ("maze", 16), ("corridor", 16), ("loop", 16)]:
            make = functools.partial(walk.generate, count_for(size), size=size, k=k, shape=shape)
            if hasattr(patterns, shape):
                make = functools.partial(patterns.drawn, getattr(patterns, shape), count_for(size), size, k)
            yield (
                f"walk {size[0]}x{size[1]} {shape} k={k} {way}",
                functools.partial(oriented, make, k, turn),
                NO_LIMIT,
            )
    for shape in ("random", "maze"):
        make = functools.partial(walk.generate, 1, size=(10_000, 10_000), shape=shape)
        yield f"walk 10000x10000 {shape} k=16", make, NO_LIMIT


def times_of(puzzles, limit, search):
    """The baseline's time and ours, in seconds for one puzzle."""

    answers = functools.partial(kind_of(puzzles).solving.answers, puzzles, limit, 1, search)

    def ours():
        answers()  # the baseline too starts with its puzzles in the cache
        return timed(answers)[1] / len(puzzles)

    with contextlib.ExitStack() as stack:
        theirs = measure.textbook_timer(workloads.from_batch("", puzzles, limit), stack)
        return [one.median for one in race(theirs, ours, rounds=ROUNDS)]


def ratios(words=(), search=None):
    """For each puzzle, rows of the speed-up, the case, and both times; the worst first."""
    results = {"tilt": [], "walk": []}
    for name, make, limit in cases():
        searches = KINDS[name[:4]].solving.searches
        if all(word in name for word in words) and search in (None, *searches):
            puzzles = make()
            if search is None or searches[search].accepts(inner(puzzles)).all():
                theirs, ours = times_of(puzzles, limit, search)
                results[name[:4]].append((theirs / ours, name, theirs, ours))
    return {puzzle: sorted(rows) for puzzle, rows in results.items() if rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument(
        "--search", choices=[name for kind in KINDS.values() for name in kind.solving.searches]
    )
    args = parser.parse_args()
    for puzzle, rows in ratios(args.words, args.search).items():
        losses = sum(row[0] < 1 for row in rows)
        print(f"{puzzle}: {len(rows)} cases, {losses} slower than C", end="; ")
        print(f"median {rows[len(rows) // 2][0]:.1f}x, best {rows[-1][0]:.0f}x")
        for ratio, name, theirs, ours in rows[:SHOWN]:
            print(f"{ratio:8.2f}x  {name:52}C {theirs * 1e9:12,.0f} ns   fastbfs {ours * 1e9:12,.0f} ns")


if __name__ == "__main__":
    main()
