"""Checking stored answers against the kernels, which are a thousand times as fast as the reference."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fastbfs.checking.judge.claims import NO_ANSWER, are_wrong
from fastbfs.checking.judge.verdict import WrongAnswer, explained, judge_claim
from fastbfs.checking.verify.limits import OtherLimit
from fastbfs.core.checks import NO_LIMIT, limit_in_words
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.puzzle import Puzzle, limit_for
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import PLAIN_COUNTS, YES_NO, Problem, kind_of, problem_for


class Stored(NamedTuple):
    """The answers to some puzzles. They may be fewer than the puzzles."""

    file: str
    indices: Sequence[Any]
    numbers: Words
    moves: Sequence[str | None] | None
    problem: Problem | None  # the answers are in its format


class Disagreement(Exception):
    def __init__(
        self, where: str, index: object, what: object, puzzle: Puzzle | None, limit: int = NO_LIMIT
    ) -> None:
        super().__init__(f"{where}: puzzle {index}: {what}\n{puzzle or ''}")
        self.index = index
        self.puzzle = puzzle
        self.limit = limit
        self.summary = ""  # of all the answers in its file
        self.needs_no_limit = False  # whether all of them would be right with none


class Findings:
    """How many stored answers are wrong, the first of them, and whether one limit would explain all."""

    def __init__(self) -> None:
        self.count = self.wrong = 0
        self._first: Disagreement | None = None
        self._other_limit = OtherLimit()
        self._is_limit_to_blame = True

    def add(self, puzzles: Puzzles, limit: int, answers: Ints, stored: Stored) -> None:
        """`answers` are the true ones within `limit`."""
        _, _, numbers, moves, problem = stored
        is_wrong = are_wrong(problem or PLAIN_COUNTS, puzzles, answers, numbers, moves)
        if moves is not None:
            is_wrong |= ~np.array(list(map(_is_spelled_as_stored, moves)), bool)
            has_moves = np.array([one is not None for one in moves], bool)
            is_wrong |= has_moves != (answers[: len(moves)] >= 0)
        self.count += len(numbers)
        self._other_limit.add(puzzles, numbers, is_wrong)
        if not len(places := np.flatnonzero(is_wrong)):
            return
        self.wrong += len(places)
        is_number = not problem or problem.output != YES_NO
        self._is_limit_to_blame &= is_number and bool((numbers[places] != answers[places]).all())
        if self._first is None:
            at = int(places[0])
            puzzle = next(islice(puzzles, at, None))
            own_moves = None if moves is None else moves[at] or ""
            fault = _fault_in(problem, puzzle, limit, int(answers[at]), int(numbers[at]), own_moves)
            self._first = Disagreement(stored.file, stored.indices[at], fault, puzzle, limit)

    def conclude(self, end: Disagreement | None = None) -> None:
        """Raise unless all is right. `end` is what is wrong with the number of answers."""
        if (first := self._first or end) is None:
            return
        first.summary = f"{self.wrong} of {self.count} answers are wrong\n"
        if end and end is not first:
            first.summary += str(end).partition("\n")[0] + "\n"
        if self._first and self._is_limit_to_blame and (limit := self._other_limit.found()) is not None:
            flag = f"--limit {limit_in_words(limit)}"
            first.summary += f"each would be right under another limit: is {flag} missing?\n"
            first.needs_no_limit = limit == NO_LIMIT
        raise first


def _is_spelled_as_stored(moves: str | None) -> bool:
    """A data set has capitals, or a null."""
    return moves is None or (moves != "" and not moves.strip("UDLR"))


def _fault_in(
    problem: Problem | None, puzzle: Puzzle, limit: int, answer: int, number: int, moves: str | None
) -> str:
    problem = problem or problem_for(kind_of(puzzle))
    try:
        judge_claim(problem, puzzle, answer, number, moves)
    except WrongAnswer as fault:
        if number == NO_ANSWER:
            return f"expected {answer}, got nothing"
        return explained(fault, problem if limit_for(puzzle, limit) == problem.limit else None, puzzle)
    return "the kernels and the reference differ on the stored moves"
