"""Cutting work of unknown cost into ranges of indices. The ranges grow while they take little time."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

FIRST_SIZE, MOST_GROWTH = 4, 32


class Pace:
    def __init__(self, largest: int, seconds: float, first: int = 0) -> None:
        self._size, self._largest, self._seconds = min(max(first, FIRST_SIZE), largest), largest, seconds

    def ranges(self, whole: range) -> Iterator[range]:
        while part := whole[: self._size]:
            whole = whole[len(part) :]
            yield part

    def note(self, part: range, seconds: float) -> None:
        affordable = int(len(part) * min(self._seconds / max(seconds, 1e-9), MOST_GROWTH))
        self._size = min(max(self._size, affordable), self._largest)


def timed(work: Callable[..., T], *args: Any, **options: Any) -> tuple[T, float]:
    """The result, and the seconds that it took."""
    began = time.perf_counter()
    return work(*args, **options), time.perf_counter() - began
