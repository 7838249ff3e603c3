"""The ways into a batch, for either puzzle: text, a file, other batches."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fastbfs.core.files import PathLike
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import split
from fastbfs.formats.sources import opened
from fastbfs.formats.windows import windows_of
from fastbfs.model.batch import Batch, join
from fastbfs.model.puzzle import Puzzle, syntax_of

if TYPE_CHECKING:
    pass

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
    segments = split(windows_of(as_utf8(chunks)), [syntax_of(batch_type)], lambda _: batch_type)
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
