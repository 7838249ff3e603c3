"""`stress --batch`: many puzzles in one run, which shows what a program carries from one puzzle to the next.

A failure is a *sequence*: puzzles on the last of which the program fails.
"""

import contextlib
import math
import random
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.model.batch import Batch, inner, join
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import Problem
from fastbfs.tools.judge import process, shrink
from fastbfs.tools.judge.claims import Claims, are_wrong
from fastbfs.tools.judge.diagnosis import diagnose
from fastbfs.tools.judge.stress import (
    DIAGNOSIS_SECONDS,
    SHRINK_SECONDS,
    core_cases,
    is_heavy,
    seconds_for_a_case,
)
from fastbfs.tools.judge.trial import NO_VERDICT, PASSED, WRONG, Trial, ending_of
from fastbfs.tools.judge.verdict import LONGEST_OUTPUT, Unreadable, WrongAnswer, judge_claim

FIRST_RUN, GROWTH, MOST_CELLS = 1000, 8, 2**27  # runs grow, so that an early failure is found early
LONGEST_SIDE, DENSITIES, KINDS_OF_PUZZLE = 30, (0, 0.1, 0.15, 0.2, 0.25, 0.4), 32
OUTPUT_BYTES_A_PUZZLE, SLOWDOWN = 64, 10
MOST_VAIN_CUTS = 16  # then a long sequence is left as it is: its length is the likely cause


class Outcome(NamedTuple):
    sequence: Batch[Puzzle]
    trial: Trial  # its puzzle is the last of the sequence


class BatchStress:
    def __init__(
        self,
        problem: Problem,
        command: Sequence[str],
        count_first: bool,
        limits: tuple[float | None, int | None],
        seed: int,
    ) -> None:
        """`limits` are the seconds and the megabytes for a case."""
        self._problem, self._command, self._count_first = problem, command, count_first
        self._limits = process.Limits(
            limits[0] or seconds_for_a_case(problem), limits[1], math.inf, threading.Event()
        )
        self._rng, self._seconds_each = random.Random(seed), problem.seconds / 1000
        self.core = core_cases(problem)
        self.passed = self.longest = 0

    def search(self, count: int, seconds: float) -> Outcome | None:
        """The first failure in the core set, or in `count` more puzzles, or as many as `seconds` allow."""
        heavy = sum(map(is_heavy, self.core))
        if (outcome := self._run(self._batch(self.core), math.inf, 1 + heavy)).trial.verdict != PASSED:
            return outcome
        size, deadline = FIRST_RUN, time.monotonic() + seconds
        with Progress(count, " puzzles") as progress:
            while (size := min(size, count - self.passed)) > 0:
                puzzles = self._drawn(size)
                if (outcome := self._run(puzzles, math.inf)).trial.verdict != PASSED:
                    return outcome
                self.passed, self.longest = self.passed + len(puzzles), max(self.longest, len(puzzles))
                self._seconds_each = outcome.trial.run.seconds / len(puzzles)
                progress.advance(len(puzzles))
                affordable = (deadline - time.monotonic()) / self._seconds_each
                size = int(min(GROWTH * len(puzzles), affordable)) if affordable >= FIRST_RUN else 0
        return None

    def shrink(self, failure: Outcome) -> tuple[Outcome, bool]:
        """First the sequence, and then its last puzzle. Returns whether there was time to finish, too."""
        best, deadline = failure, time.monotonic() + SHRINK_SECONDS

        def fails(sequence: Batch[Puzzle], only_at_the_end: bool = False) -> bool:
            nonlocal best
            outcome = self._run(sequence, deadline)
            if outcome.trial.verdict == NO_VERDICT:
                raise shrink.OutOfTime
            if not outcome.trial.fails_like(failure.trial) or (
                only_at_the_end and len(outcome.sequence) < len(sequence)
            ):
                return False
            best = outcome
            return True

        def first_failing(candidates: Sequence[Puzzle]) -> int | None:
            sequence = join(type(best.sequence), [best.sequence[:-1], self._batch(candidates)])
            return 0 if fails(sequence, only_at_the_end=True) else None

        try:
            passing = 0 if failure.trial.verdict != WRONG else len(best.sequence) - 1
            while passing + 1 < len(best.sequence):  # a crash does not say on which puzzle
                if not fails(best.sequence[: (middle := (passing + len(best.sequence)) // 2)]):
                    passing = middle
            length, vain = len(best.sequence) - 1, 0
            while length and (vain < MOST_VAIN_CUTS or len(best.sequence) < FIRST_RUN):
                start = 0
                while start < (last := len(best.sequence) - 1):
                    if fails(
                        best.sequence[np.delete(np.arange(last + 1), slice(start, min(start + length, last)))]
                    ):
                        vain = 0
                    else:
                        start, vain = start + length, vain + 1
                length = min(length, len(best.sequence)) // 2
            shrink.shrink(self._problem, best.trial.puzzle, first_failing, 1, self._rng)
        except shrink.OutOfTime:
            return best, False
        return best, True

    def try_alone(self, puzzle: Puzzle, seconds: float = math.inf) -> Trial:
        return self._run(self._batch([puzzle]), time.monotonic() + seconds).trial

    def diagnose(self, failure: Trial) -> str | None:
        end = time.monotonic() + DIAGNOSIS_SECONDS
        return diagnose(
            self._problem, failure, self.core, lambda case: self.try_alone(case, end - time.monotonic())
        )

    def input_of(self, puzzles: Batch[Puzzle]) -> bytes:
        return b"%d\n" % len(puzzles) * self._count_first + inner(puzzles).text()[0].tobytes()

    def _run(self, puzzles: Batch[Puzzle], deadline: float, cases: int = 1) -> Outcome:
        """The time limit is that of so many `cases`, and well over what the last run would suggest."""
        problem = self._problem
        limits = self._limits._replace(
            seconds=cases * self._limits.seconds + SLOWDOWN * self._seconds_each * (len(puzzles) - 1),
            deadline=deadline,
            output_bytes=LONGEST_OUTPUT + OUTPUT_BYTES_A_PUZZLE * len(puzzles),
        )
        run = process.run(self._command, self.input_of(puzzles), limits)
        if ending := ending_of(run, limits):
            return Outcome(puzzles, Trial(puzzles[-1], run, *ending))
        answers, claims = problem.kind.answers(puzzles, problem.limit, None), Claims(problem, [run.output])
        numbers, moves = claims.take(len(puzzles))
        at = int(np.argmax(np.r_[are_wrong(problem, puzzles, answers, numbers, moves), True]))
        try:
            if at < len(numbers):
                judge_claim(
                    problem, puzzles[at], int(answers[at]), int(numbers[at]), moves[at] if moves else None
                )
            if at < len(puzzles):
                raise claims.fault or Unreadable(f"the answers end early, after {at} of {len(puzzles)}")
            if len(claims.take(1)[0]) or claims.fault:
                raise Unreadable("more follows the last answer")
        except WrongAnswer as fault:
            sequence = puzzles[: at + 1]
            return Outcome(sequence, Trial(sequence[-1], run, WRONG, str(fault), fault))
        return Outcome(puzzles, Trial(puzzles[-1], run, PASSED))

    def _batch(self, puzzles: Sequence[Puzzle]) -> Batch[Puzzle]:
        return self._problem.kind.batch_type(puzzles)

    def _drawn(self, count: int) -> Batch[Puzzle]:
        """Shuffled, and half of them of the largest size, which has the most states."""
        problem, rng = self._problem, self._rng
        sides = range(problem.sides[0], min(problem.sides[-1], LONGEST_SIDE) + 1)
        count, parts = min(count, MOST_CELLS // sides[-1] ** 2), list[Batch[Puzzle]]()
        while len(parts) < KINDS_OF_PUZZLE:
            size = (sides[-1], sides[-1]) if len(parts) % 2 else (rng.choice(sides), rng.choice(sides))
            limits = zip(problem.kind.SYNTAX.extras, problem.extras, strict=True)
            options = {name.lower(): rng.randint(most // 3, most) for name, most in limits}
            share = len(range(len(parts), count, KINDS_OF_PUZZLE))
            with contextlib.suppress(InputError):  # too small to hold the pieces
                parts.append(
                    problem.kind.generate(
                        share, size=size, walls=rng.choice(DENSITIES), seed=rng.getrandbits(62), **options
                    )
                )
        return join(problem.kind.batch_type, parts)[
            np.random.default_rng(rng.getrandbits(62)).permutation(count)
        ]
