"""`stress --batch`: many puzzles in one run, which shows what a program carries over from one to the next."""

import contextlib
import random
import time

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.model.batch import Batch, join
from fastbfs.model.puzzle import Puzzle
from fastbfs.tools.generate import options_for
from fastbfs.tools.judge.trial import PASSED, Contestant, Trial, is_heavy

FIRST_RUN, GROWTH, MOST_CELLS = 1000, 8, 2**27  # runs grow, so that an early failure is found early
LONGEST_SIDE, DENSITIES, KINDS_OF_PUZZLE = 30, (0, 0.1, 0.15, 0.2, 0.25, 0.4), 32


class BatchStress:
    def __init__(
        self, contestant: Contestant, core: list[Puzzle], seed: int, seconds: float, count: int
    ) -> None:
        self._contestant, self._core, self._seconds, self._count = contestant, core, seconds, count
        self._rng, self._passed, self._longest = random.Random(seed), 0, len(core)

    def search(self) -> Trial | None:
        """The first failure in the core set, or in `count` more puzzles, or as many as `seconds` allow."""
        contestant, core = self._contestant, self._contestant.problem.kind.solving.batch_type(self._core)
        if (trial := contestant.try_on(core, 1 + sum(map(is_heavy, self._core)))).verdict != PASSED:
            return trial
        size, deadline = FIRST_RUN, time.monotonic() + self._seconds
        with Progress(self._count, " puzzles") as progress:
            while (size := min(size, self._count - self._passed)) > 0:
                if (trial := contestant.try_on(self._drawn(size))).verdict != PASSED:
                    return trial
                size = len(trial.puzzles)
                self._passed, self._longest = self._passed + size, max(self._longest, size)
                contestant.seconds_each = max(trial.run.seconds, 1e-6) / size
                progress.advance(size)
                affordable = (deadline - time.monotonic()) / contestant.seconds_each
                size = int(min(GROWTH * size, affordable)) if affordable >= FIRST_RUN else 0
        return None

    def summary(self) -> str:
        return (
            f"no failure found: all {len(self._core)} core cases passed, and {self._passed} random ones\n"
            f"covered: up to {self._longest} puzzles in one run\n"
        )

    def _drawn(self, count: int) -> Batch[Puzzle]:
        """Random puzzles, shuffled. Half of them have the largest size, which has the most states."""
        problem, kind, rng = self._contestant.problem, self._contestant.problem.kind, self._rng
        sides = range(problem.sides[0], min(problem.sides[-1], LONGEST_SIDE) + 1)
        count, parts = min(count, MOST_CELLS // sides[-1] ** 2), list[Batch[Puzzle]]()
        while len(parts) < KINDS_OF_PUZZLE:
            size = (sides[-1], sides[-1]) if len(parts) % 2 else (rng.choice(sides), rng.choice(sides))
            extras = tuple(rng.randint(most // 3, most) for most in problem.extras)
            share, walls = len(range(len(parts), count, KINDS_OF_PUZZLE)), rng.choice(DENSITIES)
            with contextlib.suppress(InputError):  # too small to hold the pieces
                options = options_for(size, extras, rng.getrandbits(62)) | {"walls": walls}
                parts.append(kind.generator.generate(share, **options))
        order = np.random.default_rng(rng.getrandbits(62)).permutation(count)
        return join(kind.solving.batch_type, parts)[order]
