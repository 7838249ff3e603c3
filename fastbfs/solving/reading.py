"""Reading puzzles of any kind, and sorting them by kind."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import NO_PUZZLE, Puzzles, Segment, Wanted, without_errors
from fastbfs.formats.sources import Source
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, Problem, kind_of

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block
    from fastbfs.model.batch import Mixed


def wanted_for(problem: Problem | None, *, by_kernels: bool = True) -> Wanted:
    """Puzzles of any kind. With a `problem`, those of another kind are errors."""
    syntaxes = [kind.syntax for kind in KINDS.values() if problem is None or problem.kind is kind]
    return Wanted(syntaxes, (lambda syntax: KINDS[syntax.name].solving.batch_type) if by_kernels else None)


def segments_in(source: Source, wanted: Wanted) -> Iterator[Segment]:
    """Its puzzles and errors. A source with neither gives an error."""
    found = source.segments(wanted)
    yield next(found, Segment([], InputError(NO_PUZZLE)))
    yield from found


def valid_segments_in(source: Source, wanted: Wanted) -> Iterator[Puzzles]:
    """Its puzzles, some at a time. A bad one raises its error."""
    return without_errors(segments_in(source, wanted))


def puzzles_in(source: Source, problem: Problem | None) -> Iterator[Puzzle]:
    return chain.from_iterable(valid_segments_in(source, wanted_for(problem, by_kernels=False)))


def puzzles_in_block(block: Block, name: str, problem: Problem | None = None) -> Mixed:
    """One for each row."""
    (puzzles,) = without_errors(block.segments(name, wanted_for(problem)))
    return by_kind(puzzles)


def by_kind(puzzles: Puzzles) -> Mixed:
    import numpy as np

    from fastbfs.model.batch import Batch, Mixed

    if isinstance(puzzles, Mixed):
        return puzzles
    if isinstance(puzzles, Batch):
        return Mixed([(np.arange(len(puzzles)), puzzles)])
    parts = []
    for kind in KINDS.values():
        if places := [place for place, puzzle in enumerate(puzzles) if kind_of(puzzle) is kind]:
            parts.append((np.array(places), kind.solving.batch_type(puzzles[place] for place in places)))
    return Mixed(parts)
