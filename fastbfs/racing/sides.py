"""One rival's side of a race: how long its input is, and its timed runs. The judge checks every run."""

import contextlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from fastbfs.checking.judge.process import Run
from fastbfs.checking.judge.report import cause_of, claimed_in, shown
from fastbfs.checking.judge.trial import NO_VERDICT, PASSED, WRONG, Contestant, Trial
from fastbfs.checking.stress.shrink import shortest_failing_start
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.packed import Fingerprints
from fastbfs.model.puzzle import Puzzle
from fastbfs.racing.supply import Supply
from fastbfs.racing.timing import SHORTEST_ROUND, race
from fastbfs.solving.engines import CPU

MOST_INPUT_BYTES = 2**29
MOST_GROWTH, LAST_GROWTH = 30, 4  # from one size of input to the next, and to the size that is timed
STILL_RISING = 1.2  # a rate that the last growth raised by more than this is not steady
OUTWEIGHS = 1.5  # a timed run works for at least so many times its start-up
LEAST_WORK = 0.04  # this share of a run counts as work, even if the start-up seems to take all of it
SHORTEST_CALL = 0.0005  # seconds. A function gets puzzles again rather than a shorter input.
GROWING_TAKES = 2  # finding the length of an input uses up as many puzzles as this many timed runs
MOST_REPEATED = 0.01  # the share of its puzzles that a rival may have seen before, without a remark


class Failed(Exception):
    """A rival gets no time. `explanation` has the puzzle, and the cause if that is known."""

    def __init__(self, fault: str, explanation: str = "") -> None:
        super().__init__(fault)
        self.explanation = explanation


class Side(contextlib.ExitStack):
    """A program. Its input stays the same from run to run."""

    def __init__(self, contestant: Contestant, supply: Supply, time_limit: float) -> None:
        super().__init__()
        self.count = 0  # puzzles in its input
        self.start_up = 0.0
        self.most_copies = MOST_INPUT_BYTES  # how many times as long as the workload its input may be
        self._contestant = contestant
        self._supply = supply
        self._time_limit = time_limit
        self._places: Words = np.empty(0, np.int64)
        self._try: Callable[[], Trial] | None = None
        self._is_checked = np.zeros(0, bool)  # by place in the supply
        self._history: dict[int, float] = {}  # seconds for a puzzle, by the length of the input

    def check_hard_cases(self, cases: Batch[Puzzle]) -> None:
        """A workload's answers may not depend on every rule."""
        self._contestant.allow(self._time_limit)
        self._check(self._contestant.try_on(cases), lambda _: "a hard case")

    def time_start_up(self) -> None:
        """The start-up is the time for the easiest puzzle alone. A first run fills the file cache."""
        puzzles = self._supply.first
        answers = CPU.answers(puzzles, self._contestant.problem.limit, None)
        easiest = np.lexsort((answers.view(np.uint32), inner(puzzles).areas()))[:1]
        self.load(easiest)
        is_slow = self.run().seconds > 1
        self.start_up = race(lambda: self.run().seconds, rounds=1 if is_slow else 3)[0].median

    def load(self, places: Words) -> None:
        self.close()
        self._places = places
        self.count = len(places)
        self._try = self.enter_context(self._contestant.trials_on(self._supply.at(places)))

    def run(self) -> Run:
        assert self._try
        self._contestant.allow(self._time_limit)
        trial = self._try()
        self._check(trial, self._name_of)
        room = max(self._places.max() + 1 - len(self._is_checked), 0)
        self._is_checked = np.pad(self._is_checked, (0, room))
        self._is_checked[self._places] = True
        return trial.run

    def grow(self, seconds: float, rounds: int, guess_each: float = math.inf) -> float:
        """Lengthen the input until a run takes about that many seconds, and outweighs its start-up.

        Returns the seconds of its last run.
        """
        seconds = min(seconds, self._time_limit / 3)
        work = max(seconds - self.start_up, OUTWEIGHS * self.start_up, SHORTEST_ROUND)
        count = 2 if guess_each == math.inf else max(work / guess_each, 2)
        each = math.inf
        while True:
            count = min(count, self._longest_input(each, rounds))
            self._resize(math.ceil(count))
            run = self.run()
            each = self.seconds_each(run)
            self._history[self.count] = each
            is_long_enough = run.seconds > 0.75 * (self.start_up + work)
            if is_long_enough or count >= self._longest_input(each, rounds):
                return run.seconds
            wanted = max(work / each, 1.3 * count)
            is_last_step = wanted < 1.5 * LAST_GROWTH * count
            count = wanted if is_last_step else min(wanted / LAST_GROWTH, MOST_GROWTH * count)

    def seconds_each(self, run: Run) -> float:
        """The time for one puzzle. The start-up is taken off, with the one puzzle that it includes."""
        work = max(run.seconds - self.start_up, run.seconds * LEAST_WORK)
        return work / max(self.count - 1, 1)

    def is_steady(self, seconds_each: Sequence[float]) -> bool:
        """Whether these times for a puzzle are about the same as they were with a far shorter input."""
        shorter = [each for count, each in self._history.items() if 2 < count <= self.count / 3]
        return not shorter or shorter[-1] < STILL_RISING * max(seconds_each)

    def has_repeated(self) -> bool:
        """Whether it was timed on puzzles that it had seen. A mirror image counts as the same puzzle."""
        fingerprints = self._seen()
        return len(np.unique(fingerprints)) < (1 - MOST_REPEATED) * len(fingerprints)

    def checked(self) -> int:
        """How many puzzles of the supply it has answered."""
        return int(np.count_nonzero(self._is_checked))

    def check_the_rest(self, seconds_each: float) -> None:
        """Give it the puzzles of the first batch that it has not seen, in as few runs as its time allows."""
        rest = np.setdiff1d(np.arange(self._supply.first_count), np.flatnonzero(self._is_checked))
        runs = math.ceil(2 * seconds_each * len(rest) / self._time_limit) or 1
        for first in range(min(runs, len(rest))):
            self.load(rest[first::runs])
            self.run()

    def _longest_input(self, seconds_each: float, rounds: int) -> int:
        first = self._supply.first
        text_bytes = int(inner(first).areas().sum() * 1.2)
        return len(first) * min(max(MOST_INPUT_BYTES // text_bytes, 1), self.most_copies)

    def _resize(self, count: int) -> None:
        self.load(self._supply.places(0, count))

    def _seen(self) -> Fingerprints:
        return inner(self._supply.at(self._places)).fingerprints(True, None)

    def _name_of(self, place_in_the_run: int) -> str:
        place = self._places[place_in_the_run]
        return f"puzzle {place}" if place < self._supply.first_count else "a fresh puzzle"

    def _check(self, trial: Trial, name_of: Callable[[int], str]) -> None:
        if trial.verdict == NO_VERDICT:
            raise Failed(f"time limit: ended after {self._time_limit:g} s (see --time-limit)")
        if trial.verdict != PASSED:
            raise _failure_of(self._contestant, trial, name_of)


class FunctionSide(Side):
    """A function. It has no start-up, and each of its runs has the next puzzles of the supply."""

    def __init__(self, contestant: Contestant, supply: Supply) -> None:
        super().__init__(contestant, supply, math.inf)
        self._used = 0  # puzzles of the supply
        self._is_loaded = False

    def time_start_up(self) -> None:
        self._resize(1)
        self.run()  # it may compile

    def load(self, places: Words) -> None:
        super().load(places)
        self._is_loaded = True

    def run(self) -> Run:
        if not self._is_loaded:
            self._resize(self.count)
        self._is_loaded = False
        return super().run()

    def seconds_each(self, run: Run) -> float:
        return max(run.seconds, 1e-9) / self.count

    def _longest_input(self, seconds_each: float, rounds: int) -> int:
        """A supply that cannot grow is shared out among all runs, if those are then long enough to time."""
        share = self._supply.first_count // (rounds + GROWING_TAKES)
        is_enough = share > 0 and share * seconds_each >= SHORTEST_CALL
        return share if self._supply.is_fixed and is_enough else self._supply.first_count

    def _resize(self, count: int) -> None:
        self.load(self._supply.places(self._used, count))
        self._used += count

    def _seen(self) -> Fingerprints:
        return inner(self._supply.at(self._supply.places(0, self._used))).fingerprints(True, None)

    def _name_of(self, place_in_the_run: int) -> str:
        return super()._name_of(place_in_the_run) if self._supply.is_fixed else "a fresh puzzle"


def _failure_of(contestant: Contestant, trial: Trial, name_of: Callable[[int], str]) -> Failed:
    has_place = trial.verdict == WRONG or not contestant.is_batch or len(trial.given) == 1
    if not has_place:  # a crash does not say on which puzzle it came
        trial = shortest_failing_start(contestant, trial)
    fault = f"{trial.verdict} on {name_of(trial.place)}: {trial.detail}"
    last_words = "".join(trial.run.errors.decode(errors="replace").strip().splitlines()[-1:])
    if last_words and trial.verdict != WRONG:
        fault += f", after {last_words[:100]!a}"
    cause = cause_of(contestant, trial, claimed_in(trial))
    return Failed(fault, shown(trial.puzzle).rstrip() + (f"\n{cause}" if cause else ""))
