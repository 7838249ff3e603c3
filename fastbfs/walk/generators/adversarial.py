"""Grids chosen to tell wrong programs from right ones."""

from collections.abc import Iterator
from itertools import count, permutations
from random import Random
from typing import Any

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.model.generating.options import Options
from fastbfs.model.parts import Judging
from fastbfs.model.puzzle import find
from fastbfs.walk import api
from fastbfs.walk.batch import Grids
from fastbfs.walk.generators import mistakes
from fastbfs.walk.generators.by_shape import SHAPES
from fastbfs.walk.generators.generator import GENERATOR
from fastbfs.walk.grid import Grid
from fastbfs.walk.packed import WORST_SUM

DENSITIES = (0, 0.05, 0.1, 0.2, 0.35)
WORD_EDGES = (63, 64, 65, 127, 128, 129)
DRAWS = 500
LARGE_EVERY = 4  # after the first three, only one grid in so many has the largest size


def varied_options(rng: Random) -> Options:
    size = [rng.randint(1, 12), rng.choice(WORD_EDGES) if rng.random() < 0.2 else rng.randint(2, 24)]
    rng.shuffle(size)
    options: Options = {
        "size": (size[0], size[1]),
        "k": rng.choice((rng.randint(0, 30), rng.randint(12, 22))),
        "walls": rng.choice(DENSITIES),
    }
    shape = rng.choices(SHAPES, (6, 1, 1, 1, 1))[0]
    try:
        GENERATOR.request(0, **options | {"shape": shape})
    except InputError:  # no such shape at this size or K
        return options
    return options | {"shape": shape}


def adversarial_families(rng: Random, sides: range, _limit: int) -> list[Iterator[Grid]]:
    side = sides[-1]
    return [
        _smallest(rng),
        _shaped(rng, "tight", 3, 6),
        # On these, a program that allows a step straight back finds a walk that is two steps shorter.
        _shaped(rng, "loop", 4, 6, ks=range(18, WORST_SUM)),
        _shaped(rng, "random", 2, 6, answer=-1),
        _sensitive(rng, 3, 6),
        _shaped(rng, "loop", 4, 9),
        _broken_loop(rng),
        *(_shaped(rng, "random", 2, 5, answer=answer) for answer in (1, 2, 3)),
        *(
            _shaped(rng, "random", 2, 8, ks=ks)
            for ks in (range(1), range(1, 9), range(WORST_SUM, WORST_SUM + 1))
        ),
        _shaped(rng, "tight", 4, 30),
        _shaped(rng, "maze", 3, 30),
        _shaped(rng, "corridor", 2, 40),
        _shaped(rng, "loop", 8, 40),
        *(_sensitive(rng, least, most) for least, most in ((2, 4), (4, 8), (6, 12), (10, 30), (30, 100))),
        _shaped(rng, "random", 6, 30, answer=-1),
        _lopsided(rng, side),
        _lopsided(rng, side),
        _largest(rng, side),
    ]


def _smallest(rng: Random) -> Iterator[Grid]:
    for cells in (*permutations("S9H0"), *permutations("SXHX"), *permutations("S5HX")):
        yield Grid(["".join(cells[:2]), "".join(cells[2:])], rng.choice((0, 4, 5, 8, 9)))


def _drawn(rng: Random, number: int, size: tuple[int, int], **options: Any) -> Grids:
    options.setdefault("walls", rng.choice(DENSITIES))
    return GENERATOR.generate(number, size=size, seed=rng.getrandbits(62), threads=1, **options)


def _shaped(
    rng: Random, shape: str, least: int, most: int, ks: range = range(1, WORST_SUM), answer: int | None = None
) -> Iterator[Grid]:
    while True:
        size = rng.randint(least, most), rng.randint(least if answer is None else least + 1, most)
        yield _drawn(rng, 1, size, shape=shape, k=rng.choice(ks), answer=answer)[0]


def _broken_loop(rng: Random) -> Iterator[Grid]:
    """A loop with a wall in its ring, which leaves a way home only for a walk that steps straight back."""
    for grid in _shaped(rng, "loop", 4, 7, ks=range(18, WORST_SUM)):
        cells = np.repeat(api.concatenate([grid]).to_array(), len(grid.rows) * len(grid.rows[0]), axis=0)
        flat = cells.reshape(len(cells), -1)
        zeros = np.flatnonzero(flat[0] == ord("0"))
        flat[zeros, zeros] = ord("X")
        walled = api.from_array(cells[zeros], k=grid.k)
        # Of the walls that cut home off, the one in the ring leaves the most cells in reach.
        cut_off = walled[api.solve(walled, threads=1) < 0]
        yield max(cut_off, key=lambda other: (api.distances(other) >= 0).sum(), default=grid)


def _sensitive(rng: Random, least: int, most: int) -> Iterator[Grid]:
    """Of many random grids, the one on which the hazards add the most steps to the walk."""
    while True:
        size = rng.randint(least, most), rng.randint(least, most)
        grids = _drawn(rng, DRAWS if most <= 30 else DRAWS // 10, size, k=rng.randint(9, 19))
        unhindered = api.solve(api.from_array(grids.to_array(), k=WORST_SUM), threads=1)
        yield grids[(api.solve(grids, threads=1) - unhindered).argmax()]


def _lopsided(rng: Random, side: int) -> Iterator[Grid]:
    while True:
        narrow = rng.randint(2, 4)
        size = rng.choice(((narrow, side), (side, narrow)))
        grids = _drawn(rng, 20, size, k=rng.randint(20, WORST_SUM), walls=rng.choice((0, 0.01)))
        yield grids[api.solve(grids, threads=1).argmax()]


def _largest(rng: Random, side: int) -> Iterator[Grid]:
    """First a distance past 16 bits, a far corner, and a search of every state. Then any shape."""
    size = side, side
    for round_ in count():
        if round_ > 2 and round_ % LARGE_EVERY:
            shape = rng.choice(("random", "maze", "loop", "tight"))
            yield next(_shaped(rng, shape, 40, 100, ks=range(14, WORST_SUM)))
        elif round_ == 2:
            yield _corner_to_corner(_drawn(rng, 1, size, k=WORST_SUM, walls=0)[0], "X")
        elif round_ % 3 == 1:
            grid = _drawn(rng, 1, size, k=rng.randint(17, WORST_SUM), walls=0)[0]
            yield _corner_to_corner(grid)
        else:
            shape = "corridor" if round_ == 0 else rng.choice(SHAPES)
            yield _drawn(rng, 1, size, k=rng.randint(14, WORST_SUM - 1), shape=shape)[0]


def _corner_to_corner(grid: Grid, beside_home: str = "0") -> Grid:
    rows = list(grid.rows)
    for piece in "SH":
        at = find(grid, piece)[0]
        rows[at] = rows[at].replace(piece, "0")
    rows[0] = "S00" + rows[0][3:]
    rows[-1] = rows[-1][:-3] + f"0{beside_home}H"
    rows[-2] = rows[-2][:-1] + beside_home
    return Grid(rows, grid.k)


SIMPLER_CELLS = {"X": "0", "1": "0", **{str(hazard): f"0{hazard - 1}" for hazard in range(2, 10)}}
JUDGING = Judging(
    adversarial_families,
    varied_options,
    mistakes.mistaken_solvers,
    mistakes.illegal_move,
    SIMPLER_CELLS,
    wall="X",
)
