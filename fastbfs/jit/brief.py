"""How a command shortens its first run. It does one job and ends, and may start processes of its own."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

BRIEF_JOB = 2**20  # puzzles

_most_puzzles = -1
before_compiling: list[Callable[[Any], None]] = []  # the last is told of each kernel that is not cached


@contextlib.contextmanager
def as_one_command(is_long: bool) -> Iterator[None]:
    """Within the block, a brief job compiles no kernel that would only save time.

    One that is not known to be long counts as brief until it has had BRIEF_JOB puzzles.
    """
    global _most_puzzles
    _most_puzzles = -1 if is_long else BRIEF_JOB
    try:
        yield
    finally:
        _most_puzzles = -1


def is_brief(puzzles: int) -> bool:
    return puzzles <= _most_puzzles
