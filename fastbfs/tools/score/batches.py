"""Scoring puzzles of any kinds, from their texts or as they have been read."""

from collections.abc import Sequence

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats.sources import Source
from fastbfs.model.batch import Batch, Mixed, inner, inner_type, wrap
from fastbfs.model.packed import TEXT_END
from fastbfs.model.play import Games
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.scoring import Scores, score
from fastbfs.problems import KINDS, Kind, kind_of
from fastbfs.tools.engines import Puzzles, by_kind, puzzles_in


def score_batch(puzzles: Puzzles, moves: Sequence[str | None]) -> Scores:
    mixed = by_kind(puzzles)
    found = [
        score(Games(kind_of(batch).RULES, inner(batch)), [moves[place] for place in places.tolist()], None)
        for places, batch in mixed.parts
    ]
    return Scores._make(mixed.in_order(list(fields)) for fields in zip(*found, strict=True))


def one_from_each(texts: Sequence[str], first_row: int) -> Mixed:
    """The puzzle in each text. An error names its row."""
    tidy = [text.replace("\r\n", "\n").strip() + "\n" for text in texts]
    blanks = np.array([text.count(" ") for text in tidy])
    parts, is_left = [], np.ones(len(texts), bool)
    for kind in KINDS.values():
        places = np.flatnonzero(is_left & (blanks == 1 + len(kind.SYNTAX.extras)))
        if len(places) and (batch := _clean_start(kind, [tidy[place] for place in places.tolist()])):
            parts.append((places[: len(batch)], batch))
            is_left[places[: len(batch)]] = False
    left = np.flatnonzero(is_left)
    others = by_kind([_only_puzzle(texts[place], f"row {first_row + place}") for place in left.tolist()])
    return Mixed(parts + [(left[places], batch) for places, batch in others.parts])


def _clean_start(kind: Kind, texts: list[str]) -> Batch[Puzzle]:
    """The first texts, for as long as each is exactly what its puzzle would be written as."""
    packed = inner_type(kind.batch_type).scan("".join(texts).encode("ascii", "replace") + TEXT_END)[0][
        : len(texts)
    ]
    is_aligned = packed.text()[1] == np.cumsum([len(text) for text in texts[: len(packed)]])
    is_plain = ["\n\n" not in text and "\r" not in text for text in texts[: len(packed)]]
    return wrap(kind.batch_type, packed[: int(np.argmin([*(is_aligned & np.array(is_plain, bool)), False]))])


def _only_puzzle(text: str, name: str) -> Puzzle:
    try:
        puzzles = list(puzzles_in(Source(name, iter([text.encode(errors="replace")])), None))
    except InputError as error:
        place = f"line {error.line} of its puzzle: " if error.line else ""
        raise InputError(f"{name}: {place}{error.cause}") from None
    if len(puzzles) > 1:
        raise InputError(f"{name}: it holds {len(puzzles)} puzzles, not one")
    return puzzles[0]
