"""The ways into a batch, for either puzzle: text, a file, an array, other batches."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.formats.segments import split
from fastbfs.formats.sources import opened
from fastbfs.formats.windows import windows_of
from fastbfs.jit.ascii import LONGEST_NUMBER, NEWLINE, SPACE, ZERO
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.batch import Batch, inner_type, join, wrap
from fastbfs.model.packed import CELLS_AT_ONCE, TEXT_END
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, syntax_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

A = TypeVar("A", bound=np.ndarray)
B = TypeVar("B", bound=Batch[Puzzle])


def parse(batch_type: type[B], text: str | bytes) -> B:
    if isinstance(text, str):
        text = text.encode(errors="replace")
    elif not isinstance(text, bytes | bytearray | memoryview):
        raise TypeError(f"text must be str or bytes, not {type(text).__name__}")
    return _from_chunks(batch_type, [bytes(text)])


def read(batch_type: type[B], path: PathLike) -> B:
    with opened(os.fsdecode(path)) as source:
        return _from_chunks(batch_type, source.chunks)


def _from_chunks(batch_type: type[B], chunks: Iterable[bytes]) -> B:
    segments = split(windows_of(chunks), [syntax_of(batch_type)], lambda _: batch_type)
    return join(batch_type, [as_batch(batch_type, segment) for segment in segments])


def as_batch(batch_type: type[B], puzzles: object) -> B:
    """A batch as it is, or a batch of one puzzle or of a list of them."""
    if isinstance(puzzles, batch_type):
        return puzzles
    if isinstance(puzzles, Puzzle):
        return batch_type([puzzles])
    if isinstance(puzzles, str | bytes | np.ndarray | Batch) or not isinstance(puzzles, Iterable):
        name = syntax_of(batch_type).name
        raise TypeError(
            f"expected {name}.{batch_type.__name__}, not {type(puzzles).__name__}: "
            f"{name}.parse, read and from_array make them"
        )
    return batch_type(puzzles)


def like(puzzles: object, results: A) -> A:
    """The results for a batch, or the only one where a single puzzle was given."""
    return results[0] if isinstance(puzzles, Puzzle) else results


def concatenate(batch_type: type[B], batches: Iterable[object]) -> B:
    return join(batch_type, [as_batch(batch_type, batch) for batch in batches])


def from_array(batch_type: type[B], array: ArrayLike, *extras: ArrayLike) -> B:
    """The cells are written out as judge text and scanned, so that one kernel vouches for every puzzle."""
    cells = _as_codes(array)
    count, rows, cols = cells.shape
    if not count:
        return join(batch_type, [])
    syntax = syntax_of(batch_type)
    syntax.check_header(rows, cols)
    fields: list[Any] = [
        rows,
        cols,
        *(_per_puzzle(name, extra, count) for name, extra in zip(syntax.extras, extras, strict=True)),
    ]
    syntax.check_header(rows, cols, *(int(field.min()) for field in fields[2:]))
    syntax.check_header(rows, cols, *(int(field.max()) for field in fields[2:]))
    headers = np.stack([np.broadcast_to(field, count).astype(np.int64) for field in fields], axis=1)
    batches: list[B] = []
    for start, stop in even_ranges(count, max(CELLS_AT_ONCE // (rows * cols), 1)):
        batch = wrap(
            batch_type, inner_type(batch_type).scan(_as_text(headers[start:stop], cells[start:stop]))[0]
        )
        if len(batch) < stop - start:
            bad = start + len(batch)
            raise _explain(batch_type, bad, cells[bad], headers[bad, 2:].tolist())
        batches.append(batch)
    return join(batch_type, batches)


def _as_codes(array: ArrayLike) -> np.ndarray:
    try:
        cells = np.asarray(array)
    except ValueError:
        raise InputError("cells must have the shape (count, rows, columns), and these are ragged") from None
    if cells.dtype == "S1":
        cells = cells.view(np.uint8)
    if cells.dtype.kind not in "iu":
        raise InputError(f"cells must be ASCII codes of an integer dtype, not {cells.dtype}")
    if cells.ndim != 3:
        raise InputError(f"cells must have the shape (count, rows, columns), not {cells.shape}")
    return cells


def _per_puzzle(name: str, value: ArrayLike, count: int) -> np.ndarray:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iu" or numbers.shape not in ((), (count,)):
        raise InputError(f"{name.lower()} must be a whole number within its limit, or one for each puzzle")
    return numbers


def _as_text(headers: np.ndarray, cells: np.ndarray) -> bytes:
    count, rows, _ = cells.shape
    digits = headers[:, :, None] // 10 ** np.arange(LONGEST_NUMBER)[::-1] % 10 + ZERO
    header = np.pad(digits.astype(np.uint8), ((0, 0), (0, 0), (0, 1)), constant_values=SPACE).reshape(
        count, -1
    )
    header[:, -1] = NEWLINE
    printable = np.where((cells > SPACE) & (cells < 127), cells, ord("?")).astype(np.uint8)
    body = np.concatenate([printable, np.full((count, rows, 1), NEWLINE, np.uint8)], axis=2)
    return np.concatenate([header, body.reshape(count, -1)], axis=1).tobytes() + TEXT_END


def _explain(batch_type: type[Batch[Puzzle]], index: int, cells: np.ndarray, extras: list[int]) -> InputError:
    """What is wrong with a puzzle that the kernel would not take."""
    if len(outside := np.argwhere((cells < 0) | (cells > 127))):
        row, col = outside[0]
        return InputError(f"cells[{index}, {row}, {col}] is {cells[row, col]}, which is not an ASCII code")
    try:
        PUZZLE_TYPES[syntax_of(batch_type)](
            [row.astype(np.uint8).tobytes().decode() for row in cells], *extras
        )
    except InputError as error:
        return InputError(f"cells[{index}{f', {error.line - 1}' if error.line else ''}]: {error.cause}")
    raise AssertionError(f"the kernel refused cells[{index}], which is valid")
