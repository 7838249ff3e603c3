"""Splitting a stream into puzzles: clean segments_in by kernels, the rest by the forgiving reader.

A kernel gives back the last clean puzzle of each segment. Only the forgiving reader can tell whether the
line after it is a note or one row too many, so the two never disagree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from fastbfs.core.errors import InputError
from fastbfs.formats.lines import Lines
from fastbfs.formats.reader import Reader
from fastbfs.model.puzzle import Puzzle, area, syntax_of
from fastbfs.model.syntax import Syntax

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch

Loose: TypeAlias = list[Puzzle | InputError]
Segment: TypeAlias = "Batch[Puzzle] | Loose"


CHUNK_BYTES = 8 * 2**20
# Below this a clean segment is not worth a batch of its own.
SHORTEST_CLEAN_BYTES = 512
LONGEST_PAUSE = 64
LOOSE_PUZZLES, LOOSE_CELLS = 2048, 2**22
NO_PUZZLE = "there is no puzzle in the input"


def chunks_of(file: BinaryIO, first_size: int = CHUNK_BYTES) -> Iterator[bytes]:
    size = first_size
    while (chunk := file.read(size)) != b"":
        if chunk is None:  # a non-blocking pipe that is empty for now
            import select

            select.select([file], [], [])
            continue
        yield chunk
        if len(chunk) < size and file.isatty():
            return  # a terminal would wait for a second Ctrl-D
        size = CHUNK_BYTES


def split(
    chunks: Iterable[bytes],
    syntaxes: Sequence[Syntax],
    batch_type: Callable[[Syntax], type[Batch[Puzzle]]] | None,
    *,
    keep_going: bool = False,
) -> Iterator[Segment]:
    """The puzzles in order, as batches and lists; with no `batch_type`, as lists alone.

    A bad puzzle raises its InputError once all before it are out, or with `keep_going` is that error.
    Blank input holds no puzzles, but text with none in it is an error.
    """
    loose: Loose = []
    cells = 0
    for item in _items(Lines(chunks), syntaxes, batch_type):
        if isinstance(item, InputError) and not keep_going:
            yield from [loose] if loose else []
            raise item
        if isinstance(item, Puzzle | InputError):
            loose.append(item)
            cells += area(item) if isinstance(item, Puzzle) else 0
            if len(loose) < LOOSE_PUZZLES and cells < LOOSE_CELLS:
                continue
        if loose:
            yield loose
            loose, cells = [], 0
        if not isinstance(item, Puzzle | InputError):
            yield item
            del item  # not held while the next is read
    if loose:
        yield loose


def _items(
    lines: Lines, syntaxes: Sequence[Syntax], batch_type: Callable[[Syntax], type[Batch[Puzzle]]] | None
) -> Iterator[Batch[Puzzle] | Puzzle | InputError]:
    reader = Reader(lines, syntaxes)
    if not reader.advance() and lines.count and not lines.fault:
        yield InputError(NO_PUZZLE)
    pause = wait = 0  # in messy text, the kernels are tried less and less often
    while reader.advance():
        if wait:
            wait -= 1
        elif batch_type and (syntax := reader.syntax_ahead()):
            from fastbfs.model.batch import inner_type, wrap

            packed, size, line_count = inner_type(batch_type(syntax)).scan(lines.raw_bytes()[:CHUNK_BYTES])
            is_worth_it = size >= SHORTEST_CLEAN_BYTES
            wait = pause = 0 if is_worth_it else min(2 * pause + 1, LONGEST_PAUSE)
            if is_worth_it:
                lines.skip(size, line_count)
                yield wrap(batch_type(syntax), packed[:-1])
        try:
            yield _compact(reader.read(), batch_type)
        except InputError as error:
            if error is not lines.fault:
                yield error.with_traceback(None)
    if lines.fault:
        yield lines.fault


def _compact(
    puzzle: Puzzle, batch_type: Callable[[Syntax], type[Batch[Puzzle]]] | None
) -> Puzzle | Batch[Puzzle]:
    """A huge puzzle becomes a batch at once, so that its rows are not held while it is searched."""
    return batch_type(syntax_of(puzzle))([puzzle]) if batch_type and area(puzzle) >= LOOSE_CELLS else puzzle
