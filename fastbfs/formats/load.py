"""A batch from text or from a file, for either puzzle."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

from fastbfs.core.files import PathLike
from fastbfs.formats.segments import Wanted, without_errors
from fastbfs.formats.sources import in_memory, opened
from fastbfs.formats.tables.cells import segments_of_column
from fastbfs.model.batch import Batch, as_batch, join
from fastbfs.model.puzzle import Puzzle, syntax_of
from fastbfs.model.puzzles import Puzzles

B = TypeVar("B", bound=Batch[Puzzle])


def parse(batch_type: type[B], text: str | bytes | Iterable[Any], strict: bool) -> B:
    wanted = Wanted([syntax_of(batch_type)], strict=strict)
    if isinstance(text, str | bytes | bytearray | memoryview):
        data = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
        return batch_of(batch_type, without_errors(in_memory(data).segments(wanted)))
    return batch_of(batch_type, without_errors(segments_of_column(text, wanted)))


def read(batch_type: type[B], path: PathLike, strict: bool) -> B:
    wanted = Wanted([syntax_of(batch_type)], strict=strict)
    with opened(os.fsdecode(path)) as source:
        return batch_of(batch_type, without_errors(source.segments(wanted)))


def batch_of(batch_type: type[B], parts: Iterable[Puzzles]) -> B:
    def as_one(puzzles: Puzzles) -> B:
        batches = [as_batch(batch_type, batch) for batch in puzzles.batches()]
        return batches[0] if len(batches) == 1 else join(batch_type, batches)[puzzles.order()]

    return join(batch_type, map(as_one, parts))
