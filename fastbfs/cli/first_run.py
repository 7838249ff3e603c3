"""How a command shortens its first run. Unlike a library, it does one job and may start processes of its own.

Idle cores compile kernels ahead of their first call, and a *brief* job leaves out those that only save time.
"""

from __future__ import annotations

import contextlib
import os
import threading
from typing import TYPE_CHECKING, Any

from fastbfs.core.forks import no_fork
from fastbfs.jit.first_run import FirstRun

if TYPE_CHECKING:
    from fastbfs.solving.compile import Helpers

BRIEF_JOB = 2**20  # puzzles


class WithHelpers(FirstRun, contextlib.ExitStack):
    """`expected` is how many puzzles the command will search, as far as it knows."""

    def __init__(self, expected: float) -> None:
        super().__init__()
        self._expected = expected
        self._helpers: Helpers | None = None
        self._process = os.getpid()
        self._lock = threading.Lock()

    def before_compiling(self, kernel: Any) -> None:
        is_a_forked_worker = os.getpid() != self._process
        if not is_a_forked_worker:
            self._started_helpers().before_compiling(kernel)

    def is_brief(self, puzzles: int) -> bool:
        return self._expected > 0 and max(self._expected, puzzles) <= BRIEF_JOB

    def _started_helpers(self) -> Helpers:
        with self._lock:
            if self._helpers is None:
                with no_fork():
                    from fastbfs.solving.compile import Helpers

                self._helpers = self.enter_context(Helpers(will_search=self._expected > 0))
            return self._helpers
