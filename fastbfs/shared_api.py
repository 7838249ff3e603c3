"""The bodies of the public functions that both puzzles have. Each api.py has the signatures and docstrings.

Given a batch or a list, a function returns a result for each puzzle. Given one puzzle, it returns one result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fastbfs.core.cores import check_threads
from fastbfs.core.errors import InputError
from fastbfs.formats.load import as_batch
from fastbfs.jit.arrays import Ints
from fastbfs.model import scoring
from fastbfs.model.batch import Batch, inner
from fastbfs.model.difficulty import Difficulty, StateCounter, measure
from fastbfs.model.language.prompts import prompt
from fastbfs.model.moves import PackedPaths, Paths
from fastbfs.model.packed import Fingerprints, Packed, Pixels
from fastbfs.model.play import Games, Rules
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.scoring import Scores
from fastbfs.model.verdicts import Verdict
from fastbfs.render import tiles
from fastbfs.render.picture import Tile


@dataclass(frozen=True)
class SharedApi:
    puzzle_type: type[Puzzle]
    batch_type: type[Batch[Puzzle]]
    answers_of: Callable[[Any, int, int | None], Ints]
    paths_of: Callable[[Any, int, int | None], PackedPaths]
    solve_one: Callable[[Any, int, bool], tuple[int, str | None]]
    rules: Rules
    rules_in_words: str
    counter: StateCounter
    tiles: dict[str, Tile]

    def solve(self, puzzles: object, limit: int, threads: int | None) -> int | Ints:
        if isinstance(puzzles, self.puzzle_type):
            check_threads(threads)
            return self.solve_one(puzzles, limit, False)[0]
        return self.answers_of(as_batch(self.batch_type, puzzles), limit, threads)

    def paths(self, puzzles: object, limit: int, threads: int | None) -> str | Paths | None:
        if isinstance(puzzles, self.puzzle_type):
            check_threads(threads)
            return self.solve_one(puzzles, limit, True)[1]
        return Paths(self.paths_of(as_batch(self.batch_type, puzzles), limit, threads))

    def fingerprints(self, puzzles: object, by: str, threads: int | None) -> Fingerprints:
        packed = self._packed(puzzles)
        if by not in ("puzzle", "layout"):
            raise InputError(f"by must be 'puzzle' or 'layout', not {by!r}")
        return _like(puzzles, packed.fingerprints(by == "puzzle", threads))

    def move_costs(self, puzzles: object, threads: int | None) -> Ints:
        return _like(puzzles, Games(self.rules, self._packed(puzzles)).move_costs(threads))

    def difficulty(self, puzzles: object, threads: int | None) -> Difficulty:
        found = measure(self._packed(puzzles), self.counter, threads)
        return Difficulty._make(int(field[0]) for field in found) if isinstance(puzzles, Puzzle) else found

    def prompts(self, puzzles: object, spaced: bool) -> str | list[str]:
        texts = [prompt(self.rules_in_words, one, spaced) for one in as_batch(self.batch_type, puzzles)]
        return _like(puzzles, texts)

    def render(self, puzzles: object, cell: int, threads: int | None) -> Pixels:
        return _like(puzzles, tiles.render(self._packed(puzzles), self.tiles, cell, threads))

    def score(
        self, puzzles: object, moves: Any, extract: bool, in_reasoning: bool, threads: int | None
    ) -> Scores:
        games, is_single = Games(self.rules, self._packed(puzzles)), isinstance(puzzles, Puzzle)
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

    def _packed(self, puzzles: object) -> Packed:
        return inner(as_batch(self.batch_type, puzzles))


def _like(puzzles: object, results: Any) -> Any:
    return results[0] if isinstance(puzzles, Puzzle) else results
