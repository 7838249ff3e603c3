"""A request describes generated puzzles, checked once. It goes from the flags to the kernels, and to disk."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import cast

import numpy as np

from fastbfs.core.checks import check_int
from fastbfs.core.errors import InputError
from fastbfs.model.generating import options as checks
from fastbfs.model.generating.options import BY_CHANCE, LAST_INDEX, SPLITS, UNSOLVABLE, Answers, Options
from fastbfs.model.generating.rng import CERTAIN, key_of
from fastbfs.model.packed import CELLS_AT_ONCE
from fastbfs.model.syntax import Syntax

RANDOM_SHAPE = "random"
COMMON_DEFAULTS: Options = {"exact_walls": False, "answer": None, "split": None, "seed": 0, "start": 0}


@dataclass(frozen=True)
class Request:
    puzzle: str
    seed: int
    indices: range
    rows: int
    cols: int
    walls: float  # as it was given
    walls_used: float  # after rounding
    chance: int  # of a wall, in 256ths
    wall_count: int  # or BY_CHANCE
    answers: Answers  # empty where any will do
    split: str | None
    extras: tuple[int, ...]  # the further numbers of the header, such as K
    extra_names: tuple[str, ...]  # their options, such as "k"
    shape: str | None  # None for a puzzle that has no shapes
    key: int  # a hash of all that decides the puzzles, apart from their indices

    @property
    def is_plain(self) -> bool:
        """Whether each puzzle is a single random draw."""
        return self.shape in (None, RANDOM_SHAPE) and not self.answers and self.split is None

    @property
    def per_block(self) -> int:
        """How many puzzles to make at a time."""
        return max(CELLS_AT_ONCE // (self.rows * self.cols), 1)

    def part(self, indices: range) -> Request:
        return dataclasses.replace(self, indices=indices)

    def parts(self, size: int) -> list[Request]:
        return [self.part(self.indices[at : at + size]) for at in range(0, len(self.indices), size)]

    def options(self) -> Options:
        """All options of `generate` but the seed."""
        own: Options = {"size": (self.rows, self.cols), "walls": self.walls}
        own |= cast(Options, dict(zip(self.extra_names, self.extras, strict=True)))
        if self.shape is not None:
            own["shape"] = self.shape
        own |= {"exact_walls": self.wall_count != BY_CHANCE, "answer": str(self.answers) or None}
        return own | {"split": self.split, "start": self.indices.start}

    def stored_options(self) -> Options:
        """As a data set has them. Options that give the same puzzles are written the same."""
        stored = self.options() | {"walls": self.walls_used}
        # Older folders do not have these two, and must still resume.
        if not stored["exact_walls"]:
            del stored["exact_walls"]
        if not stored["split"]:
            del stored["split"]
        return stored

    def unmet(self, answer: int, cause: str) -> InputError:
        wanted = {0: "", UNSOLVABLE: " with no solution"}.get(answer, f" with the answer {answer}")
        return InputError(f"cannot make a {self.rows}x{self.cols} puzzle{wanted}: {cause}")


def check_request(syntax: Syntax, count: int, options: Options) -> Request:
    """`options` are all that this kind of puzzle has."""
    start = check_int("start", options["start"], 0, LAST_INDEX)
    indices = range(start, start + check_int("count", count, 0, LAST_INDEX - start))
    rows, cols = checks.check_size(syntax, options["size"])
    largest_extras = {name.lower(): largest for name, largest in syntax.extras.items()}
    extras = tuple(check_int(name, dict(options)[name], 0, most) for name, most in largest_extras.items())
    chance = checks.wall_chance(options["walls"])
    answers = checks.check_answers(options["answer"])
    seed = check_int("seed", options["seed"], None)
    walls = float(options["walls"])
    is_exact = options["exact_walls"]
    split = options["split"]
    shape = options.get("shape")
    if not isinstance(is_exact, bool | np.bool_):
        raise TypeError(f"exact_walls must be True or False, not {is_exact!r}")
    is_a_split = isinstance(split, str) and split in SPLITS
    if split is not None and not is_a_split:
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    if is_exact:
        wall_count = checks.exact_wall_count(syntax, rows, cols, walls)
        walls_used = wall_count / checks.inner_cells(syntax, rows, cols)
    else:
        wall_count = BY_CHANCE
        walls_used = chance / CERTAIN
    # An option that is not in use stays out of the key, so that a new option changes no seed's puzzles.
    wanted = [number for span in answers.spans for number in (span.start, len(span))]
    parts = [f"exactly {wall_count}" if is_exact else chance, *extras, shape, *wanted, split]
    key = key_of(syntax.name, seed, rows, cols, *(part for part in parts if part is not None))
    return Request(
        puzzle=syntax.name,
        seed=seed,
        indices=indices,
        rows=rows,
        cols=cols,
        walls=walls,
        walls_used=walls_used,
        chance=chance,
        wall_count=wall_count,
        answers=answers,
        split=split,
        extras=extras,
        extra_names=tuple(largest_extras),
        shape=shape,
        key=key,
    )
