"""The two readers side by side, for the tests and for scripts/fuzz."""

from fastbfs import InputError
from fastbfs.formats import encodings, scanner, segments, windows
from fastbfs.formats.notes import counting_notes
from fastbfs.problems import KINDS

SYNTAXES = [kind.SYNTAX for kind in KINDS.values()]
# Kernels take even the shortest passage, and chunks are tiny from the first byte.
EAGER = [
    (scanner, "SHORTEST_PASSAGE", 1),
    (scanner, "FIRST_REACH", 400),
    (segments, "LONGEST_PAUSE", 0),
    (encodings, "SAMPLE_BYTES", 64),
    (windows, "OVERLAP", 700),
]


def batch_type(syntax):
    return KINDS[syntax.name].batch_type


def items(data, *, fast, chunk=None, ahead=False, syntaxes=SYNTAXES, strict=False):
    """Each puzzle's judge text, or its error. With `ahead`, windows are scanned as `solve` does it."""
    step = chunk or max(len(data), 1)
    chunks = list(encodings.as_utf8(data[at : at + step] for at in range(0, len(data), step)))
    stream, scan_map = (
        (windows.overlapping_windows(chunks), map) if ahead else (windows.windows_of(chunks), None)
    )
    found = segments.split(stream, segments.Wanted(syntaxes, batch_type if fast else None, strict, scan_map))
    return [
        f"error: {item}" if isinstance(item, InputError) else str(item) for part in found for item in part
    ]


def check_agreement(data, chunk, syntaxes=SYNTAXES):
    """On the puzzles, the errors and the notes."""

    def read(**options):
        with counting_notes() as notes:
            return items(data, syntaxes=syntaxes, **options), notes.count, notes.first_line

    slowly = read(fast=False)
    assert read(fast=True) == slowly
    assert read(fast=True, chunk=chunk) == slowly
    assert read(fast=True, chunk=3 * chunk, ahead=True) == slowly
    return slowly[0]
