"""Counting the notes that the readers skip. A note may be a puzzle in a form that they do not know."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar


class Notes:
    """How many lines had a note on them, and where the first is."""

    def __init__(self) -> None:
        self.count, self.first_line, self.first_place = 0, 0, ""

    def __str__(self) -> str:
        lines, first = f"{self.count:,} line{'s' * (self.count > 1)}", f"line {self.first_line}"
        where = f"{first} of {self.first_place}" if self.first_place else first
        return f"skipped notes on {lines}, first on {where}; `solve --strict` refuses them"


_counting: ContextVar[Notes | None] = ContextVar("notes", default=None)


@contextlib.contextmanager
def counting_notes() -> Iterator[Notes]:
    """The notes that this thread skips within the block. A block round this one does not get them."""
    token = _counting.set(notes := Notes())
    try:
        yield notes
    finally:
        _counting.reset(token)


def skipped(place: str, first_line: int, count: int = 1) -> None:
    """Readers call this in the order of the lines. `place` is a file, or a row of one."""
    if notes := _counting.get():
        if not notes.count:
            notes.first_line, notes.first_place = first_line, place
        notes.count += count
