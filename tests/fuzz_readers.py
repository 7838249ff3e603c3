"""Any bytes give puzzles or InputError, and the same from either reader. Run by scripts/fuzz."""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["fastbfs"]):
    from fastbfs.formats import encodings, segments

from readers import check_agreement

from fastbfs import InputError, tilt, walk

# Kernels take even the shortest segment, and chunks are tiny from the first line on.
segments.SHORTEST_CLEAN_BYTES, segments.LONGEST_PAUSE, encodings.SAMPLE_BYTES = 1, 0, 16


def test_one_input(data):
    # Kernels stay clear of the end of the text, so each input is tried with room after it too.
    for text in (data, data + b"\n" + b"-" * 200):
        check_agreement(text, 1 + len(data) % 300)
    for kind in (tilt, walk):
        with contextlib.suppress(InputError):
            batch = kind.parse(data)
            assert len(kind.paths(batch)) == len(batch)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
