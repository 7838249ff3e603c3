"""The public functions that judge a planner's moves or a language model's replies: `score` and `reward`."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import without_errors
from fastbfs.formats.tables.cells import as_python, cells_of, is_missing, segments_of_column
from fastbfs.learning.replies import extract as moves_in
from fastbfs.learning.samples import samples_of_each
from fastbfs.learning.scoring import Proposals, Scores, Verdict, games_of, score_games, score_puzzles
from fastbfs.model.play import Games
from fastbfs.model.puzzle import Puzzle
from fastbfs.solving.reading import batch_of_any_kind, wanted_for

ANY_PUZZLE = "1 2 0\nSH\n"


def score(
    puzzles: Puzzle | Iterable[Puzzle],
    moves: Proposals | Iterable[Any],
    *,
    extract: bool = False,
    starts_in_reasoning: bool = False,
    threads: int | None = None,
) -> Scores:
    """Judge a string of moves for each puzzle, with no limit. None or "" says that there is no solution.

    With `extract`, each is a model's reply instead: text, chat messages, or a list of several samples.
    `starts_in_reasoning` says that the prompt opened the reasoning, so a reply must close it to answer.
    """
    games = games_of(batch_of_any_kind(puzzles))
    is_single = isinstance(puzzles, Puzzle)
    if extract:
        is_one_reply = is_single or moves is None or isinstance(moves, str)
        scores = _score_replies(games, [moves] if is_one_reply else moves, starts_in_reasoning, threads)
    elif starts_in_reasoning:
        raise InputError("starts_in_reasoning is about a model's replies, so it needs extract=True")
    else:
        scores = score_games(games, moves, threads)
    if is_single and len(scores.verdicts) == 1:
        verdict, *numbers = (int(field[0]) for field in scores)
        return Scores._make([Verdict(verdict), *numbers])
    return scores


def reward(
    completions: Iterable[Any], puzzle: Iterable[Any], *, starts_in_reasoning: bool = False, **_others: object
) -> list[float | None]:
    """For each reply, 1 if it is optimal, answer / length for a longer win, and otherwise 0.

    A completion is text or chat messages, and `puzzle` is a column of judge text of either kind. A row with
    no puzzle belongs to another task, and gets None.
    """
    cells = cells_of(puzzle)
    replies = list(as_python(completions))
    if len(cells) != len(replies):
        raise InputError(f"{len(cells)} puzzles need {len(cells)} completions, not {len(replies)}")
    others = set(compress(range(len(cells)), map(is_missing, cells)))
    for row in others:  # these keep their places, so that an error names the right row
        cells[row] = ANY_PUZZLE
        replies[row] = ""
    moves = []
    rewards = list[float]()
    for row, samples in enumerate(samples_of_each(replies), 1):
        if len(samples) > 1:
            raise InputError(f"row {row}: a reward is for one reply, and this has {len(samples)}")
        moves.append(moves_in(samples[0], starts_in_reasoning))
    for puzzles in without_errors(segments_of_column(cells, wanted_for(None))):
        verdicts, answers, lengths, _ = score_puzzles(puzzles, moves[len(rewards) :][: len(puzzles)])
        shares = np.where(verdicts == Verdict.LONGER, answers / np.maximum(lengths, 1), 0.0)
        rewards += np.where(verdicts == Verdict.OPTIMAL, 1.0, shares).tolist()
    return [None if row in others else one for row, one in enumerate(rewards)]


def _score_replies(games: Games, replies: Any, starts_in_reasoning: bool, threads: int | None) -> Scores:
    """Each sample of each reply gets an entry."""
    samples = samples_of_each(replies)
    count = len(games.allowed)
    if len(samples) != count:
        raise InputError(f"{count} puzzles need {count} replies, not {len(samples)}")
    places = np.repeat(np.arange(count), list(map(len, samples)) or 0)
    moves = [moves_in(sample, starts_in_reasoning) for own in samples for sample in own]
    return score_games(games[places], moves, threads)
