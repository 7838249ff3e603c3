"""Splitting a stream into puzzles: clean stretches by kernels, the rest by the forgiving reader.

A kernel gives back the last clean puzzle of each stretch. Only the forgiving reader can tell whether the
line after it is a note or one row too many, so the two never disagree.
"""

from __future__ import annotations

from fastbfs.core.errors import InputError
from fastbfs.core.lines import Lines
from fastbfs.core.reader import Reader
from fastbfs.core.syntax import area

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any, BinaryIO, TypeAlias

    from fastbfs.core.batch import Batch
    from fastbfs.core.syntax import Puzzle, Syntax

    Loose: TypeAlias = list[Puzzle | InputError]
    Stretch: TypeAlias = Batch[Any] | Loose

CHUNK_BYTES = 8 * 2**20
# Below this a clean stretch is not worth a batch of its own.
SHORTEST_CLEAN_BYTES = 512
LONGEST_PAUSE = 64
LOOSE_PUZZLES, LOOSE_CELLS = 2048, 2**22
NO_PUZZLE = "there is no puzzle in the input"


def chunks_of(file: BinaryIO, first_size: int = CHUNK_BYTES) -> Iterator[bytes]:
    size = first_size
    while chunk := file.read(size):
        yield chunk
        if len(chunk) < size:
            return  # a terminal would wait for a second Ctrl-D
        size = CHUNK_BYTES


def split(
    chunks: Iterable[bytes],
    syntaxes: Sequence[Syntax],
    batch_type: Callable[[Syntax], type[Batch[Any]]] | None,
    *,
    keep_going: bool = False,
) -> Iterator[Stretch]:
    """The puzzles in order, as batches and lists; with no `batch_type`, as lists alone.

    A bad puzzle raises its InputError once all before it are out, or with `keep_going` is that error.
    Blank input holds no puzzles, but text with none in it is an error.
    """
    lines = Lines(chunks)
    reader = Reader(lines, syntaxes)
    loose: Loose = []
    cells = pause = wait = 0
    error = None if reader.advance() or not lines.count else InputError(NO_PUZZLE)
    while reader.advance():
        if batch_type and not wait and (syntax := reader.syntax_ahead()):
            stretch = batch_type(syntax)._scan(lines.raw_bytes()[:CHUNK_BYTES])
            if stretch.bytes_before_last >= SHORTEST_CLEAN_BYTES:
                lines.skip(stretch.bytes_before_last, stretch.lines_before_last)
                if loose:
                    yield loose
                yield stretch.batch[:-1]
                loose, cells, pause = [], 0, 0
            else:
                wait = pause = min(2 * pause + 1, LONGEST_PAUSE)
        else:
            wait = max(wait - 1, 0)
        try:
            puzzle = reader.read()
            loose.append(puzzle)
            cells += area(puzzle)
        except InputError as bad:
            if bad is lines.fault or not keep_going:
                error = bad
                break
            loose.append(bad.with_traceback(None))
        if len(loose) >= LOOSE_PUZZLES or cells >= LOOSE_CELLS:
            yield loose
            loose, cells = [], 0
    else:
        error = lines.fault or error
    if error and keep_going:
        loose.append(error)
    if loose:
        yield loose
    if error and not keep_going:
        raise error
