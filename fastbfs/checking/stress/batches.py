"""`stress --batch`: many puzzles in one run, which shows what a program carries over from one to the next."""

import contextlib
import random
import time

import numpy as np

from fastbfs.checking.judge.trial import PASSED, Contestant, Trial, is_heavy
from fastbfs.checking.stress.core import HeavyCases
from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.model.batch import Batch, join
from fastbfs.model.puzzle import Puzzle
from fastbfs.solving.generate import options_for

BEFORE_A_HEAVY_CASE = 8  # small ones in its run
FIRST_RUN, GROWTH = 1000, 8  # runs grow, so that an early failure is found early
MOST_CELLS = 2**27  # in one run
LONGEST_SIDE = 30
DENSITIES = (0, 0.1, 0.15, 0.2, 0.25, 0.4)
KINDS_OF_PUZZLE = 32


class BatchStress:
    def __init__(
        self, contestant: Contestant, core: list[Puzzle], seed: int, seconds: float, count: int
    ) -> None:
        self._contestant = contestant
        self._seconds = seconds
        self._count = count
        self._small = contestant.problem.kind.solving.batch_type(case for case in core if not is_heavy(case))
        self._heavy = HeavyCases(contestant, core)
        self._core = set(core)
        self._core_passed = 0
        self._rng = random.Random(seed)
        self._passed = 0
        self._longest = len(self._small)

    def search(self) -> Trial | None:
        """The first failure: in the small core cases, in random puzzles, or in the heavy core cases."""
        trial = self._contestant.try_on(self._small)
        if trial.verdict != PASSED:
            return trial
        self._core_passed = len(self._small)
        return self._among_random_puzzles() or self._among_heavy_cases()

    def left_out(self) -> str | None:
        return self._heavy.left_out(len(self._small) + self._passed)

    def _among_heavy_cases(self) -> Trial | None:
        for case in self._heavy.cases:
            trial = self._contestant.try_alone(case, before=self._small[:BEFORE_A_HEAVY_CASE])
            self._heavy.note(trial)
            if trial.verdict != PASSED:
                return trial
            self._core_passed += case in self._core
            if self._heavy.are_left_out:
                break
        return None

    def _among_random_puzzles(self) -> Trial | None:
        """In `count` of them, or in as many as `seconds` allow."""
        contestant = self._contestant
        size = FIRST_RUN
        deadline = time.monotonic() + self._seconds
        with Progress(self._count, " puzzles") as progress:
            while (size := min(size, self._count - self._passed)) > 0:
                if (trial := contestant.try_on(self._drawn(size))).verdict != PASSED:
                    return trial
                size = len(trial.puzzles)
                self._passed = self._passed + size
                self._longest = max(self._longest, size)
                contestant.seconds_each = max(trial.run.seconds, 1e-6) / size
                progress.advance(size)
                affordable = (deadline - time.monotonic()) / contestant.seconds_each
                size = int(min(GROWTH * size, affordable)) if affordable >= FIRST_RUN else 0
        return None

    def summary(self) -> str:
        passed = self._core_passed
        core = len(self._core)
        share = f"all {core}" if passed == core else f"{passed} of {core}"
        lines = [
            f"no failure found: {share} core cases passed, and {self._passed} random ones",
            f"covered: up to {self._longest} puzzles in one run",
            self.left_out(),
        ]
        return "".join(f"{line}\n" for line in lines if line)

    def _drawn(self, count: int) -> Batch[Puzzle]:
        """Random puzzles, shuffled. Half of them have the largest size, which has the most states."""
        problem = self._contestant.problem
        kind = self._contestant.problem.kind
        rng = self._rng
        sides = range(problem.sides[0], min(problem.sides[-1], LONGEST_SIDE) + 1)
        count = min(count, MOST_CELLS // sides[-1] ** 2)
        parts = list[Batch[Puzzle]]()
        while len(parts) < KINDS_OF_PUZZLE:
            size = (sides[-1], sides[-1]) if len(parts) % 2 else (rng.choice(sides), rng.choice(sides))
            extras = tuple(rng.randint(most // 3, most) for most in problem.extras)
            share = len(range(len(parts), count, KINDS_OF_PUZZLE))
            walls = rng.choice(DENSITIES)
            with contextlib.suppress(InputError):  # too small to hold the pieces
                options = options_for(kind.syntax, size, extras, rng.getrandbits(62)) | {"walls": walls}
                parts.append(kind.generator.generate(share, **options))
        order = np.random.default_rng(rng.getrandbits(62)).permutation(count)
        return join(kind.solving.batch_type, parts)[order]
