"""Any bytes give puzzles or InputError, and the same from either reader. Run by scripts/fuzz."""

import contextlib
import random
import sys

import atheris

# numba cannot compile instrumented code.
with atheris.instrument_imports(include=["fastbfs.formats"], exclude=["fastbfs.formats.fast.normalise"]):
    from readers import EAGER, check_agreement

from messy import messy_text

from fastbfs import InputError, tilt, walk

LOWER_CASE = b"3 5\n#####\n#orb#\n#####\n"

for setting in EAGER:
    setattr(*setting)


def test_one_input(data):
    # Kernels stay clear of the end of the text, so each input is tried among sound puzzles too.
    for text in (data, LOWER_CASE * 2 + data + b"\n" + LOWER_CASE * 30, messy_text(random.Random(data))):
        check_agreement(text, 1 + len(data) % 300 + len(text) // 20)
    for kind in (tilt, walk):
        with contextlib.suppress(InputError):
            batch = kind.parse(data)
            assert len(kind.paths(batch)) == len(batch)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
