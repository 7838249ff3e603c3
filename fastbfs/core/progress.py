"""What someone at a terminal is told during long work. Silent until the command line turns it on."""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

QUIET_SECONDS = 1.0

_enabled = False
_announced: set[str] = set()


def enable() -> None:
    global _enabled
    _enabled = sys.stderr is not None and sys.stderr.isatty()


def announce(message: str) -> None:
    """Say `message`, once."""
    if _enabled and message not in _announced:
        _announced.add(message)
        print(f"fastbfs: {message}", file=sys.stderr, flush=True)


class Progress:
    """A bar that appears once the work has proved long, so that short work never imports tqdm."""

    def __init__(self, total: float | None, unit: str) -> None:
        self._total = total
        self._unit = unit
        self._done: float = 0
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: Any = None

    def advance(self, amount: float, note: str = "") -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(amount)
        elif _enabled and time.monotonic() > self._due:
            from tqdm import tqdm

            self._bar = tqdm(
                total=self._total, initial=self._done, unit=self._unit, unit_scale=True, leave=False
            )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
