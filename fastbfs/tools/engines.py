"""Reading and solving puzzles of any kind, by the kernels or by the reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias, cast

from fastbfs.core.errors import InputError
from fastbfs.formats.segments import NO_PUZZLE, Map, Segment
from fastbfs.formats.sources import Source, segments_in_block, without_errors
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.model.syntax import Syntax
from fastbfs.problems import KINDS, Problem, kind_of

if TYPE_CHECKING:
    from fastbfs.formats.tables.rows import Block
    from fastbfs.jit.arrays import Ints
    from fastbfs.model.batch import Batch, Mixed
    from fastbfs.model.moves import PackedPaths

Puzzles: TypeAlias = "Batch[Puzzle] | Mixed | Sequence[Puzzle]"


ENGINES = ("auto", "native", "reference")
# About what it costs to import numpy and link the kernels.
KERNEL_START_SECONDS = 0.2
SMALL_INPUT_BYTES = 2**14


def segments_in(
    source: Source,
    problem: Problem | None,
    *,
    native: bool,
    keep_going: bool = False,
    strict: bool = False,
    scan_map: Map | None = None,
) -> Iterator[Segment]:
    """The puzzles of a source, of which there must be one. With a `problem`, other kinds are errors."""

    def segments() -> Iterator[Segment]:
        found = source.segments(syntaxes_for(problem), batch_type_of if native else None, strict, scan_map)
        nothing: Segment = [InputError(NO_PUZZLE)]
        yield next(found, nothing)
        yield from found

    return segments() if keep_going else without_errors(segments())


def syntaxes_for(problem: Problem | None) -> list[Syntax]:
    return [kind.SYNTAX for kind in KINDS.values() if problem is None or problem.kind is kind]


def batch_type_of(syntax: Syntax) -> type[Batch[Puzzle]]:
    return KINDS[syntax.name].batch_type


def puzzles_in_block(block: Block, name: str, problem: Problem | None = None) -> Mixed:
    """One for each row."""
    (puzzles,) = without_errors(segments_in_block(block, name, syntaxes_for(problem), batch_type_of))
    return cast("Mixed", puzzles)


def puzzles_in(source: Source, problem: Problem | None) -> Iterator[Puzzle]:
    for segment in segments_in(source, problem, native=False):
        yield from puzzles_of(segment)


def puzzles_of(segment: Segment) -> Puzzles:
    """A segment that was read without `keep_going`, and so holds no errors."""
    return cast("Puzzles", segment)


def is_short(source: Source) -> bool:
    return source.is_shorter_than(SMALL_INPUT_BYTES + 1)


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
    """Each puzzle's answer, and its moves if they are wanted or come free."""
    if native and not moves:
        return [(answer, None) for answer in answers_to(puzzles, limit, threads).tolist()]
    by_reference = (kind_of(puzzle).reference_path(puzzle, limit) for puzzle in puzzles)
    paths = paths_of(puzzles, limit, threads) if native else by_reference
    return [(len(path) if path else -1, path) for path in paths]


def shortest(puzzle: Puzzle, limit: int) -> str | None:
    """One puzzle's moves, by whichever engine is quicker."""
    return solutions([puzzle], limit, native=not reference_is_quicker([puzzle]))[0][1]
