"""Puzzles from cells or planes. They are written out as judge text, so that the same kernel checks them."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Bytes, Table, Text
from fastbfs.jit.ascii import LONGEST_HEADER, NEWLINE, SPACE, copy, write_field
from fastbfs.jit.bits import unsigned
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges
from fastbfs.jit.vectors import load, store
from fastbfs.model.batch import Batch, inner_type, join, wrap
from fastbfs.model.packed import TEXT_END
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, syntax_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

B = TypeVar("B", bound=Batch[Puzzle])

CELLS_AT_ONCE = 2**19  # their text stays in the cache
LANES = 16


def from_array(batch_type: type[B], array: ArrayLike, *extras: ArrayLike, are_planes: bool = False) -> B:
    """`are_planes` says that the user gave planes, so that an error speaks of those."""
    cells = _as_codes(array)
    syntax = syntax_of(batch_type)
    count, rows, cols = cells.shape
    if not count:
        return join(batch_type, [])
    fields = [_per_puzzle(name, extra, count) for name, extra in zip(syntax.extras, extras, strict=True)]
    for end in (np.min, np.max):
        syntax.check_header(rows, cols, *(int(end(field)) for field in fields))
    numbers = np.empty((count, len(fields)), np.int64)
    for place, field in enumerate(fields):
        numbers[:, place] = field
    ranges = even_ranges(count, max(CELLS_AT_ONCE // (rows * cols), 1))
    batches = []
    text = np.empty(ranges[0][1] * (LONGEST_HEADER + rows * (cols + 1)) + len(TEXT_END), np.int8)
    for start, stop in ranges:
        part = cells[start:stop]
        part = part if part.itemsize == 1 else np.where((part > 0) & (part < 128), part, 0).astype(np.int8)
        codes = np.ascontiguousarray(part).reshape(-1).view(np.int8)
        size = write_text(codes, rows, cols, f"{rows} {cols}".encode(), numbers[start:stop], text)
        text[size : size + len(TEXT_END)] = 0
        batches.append(wrap(batch_type, inner_type(batch_type).scan(text[: size + len(TEXT_END)].data)[0]))
        if (bad := start + len(batches[-1])) < stop:
            raise _explain(batch_type, bad, cells[bad], numbers[bad].tolist(), are_planes)
    return join(batch_type, batches)


def checked_planes(array: ArrayLike, *counts: int) -> np.ndarray:
    """`counts` are the numbers of planes that a puzzle may have."""
    shape = f"planes must have the shape (count, {' or '.join(map(str, counts))}, rows, columns)"
    try:
        planes = np.asarray(array)
    except ValueError:
        raise InputError(f"{shape}, and these are ragged") from None
    if planes.dtype.kind not in "iub":
        raise InputError(f"planes must have an integer or Boolean dtype, not {planes.dtype}")
    if planes.ndim != 4 or planes.shape[1] not in counts:
        raise InputError(f"{shape}, not {planes.shape}")
    return planes


def cells_of_planes(planes: np.ndarray, legend: dict[str, str]) -> np.ndarray:
    """`legend` has each plane's name, and the cells that its values 0, 1 and so on stand for."""
    names = list(legend)
    floor = ord(next(iter(legend.values()))[0])
    cells = np.full(planes[:, 0].shape, floor, np.uint8)
    for number, (name, letters) in enumerate(legend.items()):
        plane = planes[:, number]
        if (is_bad := (plane < 0) | (plane >= len(letters))).any():
            index, row, col = np.argwhere(is_bad)[0]
            cause = f"the plane of {name} holds {plane[index, row, col]}, not 0 to {len(letters) - 1}"
            raise InputError(f"planes[{index}], row {row}, column {col}: {cause}")
        if (is_bad := (plane != 0) & (cells != floor)).any():
            index, row, col = np.argwhere(is_bad)[0]
            other = names[np.flatnonzero(planes[index, :, row, col])[0]]
            raise InputError(
                f"planes[{index}], row {row}, column {col}: the planes of {other} and {name} overlap"
            )
        cells = np.where(plane, np.frombuffer(letters.encode(), np.uint8)[plane.astype(np.uint8)], cells)
    return cells


@kernel
def write_text(cells: Bytes, rows: int, cols: int, size: Text, extras: Table, text: Bytes) -> int:
    """`size` begins every header, and a row of `extras` ends each. Returns the length of the text."""
    at = cell = 0
    for index in range(len(extras)):
        at = copy(size, 0, len(size), text, at) + 1
        text[at - 1] = SPACE
        for extra in range(extras.shape[1]):
            at = write_field(text, at, extras[index, extra], SPACE)
        text[at - 1] = NEWLINE
        for _ in range(rows):
            if cols <= LANES and cell + LANES <= len(cells):
                store(text, at, load(cells, cell, LANES))
            else:
                copy(cells, cell, cell + cols, text, at)
            text[unsigned(at + cols)] = NEWLINE
            at, cell = at + cols + 1, cell + cols
    return at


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


def _explain(
    batch_type: type[Batch[Puzzle]], index: int, cells: np.ndarray, extras: list[int], are_planes: bool
) -> InputError:
    """What is wrong with a puzzle that the kernel would not take."""
    if len(outside := np.argwhere((cells < 0) | (cells > 127))):
        row, col = outside[0]
        return InputError(f"cells[{index}, {row}, {col}] is {cells[row, col]}, which is not an ASCII code")
    try:
        rows = [row.astype(np.uint8).tobytes().decode() for row in cells]
        PUZZLE_TYPES[syntax_of(batch_type)](rows, *extras)
    except InputError as error:
        if not error.line:
            return InputError(f"{'planes' if are_planes else 'cells'}[{index}]: {error.cause}")
        row = error.line - 1
        place = f"planes[{index}], row {row}" if are_planes else f"cells[{index}, {row}]"
        return InputError(f"{place}: {error.cause}")
    raise AssertionError(f"the kernel refused cells[{index}], which is valid")
