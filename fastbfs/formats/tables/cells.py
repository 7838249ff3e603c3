"""A column of cells as puzzles, exactly one from each. Clean cells are read by kernels."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Set
from io import IOBase
from itertools import islice
from typing import Any

import numpy as np

from fastbfs.core.checks import BY_SIZE
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import load
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import Segment, Wanted, split
from fastbfs.formats.windows import windows_of
from fastbfs.jit.arrays import Bytes, Text, Words
from fastbfs.jit.ascii import NEWLINE, RETURN, copy, line_end_size, read_next_number, read_number
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import Batch, inner_type, join, with_limit, wrap
from fastbfs.model.kind import batch_type_of
from fastbfs.model.packed import TEXT_END
from fastbfs.model.puzzle import Puzzle, syntax_of, under_limit
from fastbfs.model.puzzles import Puzzles

CELLS_AT_ONCE = 2**15
LARGEST_SIDE = 2**20  # so that a header's product cannot overflow


def segments_of_column(column: Any, wanted: Wanted) -> Iterator[Segment]:
    """The puzzles of a user's list, or of a pandas, polars or Arrow column."""
    first_row = 0
    for cells in _blocks_of(column):
        yield from segments_of(cells, first_row, wanted)
        first_row += len(cells)


def cells_of(column: Any) -> list[Any]:
    return [cell for cells in _blocks_of(column) for cell in as_python(cells)]


def as_python(column: Any) -> Any:
    """An Arrow column or value as Python's own; anything else as it is."""
    if hasattr(column, "to_pylist"):
        return column.to_pylist()
    return column.as_py() if hasattr(column, "as_py") else column


def is_missing(cell: object) -> bool:
    """None, or a null as pandas gives it."""
    return cell is None or (not isinstance(cell, str) and str(cell)[:5] in ("nan", "<NA>"))


def _blocks_of(column: Any) -> Iterator[Any]:
    is_no_column = isinstance(column, Mapping | Set | IOBase) or hasattr(column, "columns")
    if is_no_column or not isinstance(column, Iterable):
        raise TypeError(f"text must be str, bytes, or a column of them, not {type(column).__name__}")
    parts = None
    if hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__"):
        with contextlib.suppress(ImportError, TypeError, ValueError):  # no pyarrow, or cells of mixed types
            pa = load("pyarrow")
            parts = [column] if isinstance(column, pa.Array) else pa.chunked_array(column).chunks
    if parts is None:
        cells = iter(column.to_list() if hasattr(column, "to_list") else column)
        return iter(lambda: list(islice(cells, CELLS_AT_ONCE)), [])
    return (part[at : at + CELLS_AT_ONCE] for part in parts for at in range(0, len(part), CELLS_AT_ONCE))


def segments_of(
    cells: Any, first_row: int, wanted: Wanted, file: str | None = None, limit: int = BY_SIZE
) -> Iterator[Segment]:
    """A puzzle or an error for each cell of a list or an Arrow array. The puzzles were made under `limit`."""
    if not wanted.by_kernels:
        for row, cell in enumerate(as_python(cells), first_row):
            one = _only_puzzle(cell, row, wanted, file)
            if isinstance(one, Puzzle):
                yield Segment(Puzzles([under_limit(one, limit)]))
            else:
                yield Segment(Puzzles(), one)
        return
    parts, left = _clean_parts(cells, wanted)
    values = as_python(cells) if left else []
    others = {place: _only_puzzle(values[place], first_row + place, wanted, file) for place in left}
    for syntax in wanted.syntaxes:
        own = {at: one for at, one in others.items() if isinstance(one, Puzzle) and syntax_of(one) is syntax}
        if own:
            parts.append((np.array(list(own)), batch_type_of(syntax)(own.values())))
    puzzles = Puzzles.placed([(places, with_limit(batch, limit)) for places, batch in parts])
    start = 0
    for place, one in others.items():
        if isinstance(one, InputError):
            yield Segment(puzzles.between(start, place), one)
            start = place + 1
    if start < len(cells):
        yield Segment(puzzles.between(start, len(cells)))


def _clean_parts(cells: Any, wanted: Wanted) -> tuple[list[tuple[Words, Batch[Puzzle]]], list[int]]:
    """What the kernels can read, and the places of the other cells."""
    text, offsets = _joined(cells)
    parts = []
    is_read = np.zeros(len(cells), bool)
    for syntax in wanted.syntaxes:
        if not is_read.all() and (found := _clean(text, offsets, batch_type_of(syntax))):
            parts.append(found)
            is_read[found[0]] = True
    return parts, np.flatnonzero(~is_read).tolist()


def _only_puzzle(cell: object, row: int, wanted: Wanted, file: str | None) -> Puzzle | InputError:
    if isinstance(cell, InputError):  # the row itself could not be read
        return InputError(cell.cause, cell.line, file)
    if (text := _text_of(cell)) is None:
        return InputError(f"row {row + 1}: its puzzle is {str(cell)[:40]}, not text", file=file)
    windows = windows_of([text] if wanted.strict else as_utf8([text]))
    segments = list(split(windows, wanted._replace(by_kernels=False)))
    puzzles = [one for segment in segments for one in segment.puzzles]
    if error := next((segment.error for segment in segments if segment.error), None):
        line = f"line {error.line} of its puzzle: " if error.line else ""
        return InputError(f"row {row + 1}: {line}{error.cause}", file=file)
    if len(puzzles) != 1:
        return InputError(f"row {row + 1}: it holds {len(puzzles) or 'no'} puzzles, not one", file=file)
    return puzzles[0]


def _text_of(cell: object) -> bytes | None:
    """The text in a cell, which may be text, bytes, a list of rows, or a puzzle."""
    if isinstance(cell, list | tuple | np.ndarray) and np.iterable(cell):
        if not all(isinstance(row, str | bytes) for row in cell):
            return None
        return b"\n".join(_text_of(row) or b"" for row in cell)
    if isinstance(cell, str | Puzzle):
        return str(cell).encode(errors="replace")
    return bytes(cell) if isinstance(cell, bytes | bytearray) else None


def _joined(cells: Any) -> tuple[Text, Words]:
    """All cells end to end, and where each begins. One that is not text is left empty."""
    if not isinstance(cells, list):
        if "string" in str(cells.type) or "binary" in str(cells.type):
            with contextlib.suppress(NotImplementedError):  # as for a list of strings
                binary = load("pyarrow.compute").cast(cells, "large_binary")
                binary = binary.fill_null(b"") if binary.null_count else binary
                _, offsets, data = binary.buffers()
                bounds = np.frombuffer(offsets, np.int64)[binary.offset : binary.offset + len(binary) + 1]
                return np.frombuffer(data or b"", np.int8), bounds
        cells = cells.to_pylist()
    if set(map(type, cells)) == {str}:
        text = "".join(cells).encode("ascii", "replace")
    else:
        cells = [_text_of(cell) or b"" for cell in cells]
        text = b"".join(cells)
    return text, np.r_[0, np.fromiter(map(len, cells), np.int64, len(cells)).cumsum()]


def _clean(text: Text, offsets: Words, batch_type: type[Batch[Puzzle]]) -> tuple[Words, Batch[Puzzle]] | None:
    """The places and the puzzles of the cells that are clean text of this kind."""
    copied = np.empty(offsets[-1] - offsets[0] + 2 * len(offsets) + len(TEXT_END), np.int8)
    places, starts = np.empty((2, len(offsets)), np.int64)
    count = copy_whole_cells(text, offsets, len(syntax_of(batch_type).extras), copied, places, starts)
    copied[starts[count] :][: len(TEXT_END)] = 0
    batches = []
    is_sound = np.zeros(count, bool)
    done = 0
    while done < count:
        packed = inner_type(batch_type).scan(copied[starts[done] : starts[count] + len(TEXT_END)].data)[0]
        if len(packed):
            batches.append(wrap(batch_type, packed))
        is_sound[done : done + len(packed)] = True
        done += len(packed) + 1
    return (places[:count][is_sound], join(batch_type, batches)) if batches else None


@kernel
def copy_whole_cells(
    text: Text, offsets: Words, extras: int, copied: Bytes, places: Words, starts: Words
) -> int:
    """Copy each cell that is exactly as long as its header promises, with a last line end. Returns how many.

    A scanning kernel then takes one puzzle from each or stops, and can never run from one cell into the next.
    """
    count = at = 0
    for place in range(len(offsets) - 1):
        end = copy(text, offsets[place], offsets[place + 1], copied, at)
        copied[end] = copied[end + 1] = 0
        rows, after = read_number(copied, at)
        cols, after = read_next_number(copied, after)
        for _ in range(extras):
            after = read_next_number(copied, after)[1]
        end_size = line_end_size(copied, after)
        due = after + end_size + min(rows, LARGEST_SIDE) * (min(cols, LARGEST_SIDE) + end_size)
        if end_size and min(rows, cols) > 0 and (end == due or end == due - end_size):
            if end < due:
                copied[end], copied[due - 1] = RETURN, NEWLINE
            places[count], starts[count], count, at = place, at, count + 1, due
    starts[count] = at
    return count
