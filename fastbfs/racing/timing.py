"""The one way in which this project times things: in alternating rounds, by the median."""

import math
import statistics
import time
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from fastbfs.core.progress import timed
from fastbfs.jit.ranges import even_ranges, run_ranges

T = TypeVar("T")

ROUNDS = 5
NOISY = 0.15  # a spread past this gets a warning
SHORTEST_ROUND = 0.03  # seconds
GAUGE_TEXT = str(list(range(4000))).encode()


class Samples(NamedTuple):
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        """Half the range, as a share of the median."""
        return (max(self.values) - min(self.values)) / 2 / self.median

    def rounded(self, number: float) -> str:
        """A figure that comes from these samples, with only as many digits as their spread allows."""
        return rounded(number, 3 if self.spread < 0.02 and len(self.values) > 2 else 2)


def rounded(number: float, digits: int = 3) -> str:
    places = digits - 1 - math.floor(math.log10(number)) if number > 0 else 0
    return f"{round(number, places):,.{max(places, 0)}f}"


def fixed_work(threads: int) -> None:
    """Work that is the same in every release. Its time shows how much of the machine we are getting."""
    run_ranges(lambda *_: zlib.compress(GAUGE_TEXT), even_ranges(8 * threads, 1), threads)


def timer(work: Callable[..., object], *args: Any, seconds: float = SHORTEST_ROUND) -> Callable[[], float]:
    """Warm up, and give a function that times one call, averaged over about that many seconds."""
    work(*args)
    calls = math.ceil(seconds / max(timed(work, *args)[1], 1e-6))
    return lambda: sum(timed(work, *args)[1] for _ in range(calls)) / calls


def alternate(*runs: Callable[[], T], rounds: int = ROUNDS, deadline: float = math.inf) -> list[list[T]]:
    """The results of each. Every other round goes backward, so that a drift in speed favours none.

    After three rounds, it stops if most of the next round would come after the `deadline`.
    """
    results: list[list[T]] = [[] for _ in runs]
    began = time.monotonic()
    for number in range(rounds):
        if number >= 3:
            now = time.monotonic()
            half_a_round = (now - began) / number / 2
            if now + half_a_round > deadline:
                break
        turns = list(zip(runs, results, strict=True))
        for run, own in reversed(turns) if number % 2 else turns:
            own.append(run())
    return results


def race(*timers: Callable[[], float], rounds: int = ROUNDS) -> list[Samples]:
    return list(map(Samples, alternate(*timers, rounds=rounds)))
