"""The kernels against the reference, or against a user's function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastbfs.core.checks import move_limit
from fastbfs.core.errors import InputError
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.tools.engines import Puzzles, answers_to, paths_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


SHOWN_CHARACTERS = 5000


@dataclass(frozen=True, eq=False)
class Report:
    """The mismatches: which puzzles, the right answers, and the answers given."""

    indices: NDArray[np.int64]
    expected: NDArray[np.int64]
    got: NDArray[Any]

    @property
    def ok(self) -> bool:
        return not len(self.indices)

    def __bool__(self) -> bool:
        return self.ok


class Claim(NamedTuple):
    """What the kernels say of one puzzle."""

    place: int
    puzzle: Puzzle
    answer: int
    moves: str | None


class Mismatch(NamedTuple):
    claim: Claim
    expected: int

    def __str__(self) -> str:
        if self.claim.answer != self.expected:
            return f"the reference says {self.expected}, the kernels {self.claim.answer}"
        return f"the answer is {self.expected}, but the kernels' moves are wrong: {self.claim.moves!r}"


def verify(
    puzzles: Batch[Puzzle] | Puzzle | Iterable[Puzzle],
    solver: Callable[[Any], Any] | None = None,
    *,
    answers: ArrayLike | None = None,
    limit: int | None = 10,
) -> Report:
    """Check the kernels' answers and moves against the reference, or `solver`'s answers against the kernels.

    `solver` takes one puzzle and returns its least number of moves, or -1. `answers` are those numbers
    for all puzzles, in place of a solver. `limit` bounds tilts only.
    """
    listed, most = _listed(puzzles), move_limit(limit)
    if answers is not None:
        if solver is not None:
            raise TypeError("give a solver or its answers, not both")
        given = np.asarray(answers)
        if given.size and given.dtype.kind not in "iu":
            raise TypeError(f"answers must be whole numbers, not {given.dtype}")
        if np.atleast_1d(given).shape != (len(listed),):
            raise InputError(f"{len(listed)} puzzles need {len(listed)} answers, not the shape {given.shape}")
        right, given = answers_to(listed, most, None).astype(np.int64), np.atleast_1d(given)
        wrong = np.flatnonzero(right != given)
        return Report(wrong, right[wrong], given[wrong].astype(np.int64))
    if solver is None:
        found = [
            (bad.claim.place, bad.expected, bad.claim.answer)
            for bad in refute(claims(listed, most, range(len(listed)), None), most)
        ]
    else:
        results = zip(
            range(len(listed)), answers_to(listed, most, None).tolist(), _asked(solver, listed), strict=True
        )
        found = [(index, answer, got) for index, answer, got in results if _as_number(got) != answer]
    indices, expected, got = zip(*found, strict=True) if found else ((), (), ())
    numbers = all(_as_number(value) is not None and abs(value) < 2**63 for value in got)
    got_array = np.fromiter(got, np.int64 if numbers else object, len(got))
    return Report(np.array(indices, np.int64), np.array(expected, np.int64), got_array)


def claims(puzzles: Puzzles, limit: int, places: Iterable[int], threads: int | None) -> Iterable[Claim]:
    """Answers and moves come from separate calls, because the search differs when it keeps its moves."""
    answers, paths = answers_to(puzzles, limit, threads).tolist(), paths_of(puzzles, limit, threads)
    return map(Claim._make, zip(places, puzzles, answers, paths, strict=True))


def refute(claims: Iterable[Claim], limit: int) -> list[Mismatch]:
    """The claims that the reference does not bear out."""
    mismatches = []
    for claim in claims:
        kind, moves = kind_of(claim.puzzle), claim.moves
        path = kind.reference_path(claim.puzzle, limit)
        expected = -1 if path is None else len(path)
        replays = (
            path is None
            if moves is None
            else len(moves) == expected and kind.is_solution(claim.puzzle, moves)
        )
        if claim.answer != expected or not replays:
            mismatches.append(Mismatch(claim, expected))
    return mismatches


def _asked(solver: Callable[[Any], object], puzzles: Iterable[Puzzle]) -> Iterator[Any]:
    for index, puzzle in enumerate(puzzles):
        try:
            answer = solver(puzzle)
        except Exception as error:
            error.add_note(f"the solver raised this on puzzle {index}:\n{str(puzzle)[:SHOWN_CHARACTERS]}")
            raise
        yield answer


def _listed(puzzles: object) -> Batch[Puzzle] | list[Puzzle]:
    if isinstance(puzzles, Batch):
        return puzzles
    listed: list[Any] = (
        list(puzzles) if isinstance(puzzles, Iterable) and not isinstance(puzzles, str) else [puzzles]
    )
    for puzzle in listed:
        if not isinstance(puzzle, Puzzle):
            raise TypeError(f"expected puzzles, as parse or generate makes them, not {type(puzzle).__name__}")
    return listed


def _as_number(value: object) -> int | None:
    return (
        operator.index(value) if isinstance(value, int | np.integer) and not isinstance(value, bool) else None
    )
