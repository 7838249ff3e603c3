"""Many answers as text, by a kernel."""

import functools
from collections.abc import Iterator
from itertools import count, repeat

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.jit.ascii import copy, write_number
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import optional_kernel
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.moves import PackedPaths
from fastbfs.solving.printing import Format

OPENING, MIDDLE, BEFORE_MOVES, AFTER_MOVES, NO_MOVES = range(5)
INDEX_BYTES, ANSWER_BYTES = 20, 11
BYTES_AT_ONCE = 2**23


def records(form: Format, first_index: int, answers: Ints, paths: PackedPaths | None) -> Iterator[memoryview]:
    if write.is_put_off(len(answers)):
        moves = repeat(None) if paths is None else paths
        yield memoryview("".join(map(form.record, count(first_index), answers.tolist(), moves)).encode())
        return
    fixed, cuts = _fixed_text(form)
    ends, letters = (cuts[:0], fixed[:0]) if paths is None else (paths.ends, paths.letters)
    if form.yes_no:
        answers = (answers >= 0).astype(np.int32)
    longest = len(fixed) + ANSWER_BYTES + (INDEX_BYTES if form.opening else 0)
    for start, stop in even_ranges(len(answers), max(BYTES_AT_ONCE // longest, 1)):
        text = np.empty((stop - start) * longest + len(letters), np.int8)
        size = write(first_index + start, answers[start:stop], ends[start:stop], letters, fixed, cuts, text)
        yield text[:size].data


@functools.lru_cache(maxsize=1)
def _fixed_text(form: Format) -> tuple[Bytes, Words]:
    """The five pieces that are the same in every record, end to end, and where each begins."""
    texts = form.opening, form.middle, form.before_moves, form.after_moves, form.no_moves
    pieces = [text.encode() for text in texts]
    return np.frombuffer(b"".join(pieces), np.int8), np.cumsum([0, *map(len, pieces)], dtype=np.int64)


@optional_kernel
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
