"""The kernels against the reference, or against a user's function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastbfs.core.checks import move_limit
from fastbfs.core.errors import InputError
from fastbfs.jit.ranges import weighed_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.tools.engines import engine_for
from fastbfs.tools.engines.engine import Opinion
from fastbfs.tools.reading import by_kind

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


SHOWN_CHARACTERS, CELLS_AT_ONCE = 5000, 2**20


@dataclass(frozen=True, eq=False)
class Report:
    """The mismatches: which puzzles, the right answers, and the answers given."""

    indices: NDArray[np.int64]
    expected: NDArray[np.int64]
    got: NDArray[Any]
    searches: tuple[str, ...] = ()  # against the reference: for each mismatch, those that were wrong

    @property
    def ok(self) -> bool:
        return not len(self.indices)

    def __bool__(self) -> bool:
        return self.ok


class Claim(NamedTuple):
    """What one way of solving says of one puzzle."""

    search: str
    answer: int
    moves: str | None = None
    has_moves: bool = False

    def is_right(self, answer: int, solutions: set[str | None]) -> bool:
        return self.answer == answer and (not self.has_moves or self.moves in solutions)


class Mismatch(NamedTuple):
    place: int
    puzzle: Puzzle
    expected: int
    claims: list[Claim]  # the wrong ones

    def searches(self) -> str:
        return ", ".join(dict.fromkeys(claim.search for claim in self.claims))

    def __str__(self) -> str:
        claim, searches = self.claims[0], f"(wrong searches: {self.searches()})"
        if claim.answer != self.expected:
            return f"the reference says {self.expected}, the kernels {claim.answer} {searches}"
        return f"the answer is {self.expected}, but the kernels' moves are wrong: {claim.moves!r} {searches}"


def verify(
    puzzles: Batch[Puzzle] | Puzzle | Iterable[Puzzle],
    solver: Callable[[Any], Any] | None = None,
    *,
    answers: ArrayLike | None = None,
    limit: int | None = 10,
    device: str = "cpu",
) -> Report:
    """Check each search's answers and moves against the reference, or `solver`'s against the kernels.

    `solver` takes one puzzle and returns its least number of moves, or -1. `answers` are those numbers
    for all puzzles, in place of a solver. `limit` bounds tilts only.
    """
    listed, most, engine = _listed(puzzles), move_limit(limit), engine_for(device=device)
    engine.start()
    if answers is not None:
        if solver is not None:
            raise TypeError("give a solver or its answers, not both")
        given = np.asarray(answers)
        if given.size and given.dtype.kind not in "iu":
            raise TypeError(f"answers must be whole numbers, not {given.dtype}")
        if np.atleast_1d(given).shape != (len(listed),):
            raise InputError(f"{len(listed)} puzzles need {len(listed)} answers, not the shape {given.shape}")
        right, given = engine.answers(listed, most, None).astype(np.int64), np.atleast_1d(given)
        wrong = np.flatnonzero(right != given)
        return Report(wrong, right[wrong], given[wrong].astype(np.int64))
    if solver is None:
        each_kind = (
            refute(batch, most, places.tolist(), engine.device_opinions(batch, most), None)
            for places, batch in by_kind(listed).parts
        )
        bad = sorted(chain.from_iterable(each_kind), key=lambda one: one.place)
        numbers = np.array([(one.place, one.expected, one.claims[0].answer) for one in bad], np.int64)
        places, right, claimed = numbers.reshape(-1, 3).T
        return Report(places, right, claimed, tuple(one.searches() for one in bad))
    results = enumerate(zip(engine.answers(listed, most, None).tolist(), _asked(solver, listed), strict=True))
    found = [(index, answer, got) for index, (answer, got) in results if _as_number(got) != answer]
    indices, expected, got = zip(*found, strict=True) if found else ((), (), ())
    are_numbers = all(_as_number(value) is not None and abs(value) < 2**63 for value in got)
    got_array = np.fromiter(got, np.int64 if are_numbers else object, len(got))
    return Report(np.array(indices, np.int64), np.array(expected, np.int64), got_array)


def refute(
    batch: Batch[Puzzle], limit: int, places: Iterable[int], others: list[Opinion], threads: int | None
) -> list[Mismatch]:
    """The puzzles on which any search of the CPU, or any of the `others`, differs from the reference."""
    kind, mismatches = kind_of(batch), []
    for place, puzzle, claims in zip(places, batch, _claims(batch, limit, others, threads), strict=True):
        path = kind.reference_path(puzzle, limit)
        expected = -1 if path is None else len(path)
        moves = {one.moves for one in claims if one.moves and one.moves != path}
        right = {path} | {one for one in moves if len(one) == expected and kind.is_solution(puzzle, one)}
        if wrong := [claim for claim in claims if not claim.is_right(expected, right)]:
            mismatches.append(Mismatch(place, puzzle, expected, wrong))
    return mismatches


def _claims(
    batch: Batch[Puzzle], limit: int, others: list[Opinion], threads: int | None
) -> Iterator[list[Claim]]:
    """For each puzzle, all that is said of it."""
    for start, stop in weighed_ranges(inner(batch).areas(), CELLS_AT_ONCE):
        found: list[list[Claim]] = [[] for _ in range(start, stop)]
        own = engine_for().searches(batch[start:stop], limit, threads)
        for search, places, answers, moves in chain(own, (_between(one, start, stop) for one in others)):
            each = zip(
                places.tolist(), answers.tolist(), repeat(None) if moves is None else moves, strict=False
            )
            for place, answer, path in each:
                found[place].append(Claim(search, answer, path, moves is not None))
        yield from found


def _between(opinion: Opinion, start: int, stop: int) -> Opinion:
    span = slice(*np.searchsorted(opinion.places, [start, stop]))
    return Opinion(opinion.search, opinion.places[span] - start, opinion.answers[span])


def _asked(solver: Callable[[Any], object], puzzles: Iterable[Puzzle]) -> Iterator[Any]:
    for index, puzzle in enumerate(puzzles):
        try:
            answer = solver(puzzle)
        except Exception as error:
            error.add_note(f"the solver raised this on puzzle {index}:\n{str(puzzle)[:SHOWN_CHARACTERS]}")
            raise
        yield answer


def _listed(puzzles: Any) -> Batch[Puzzle] | list[Puzzle]:
    if isinstance(puzzles, Batch):
        return puzzles
    listed = list(puzzles) if isinstance(puzzles, Iterable) and not isinstance(puzzles, str) else [puzzles]
    for puzzle in listed:
        if not isinstance(puzzle, Puzzle):
            raise TypeError(f"expected puzzles, as parse or generate makes them, not {type(puzzle).__name__}")
    return listed


def _as_number(value: object) -> int | None:
    return int(value) if isinstance(value, int | np.integer) and not isinstance(value, bool) else None
