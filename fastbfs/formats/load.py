"""The ways into a batch, for either puzzle: text, a file, other batches."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from fastbfs.core.files import PathLike
from fastbfs.formats.segments import Puzzles, Wanted, without_errors
from fastbfs.formats.sources import in_memory, opened
from fastbfs.formats.tables.cells import segments_of_column
from fastbfs.model.batch import Batch, Mixed, join
from fastbfs.model.puzzle import Puzzle, syntax_of

B = TypeVar("B", bound=Batch[Puzzle])


def parse(batch_type: type[B], text: str | bytes | Iterable[Any], strict: bool) -> B:
    wanted = Wanted([syntax_of(batch_type)], lambda _: batch_type, strict)
    if isinstance(text, str | bytes | bytearray | memoryview):
        data = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
        return batch_of(batch_type, without_errors(in_memory(data).segments(wanted)))
    return batch_of(batch_type, without_errors(segments_of_column(text, wanted)))


def read(batch_type: type[B], path: PathLike, strict: bool) -> B:
    wanted = Wanted([syntax_of(batch_type)], lambda _: batch_type, strict)
    with opened(os.fsdecode(path)) as source:
        return batch_of(batch_type, without_errors(source.segments(wanted)))


def concatenate(batch_type: type[B], batches: Iterable[object]) -> B:
    return join(batch_type, [as_batch(batch_type, batch) for batch in batches])


def batch_of(batch_type: type[B], parts: Iterable[Puzzles]) -> B:
    def as_one(puzzles: Puzzles) -> B:
        if not isinstance(puzzles, Mixed):
            return as_batch(batch_type, puzzles)
        batches = [as_batch(batch_type, batch) for _, batch in puzzles.parts]
        return batches[0] if len(batches) == 1 else join(batch_type, batches)[puzzles.order()]

    return join(batch_type, map(as_one, parts))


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
