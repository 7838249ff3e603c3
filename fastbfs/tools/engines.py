"""Reading and solving puzzles of any kind, by the kernels or by the reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import NO_PUZZLE, Puzzles, Segment, Wanted
from fastbfs.formats.sources import Source, without_errors
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import KINDS, Problem, kind_of

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block
    from fastbfs.jit.arrays import Ints
    from fastbfs.model.batch import Mixed
    from fastbfs.model.moves import PackedPaths

ENGINES = ("auto", "native", "reference")
# About what it costs to import numpy and link the kernels.
KERNEL_START_SECONDS = 0.2


def wanted_for(problem: Problem | None, *, native: bool = True) -> Wanted:
    """Puzzles of any kind. With a `problem`, those of another kind are errors."""
    syntaxes = [kind.SYNTAX for kind in KINDS.values() if problem is None or problem.kind is kind]
    return Wanted(syntaxes, (lambda syntax: KINDS[syntax.name].batch_type) if native else None)


def segments_in(source: Source, wanted: Wanted) -> Iterator[Segment]:
    """Its puzzles and errors. A source with neither gives an error."""
    found = source.segments(wanted)
    nothing: Segment = [InputError(NO_PUZZLE)]
    yield next(found, nothing)
    yield from found


def valid_segments_in(source: Source, wanted: Wanted) -> Iterator[Puzzles]:
    """Its puzzles, some at a time. A bad one raises its error."""
    return without_errors(segments_in(source, wanted))


def puzzles_in(source: Source, problem: Problem | None) -> Iterator[Puzzle]:
    return chain.from_iterable(valid_segments_in(source, wanted_for(problem, native=False)))


def puzzles_in_block(block: Block, name: str, problem: Problem | None = None) -> Mixed:
    """One for each row."""
    (puzzles,) = without_errors(block.segments(name, wanted_for(problem)))
    return by_kind(puzzles)


def reference_seconds(puzzles: Sequence[Puzzle]) -> float:
    return sum(kind_of(puzzle).reference_seconds(area(puzzle)) for puzzle in puzzles)


def reference_is_quicker(puzzles: Sequence[Puzzle]) -> bool:
    return reference_seconds(puzzles) <= KERNEL_START_SECONDS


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
            parts.append((np.array(places), kind.batch_type(puzzles[place] for place in places)))
    return Mixed(parts)


def answers_to(puzzles: Puzzles, limit: int, threads: int | None) -> Ints:
    from fastbfs.model.batch import Batch

    if isinstance(puzzles, Batch):  # the usual case, without the cost of a place for each puzzle
        return kind_of(puzzles).answers(puzzles, limit, threads)
    mixed = by_kind(puzzles)
    return mixed.in_order([kind_of(batch).answers(batch, limit, threads) for _, batch in mixed.parts])


def paths_of(puzzles: Puzzles, limit: int, threads: int | None) -> PackedPaths:
    import numpy as np

    from fastbfs.model.moves import LETTERS, PackedPaths

    mixed = by_kind(puzzles)
    found = [kind_of(batch).paths(batch, limit, threads) for _, batch in mixed.parts]
    if len(found) == 1:
        return found[0]
    answers = np.concatenate([np.empty(0, np.int32), *(paths.answers for paths in found)])
    letters = np.concatenate([LETTERS[:0], *(paths.letters for paths in found)])
    return PackedPaths(answers, letters)[mixed.order()]


def solutions(
    puzzles: Puzzles, limit: int, *, native: bool, moves: bool = True, threads: int | None = None
) -> list[tuple[int, str | None]]:
    """Each puzzle's answer and moves. Without `moves`, the kernels give None for those."""
    if native and not moves:
        return [(answer, None) for answer in answers_to(puzzles, limit, threads).tolist()]
    by_reference = (kind_of(puzzle).reference_path(puzzle, limit) for puzzle in puzzles)
    paths = paths_of(puzzles, limit, threads) if native else by_reference
    return [(len(path) if path else -1, path) for path in paths]


def shortest(puzzle: Puzzle, limit: int) -> str | None:
    """One puzzle's moves, by whichever engine is quicker."""
    return solutions([puzzle], limit, native=not reference_is_quicker([puzzle]))[0][1]
