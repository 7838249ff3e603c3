"""Judging proposed moves by replaying them, for either puzzle."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.tables.cells import as_python, is_missing
from fastbfs.jit.arrays import Bytes, Ints, Text, Words
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import run_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.moves import LETTERS, Paths, inner_paths
from fastbfs.model.play import PLAYS_ON, WON, Games, moves_of
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import kind_of

Proposals: TypeAlias = Iterable[str | None] | str | None

SKIPPED, NOT_A_MOVE = 4, 5
MEANINGS = np.full(256, NOT_A_MOVE, np.int8)
MEANINGS[list(b" \t\r\n,")] = SKIPPED
MEANINGS[LETTERS] = MEANINGS[LETTERS | 32] = np.arange(4)


class Verdict(IntEnum):
    OPTIMAL = 0  # a shortest win, or rightly "no solution"
    LONGER = 1  # a win, but not a shortest
    UNFINISHED = 2  # allowed so far, or wrongly "no solution"
    ILLEGAL = 3  # a move that loses or is forbidden, or one after the win
    UNREADABLE = 4  # something other than moves, blanks and commas


class Scores(NamedTuple):
    """`verdicts` are values of `Verdict`. A first mistake is the index of a move that is on no shortest
    solution, or -1. Moves that cannot be read have the length 0."""

    verdicts: Bytes
    answers: Ints
    lengths: Ints
    first_mistakes: Ints


def games_of(batch: Batch[Puzzle]) -> Games:
    return Games(kind_of(batch).rules, inner(batch))


def score_games(games: Games, proposals: Proposals, threads: int | None) -> Scores:
    count = len(games.allowed)
    directions, starts, lengths = _read(proposals, count)
    scores = Scores(np.empty(count, np.int8), np.empty(count, np.int32), lengths, np.empty(count, np.int32))

    def work(start: int, stop: int, _: Bytes) -> None:
        part = Scores._make(field[start:stop] for field in scores)
        _judge(games[np.arange(start, stop)], directions, starts[start:stop], part)

    run_ranges(work, games.puzzles.ranges(), threads)
    return scores


def score_puzzles(puzzles: Puzzles, moves: Sequence[str | None]) -> Scores:
    found = [score_games(games, own, None) for games, own in _by_kind(puzzles, moves)]
    return Scores._make(puzzles.in_order(list(fields)) for fields in zip(*found, strict=True))


def lengths_of_wins(puzzles: Puzzles, moves: Sequence[str | None]) -> Ints:
    """The length of each string of moves if its last move wins, or else -1. This needs no search."""
    lengths = []
    for games, own in _by_kind(puzzles, moves):
        played = games[np.arange(len(own))].play(moves_of(*_read(own, len(own))))
        ends_with_the_win = (played.outcomes == WON) & (played.made == played.counts)
        lengths.append(np.where(ends_with_the_win, played.made, -1))
    return puzzles.in_order(lengths)


def _by_kind(puzzles: Puzzles, moves: Sequence[str | None]) -> Iterator[tuple[Games, list[str | None]]]:
    for places, batch in puzzles.parts():
        yield games_of(batch), [moves[place] for place in places.tolist()]


def _read(proposals: Proposals, count: int) -> tuple[Bytes, Words, Ints]:
    """All directions end to end, and the start and length of each string. An unreadable one has length -1."""
    text, ends = _joined(proposals)
    if len(ends) != count:
        raise InputError(f"{count} puzzles need {count} strings of moves, not {len(ends)}")
    moves = np.empty(len(text), np.int8), np.empty(count, np.int64), np.empty(count, np.int32)
    read_moves(text, ends, *moves)
    return moves


def _judge(games: Games, directions: Bytes, starts: Words, scores: Scores) -> None:
    verdicts, answers, lengths, first_mistakes = scores
    is_unreadable = lengths < 0
    answers[:] = games.distances(1)
    lengths[is_unreadable] = 0
    played = games[np.arange(len(answers))].play(moves_of(directions, starts, lengths))
    has_won = played.outcomes == WON
    plays_on = played.outcomes == PLAYS_ON
    is_shortest = has_won & (played.made == answers)
    verdicts[:] = np.select(
        [is_unreadable, (played.made < lengths) | ~(has_won | plays_on), is_shortest, has_won],
        [Verdict.UNREADABLE, Verdict.ILLEGAL, Verdict.OPTIMAL, Verdict.LONGER],
        np.where((lengths == 0) & (answers < 0), Verdict.OPTIMAL, Verdict.UNFINISHED),
    )
    # If the first n moves can begin a shortest solution, so can fewer. So a binary search finds the most.
    right = np.where(is_shortest, answers, 0)
    wrong = np.where(is_shortest, answers + 1, np.minimum(played.made + 1, np.maximum(answers, 1)))
    while len(open_ := np.flatnonzero(wrong - right > 1)):
        tried = (right[open_] + wrong[open_]) // 2
        left = games[open_].distances_after(moves_of(directions, starts[open_], tried), 1)
        holds = left == answers[open_] - tried
        right[open_[holds]] = tried[holds]
        wrong[open_[~holds]] = tried[~holds]
    first_mistakes[:] = np.where(right < lengths, right, -1)


def _joined(proposals: Proposals) -> tuple[Text, Words]:
    """All characters, a byte each, and where each string ends."""
    if isinstance(proposals, Paths):
        return inner_paths(proposals).letters, inner_paths(proposals).ends
    given = [proposals] if proposals is None or isinstance(proposals, str) else as_python(proposals)
    strings = [one if type(one) is str else _as_string(one) for one in given]
    ends = np.fromiter(map(len, strings), np.int64, len(strings)).cumsum()
    return "".join(strings).encode("ascii", "replace"), ends


def _as_string(proposal: object) -> str:
    if isinstance(proposal := as_python(proposal), str):
        return proposal
    if is_missing(proposal):
        return ""
    raise TypeError(f"each puzzle's moves must be a str or None, not {type(proposal).__name__}")


@kernel
def read_moves(text: Text, ends: Words, directions: Bytes, starts: Words, lengths: Ints) -> int:
    """A string that cannot be read gets the length -1."""
    at = count = 0
    for index in range(len(ends)):
        starts[index], worst = count, 0
        while at < ends[index]:
            meaning = directions[count] = MEANINGS[text[at] & 255]
            at, count, worst = at + 1, count + (meaning < SKIPPED), max(worst, meaning)
        lengths[index] = -1 if worst == NOT_A_MOVE else count - starts[index]
    return count
