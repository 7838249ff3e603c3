"""The two readers side by side, for the tests and for scripts/fuzz."""

from fastbfs import InputError
from fastbfs.formats.segments import split
from fastbfs.problems import KINDS

SYNTAXES = [kind.SYNTAX for kind in KINDS.values()]


def items(data, *, fast, chunk=None, syntaxes=SYNTAXES):
    """Each puzzle's judge text, or its error."""
    step = chunk or max(len(data), 1)
    chunks = [data[at : at + step] for at in range(0, len(data), step)]
    batch_type = (lambda syntax: KINDS[syntax.name].batch_type) if fast else None
    found = [item for segment in split(chunks, syntaxes, batch_type, keep_going=True) for item in segment]
    return [f"error: {item}" if isinstance(item, InputError) else str(item) for item in found]


def check_agreement(data, chunk):
    slowly = items(data, fast=False)
    assert items(data, fast=True) == slowly
    assert items(data, fast=True, chunk=chunk) == slowly
    return slowly
