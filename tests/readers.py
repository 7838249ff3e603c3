"""The two readers side by side, for the tests and for scripts/fuzz."""

from fastbfs.formats import encodings, scanner, segments, windows
from fastbfs.problems import KINDS

SYNTAXES = [kind.syntax for kind in KINDS.values()]
# Kernels take even the shortest passage, and chunks are tiny from the first byte.
EAGER = [
    (scanner, "SHORTEST_PASSAGE", 1),
    (scanner, "FIRST_REACH", 400),
    (segments, "LONGEST_PAUSE", 0),
    (windows, "OVERLAP", 700),
]


def items(data, *, fast, chunk=None, ahead=False, syntaxes=SYNTAXES, strict=False):
    """Each puzzle's judge text, or its error. With `ahead`, windows are scanned as `solve` does it."""
    step = chunk or max(len(data), 1)
    chunks = list(encodings.as_utf8(data[at : at + step] for at in range(0, len(data), step)))
    stream, scan_map = (
        (windows.overlapping_windows(chunks), map) if ahead else (windows.windows_of(chunks), None)
    )
    found = segments.split(stream, segments.Wanted(syntaxes, fast, strict, scan_map))
    texts = []
    for puzzles, error in found:
        texts += [*map(str, puzzles), f"error: {error}"] if error else map(str, puzzles)
    return texts


def check_agreement(data, chunk, syntaxes=SYNTAXES):
    """On the puzzles and the errors."""
    slowly = items(data, syntaxes=syntaxes, fast=False)
    assert items(data, syntaxes=syntaxes, fast=True) == slowly
    assert items(data, syntaxes=syntaxes, fast=True, chunk=chunk) == slowly
    assert items(data, syntaxes=syntaxes, fast=True, chunk=3 * chunk, ahead=True) == slowly
    return slowly
