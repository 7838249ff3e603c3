"""Many answers as text, by a kernel."""

from collections.abc import Iterator

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.jit.ascii import copy, write_number
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.moves import PackedPaths
from fastbfs.tools.solve.formats import Format

OPENING, MIDDLE, BEFORE_MOVES, AFTER_MOVES, NO_MOVES = range(5)
NUMBERS_BYTES = 32  # an index and an answer
BYTES_AT_ONCE = 2**22


def records(form: Format, first_index: int, answers: Ints, paths: PackedPaths | None) -> Iterator[memoryview]:
    pieces = [
        text.encode()
        for text in (form.opening, form.middle, form.before_moves, form.after_moves, form.no_moves)
    ]
    fixed, cuts = np.frombuffer(b"".join(pieces), np.int8), np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    ends, letters = (
        (np.empty(0, np.int64), np.empty(0, np.int8)) if paths is None else (paths.ends, paths.letters)
    )
    if form.yes_no:
        answers = (answers >= 0).astype(np.int32)
    longest = len(fixed) + NUMBERS_BYTES
    for start, stop in even_ranges(len(answers), max(BYTES_AT_ONCE // longest, 1)):
        text = np.empty((stop - start) * longest + len(letters), np.int8)
        size = write(first_index + start, answers[start:stop], ends[start:stop], letters, fixed, cuts, text)
        yield text[:size].data


@kernel
def write(
    first_index: int, answers: Ints, ends: Words, letters: Bytes, fixed: Bytes, cuts: Words, text: Bytes
) -> int:
    """Returns the length of the text. `ends` is empty where no moves are wanted."""
    at = 0
    for index in range(len(answers)):
        if cuts[OPENING + 1]:
            at = write_number(text, put(fixed, cuts, OPENING, text, at), first_index + index)
            at = put(fixed, cuts, MIDDLE, text, at)
        at = write_number(text, at, answers[index])
        if len(ends) and answers[index] > 0:
            at = put(fixed, cuts, BEFORE_MOVES, text, at)
            at = copy(letters, ends[index] - answers[index], ends[index], text, at)
            at = put(fixed, cuts, AFTER_MOVES, text, at)
        else:
            at = put(fixed, cuts, NO_MOVES, text, at)
    return at


@inline
def put(fixed: Bytes, cuts: Words, piece: int, text: Bytes, at: int) -> int:
    return copy(fixed, cuts[piece], cuts[piece + 1], text, at)
