"""How a command shortens its first run. Unlike a library, it does one job and may start processes of its own.

Idle cores compile kernels ahead of their first call, and a *brief* job leaves out those that only save time.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

BRIEF_JOB = 2**20  # puzzles


class _Command(contextlib.ExitStack):
    def __init__(self, make_helpers: Callable[[], Any]) -> None:
        super().__init__()
        self.will_search = self.may_be_brief = False
        self._make_helpers, self._helpers = make_helpers, None
        self._process, self._lock = os.getpid(), threading.Lock()

    def before_compiling(self, kernel: object) -> None:
        if os.getpid() == self._process:  # not in a worker that was forked
            with self._lock:
                helpers = self._helpers = self._helpers or self.enter_context(self._make_helpers())
            helpers.before_compiling(kernel, self.will_search)


_command: _Command | None = None


@contextlib.contextmanager
def one_command(make_helpers: Callable[[], Any]) -> Iterator[None]:
    """The helpers (tools/compile.py) are made when the first kernel is missing from the cache."""
    global _command
    try:
        with _Command(make_helpers) as _command:
            yield
    finally:
        _command = None


def expect_searches(*, is_long: bool) -> None:
    """A job that is not known to be long counts as brief until it has had BRIEF_JOB puzzles."""
    if _command:
        _command.will_search, _command.may_be_brief = True, not is_long


def is_brief(puzzles: int) -> bool:
    return _command is not None and _command.may_be_brief and puzzles <= BRIEF_JOB


def before_compiling(kernel: object) -> None:
    if command := _command:
        command.before_compiling(kernel)
