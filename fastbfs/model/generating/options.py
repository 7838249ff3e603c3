"""The options of `generate` that both puzzles share, checked once."""

import math
import numbers
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Words
from fastbfs.model.generating.rng import CERTAIN, key_of
from fastbfs.model.syntax import Syntax

Answer: TypeAlias = int | range | tuple[int, ...] | list[int] | str | None

# Raise this when puzzles made with `answer` or `shape` change. Plain random ones must never change.
GENERATOR_VERSION = 1
LAST_INDEX = 2**63 - 1
UNSOLVABLE = -1
BY_CHANCE = -1  # in place of a number of walls
# The last digits of the layout fingerprints in each split.
SPLITS = {"train": range(8), "validation": range(8, 9), "test": range(9, 10)}


@dataclass(frozen=True)
class Answers:
    """The answers that puzzles are to have, in turn. Empty where any will do."""

    spans: tuple[range, ...] = ()

    def __len__(self) -> int:
        return sum(map(len, self.spans))

    def __contains__(self, answer: int) -> bool:
        return any(answer in span for span in self.spans)

    def __str__(self) -> str:
        """As a data set stores them."""
        return ",".join(f"{span[0]}..{span[-1]}" for span in self.spans)

    def largest(self) -> int:
        return max((span[-1] for span in self.spans), default=0)

    def at(self, indices: Words) -> Words:
        """They cycle by index, so that they come in equal numbers. 0 is any answer."""
        if not self.spans:
            return np.zeros_like(indices)
        ends, turns = np.cumsum([len(span) for span in self.spans]), indices % len(self)
        stops = np.array([span.stop for span in self.spans], np.int64)
        return (stops - ends)[np.searchsorted(ends, turns, side="right")] + turns


@dataclass(frozen=True)
class Request:
    count: int
    start: int
    rows: int
    cols: int
    chance: int  # of a wall, in 256ths
    wall_count: int  # or BY_CHANCE
    answers: Answers
    split: str | None
    key: int

    def unmet(self, answer: int, cause: str) -> InputError:
        wanted = {0: "", UNSOLVABLE: " with no solution"}.get(answer, f" with the answer {answer}")
        return InputError(f"cannot make a {self.rows}x{self.cols} puzzle{wanted}: {cause}")


def check_request(
    syntax: Syntax,
    count: int,
    size: tuple[int, int],
    walls: float,
    exact_walls: bool,
    answer: Answer,
    split: str | None,
    seed: int,
    start: int,
    others: tuple[int | str, ...] = (),
) -> Request:
    """`others` are the puzzle's own options. They go into the key, as does each option that is in use."""
    start = check_int("start", start, 0, LAST_INDEX)
    count = check_int("count", count, 0, LAST_INDEX - start)
    rows, cols = check_size(syntax, size)
    chance, answers = wall_chance(walls), check_answers(answer)
    if not isinstance(exact_walls, bool | np.bool_):
        raise TypeError(f"exact_walls must be True or False, not {exact_walls!r}")
    if split is not None and (not isinstance(split, str) or split not in SPLITS):
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    wall_count = exact_wall_count(syntax, rows, cols, walls) if exact_walls else BY_CHANCE
    density = f"exactly {wall_count}" if exact_walls else chance
    wanted = [number for span in answers.spans for number in (span.start, len(span))]
    seed = check_int("seed", seed, None)
    key = key_of(syntax.name, seed, rows, cols, density, *others, *wanted, *([split] if split else []))
    return Request(count, start, rows, cols, chance, wall_count, answers, split, key)


def inner_cells(syntax: Syntax, rows: int, cols: int) -> int:
    frame = 2 if syntax.border else 0
    return (rows - frame) * (cols - frame)


def exact_wall_count(syntax: Syntax, rows: int, cols: int, walls: float) -> int:
    cells = inner_cells(syntax, rows, cols)
    count = round(float(walls) * cells)
    if count > cells - len(syntax.pieces):
        pieces = ", ".join(syntax.pieces)
        raise InputError(f"exactly {count} walls in {cells} cells leave no room for {pieces}")
    return count


def rounded_walls(syntax: Syntax, rows: int, cols: int, walls: float, is_exact: bool) -> float:
    """The share or the chance of walls that the generator really uses."""
    if is_exact:
        return exact_wall_count(syntax, rows, cols, walls) / inner_cells(syntax, rows, cols)
    return wall_chance(walls) / CERTAIN


def check_size(syntax: Syntax, size: tuple[int, int]) -> tuple[int, int]:
    if isinstance(size, str) or not hasattr(size, "__len__") or len(size) != 2:
        raise InputError(f"size must be (rows, columns), not {size!r}")
    rows, cols = (check_int("each side", side, None) for side in size)
    syntax.check_header(rows, cols)
    if inner_cells(syntax, rows, cols) < len(syntax.pieces):
        raise InputError(f"a {syntax.noun} of {rows}x{cols} is too small to hold {', '.join(syntax.pieces)}")
    return rows, cols


def wall_chance(walls: object) -> int:
    if isinstance(walls, bool) or not isinstance(walls, numbers.Real):
        raise TypeError(f"walls must be a number from 0 to 1, not {walls!r}")
    if not 0 <= float(walls) <= 1:
        raise InputError(f"walls is a chance from 0 to 1, not {walls}")
    return math.floor(float(walls) * CERTAIN + 0.5)


def check_answers(answer: Answer) -> Answers:
    """A number, a range, both ends as `(8, 12)` or `"8..12"`, or a list of those such as `"5,10,20..22"`."""
    if answer is None:
        return Answers()
    is_list = isinstance(answer, list) or (isinstance(answer, np.ndarray) and answer.ndim)
    parts: Any = [answer]
    if isinstance(answer, str):
        parts = answer.split(",")
    elif is_list or (isinstance(answer, tuple) and len(answer) != 2):
        parts = answer
    spans: list[range] = []
    for span in map(_span_of, parts):
        if spans and spans[-1].stop == span.start:  # so that "1,2,3" makes the puzzles of "1..3"
            span = range(spans.pop().start, span.stop)
        spans.append(span)
    if not spans:
        raise InputError("the list of answers is empty")
    return Answers(tuple(spans))


def _span_of(answer: object) -> range:
    ends = (answer, answer)
    if isinstance(answer, str):
        if not (match := re.fullmatch(r"(-?[0-9]{1,18})(?:\.\.(-?[0-9]{1,18}))?", answer.strip())):
            forms = "a number, a range such as 8..12, a list such as 5,10,20, or -1"
            raise InputError(f"answer must be {forms}, not {answer!r}")
        ends = int(match[1]), int(match[2] or match[1])
    elif isinstance(answer, range):
        if answer.step != 1:
            raise InputError("a range of answers must go in steps of 1")
        ends = answer.start, answer.stop - 1
    elif isinstance(answer, tuple) and len(answer) == 2:
        ends = answer
    first, last = (check_int("answer", end, None, NO_LIMIT - 1) for end in ends)
    if (first, last) != (UNSOLVABLE, UNSOLVABLE) and not 1 <= first <= last:
        given = first if first == last else f"{first}..{last}"
        raise InputError(f"answer must be -1, or 1 or more, or a rising range from 1 up, not {given}")
    return range(first, last + 1)
