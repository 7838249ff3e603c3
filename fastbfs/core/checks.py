"""Checks of the arguments that users pass. A wrong type is a TypeError, a wrong value an InputError."""

import re
from typing import Any, Literal

from fastbfs.core.errors import InputError

NO_LIMIT = 2**31 - 1  # more moves than any puzzle has states
JUDGE_LIMIT, JUDGE_SIDE = 10, 10  # the judge allows ten tilts, on boards of up to 10x10
# In place of a limit, for "auto". Given to a search, it means the limit that the boards carry. Carried by a
# board, it means the judge's limit if the judge could have set that board, and else none.
BY_SIZE = -1

Limit = int | Literal["auto"] | None


def check_int(name: str, value: object, least: int | None = 0, most: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = value.__index__()
    if least is not None and number < least:
        raise InputError(f"{name} must be {least} or more, not {number}")
    if most is not None and number > most:
        raise InputError(f"{name} must be {most:,} or less, not {number}")
    return int(number)


def check_count(count: float) -> int:
    """A count of puzzles, which may be written as `1e8`."""
    return check_int("count", int(count) if isinstance(count, float) and count.is_integer() else count)


def size_in(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,18})[xX]([0-9]{1,18})", text)):
        raise InputError(f"a size is ROWSxCOLUMNS, such as 10x10, not {text!r}")
    return int(match[1]), int(match[2])


def gpu_number(device: str) -> int | None:
    """The number of the GPU that `device` names, or None for the CPU."""
    if not isinstance(device, str):
        raise TypeError(f"device must be a str, such as 'cpu' or 'cuda', not {device!r}")
    if not (match := re.fullmatch(r"cpu|cuda(?::([0-9]{1,4}))?", device)):
        raise InputError(f"the device must be cpu, cuda or cuda:N, not {device!r}")
    return None if device == "cpu" else int(match[1] or 0)


def move_limit(limit: int | None) -> int:
    """`limit` as a number that kernels can compare with."""
    if type(limit) is int and 0 <= limit <= NO_LIMIT:
        return limit  # the usual case, without the cost of the calls below
    return NO_LIMIT if limit is None else min(check_int("limit", limit), NO_LIMIT)


def solving_limit(limit: Limit) -> int:
    """As `move_limit`, where "auto" is allowed too."""
    return BY_SIZE if isinstance(limit, str) and limit == "auto" else move_limit(limit)


def has_judges_limit(rows: Any, cols: Any) -> Any:
    """Whether the judge could have set a board of this size. It takes numpy arrays too."""
    return (rows <= JUDGE_SIDE) & (cols <= JUDGE_SIDE)


def limit_as_named(limit: int) -> Limit:
    """As a user would give it."""
    if limit == BY_SIZE:
        return "auto"
    return None if limit == NO_LIMIT else limit


def limit_in_words(limit: int) -> str:
    return {NO_LIMIT: "none", BY_SIZE: "auto"}.get(limit, str(limit))
