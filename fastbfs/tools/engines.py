"""Reading and solving puzzles of any kind, by the kernels or by the reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import NO_PUZZLE, Segment, split
from fastbfs.formats.sources import Source
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, Problem, kind_of

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch


ENGINES = ("auto", "native", "reference")
# About what it costs to import numpy and link the kernels.
KERNEL_START_SECONDS = 0.2
SMALL_INPUT_BYTES = 2**14


def segments_in(
    source: Source, problem: Problem | None, *, native: bool, keep_going: bool = False
) -> Iterator[Segment]:
    """The puzzles of a source, of which there must be one. With a `problem`, other kinds are errors."""
    syntaxes = [kind.SYNTAX for kind in KINDS.values() if problem is None or problem.kind is kind]
    batch_type = (lambda syntax: KINDS[syntax.name].batch_type) if native else None
    empty = True
    for segment in split(source.chunks, syntaxes, batch_type, keep_going=keep_going):
        empty = False
        yield segment
    if empty and not keep_going:
        raise InputError(NO_PUZZLE)
    if empty:
        yield [InputError(NO_PUZZLE)]


def puzzles_in(source: Source, problem: Problem | None) -> Iterator[Puzzle]:
    for segment in segments_in(source, problem, native=False):
        yield from segment  # type: ignore[misc]


def is_short(source: Source) -> bool:
    return source.short_text is not None and len(source.short_text) <= SMALL_INPUT_BYTES


def reference_is_quicker(puzzles: Sequence[Puzzle]) -> bool:
    return sum(kind_of(puzzle).reference_seconds(puzzle) for puzzle in puzzles) <= KERNEL_START_SECONDS


def by_kind(puzzles: Batch[Puzzle] | Sequence[Puzzle]) -> Iterator[tuple[Sequence[int], Batch[Puzzle]]]:
    """A batch for each kind among `puzzles`, with the places that they came from."""
    if not isinstance(puzzles, list):
        yield range(len(puzzles)), puzzles  # type: ignore[misc]
        return
    for kind in KINDS.values():
        if places := [place for place, puzzle in enumerate(puzzles) if kind_of(puzzle) is kind]:
            yield places, kind.batch_type(puzzles[place] for place in places)


def solutions(
    puzzles: Batch[Puzzle] | Sequence[Puzzle],
    limit: int,
    *,
    native: bool,
    moves: bool = True,
    threads: int | None = None,
) -> list[tuple[int, str | None]]:
    """Each puzzle's answer, and its moves if they are wanted or come free."""
    if not native:
        paths = [kind_of(puzzle).reference_path(puzzle, limit) for puzzle in puzzles]
        return [(len(path) if path else -1, path) for path in paths]
    found: list[tuple[int, str | None]] = [(-1, None)] * len(puzzles)
    for places, batch in by_kind(puzzles):
        if moves:
            for place, path in zip(places, kind_of(batch).paths(batch, limit, threads), strict=True):
                found[place] = len(path) if path else -1, path
        else:
            for place, answer in zip(
                places, kind_of(batch).answers(batch, limit, threads).tolist(), strict=True
            ):
                found[place] = answer, None
    return found


def shortest(puzzle: Puzzle, limit: int) -> str | None:
    """One puzzle's moves, by whichever engine is quicker."""
    return solutions([puzzle], limit, native=not reference_is_quicker([puzzle]))[0][1]
