"""Taking puzzles of any kind from a source, or from a user's argument."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import NO_PUZZLE, Segment, Wanted, without_errors
from fastbfs.formats.sources import Source
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import KINDS, TILT, Problem

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block
    from fastbfs.model.batch import Batch


def wanted_for(problem: Problem | None, *, by_kernels: bool = True) -> Wanted:
    """Puzzles of any kind. With a `problem`, those of another kind are errors."""
    syntaxes = [kind.syntax for kind in KINDS.values() if problem is None or problem.kind is kind]
    return Wanted(syntaxes, by_kernels)


def segments_in(source: Source, wanted: Wanted) -> Iterator[Segment]:
    """Its puzzles and errors. A source with neither gives an error."""
    found = source.segments(wanted)
    yield next(found, Segment(Puzzles(), InputError(NO_PUZZLE)))
    yield from found


def valid_segments_in(source: Source, wanted: Wanted) -> Iterator[Puzzles]:
    """Its puzzles, some at a time. A bad one raises its error."""
    return without_errors(segments_in(source, wanted))


def puzzles_in(source: Source, problem: Problem | None) -> Iterator[Puzzle]:
    return chain.from_iterable(valid_segments_in(source, wanted_for(problem, by_kernels=False)))


def puzzles_in_block(block: Block, name: str, problem: Problem | None = None) -> Puzzles:
    """One for each row."""
    (puzzles,) = without_errors(block.segments(name, wanted_for(problem)))
    return puzzles


def given_puzzles(given: object) -> Puzzles:
    """From a batch, one puzzle, or a list of puzzles of any kinds."""
    from fastbfs.model.batch import Batch

    if isinstance(given, Batch):
        return Puzzles.of(given)
    listed: list[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        listed = list(given)
    for puzzle in listed:
        if not isinstance(puzzle, Puzzle):
            raise TypeError(
                f"expected puzzles, not {type(puzzle).__name__}: parse, read and from_array make them"
            )
    return Puzzles(listed)


def batch_of_any_kind(given: object) -> Batch[Puzzle]:
    """As `given_puzzles`, where they must have one kind. An empty list may count as any kind."""
    batch, *others = given_puzzles(given).batches() or [TILT.solving.batch_type()]
    if others:
        raise TypeError("expected puzzles of one kind, and these are of both")
    return batch
