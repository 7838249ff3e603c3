"""Scoring puzzles of any kinds together."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.sources import without_errors
from fastbfs.formats.tables.cells import segments_of_column
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Mixed, inner
from fastbfs.model.play import Games
from fastbfs.model.replies import extract
from fastbfs.model.scoring import Scores, score, winning_lengths
from fastbfs.model.verdicts import Verdict
from fastbfs.problems import kind_of
from fastbfs.tools.engines import Puzzles, batch_type_of, by_kind, puzzles_of, syntaxes_for

T = TypeVar("T")


def reward(completions: Iterable[Any], puzzle: Iterable[Any], **_others: object) -> list[float]:
    """For each reply, 1 if it is optimal, answer / length for a longer win, and otherwise 0.

    A completion is text or chat messages, and `puzzle` is a column of judge text of either kind.
    """
    moves, rewards = [extract(completion) for completion in completions], list[float]()
    segments = list(without_errors(segments_of_column(puzzle, syntaxes_for(None), batch_type_of)))
    if (count := sum(map(len, segments))) != len(moves):
        raise InputError(f"{count} puzzles need {count} completions, not {len(moves)}")
    for segment in segments:
        verdicts, answers, lengths, _ = score_batch(
            puzzles_of(segment), moves[len(rewards) :][: len(segment)]
        )
        shares = np.where(verdicts == Verdict.LONGER, answers / np.maximum(lengths, 1), 0.0)
        rewards += (shares + (verdicts == Verdict.OPTIMAL)).tolist()
    return rewards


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
        work(Games(kind_of(batch).RULES, inner(batch)), [moves[place] for place in places.tolist()])
        for places, batch in mixed.parts
    ]
