"""Making a failing input smaller and plainer while it still fails: first fewer puzzles, then the last one.

A *pass* lists the edits of one sort that a puzzle allows. An edit is called to get the edited puzzle.
"""

import contextlib
import copy
import functools
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from fastbfs.checking.judge.trial import TOO_SLOW, WRONG, Contestant, Trial
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle, area, extras_of
from fastbfs.problems import Problem, kind_of
from fastbfs.solving.engines import CPU
from fastbfs.solving.generate import options_for

Edit = Callable[[], Puzzle]
Pass = Callable[[Puzzle], Iterable[Edit]]

SHRINK_SECONDS = 20
# If this many cuts in a row do not help, a long input is left as it is: its length is the likely cause.
MOST_VAIN_CUTS, LONG_INPUT = 16, 1000
SMALLER_SIZES = 12
SMALLER_EACH = 4
SMALLER_SIDE = 12
SMALLER_DRAWS = 4000


def shrink(contestant: Contestant, failure: Trial, seed: int) -> tuple[Trial, bool]:
    """The smallest failure that was found, and whether there was time to finish."""
    contestant.allow(SHRINK_SECONDS)
    shrinker = Shrinker(contestant, failure)
    try:
        shrinker.drop_last_puzzles()
        shrinker.drop_earlier_puzzles()
        shrinker.edit_last_puzzle(random.Random(seed))
    except TimeoutError:
        return shrinker.best, False
    return shrinker.best, True


def shortest_failing_start(contestant: Contestant, failure: Trial) -> Trial:
    """The same failure on as few of the first puzzles as there was time to find."""
    contestant.allow(SHRINK_SECONDS)
    shrinker = Shrinker(contestant, failure)
    with contextlib.suppress(TimeoutError):
        shrinker.drop_last_puzzles()
    return shrinker.best


class Shrinker:
    def __init__(self, contestant: Contestant, failure: Trial) -> None:
        self.best = failure
        self._contestant = contestant
        self._problem = contestant.problem
        self._passed: set[int] = set()  # the hashes of the edited puzzles that did not fail

    def drop_last_puzzles(self) -> None:
        """By a binary search, because a crash does not say on which puzzle it came."""
        passing = len(self.best.puzzles) - 1 if self.best.verdict == WRONG else 0
        while passing + 1 < len(self.best.puzzles):
            middle = (passing + len(self.best.puzzles)) // 2
            if not self._fails_on(self.best.puzzles[:middle]):
                passing = middle

    def drop_earlier_puzzles(self) -> None:
        length = len(self.best.puzzles) - 1
        vain = 0
        while length and (vain < MOST_VAIN_CUTS or len(self.best.puzzles) < LONG_INPUT):
            start = 0
            while start < (last := len(self.best.puzzles) - 1):
                cut = slice(start, min(start + length, last))
                kept = self.best.puzzles[np.delete(np.arange(last + 1), cut)]
                if self._fails_on(kept):
                    vain = 0
                else:
                    start += length
                    vain += 1
            length = min(length, len(self.best.puzzles)) // 2

    def edit_last_puzzle(self, rng: random.Random) -> None:
        """Try edits until none helps."""
        self._apply(cuts)
        others = _smaller_cases(self._problem, self.best.puzzle, rng)
        before = None
        self._apply(functools.partial(_replacements, others))
        while self.best.puzzle != before:
            before = self.best.puzzle
            for edits_of in (cuts, plainer_cells, lower_extras):
                self._apply(edits_of)

    def _apply(self, edits_of: Pass) -> None:
        contestant = self._contestant
        before = self.best.puzzles[:-1]
        at_once = 1 if self.best.verdict == TOO_SLOW or contestant.is_batch else contestant.cores
        remaining = self._candidates(edits_of, 0)
        while group := list(islice(remaining, at_once)):
            for number, trial in sorted(contestant.try_each((puzzle for _, puzzle in group), before)):
                position, puzzle = group[number]
                if len(trial.puzzles) > len(before) and self._keeps(trial):
                    remaining = self._candidates(edits_of, position)  # those before have just been tried
                    break
                self._passed.add(hash(puzzle))

    def _candidates(self, edits_of: Pass, skip: int) -> Iterator[tuple[int, Puzzle]]:
        for position, edit in islice(enumerate(edits_of(self.best.puzzle)), skip, None):
            try:
                puzzle = edit()
            except InputError:  # it has lost a piece or its border
                continue
            if hash(puzzle) not in self._passed and not self._problem.breach(puzzle.size, extras_of(puzzle)):
                yield position, puzzle

    def _fails_on(self, puzzles: Batch[Puzzle]) -> bool:
        return self._keeps(self._contestant.try_on(puzzles))

    def _keeps(self, trial: Trial) -> bool:
        """Whether the trial fails as the best one does. If so, it is the best one now."""
        if trial.fails_like(self.best):
            self.best = trial
        elif self._contestant.is_late():
            raise TimeoutError
        return self.best is trial


def cuts(puzzle: Puzzle) -> Iterator[Edit]:
    """Dropping neighbouring rows or columns: first half of them at once, and at last one."""
    length = 1 << max(puzzle.size).bit_length() - 1
    while length:
        for axis, side in enumerate(puzzle.size):
            if length < side:
                for start in range(0, side - length + 1, max(length // 2, 1)):
                    yield functools.partial(_without, puzzle, axis, start, start + length)
        length //= 2


def plainer_cells(puzzle: Puzzle) -> Iterator[Edit]:
    """Whole rows first, then single cells."""
    simpler = kind_of(puzzle).judging.simpler_cells
    plainest = str.maketrans({cell: choices[0] for cell, choices in simpler.items()})
    for at, row in enumerate(puzzle.rows):
        if row.translate(plainest) != row:
            yield functools.partial(_with_row, puzzle, at, row.translate(plainest))
    for at, row in enumerate(puzzle.rows):
        for col, cell in enumerate(row):
            for choice in simpler.get(cell, ""):
                yield functools.partial(_with_row, puzzle, at, row[:col] + choice + row[col + 1 :])


def lower_extras(puzzle: Puzzle) -> Iterator[Edit]:
    for at, value in enumerate(extras := extras_of(puzzle)):
        for lower in range(value):
            yield functools.partial(type(puzzle), puzzle.rows, *extras[:at], lower, *extras[at + 1 :])


def _replacements(others: list[Puzzle], puzzle: Puzzle) -> Iterator[Edit]:
    """Smaller puzzles in its place."""
    for other in others:
        if area(other) < area(puzzle):
            yield functools.partial(copy.copy, other)


def _without(puzzle: Puzzle, axis: int, start: int, stop: int) -> Puzzle:
    rows = puzzle.rows
    kept = [*rows[:start], *rows[stop:]]
    if axis:
        kept = [row[:start] + row[stop:] for row in rows]
    return type(puzzle)(kept, *extras_of(puzzle))


def _with_row(puzzle: Puzzle, at: int, row: str) -> Puzzle:
    return type(puzzle)([*puzzle.rows[:at], row, *puzzle.rows[at + 1 :]], *extras_of(puzzle))


def _smaller_cases(problem: Problem, puzzle: Puzzle, rng: random.Random) -> list[Puzzle]:
    """New puzzles of less area, with answers as near to this one's as a few thousand draws give."""
    kind = problem.kind
    sides = problem.sides[: SMALLER_SIDE - problem.sides[0] + 1]
    sizes = [(rows, cols) for rows in sides for cols in sides if rows * cols < area(puzzle)]
    answer = CPU.answers(kind.solving.batch_type([puzzle]), NO_LIMIT, 1)[0]
    found: list[Puzzle] = []
    for size in rng.sample(sizes, min(len(sizes), SMALLER_SIZES)):
        options = options_for(kind.syntax, size, extras_of(puzzle), rng.getrandbits(62))
        try:
            batch = kind.generator.generate(SMALLER_DRAWS, **options)
        except InputError:  # too small to hold the pieces
            continue
        gaps = abs(CPU.answers(batch, NO_LIMIT, 1) - answer)
        found += batch[gaps.argsort(kind="stable")[:SMALLER_EACH]]
    return sorted(found, key=area)
