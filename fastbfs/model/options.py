"""The options of `generate` that both puzzles share, checked once."""

import math
import numbers
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from fastbfs.core.checks import NO_LIMIT, check_int
from fastbfs.core.errors import InputError
from fastbfs.jit.inline import inline
from fastbfs.model.rng import CERTAIN, key_of
from fastbfs.model.syntax import Syntax

Answer: TypeAlias = int | range | tuple[int, int] | str | None

# Raise this when puzzles made with `answer` or `shape` change. Plain random ones never may.
GENERATOR_VERSION = 1
LAST_INDEX = 2**63 - 1
UNSOLVABLE = -1


@dataclass(frozen=True)
class Request:
    count: int
    start: int
    rows: int
    cols: int
    chance: int  # of a wall, in 256ths
    answers: range  # empty where any will do
    key: int

    def unmet(self, answer: int, cause: str) -> InputError:
        wanted = "no solution" if answer == UNSOLVABLE else f"the answer {answer}"
        return InputError(f"cannot make a {self.rows}x{self.cols} puzzle with {wanted}: {cause}")


def check_request(
    syntax: Syntax,
    count: int,
    size: Any,
    walls: float,
    answer: Answer,
    seed: int,
    start: int,
    *others: int | str,
) -> Request:
    """`others` are the puzzle's own options, which go into the key with the rest."""
    start = check_int("start", start, 0, LAST_INDEX)
    count = check_int("count", count, 0, LAST_INDEX - start)
    rows, cols = check_size(syntax, size)
    chance, answers = wall_chance(walls), answer_range(answer)
    wanted = (answers.start, len(answers)) if answers else ()
    key = key_of(syntax.name, check_int("seed", seed, None), rows, cols, chance, *others, *wanted)
    return Request(count, start, rows, cols, chance, answers, key)


def check_size(syntax: Syntax, size: Any) -> tuple[int, int]:
    if isinstance(size, str) or not hasattr(size, "__len__") or len(size) != 2:
        raise InputError(f"size must be (rows, columns), not {size!r}")
    rows, cols = (check_int("each side", side, None) for side in size)
    syntax.check_header(rows, cols)
    frame = 2 if syntax.border else 0
    if (rows - frame) * (cols - frame) < len(syntax.pieces):
        raise InputError(f"a {syntax.noun} of {rows}x{cols} is too small to hold {', '.join(syntax.pieces)}")
    return rows, cols


def wall_chance(walls: Any) -> int:
    if isinstance(walls, bool) or not isinstance(walls, numbers.Real):
        raise TypeError(f"walls must be a number from 0 to 1, not {walls!r}")
    if not 0 <= float(walls) <= 1:
        raise InputError(f"walls is a chance from 0 to 1, not {walls}")
    return math.floor(float(walls) * CERTAIN + 0.5)


def answer_range(answer: Answer) -> range:
    """A number, a range, or both ends as `(8, 12)` or `"8..12"`."""
    if answer is None:
        return range(0)
    ends: Any = (answer, answer)
    if isinstance(answer, str):
        if not (match := re.fullmatch(r"(-?[0-9]{1,18})(?:\.\.(-?[0-9]{1,18}))?", answer.strip())):
            raise InputError(f"answer must be a number, a range such as 8..12, or -1, not {answer!r}")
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


@inline
def answer_for(index: int, first_answer: int, answer_count: int) -> int:
    """A range cycles by index, so that its answers come in equal numbers."""
    return first_answer + index % answer_count
