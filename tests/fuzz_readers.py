"""Any bytes give puzzles or InputError, and the same from either reader. Run by scripts/fuzz."""

import contextlib
import inspect
import random
import sys

import atheris
from messy import messy_text
from readers import EAGER, check_agreement

from fastbfs import InputError, tilt, walk
from fastbfs.formats import cursor, encodings, segments
from fastbfs.formats.text import ahead, pieces, reader, signs, skipped, spelling, strict

LOWER_CASE = b"3 5\n#####\n#orb#\n#####\n"

for setting in EAGER:
    setattr(*setting)


def instrument(module):
    """Function by function, because numba cannot compile what atheris has instrumented."""
    own = [value for value in vars(module).values() if getattr(value, "__module__", None) == module.__name__]
    for value in own:
        for function in vars(value).values() if inspect.isclass(value) else [inspect.unwrap(value)]:
            if inspect.isfunction(function):
                atheris.instrument_func(function)


def test_one_input(data):
    # Kernels stay clear of the end of the text, so each input is tried among sound puzzles too.
    for text in (data, LOWER_CASE * 2 + data + b"\n" + LOWER_CASE * 30, messy_text(random.Random(data))):
        check_agreement(text, 1 + len(data) % 300 + len(text) // 20)
    for kind in (tilt, walk):
        with contextlib.suppress(InputError):
            batch = kind.parse(data)
            assert len(kind.paths(batch)) == len(batch)


if __name__ == "__main__":
    for module in (ahead, cursor, encodings, pieces, reader, segments, signs, skipped, spelling, strict):
        instrument(module)
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
