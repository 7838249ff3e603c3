"""Boards chosen to tell wrong programs from right ones."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from random import Random
from typing import Any

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.model.generating.options import Options
from fastbfs.model.parts import Judging
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import Board
from fastbfs.tilt.generators import mistakes
from fastbfs.tilt.generators.generator import GENERATOR
from fastbfs.tilt.search import dispatch

DENSITIES = (0, 0.05, 0.1, 0.2, 0.3, 0.45)
DEEP_ANSWERS = (13, 16, 21, 26, 33, 41, 52)
DRAWS = 2000
SEARCHES_FOR_A_MISTAKE = 600


def varied_options(rng: Random) -> Options:
    longest = rng.choices((10, 14, 64), (90, 9, 1))[0]
    while True:
        size = rng.randint(3, longest), rng.randint(3, longest)
        if 3 <= (size[0] - 2) * (size[1] - 2) <= 1000:
            return {"size": size, "walls": rng.choice(DENSITIES)}


def adversarial_families(rng: Random, sides: range, limit: int) -> list[Iterator[Board]]:
    side = sides[-1]
    edge = 10 if limit == NO_LIMIT else limit  # with no limit, a program may wrongly stop at the usual one
    lopsided = [(3, side), (side, 3), (4, side), (side, 4)]
    return [
        _smallest(),
        _with_answer(rng, side, edge),
        _with_answer(rng, side, edge + 1),
        *(iter([board]) for tilts in (edge, edge + 1) for board in _forced_lines(tilts)),
        _hardest_of_many(rng, (side, side)),
        _with_answer(rng, side, -1),
        *(_exposing(rng, side, limit, mistake) for mistake in mistakes.MISTAKES),
        *(_with_answer(rng, side, answer) for answer in (*range(1, edge), edge + 2)),
        _most_states(rng, side, limit),
        *(_hardest_of_many(rng, size) for size in lopsided),
        *(_with_answer(rng, side, answer) for answer in DEEP_ANSWERS if limit == NO_LIMIT),
        # At the limit, an answer that is off by one also changes a yes into a no, or a no into a yes.
        *(_with_answer(rng, side, answer) for answer in (edge, edge + 1, edge, -1)),
        _random(rng, (side, side)),
        _random(rng, None),
        _random(rng, None),
    ]


def _smallest() -> Iterator[Board]:
    for pieces in permutations("ROB"):
        yield Board(["#####", f"#{''.join(pieces)}#", "#####"])
        yield Board(["###", *(f"#{piece}#" for piece in pieces), "###"])
    for cells in permutations("ROB."):
        yield Board(["####", "#{}{}#".format(*cells[:2]), "#{}{}#".format(*cells[2:]), "####"])


def _forced_lines(tilts: int) -> Iterator[Board]:
    """A staircase in all eight orientations. It shows a limit that is tested too late.

    Each level of its search has one state. So the win comes first in its level, in any order of moves.
    """
    cells = np.full((tilts // 2 + 3, (tilts + 1) // 2 + 3), "#")
    for step in range(tilts + 1):
        cells[1 + step // 2, 1 + (step + 1) // 2] = "."
    cells[1, 1] = "R"
    cells[-2, 1] = "B"
    cells[-2, -2] = "O"
    return (Board(map("".join, np.rot90(side, turns))) for side in (cells, cells.T) for turns in range(4))


def _drawn(rng: Random, count: int, size: tuple[int, int] | None, **options: Any) -> Boards:
    while size is None or (size[0] - 2) * (size[1] - 2) < 3:
        size = rng.randint(3, 10), rng.randint(3, 10)
    walls = rng.choice(DENSITIES)
    return GENERATOR.generate(count, size=size, walls=walls, seed=rng.getrandbits(62), threads=1, **options)


def _random(rng: Random, size: tuple[int, int] | None) -> Iterator[Board]:
    while True:
        yield _drawn(rng, 1, size)[0]


def _with_answer(rng: Random, side: int, answer: int) -> Iterator[Board]:
    least = next((room for most, room in ((3, 5), (7, 6), (20, 7)) if answer <= most), side)
    while True:
        with suppress(InputError):  # the search for a deep one may give up
            yield _drawn(rng, 1, (rng.randint(least, side), rng.randint(least, side)), answer=answer)[0]


def _hardest_of_many(rng: Random, size: tuple[int, int]) -> Iterator[Board]:
    while True:
        boards = _drawn(rng, DRAWS, size)
        yield boards[int(dispatch.answers(boards, NO_LIMIT, 1).argmax())]


def _most_states(rng: Random, side: int, limit: int) -> Iterator[Board]:
    """Boards on which a search meets many states. It does so if it finds no win, or a late one."""
    while True:
        boards = GENERATOR.generate(DRAWS, size=(side, side), walls=0.15, seed=rng.getrandbits(62), threads=1)
        answers = dispatch.answers(boards, NO_LIMIT, 1)
        candidates = [*boards[answers < 0][:15], *boards[answers.argsort(kind="stable")[-10:]]]
        yield max(candidates, key=lambda board: mistakes.search(board, limit)[1])


def _exposing(rng: Random, side: int, limit: int, mistake: str) -> Iterator[Board]:
    """Boards on which the mistake changes even whether there is a win."""
    while True:
        for _ in range(SEARCHES_FOR_A_MISTAKE // 20):
            least = side if mistake == mistakes.SHORT_QUEUE else 5
            boards = _drawn(rng, DRAWS // 10, (rng.randint(least, side), rng.randint(least, side)))
            answers = dispatch.answers(boards, limit, 1)
            order = answers.argsort(kind="stable")
            picks = [*order[:10], *order[-10:]]  # those not won, and those won the latest
            claims = ((at, mistakes.search(boards[at], limit, mistake)[0]) for at in picks)
            wrong = (at for at, claim in claims if (claim < 0) != (answers[at] < 0))
            if (at := next(wrong, None)) is not None:
                yield boards[at]
                break
        else:
            yield _drawn(rng, 1, None)[0]


SIMPLER_CELLS = {"#": "."}
JUDGING = Judging(
    adversarial_families,
    varied_options,
    mistakes.mistaken_solvers,
    mistakes.illegal_move,
    SIMPLER_CELLS,
    wall="#",
)
