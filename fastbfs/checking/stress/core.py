"""The core set of `stress`: hard cases that are the same for every solver, seed and machine."""

import functools
from itertools import islice

from fastbfs.checking.judge.trial import PASSED, TOO_SLOW, Contestant, Trial, is_heavy
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import Problem
from fastbfs.solving.generate import distinct_cases

# It is long enough to hold a case of each family, and three of the heaviest.
CORE_SEED, CORE_SIZE = 0, 80
STEPS_TO_THE_HEAVIEST = 4, 2  # the largest side is divided by these


@functools.cache
def core_cases(problem: Problem) -> list[Puzzle]:
    """The heavy ones come last, so that a wrong answer shows soon."""
    return sorted(islice(distinct_cases(problem, CORE_SEED), CORE_SIZE), key=is_heavy)


class HeavyCases:
    """The heavy cases of a core set. Once one has been past the time limit, the others are left out."""

    def __init__(self, contestant: Contestant, core: list[Puzzle]) -> None:
        self._contestant = contestant
        self._past_the_limit: Trial | None = None
        self.cases = list(filter(is_heavy, core))
        # A slow function would take minutes over one of those, so it comes to them in steps.
        if self.cases and not contestant.can_be_stopped:
            self.cases = [*_steps_toward(contestant.problem), *self.cases]

    @property
    def are_left_out(self) -> bool:
        return self._past_the_limit is not None

    def note(self, trial: Trial) -> None:
        is_late = trial.verdict == PASSED and trial.run.cpu_seconds > self._contestant.time_limit
        if is_heavy(trial.puzzle) and (is_late or trial.verdict == TOO_SLOW):
            self._past_the_limit = self._past_the_limit or trial

    def forgive(self) -> None:
        """The time-out has not happened again."""
        self._past_the_limit = None

    def left_out(self, small_ones: int) -> str | None:
        """In words, if any were. That many small cases have passed."""
        if self._past_the_limit is None:
            return None
        rows, cols = self._past_the_limit.puzzle.size
        return (
            f"a heavy grid of {rows}x{cols} was past the time limit of {self._contestant.time_limit:g} s, "
            f"so the other heavy ones were left out; all {small_ones} small ones were right"
        )


def _steps_toward(problem: Problem) -> list[Puzzle]:
    """The heaviest core case of the same problem with smaller grids, for each step."""
    smaller = (
        problem._replace(sides=range(problem.sides[0], problem.sides[-1] // step + 1))
        for step in STEPS_TO_THE_HEAVIEST
    )
    return [core_cases(one)[-1] for one in smaller]
