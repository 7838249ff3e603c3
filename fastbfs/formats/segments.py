"""Splitting a stream into puzzles.

Kernels read all that they can (scanner.py). Where they stop, a Python reader (text/) takes one puzzle or
gives its error, and then they try again. In clean text it finds the first header, and reads the last puzzle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fastbfs.core.errors import InputError
from fastbfs.core.forks import no_fork
from fastbfs.formats.cursor import Cursor
from fastbfs.formats.text.reader import Reader
from fastbfs.formats.text.strict import StrictReader
from fastbfs.formats.windows import LARGE_PUZZLE, Window
from fastbfs.model.kind import batch_type_of
from fastbfs.model.puzzle import Puzzle, area, syntax_of
from fastbfs.model.puzzles import Puzzles
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.formats.scanner import Scanner

Map: TypeAlias = Callable[..., Iterator[Any]]

LONGEST_PAUSE = 64
LOOSE_PUZZLES, LOOSE_CELLS = 2048, 2**22
NO_PUZZLE = "there is no puzzle in the input"


class Segment(NamedTuple):
    """A part of the input: some puzzles, and the error of the bad one that follows them, if one does."""

    puzzles: Puzzles
    error: InputError | None = None


class Wanted(NamedTuple):
    """Which kinds of puzzle to read, and how."""

    syntaxes: Sequence[Syntax]
    by_kernels: bool = True  # if not, all is read in Python
    strict: bool = False
    scan_map: Map | None = None  # its threads read and scan ahead
    threads: int | None = None  # how many it has; None for all cores


def split(windows: Iterable[Window], wanted: Wanted) -> Iterator[Segment]:
    """The puzzles in order. Text with no puzzle is an error, unless it is blank."""
    loose: list[Puzzle] = []  # from the Python reader
    cells = 0
    for item in _items(Cursor(windows), wanted):
        if isinstance(item, Puzzle):
            loose.append(item)
            cells += area(item)
            if cells < LOOSE_CELLS and len(loose) < LOOSE_PUZZLES:
                continue
        error = item if isinstance(item, InputError) else None
        if loose or error:
            yield Segment(Puzzles(loose), error)
            loose, cells = [], 0
        if isinstance(item, Puzzles):
            yield Segment(item)
            del item  # not held while the next is read
    if loose:
        yield Segment(Puzzles(loose))


def sound(segments: Iterable[Segment]) -> Iterator[Segment]:
    """The segments up to the first bad puzzle. Then its error is raised."""
    for segment in segments:
        if len(segment.puzzles):
            yield segment._replace(error=None)
        if segment.error:
            raise segment.error
        del segment  # not held while the next is read


def without_errors(segments: Iterable[Segment]) -> Iterator[Puzzles]:
    return map(attrgetter("puzzles"), sound(segments))


def _items(cursor: Cursor, wanted: Wanted) -> Iterator[Puzzles | Puzzle | InputError]:
    """Many puzzles from the kernels, or one puzzle or one error from the Python reader."""
    reader = StrictReader(cursor, wanted.syntaxes) if wanted.strict else Reader(cursor, wanted.syntaxes)
    scanner = None
    pause = wait = 0  # in text that they cannot read, the kernels are tried less and less often
    has_error = False
    for error in reader.skip_notes():
        has_error = True
        yield error
    has_only_notes = not reader.has_more() and reader.pieces.has_text
    if has_only_notes and not has_error and not cursor.fault:
        yield InputError(NO_PUZZLE)
    while reader.has_more():
        if wanted.by_kernels and reader.give_back(LARGE_PUZZLE if wait else 0):
            scanner = scanner or _scanner_on(cursor, wanted)
            pause = min(2 * pause + 2, LONGEST_PAUSE)
            for puzzles in scanner.take_passages(cursor):
                pause = 0
                yield puzzles
            wait = pause
            yield from reader.skip_notes()
        wait = max(wait - 1, 0)
        try:
            if reader.has_more():
                yield _compact(reader.read(), wanted)
        except InputError as bad:
            if bad is not cursor.fault:
                yield bad.with_traceback(None)
        yield from reader.skip_notes()
    if cursor.fault:
        yield cursor.fault


def _scanner_on(cursor: Cursor, wanted: Wanted) -> Scanner:
    """It is made only when a puzzle has begun, so that other text is refused without importing numpy."""
    with no_fork():
        from fastbfs.formats.scanner import Scanner

    scanner = Scanner(wanted.syntaxes, wanted.strict)
    if wanted.scan_map:
        cursor.scan_ahead(partial(wanted.scan_map, scanner.scan_ahead))
    return scanner


def _compact(puzzle: Puzzle, wanted: Wanted) -> Puzzle | Puzzles:
    """A huge puzzle becomes a batch at once, so that its rows are not held while it is searched."""
    if wanted.by_kernels and area(puzzle) >= LOOSE_CELLS:
        return Puzzles.of(batch_type_of(syntax_of(puzzle))([puzzle]))
    return puzzle
