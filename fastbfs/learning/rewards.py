"""Scoring puzzles of any kinds together."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import Puzzles, without_errors
from fastbfs.formats.tables.cells import cells_of, segments_of_column
from fastbfs.jit.arrays import Ints
from fastbfs.learning.replies import extract
from fastbfs.learning.samples import as_python, is_missing, samples_of_each
from fastbfs.learning.scoring import Scores, score, winning_lengths
from fastbfs.model.batch import Mixed, inner
from fastbfs.model.play import Games
from fastbfs.model.verdicts import Verdict
from fastbfs.problems import kind_of
from fastbfs.solving.reading import by_kind, wanted_for

T = TypeVar("T")

ANY_PUZZLE = "1 2 0\nSH\n"


def reward(
    completions: Iterable[Any], puzzle: Iterable[Any], *, starts_in_reasoning: bool = False, **_others: object
) -> list[float | None]:
    """For each reply, 1 if it is optimal, answer / length for a longer win, and otherwise 0.

    A completion is text or chat messages, and `puzzle` is a column of judge text of either kind. A row with
    no puzzle belongs to another task, and gets None.
    """
    cells, replies = cells_of(puzzle), list(as_python(completions))
    if len(cells) != len(replies):
        raise InputError(f"{len(cells)} puzzles need {len(cells)} completions, not {len(replies)}")
    others = set(compress(range(len(cells)), map(is_missing, cells)))
    for row in others:  # these keep their places, so that an error names the right row
        cells[row], replies[row] = ANY_PUZZLE, ""
    moves, rewards = [], list[float]()
    for row, samples in enumerate(samples_of_each(replies), 1):
        if len(samples) > 1:
            raise InputError(f"row {row}: a reward is for one reply, and this has {len(samples)}")
        moves.append(extract(samples[0], starts_in_reasoning))
    for puzzles in without_errors(segments_of_column(cells, wanted_for(None))):
        verdicts, answers, lengths, _ = score_batch(puzzles, moves[len(rewards) :][: len(puzzles)])
        shares = np.where(verdicts == Verdict.LONGER, answers / np.maximum(lengths, 1), 0.0)
        rewards += np.where(verdicts == Verdict.OPTIMAL, 1.0, shares).tolist()
    return [None if row in others else one for row, one in enumerate(rewards)]


def score_batch(puzzles: Puzzles, moves: Sequence[str | None]) -> Scores:
    mixed = by_kind(puzzles)
    found = _for_each_kind(mixed, moves, lambda games, own: score(games, own, None))
    return Scores._make(mixed.in_order(list(fields)) for fields in zip(*found, strict=True))


def lengths_of_wins(puzzles: Puzzles, moves: Sequence[str | None]) -> Ints:
    mixed = by_kind(puzzles)
    return mixed.in_order(_for_each_kind(mixed, moves, winning_lengths))


def _for_each_kind(
    mixed: Mixed, moves: Sequence[str | None], work: Callable[[Games, list[str | None]], T]
) -> list[T]:
    return [
        work(Games(kind_of(batch).solving.rules, inner(batch)), [moves[place] for place in places.tolist()])
        for places, batch in mixed.parts
    ]
