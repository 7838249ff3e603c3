"""Many solutions in one buffer."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, overload

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Bytes, Ints, Words, scratch
from fastbfs.jit.ascii import copy
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import Range, run_ranges

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Kernels number the directions in this order. `direction ^ 1` is the opposite one.
LEFT, RIGHT, UP, DOWN = range(4)
ROW_STEPS, COL_STEPS = (0, 0, -1, 1), (-1, 1, 0, 0)
EVERY_MOVE = 15  # a bit for each
FROM_UDLR = np.array([UP, DOWN, LEFT, RIGHT], np.int8)  # from users' numbers to those of the kernels
LETTERS = np.frombuffer(b"LRUD", np.int8)
BY_CODE = np.full(128, -1, np.int8)
BY_CODE[:4], BY_CODE[LETTERS] = FROM_UDLR, range(4)
DIRECTIONS: dict[object, int] = {key: int(FROM_UDLR[n]) for n in range(4) for key in (n, "UDLR"[n])}


class PackedPaths:
    """The inner view of `Paths`: path i is the `answers[i]` letters before `ends[i]`, or none for -1."""

    def __init__(self, answers: Ints, letters: Bytes) -> None:
        self.answers = answers
        self.letters = letters

    @functools.cached_property
    def ends(self) -> Words:
        """numpy's `cumsum` would hold the GIL."""
        ends = np.empty(len(self.answers), np.int64)
        add_up_lengths(np.ascontiguousarray(self.answers, np.int32), ends)
        return ends

    def __getitem__(self, chosen: slice | np.ndarray) -> PackedPaths:
        answers = np.ascontiguousarray(self.answers[chosen])
        ends = np.ascontiguousarray(self.ends[chosen])
        return PackedPaths(answers, letters_in_order(answers, ends, self.letters))

    def path(self, index: int) -> str | None:
        length = self.answers[index]
        end = self.ends[index]
        return None if length < 0 else self.letters[end - length : end].tobytes().decode()

    def __iter__(self) -> Iterator[str | None]:
        letters = self.letters.tobytes().decode()
        for length, end in zip(self.answers, self.ends, strict=True):
            yield None if length < 0 else letters[end - length : end]


class Paths(Sequence[str | None]):
    """The moves that solve each puzzle, such as "LDRDL", or None where there are none."""

    def __init__(self, packed: PackedPaths) -> None:
        self._inner = packed

    def __len__(self) -> int:
        return len(self._inner.answers)

    @overload
    def __getitem__(self, index: int) -> str | None: ...
    @overload
    def __getitem__(self, index: slice) -> Paths: ...
    def __getitem__(self, index: int | slice) -> str | Paths | None:
        if isinstance(index, slice) or (not isinstance(index, int) and np.ndim(index)):
            return Paths(self._inner[index])
        return self._inner.path(index)

    def __iter__(self) -> Iterator[str | None]:
        return iter(self._inner)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paths | list | tuple) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"Paths({list(self)})" if len(self) <= 10 else f"<Paths of {len(self):,}>"


def joined_paths(parts: list[PackedPaths]) -> PackedPaths:
    answers = np.concatenate([np.empty(0, np.int32), *(paths.answers for paths in parts)])
    return PackedPaths(answers, np.concatenate([LETTERS[:0], *(paths.letters for paths in parts)]))


def letters_from(
    work: Callable[..., list[Bytes]], ranges: list[Range], threads: int | None, slow: bool = False
) -> Bytes:
    """As `run_ranges`, for work that returns pieces of moves. Returns them all, in order."""
    found: dict[int, list[Bytes]] = {}

    def keep(start: int, stop: int, cancel: Bytes) -> None:
        found[start] = work(start, stop, cancel)

    run_ranges(keep, ranges, threads, slow=slow)
    pieces = [piece for start, _ in ranges for piece in found[start]] or [LETTERS[:0]]
    return pieces[0] if len(pieces) == 1 else joined_letters(pieces)


def joined_letters(pieces: list[Bytes]) -> Bytes:
    """A copy of them all. Unlike a large array of numpy's own, it is freed without the GIL."""
    letters: Bytes = scratch(sum(map(len, pieces)), np.int8)
    return np.concatenate(pieces, out=letters)


def letters_in_order(answers: Ints, ends: Words, letters: Bytes) -> Bytes:
    """The letters of paths that end anywhere in `letters`, one path after another."""
    ordered = np.empty(np.maximum(answers, 0).sum(), np.int8)
    copy_paths(answers, ends, letters, ordered)
    return ordered


@kernel
def add_up_lengths(answers: Ints, ends: Words) -> int:
    end = 0
    for index in range(len(answers)):
        end += max(answers[index], 0)
        ends[index] = end
    return end


@kernel
def copy_paths(answers: Ints, ends: Words, letters: Bytes, ordered: Bytes) -> int:
    at = 0
    for index in range(len(answers)):
        if answers[index] > 0:
            at = copy(letters, ends[index] - answers[index], ends[index], ordered, at)
    return at


def inner_paths(paths: Paths) -> PackedPaths:
    return paths._inner


def directions_of(moves: ArrayLike, count: int) -> Bytes:
    """One for each of `count` puzzles, from letters, their ASCII codes, or their numbers in "UDLR"."""
    is_text = isinstance(moves, str | bytes)
    if isinstance(moves, str | bytes):
        moves = np.frombuffer(moves.encode() if isinstance(moves, str) else moves, np.uint8)
    given = np.atleast_1d(moves)
    if given.ndim != 1 or len(given) not in (1, count):
        raise InputError(f"{count} puzzles need one move each or one for all, not {given.size}")
    if given.dtype.kind in "iu":
        codes = np.where((given >= (4 if is_text else 0)) & (given < 127), given, 127).astype(np.intp)
        directions = BY_CODE.take(codes)
    else:
        letters = LETTERS.view("S1")
        matches = given[:, None] == (letters.astype(str) if given.dtype.kind in "UO" else letters)
        directions = np.where(matches.any(axis=1), matches.argmax(axis=1), -1).astype(np.int8)
    if len(bad := np.flatnonzero(directions < 0)):
        raise InputError(f"move {bad[0]} is not one of U, D, L and R, as a letter, its ASCII code, or 0 to 3")
    return directions if len(directions) == count else directions.repeat(count)
