"""Checks of the arguments that users pass. A wrong type is a TypeError, a wrong value an InputError."""

from fastbfs.core.errors import InputError

NO_LIMIT = 2**31 - 1  # more moves than any puzzle has states


def check_int(name: str, value: object, least: int | None = 0, most: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = value.__index__()
    if least is not None and number < least:
        raise InputError(f"{name} must be {least} or more, not {number}")
    if most is not None and number > most:
        raise InputError(f"{name} must be {most:,} or less, not {number}")
    return int(number)


def move_limit(limit: int | None) -> int:
    """`limit` as a number that kernels can compare with."""
    if type(limit) is int and 0 <= limit <= NO_LIMIT:
        return limit  # the usual case, without the cost of the calls below
    return NO_LIMIT if limit is None else min(check_int("limit", limit), NO_LIMIT)
