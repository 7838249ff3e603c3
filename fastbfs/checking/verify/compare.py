"""The kernels against the reference."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT
from fastbfs.jit.arrays import Ints, Words
from fastbfs.jit.ranges import weighed_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.solving.engines import Native

CELLS_AT_ONCE = 2**20
# These are checked as if they were searches: the usual route of a batch, and the call for one puzzle.
ROUTED, ALONE = "routed", "one at a time"


class Opinion(NamedTuple):
    """What one search says of the puzzles at some places of a batch."""

    search: str
    places: Words
    answers: Ints
    moves: Iterable[str | None] | None = None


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
        claim = self.claims[0]
        searches = f"(wrong searches: {self.searches()})"
        if claim.answer != self.expected:
            return f"the reference says {self.expected}, the kernels {claim.answer} {searches}"
        return f"the answer is {self.expected}, but the kernels' moves are wrong: {claim.moves!r} {searches}"


def refute(
    batch: Batch[Puzzle], places: Iterable[int], others: dict[int, list[Opinion]], threads: int | None
) -> list[Mismatch]:
    """The puzzles on which any search differs from the reference.

    `others` has each limit to check, with what a GPU says within it.
    """
    kind = kind_of(batch)
    mismatches = []
    limits = list(others) if kind.has_limit else [NO_LIMIT]
    claimed = [_claims(batch, limit, others.get(limit, []), threads) for limit in limits]
    for place, puzzle, *within_each in zip(places, batch, *claimed, strict=True):
        shortest = kind.reference_path(puzzle, max(limits))
        for limit, claims in zip(limits, within_each, strict=True):
            path = shortest if shortest and len(shortest) <= limit else None
            expected = -1 if path is None else len(path)
            moves = {one.moves for one in claims if one.moves and one.moves != path}
            right = {path} | {one for one in moves if len(one) == expected and kind.is_solution(puzzle, one)}
            if wrong := [claim for claim in claims if not claim.is_right(expected, right)]:
                mismatches.append(Mismatch(place, puzzle, expected, wrong))
                break
    return mismatches


def limits_to_check(limit: int) -> tuple[int, ...]:
    """With no limit named, the kernels are checked both with the judge's and with none."""
    return (JUDGE_LIMIT, NO_LIMIT) if limit == BY_SIZE else (limit,)


def opinions_of_the_device(engine: Native, batch: Batch[Puzzle], limit: int) -> list[Opinion]:
    """These are taken apart from the others, because a forked worker could not ask a GPU."""
    found = engine.unchecked_answers(batch, limit)
    return [Opinion(str(engine.start()), *found)] if found else []


def _opinions_of_the_searches(batch: Batch[Puzzle], limit: int, threads: int | None) -> Iterator[Opinion]:
    """What the usual route says, and every search of the puzzles that it accepts; and their moves."""
    solving = kind_of(batch).solving
    everywhere = np.arange(len(batch))
    accepted = {name: np.flatnonzero(one.accepts(inner(batch))) for name, one in solving.searches.items()}
    for name, places in {ROUTED: everywhere, **accepted}.items():
        work = batch[places], limit, threads, None if name == ROUTED else name
        yield Opinion(name, places, solving.answers(*work))
        paths = solving.paths(*work)
        yield Opinion(name, places, paths.answers, paths)
    puzzles = list(batch)
    yield Opinion(ALONE, everywhere, np.array([solving.solve_one(one, limit, False)[0] for one in puzzles]))
    traced = [solving.solve_one(one, limit, True) for one in puzzles]
    yield Opinion(ALONE, everywhere, np.array([one for one, _ in traced]), [moves for _, moves in traced])


def _claims(
    batch: Batch[Puzzle], limit: int, others: list[Opinion], threads: int | None
) -> Iterator[list[Claim]]:
    """For each puzzle, all that is said of it."""
    for start, stop in weighed_ranges(inner(batch).areas(), CELLS_AT_ONCE):
        found: list[list[Claim]] = [[] for _ in range(start, stop)]
        own = _opinions_of_the_searches(batch[start:stop], limit, threads)
        for search, places, answers, moves in chain(own, (_between(one, start, stop) for one in others)):
            paths = repeat(None) if moves is None else moves
            for place, answer, path in zip(places.tolist(), answers.tolist(), paths, strict=False):
                found[place].append(Claim(search, answer, path, moves is not None))
        yield from found


def _between(opinion: Opinion, start: int, stop: int) -> Opinion:
    span = slice(*np.searchsorted(opinion.places, [start, stop]))
    return Opinion(opinion.search, opinion.places[span] - start, opinion.answers[span])
