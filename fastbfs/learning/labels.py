"""The bodies of the public functions that both puzzles have. Each api.py has the signatures and docstrings.

Given a batch or a list, a function returns a result for each puzzle. Given one puzzle, it returns one result.
"""

from typing import Any

from fastbfs.core.cores import check_threads
from fastbfs.core.errors import InputError
from fastbfs.drawing import tiles
from fastbfs.formats.load import as_batch
from fastbfs.jit.arrays import Ints
from fastbfs.learning import scoring
from fastbfs.learning.prompts import prompt
from fastbfs.learning.scoring import Scores
from fastbfs.model.batch import Batch, inner
from fastbfs.model.difficulty import Difficulty, measure
from fastbfs.model.moves import Paths
from fastbfs.model.packed import Fingerprints, Packed, Pixels
from fastbfs.model.parts import Drawing, Solving
from fastbfs.model.play import Games
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, syntax_of
from fastbfs.model.verdicts import Verdict


class SharedApi:
    def __init__(self, solving: Solving, drawing: Drawing, rules_in_words: str) -> None:
        self._solving, self._drawing, self._rules_in_words = solving, drawing, rules_in_words
        self._puzzle_type = PUZZLE_TYPES[syntax_of(solving.batch_type)]

    def solve(self, puzzles: object, limit: int, threads: int | None) -> int | Ints:
        if isinstance(puzzles, self._puzzle_type):
            check_threads(threads)
            return self._solving.solve_one(puzzles, limit, False)[0]
        return self._solving.answers(self._batch(puzzles), limit, threads, None)

    def paths(self, puzzles: object, limit: int, threads: int | None) -> str | Paths | None:
        if isinstance(puzzles, self._puzzle_type):
            check_threads(threads)
            return self._solving.solve_one(puzzles, limit, True)[1]
        return Paths(self._solving.paths(self._batch(puzzles), limit, threads, None))

    def fingerprints(self, puzzles: object, by: str, threads: int | None) -> Fingerprints:
        packed = self._packed(puzzles)
        if by not in ("puzzle", "layout"):
            raise InputError(f"by must be 'puzzle' or 'layout', not {by!r}")
        return _like(puzzles, packed.fingerprints(by == "puzzle", threads))

    def move_costs(self, puzzles: object, threads: int | None) -> Ints:
        return _like(puzzles, Games(self._solving.rules, self._packed(puzzles)).move_costs(threads))

    def difficulty(self, puzzles: object, threads: int | None) -> Difficulty:
        found = measure(self._packed(puzzles), self._solving.counter, threads)
        return Difficulty._make(int(field[0]) for field in found) if isinstance(puzzles, Puzzle) else found

    def prompts(self, puzzles: object, spaced: bool) -> str | list[str]:
        texts = [prompt(self._rules_in_words, one, spaced) for one in self._batch(puzzles)]
        return _like(puzzles, texts)

    def render(self, puzzles: object, cell: int, threads: int | None) -> Pixels:
        return _like(puzzles, tiles.render(self._packed(puzzles), self._drawing.tiles, cell, threads))

    def score(
        self, puzzles: object, moves: Any, extract: bool, in_reasoning: bool, threads: int | None
    ) -> Scores:
        games, is_single = Games(self._solving.rules, self._packed(puzzles)), isinstance(puzzles, Puzzle)
        if extract:
            replies = [moves] if is_single or moves is None or isinstance(moves, str) else moves
            scores = scoring.score_replies(games, replies, in_reasoning, threads)
        elif in_reasoning:
            raise InputError("starts_in_reasoning is about a model's replies, so it needs extract=True")
        else:
            scores = scoring.score(games, moves, threads)
        if is_single and len(scores.verdicts) == 1:
            verdict, *numbers = (int(field[0]) for field in scores)
            return Scores._make([Verdict(verdict), *numbers])
        return scores

    def _batch(self, puzzles: object) -> Batch[Puzzle]:
        return as_batch(self._solving.batch_type, puzzles)

    def _packed(self, puzzles: object) -> Packed:
        return inner(self._batch(puzzles))


def _like(puzzles: object, results: Any) -> Any:
    return results[0] if isinstance(puzzles, Puzzle) else results
