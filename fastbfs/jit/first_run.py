"""What happens when a kernel is not in the cache yet. A program may follow a plan of its own for that."""

import contextlib
from collections.abc import Iterator
from typing import Any


class FirstRun:
    """The default plan: every kernel is compiled at its first call, and nothing else is."""

    def before_compiling(self, kernel: Any) -> None:
        """The kernel is missing from the cache, and its caller is about to compile it."""

    def is_brief(self, puzzles: int) -> bool:
        """Whether a job that has had so many puzzles should do without its optional kernels."""
        return False


plan = FirstRun()


@contextlib.contextmanager
def following(own: FirstRun) -> Iterator[None]:
    global plan
    before = plan
    plan = own
    try:
        yield
    finally:
        plan = before
