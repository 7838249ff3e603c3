"""Splitting a stream into puzzles.

Kernels read all that they can (scanner.py). Where they stop, a Python reader takes one puzzle or gives its
error, and then they try again. That reader is strict.py or forgiving/reader.py. In clean text it only finds
the first header, and reads the last puzzle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fastbfs.core.errors import InputError
from fastbfs.core.forks import no_fork
from fastbfs.formats.forgiving.lines import Lines
from fastbfs.formats.forgiving.reader import Reader
from fastbfs.formats.strict import StrictLines, StrictReader
from fastbfs.formats.windows import LARGE_PUZZLE, Window
from fastbfs.model.puzzle import Puzzle, area, syntax_of
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch, Mixed

Map: TypeAlias = Callable[..., Iterator[Any]]
Loose: TypeAlias = list[Puzzle | InputError]
Puzzles: TypeAlias = "Batch[Puzzle] | Mixed | Sequence[Puzzle]"
Segment: TypeAlias = "Batch[Puzzle] | Mixed | Loose"

LONGEST_PAUSE = 64
LOOSE_PUZZLES, LOOSE_CELLS = 2048, 2**22
NO_PUZZLE = "there is no puzzle in the input"


class Wanted(NamedTuple):
    """Which kinds of puzzle to read, and how."""

    syntaxes: Sequence[Syntax]
    batch_type: Callable[[Syntax], type[Batch[Puzzle]]] | None = None  # with None, no kernel is used
    strict: bool = False
    scan_map: Map | None = None  # its threads read and scan ahead


def split(windows: Iterable[Window], wanted: Wanted, name: str = "") -> Iterator[Segment]:
    """The puzzles in order, in *segments*: batches from the kernels, and lists from the Python reader.

    In place of a bad puzzle comes its error, which ends that list. Text with no puzzle is an error, unless it
    is blank. Skipped notes are counted under `name` (notes.py).
    """
    loose: Loose = []
    cells = 0
    for item in _items((StrictLines if wanted.strict else Lines)(windows, name), wanted):
        if isinstance(item, Puzzle | InputError):
            loose.append(item)
            cells += area(item) if isinstance(item, Puzzle) else 0
            if len(loose) < LOOSE_PUZZLES and cells < LOOSE_CELLS and isinstance(item, Puzzle):
                continue
        if loose:
            yield loose
            loose, cells = [], 0
        if not isinstance(item, Puzzle | InputError):
            yield item
            del item  # not held while the next is read
    if loose:
        yield loose


def _items(lines: Lines, wanted: Wanted) -> Iterator[Batch[Puzzle] | Mixed | Puzzle | InputError]:
    syntaxes, batch_type, strict, scan_map = wanted
    reader = StrictReader(lines, syntaxes) if strict else Reader(lines, syntaxes)
    if not reader.advance() and lines.count and not lines.fault:
        yield InputError(NO_PUZZLE)
    scanner = None
    pause = wait = 0  # in text that they cannot read, the kernels are tried less and less often
    while reader.advance():
        header = lines.peek().header
        if wait and not (header and header.rows * header.cols >= LARGE_PUZZLE):
            wait -= 1
        elif batch_type and reader.is_plain() and lines.go_back():
            if scanner is None:  # not earlier, so that what is no puzzle is refused without numpy
                with no_fork():
                    from fastbfs.formats.scanner import Scanner

                scanner = Scanner(syntaxes, batch_type, strict)
                if scan_map:
                    lines.scan_ahead(partial(scan_map, scanner.scan_ahead))
            wait = pause = min(2 * pause + 1, LONGEST_PAUSE)
            for puzzles in scanner.take_passages(lines):
                wait = pause = 0
                yield puzzles
            if not reader.advance():
                break
        try:
            yield _compact(reader.read(), wanted)
        except InputError as error:
            if error is not lines.fault:
                yield error.with_traceback(None)
    if lines.fault:
        yield lines.fault


def _compact(puzzle: Puzzle, wanted: Wanted) -> Puzzle | Batch[Puzzle]:
    """A huge puzzle becomes a batch at once, so that its rows are not held while it is searched."""
    if wanted.batch_type and area(puzzle) >= LOOSE_CELLS:
        return wanted.batch_type(syntax_of(puzzle))([puzzle])
    return puzzle
