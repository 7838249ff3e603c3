"""The *settings* of a sweep: every combination of the values of some options."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, cast

from fastbfs.core.checks import size_in
from fastbfs.core.errors import InputError
from fastbfs.model.generating.options import Options
from fastbfs.model.generating.request import Request
from fastbfs.problems import KINDS

Over = Mapping[str, Iterable[Any] | str]

MOST_SETTINGS = 10_000
NUMBER = r"([0-9]{0,18}\.?[0-9]{1,18})"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?")


def _size(word: str) -> tuple[int, int]:
    return size_in(word if "x" in word.lower() else f"{word}x{word}")


READERS = {"size": _size, "walls": float, "k": int, "shape": str}


def settings_of(options: Options, over: Over) -> list[Options]:
    """The last name changes fastest."""
    values = {name: _values_of(name, given) for name, given in over.items()}
    if twice := [name for name in values if name in options]:
        raise InputError(f"{twice[0]} is given twice: as an option, and in the sweep")
    if math.prod(map(len, values.values())) > MOST_SETTINGS:
        raise InputError(f"the sweep is past the limit of {MOST_SETTINGS:,} settings")
    combinations = (dict(zip(values, one, strict=True)) for one in itertools.product(*values.values()))
    return [options | cast(Options, combination) for combination in combinations]


def spelled(value: object) -> str:
    """An option's value as its flag takes it."""
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")


def flags_of(request: Request, left_out: Iterable[str]) -> list[str]:
    """The flags for its options that are not at their default."""
    words = []
    for name, value in KINDS[request.puzzle].generator.unusual(request).items():
        if name not in left_out:
            words.append(f"--{name.replace('_', '-')}")
            if value is not True:  # a switch has no value
                words.append(spelled(value))
    return words


def _values_of(name: str, given: Iterable[Any] | str) -> list[object]:
    if name not in READERS:
        raise InputError(f"a sweep is NAME=VALUES, where NAME is one of {', '.join(READERS)}, not {name!r}")
    items = given.split(",") if isinstance(given, str) else given
    each = (value for item in items for value in _values_in(name, item))
    if not (values := list(itertools.islice(each, MOST_SETTINGS + 1))):
        raise InputError(f"the sweep has no value for {name}")
    return values


def _values_in(name: str, item: object) -> Iterator[object]:
    is_side = name == "size" and isinstance(item, int)
    if not isinstance(item, str) and not is_side:
        yield item
        return
    for word in _words_in(str(item).strip()):
        try:
            yield READERS[name](word)
        except ValueError:
            raise InputError(f"{name} cannot be {word!r}") from None


def _words_in(text: str) -> Iterable[str]:
    """A range is counted in decimals, so that `0..0.3:0.1` ends with exactly 0.3."""
    if not (match := RANGE.fullmatch(text)):
        return [text]
    first, last, step = map(Decimal, match.groups("1"))
    is_step_too_long = first < last < first + step
    if not step or first > last or is_step_too_long:
        raise InputError(f"the range {text!r} must rise, by a step that fits in it, as in 0..0.4:0.1")
    return (f"{first + step * number:f}" for number in range(int((last - first) / step) + 1))
