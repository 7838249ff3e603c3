"""A command does one job and ends. So for a brief job, it compiles no kernel that would only save time."""

import contextlib
from collections.abc import Iterator

BRIEF_JOB = 2**20  # puzzles

_most_puzzles = -1


@contextlib.contextmanager
def as_one_command() -> Iterator[None]:
    global _most_puzzles
    _most_puzzles = BRIEF_JOB
    try:
        yield
    finally:
        _most_puzzles = -1


def is_brief(puzzles: int) -> bool:
    return puzzles <= _most_puzzles
