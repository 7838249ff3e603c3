"""How long work takes, and what someone at a terminal is told of that. Only the command line tells."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from fastbfs.core.lazy import load

T = TypeVar("T")

QUIET_SECONDS = 1.0
SECONDS = "s"  # the unit for work that runs until its time is up

_enabled = _insists = False
_announced: set[str] = set()


def enable() -> None:
    global _enabled
    _enabled = sys.stderr is not None and sys.stderr.isatty()


def silence() -> None:
    global _enabled, _insists
    _enabled = _insists = False


def insist() -> None:
    """Make announcements even if standard error is not a terminal, as in an editor's output pane."""
    global _insists
    _insists = sys.stderr is not None


def understands_colour() -> bool:
    """Whether standard output is a terminal that takes ANSI codes. A Windows console is switched to them."""
    is_unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if is_unwanted or not (sys.stdout and sys.stdout.isatty()):
        return False
    return os.name != "nt" or bool(load("colorama.winterm").enable_vt_processing(sys.stdout.fileno()))


def announce(message: str) -> None:
    """Say `message`, once."""
    if (_enabled or _insists) and message not in _announced:
        _announced.add(message)
        print(f"fastbfs: {message}", file=sys.stderr, flush=True)


def timed(work: Callable[..., T], *args: Any, **options: Any) -> tuple[T, float]:
    """The result, and the seconds that it took."""
    began = time.perf_counter()
    result = work(*args, **options)
    return result, time.perf_counter() - began


class Progress:
    """A bar that appears once the work has proved long. `tqdm(delay=)` would take 40 ms to import."""

    def __init__(self, total: float | None, unit: str) -> None:
        self._total = total
        self._unit = unit
        self._done: float = 0
        self._first_tick = 0.0
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: Any = None

    def advance(self, amount: float, note: str = "") -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(min(amount, self._total - self._bar.n) if self._total else amount)
        elif _enabled and time.monotonic() > self._due:
            self._bar = self._open_bar()

    def tick(self, note: str) -> None:
        """For work in SECONDS: advance to the time since the first tick, which leaves out any compiling."""
        self._first_tick = self._first_tick or time.monotonic()
        self.advance(time.monotonic() - self._first_tick - self._done, note)

    def _open_bar(self) -> Any:
        from tqdm import tqdm

        # A terminal may give its size as 0, and tqdm would then draw nothing.
        width, height = os.get_terminal_size(sys.stderr.fileno())
        layout = "{percentage:3.0f}%|{bar}| {remaining} left{postfix}" if self._unit == SECONDS else None
        return tqdm(
            total=self._total,
            initial=min(self._done, self._total or self._done),
            unit=self._unit,
            unit_scale=True,
            leave=False,
            bar_format=layout,
            ncols=(width or 80) - 1,
            nrows=height or 24,
        )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
