"""The options of `generate`, and the check of each."""

import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypedDict

import numpy as np

from fastbfs.core.checks import NO_LIMIT, check_int, size_in
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Bytes, Words
from fastbfs.model.generating.rng import CERTAIN
from fastbfs.model.syntax import Syntax

Answer: TypeAlias = int | range | tuple[int, ...] | list[int] | str | None

# Raise this when puzzles made with `answer` or `shape` change. Plain random ones must never change.
GENERATOR_VERSION = 1
LAST_INDEX = 2**63 - 1
UNSOLVABLE = -1
BY_CHANCE = -1  # in place of a number of walls
# The last digits of the layout fingerprints in each split.
SPLITS = {"train": range(8), "validation": range(8, 9), "test": range(9, 10)}


class Options(TypedDict, total=False):
    """As a user gives them. docs/generating.md says what they mean."""

    size: tuple[int, int] | str
    k: int
    walls: float
    exact_walls: bool
    shape: str
    answer: Answer
    split: str | None
    seed: int
    start: int


@dataclass(frozen=True)
class Answers:
    """Some answers: those that puzzles are to have in turn, or those that are looked for."""

    spans: tuple[range, ...] = ()

    def __len__(self) -> int:
        return sum(map(len, self.spans))

    def __contains__(self, answer: int) -> bool:
        return any(answer in span for span in self.spans)

    def __str__(self) -> str:
        """As a data set stores them."""
        return ",".join(f"{span[0]}..{'' if span.stop == NO_LIMIT else span[-1]}" for span in self.spans)

    def flags(self, length: int) -> Bytes:
        """`flags[answer + 1]` is 1 for each of these answers."""
        flags = np.zeros(length, np.int8)
        for span in self.spans:
            flags[span.start + 1 : span.stop + 1] = 1
        return flags

    def largest(self) -> int:
        return max((span[-1] for span in self.spans), default=0)

    def at(self, indices: Words) -> Words:
        """They cycle by index, so that they come in equal numbers. 0 is any answer."""
        if not self.spans:
            return np.zeros_like(indices)
        ends = np.cumsum([len(span) for span in self.spans])
        turns = indices % len(self)
        stops = np.array([span.stop for span in self.spans], np.int64)
        return (stops - ends)[np.searchsorted(ends, turns, side="right")] + turns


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


def check_size(syntax: Syntax, size: tuple[int, int] | str) -> tuple[int, int]:
    if isinstance(size, str):
        size = size_in(size)
    if not hasattr(size, "__len__") or len(size) != 2:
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
    spans = _spans_in(answer, "answer")
    if any(span.stop == NO_LIMIT for span in spans):
        raise InputError("a range of answers to make must have an end")
    return _joined(spans, lambda last, span: last.stop == span.start)  # "1,2,3" makes the puzzles of "1..3"


def check_kept(keep: Answer) -> Answers:
    """As `check_answers`, but the order does not matter, and a range may have no end, as in `"25.."`."""
    spans = sorted(_spans_in(keep, "keep"), key=lambda span: span.start)
    return _joined(spans, lambda last, span: last.stop >= span.start)


def _joined(spans: list[range], are_one: Callable[[range, range], bool]) -> Answers:
    joined: list[range] = []
    for span in spans:
        if joined and are_one(joined[-1], span):
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, span.stop))
        else:
            joined.append(span)
    return Answers(tuple(joined))


def _spans_in(answers: Answer, name: str) -> list[range]:
    is_list = isinstance(answers, list) or (isinstance(answers, np.ndarray) and answers.ndim)
    parts: Any = [answers]
    if isinstance(answers, str):
        parts = answers.split(",")
    elif is_list or (isinstance(answers, tuple) and len(answers) != 2):
        parts = answers
    if not len(parts):
        raise InputError("the list of answers is empty")
    return [_span_of(part, name) for part in parts]


def _span_of(answer: object, name: str) -> range:
    ends = (answer, answer)
    if isinstance(answer, str):
        if not (match := re.fullmatch(r"(-?[0-9]{1,18})(\.\.(-?[0-9]{1,18})?)?", answer.strip())):
            forms = "a number, a range such as 8..12, a list such as 5,10,20, or -1"
            raise InputError(f"{name} must be {forms}, not {answer!r}")
        start, dots, stop = match.groups()
        ends = int(start), int(stop or NO_LIMIT - 1) if dots else int(start)
    elif isinstance(answer, range):
        if answer.step != 1:
            raise InputError("a range of answers must go in steps of 1")
        ends = answer.start, answer.stop - 1
    elif isinstance(answer, tuple) and len(answer) == 2:
        ends = answer
    first, last = (check_int(name, end, None, NO_LIMIT - 1) for end in ends)
    if (first, last) != (UNSOLVABLE, UNSOLVABLE) and not 1 <= first <= last:
        given = first if first == last else f"{first}..{last}".removesuffix(str(NO_LIMIT - 1))
        raise InputError(f"{name} must be -1, or 1 or more, or a rising range from 1 up, not {given}")
    return range(first, last + 1)
