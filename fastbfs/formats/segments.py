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
from fastbfs.model.puzzle import Puzzle, area, syntax_of
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch, Mixed

Map: TypeAlias = Callable[..., Iterator[Any]]
Puzzles: TypeAlias = "Batch[Puzzle] | Mixed | Sequence[Puzzle]"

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
    batch_type: Callable[[Syntax], type[Batch[Puzzle]]] | None = None  # with None, no kernel is used
    strict: bool = False
    scan_map: Map | None = None  # its threads read and scan ahead
    threads: int | None = None  # how many it has; None for all cores


def split(windows: Iterable[Window], wanted: Wanted) -> Iterator[Segment]:
    """The puzzles in order. Text with no puzzle is an error, unless it is blank."""
    loose, cells = list[Puzzle](), 0  # from the Python reader
    for item in _items(Cursor(windows), wanted):
        if isinstance(item, Puzzle):
            loose.append(item)
            if (cells := cells + area(item)) < LOOSE_CELLS and len(loose) < LOOSE_PUZZLES:
                continue
        if loose or isinstance(item, InputError):
            yield Segment(loose, item if isinstance(item, InputError) else None)
            loose, cells = [], 0
        if not isinstance(item, Puzzle | InputError):
            yield Segment(item)
            del item  # not held while the next is read
    if loose:
        yield Segment(loose)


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


def _items(cursor: Cursor, wanted: Wanted) -> Iterator[Batch[Puzzle] | Mixed | Puzzle | InputError]:
    syntaxes, batch_type, strict, scan_map, _ = wanted
    reader = StrictReader(cursor, syntaxes) if strict else Reader(cursor, syntaxes)
    scanner, error = None, None
    pause = wait = 0  # in text that they cannot read, the kernels are tried less and less often
    for error in reader.skip_notes():
        yield error
    if not reader.has_more() and reader.pieces.has_text and not error and not cursor.fault:
        yield InputError(NO_PUZZLE)
    while reader.has_more():
        if batch_type and reader.give_back(LARGE_PUZZLE if wait else 0):
            if scanner is None:  # not earlier, so that what is no puzzle is refused without numpy
                with no_fork():
                    from fastbfs.formats.scanner import Scanner

                scanner = Scanner(syntaxes, batch_type, strict)
                if scan_map:
                    cursor.scan_ahead(partial(scan_map, scanner.scan_ahead))
            wait = pause = min(2 * pause + 2, LONGEST_PAUSE)
            for puzzles in scanner.take_passages(cursor):
                wait = pause = 0
                yield puzzles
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


def _compact(puzzle: Puzzle, wanted: Wanted) -> Puzzle | Batch[Puzzle]:
    """A huge puzzle becomes a batch at once, so that its rows are not held while it is searched."""
    if wanted.batch_type and area(puzzle) >= LOOSE_CELLS:
        return wanted.batch_type(syntax_of(puzzle))([puzzle])
    return puzzle
