"""Making a failing puzzle smaller and plainer while it still fails.

A *pass* lists the edits of one sort that a puzzle allows. An edit is called to get the edited puzzle.
"""

import functools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.model.puzzle import Puzzle, area, extras_of
from fastbfs.problems import Problem, kind_of

Edit = Callable[[], Puzzle]
Pass = Callable[[Puzzle], Iterable[Edit]]
# Given candidates, the position of the first that still fails, or None. It raises OutOfTime.
FirstFailing = Callable[[Sequence[Puzzle]], int | None]

SMALLER_SIZES, SMALLER_EACH, SMALLER_SIDE, SMALLER_DRAWS = 12, 4, 12, 4000


class OutOfTime(Exception):
    pass


def shrink(
    problem: Problem, puzzle: Puzzle, first_failing: FirstFailing, at_once: int, rng: random.Random
) -> None:
    """Try edits until none helps. The caller keeps the last puzzle that failed."""
    passed: set[int] = set()

    def candidates(edits: Iterable[Edit], skip: int) -> Iterator[tuple[int, Puzzle]]:
        for position, edit in islice(enumerate(edits), skip, None):
            try:
                candidate = edit()
            except InputError:  # it has lost a piece or its border
                continue
            if hash(candidate) not in passed and not problem.breach(candidate.size, extras_of(candidate)):
                yield position, candidate

    def apply(edits_of: Pass, best: Puzzle) -> Puzzle:
        remaining = candidates(edits_of(best), 0)
        while group := list(islice(remaining, at_once)):
            found = first_failing([candidate for _, candidate in group])
            passed.update(hash(candidate) for _, candidate in group[:found])
            if found is not None:
                position, best = group[found]
                remaining = candidates(edits_of(best), position)  # those before have just been tried
        return best

    puzzle = apply(cuts, puzzle)
    others = _smaller_cases(problem, puzzle, rng)
    puzzle = apply(
        lambda best: ((lambda other=other: other) for other in others if area(other) < area(best)), puzzle
    )
    while True:
        before = puzzle
        for edits_of in (cuts, plainer_cells, lower_extras):
            puzzle = apply(edits_of, puzzle)
        if puzzle == before:
            return


def cuts(puzzle: Puzzle) -> Iterator[Edit]:
    """Dropping runs of rows or of columns, from half of them down to one."""
    length = 1 << max(puzzle.size).bit_length() - 1
    while length:
        for axis, side in enumerate(puzzle.size):
            for start in range(0, side - length + 1, max(length // 2, 1)) if length < side else ():
                yield functools.partial(_without, puzzle, axis, start, start + length)
        length //= 2


def plainer_cells(puzzle: Puzzle) -> Iterator[Edit]:
    """Whole rows first, then single cells."""
    simpler = kind_of(puzzle).SIMPLER_CELLS
    plainest = str.maketrans({cell: choices[0] for cell, choices in simpler.items()})
    for at, row in enumerate(puzzle.rows):
        if row.translate(plainest) != row:
            yield functools.partial(_with_row, puzzle, at, row.translate(plainest))
    for at, row in enumerate(puzzle.rows):
        for col, cell in enumerate(row):
            for choice in simpler.get(cell, ""):
                yield functools.partial(_with_row, puzzle, at, row[:col] + choice + row[col + 1 :])


def lower_extras(puzzle: Puzzle) -> Iterator[Edit]:
    for at, value in enumerate(extras_of(puzzle)):
        for lower in range(value):
            yield functools.partial(
                type(puzzle), puzzle.rows, *extras_of(puzzle)[:at], lower, *extras_of(puzzle)[at + 1 :]
            )


def _without(puzzle: Puzzle, axis: int, start: int, stop: int) -> Puzzle:
    rows = puzzle.rows
    kept = [row[:start] + row[stop:] for row in rows] if axis else [*rows[:start], *rows[stop:]]
    return type(puzzle)(kept, *extras_of(puzzle))


def _with_row(puzzle: Puzzle, at: int, row: str) -> Puzzle:
    return type(puzzle)([*puzzle.rows[:at], row, *puzzle.rows[at + 1 :]], *extras_of(puzzle))


def _smaller_cases(problem: Problem, puzzle: Puzzle, rng: random.Random) -> list[Puzzle]:
    """New puzzles of less area, with answers as near to this one's as a few thousand draws give."""
    kind, sides = problem.kind, problem.sides[: SMALLER_SIDE - problem.sides[0] + 1]
    sizes = [(rows, cols) for rows in sides for cols in sides if rows * cols < area(puzzle)]
    extras = {name.lower(): value for name, value in zip(kind.SYNTAX.extras, extras_of(puzzle), strict=True)}
    answer = kind.answers(kind.batch_type([puzzle]), NO_LIMIT, 1)[0]
    found: list[Puzzle] = []
    for size in rng.sample(sizes, min(len(sizes), SMALLER_SIZES)):
        try:
            batch = kind.generate(SMALLER_DRAWS, size=size, seed=rng.getrandbits(62), **extras)
        except InputError:  # too small to hold the pieces
            continue
        found += batch[abs(kind.answers(batch, NO_LIMIT, 1) - answer).argsort(kind="stable")[:SMALLER_EACH]]
    return sorted(found, key=area)
