"""Text cannot say which move limit its boards were made under. This notices when it was not the default."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT, has_judges_limit
from fastbfs.core.errors import InputError
from fastbfs.model.puzzle import Puzzle, limit_of
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import kind_of
from fastbfs.solving.engines import CPU, engine_named

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints
    from fastbfs.model.batch import Batch

LOOKED_AT, FEWEST_CUT_OFF = 1000, 8  # boards
SHARE_CUT_OFF = 2 / 5  # random boards reach 4 in 100, and `generate --suite` 27
FLAGS_TO_GIVE = "--limit none, or --limit 10 or --problem if that is meant"


class FirstBoards:
    """The first boards of an input that have the default limit, with their answers within it."""

    def __init__(self, advice: str, engine: str = "native") -> None:
        self.count = 0
        self._advice = advice
        self._engine = engine
        self._unsolved: list[Puzzles] = []

    @property
    def is_full(self) -> bool:
        return self.count == LOOKED_AT

    def add(self, puzzles: Puzzles, answers: Ints | list[int]) -> None:
        if self.is_full:
            return
        boards_among = _loose_boards if puzzles.loose or not len(puzzles) else _packed_boards
        for count, unsolved in boards_among(puzzles, answers, LOOKED_AT - self.count):
            self.count += count
            self._unsolved.append(unsolved)

    def check(self) -> None:
        """Raise if the limit cuts off many of them: it gives -1, though they can be won."""
        too_many = max(FEWEST_CUT_OFF, SHARE_CUT_OFF * self.count)
        if sum(map(len, self._unsolved)) < too_many:
            return
        cut_off = sum(map(self._winnable_among, self._unsolved))
        if cut_off >= too_many:
            share = f"{cut_off:,} of the first {self.count:,} boards, which can be won in more tilts"
            raise InputError(f"the default limit of {JUDGE_LIMIT} would cut off {share}: give {self._advice}")

    def _winnable_among(self, boards: Puzzles) -> int:
        engine = engine_named(self._engine, boards) if boards.loose else CPU
        return sum(answer > 0 for answer, _ in engine.solutions(boards, NO_LIMIT, False))


def _loose_boards(puzzles: Puzzles, answers: Ints | list[int], most: int) -> Iterator[tuple[int, Puzzles]]:
    """How many have the default limit, up to `most`; and those to which it gives -1. This needs no numpy."""
    boards = [(one, answer) for one, answer in zip(puzzles, answers, strict=True) if _has_the_default(one)]
    unsolved = [one for one, answer in boards[:most] if answer < 0 and has_judges_limit(*one.size)]
    yield len(boards[:most]), Puzzles(unsolved)


def _packed_boards(puzzles: Puzzles, answers: Any, most: int) -> Iterator[tuple[int, Puzzles]]:
    """The same for each batch, without the cost of unpacking it."""
    from fastbfs.model.batch import inner

    for places, batch in puzzles.parts():
        if _has_the_default(batch):
            first = batch[:most]
            most -= len(first)
            is_unsolved = answers[places[: len(first)]] < 0
            yield len(first), Puzzles.of(first[is_unsolved & has_judges_limit(*inner(first).sizes())])


def _has_the_default(puzzles: Puzzle | Batch[Puzzle]) -> bool:
    return kind_of(puzzles).has_limit and limit_of(puzzles) == BY_SIZE
