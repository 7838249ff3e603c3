"""Many answers from another solver, as arrays, and which of them are wrong."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fastbfs.checking.judge.verdict import (
    Unreadable,
    WrongAnswer,
    judge_claim,
    left_over,
    read_claim,
    words_in,
)
from fastbfs.formats.encodings import as_utf8
from fastbfs.jit.arrays import Bytes, Ints, Words
from fastbfs.jit.ascii import NEWLINE, RETURN, SPACE, ZERO, read_number
from fastbfs.jit.kernel import kernel
from fastbfs.learning.scoring import lengths_of_wins
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import WITH_MOVES, YES_NO, Problem

LABEL = re.compile(r"#([0-9]{1,18}):?")
MINUS = ord("-")
NO_ANSWER = -(2**63)  # in place of a number that is missing, or cannot be read
FEWEST_BYTES_FOR_KERNEL = 2**12
LONGEST_WORD = 2**29
CLAIMS_AT_ONCE = 2**16


ClaimBlock = tuple[Words, list[str | None]]  # numbers, and their moves if there are any


class Claims:
    """A solver's answers, in the format of `problem`. They end, with `fault` set, at one that is not."""

    def __init__(self, problem: Problem, blocks: Iterable[ClaimBlock]) -> None:
        self.problem = problem
        self._blocks = iter(blocks)
        self.fault: Unreadable | None = None
        self.have_moves = problem.output == WITH_MOVES
        self._numbers: Words = np.empty(0, np.int64)
        self._moves: list[str | None] = []

    def take(self, count: int) -> tuple[Words, list[str | None] | None]:
        """The next numbers, or as many as there are; and their moves, if they have any."""
        while len(self._numbers) < count and (block := next(self._blocks, None)):
            self._numbers = np.concatenate([self._numbers, block[0]])
            self._moves = self._moves + block[1]
        numbers = self._numbers[:count]
        self._numbers = self._numbers[count:]
        moves = self._moves[:count]
        self._moves = self._moves[count:]
        return numbers, moves if self.have_moves else None

    def check_readable(self, place: int) -> None:
        """Raise Unreadable for a claim that has been taken as NO_ANSWER."""


class Printed(Claims):
    def __init__(self, problem: Problem, chunks: Iterable[bytes], may_be_numbered: bool = True) -> None:
        super().__init__(problem, self._read(_whole_words(as_utf8(chunks))))
        self._may_be_numbered = may_be_numbered
        self._last_label = -1

    def _read(self, texts: Iterator[bytes]) -> Iterator[ClaimBlock]:
        for text in texts:
            numbers = np.empty(len(text) // 2 + 1, np.int64)
            is_plain = self.problem.output != WITH_MOVES and len(text) >= FEWEST_BYTES_FOR_KERNEL
            if is_plain and (count := read_numbers(np.frombuffer(text, np.int8), numbers)) >= 0:
                yield numbers[:count], []
            else:
                yield from self._read_slowly(chain([text], texts))
                return

    def _read_slowly(self, texts: Iterator[bytes]) -> Iterator[ClaimBlock]:
        words: Iterator[str] = chain.from_iterable(map(words_in, texts))
        words = self._without_labels(words) if self._may_be_numbered else words
        found: list[tuple[int, str | None]] = []
        try:
            for word in words:
                found.append(read_claim(self.problem, chain([word], words)))
                if len(found) == CLAIMS_AT_ONCE:
                    yield _as_block(found)
                    found = []
        except Unreadable as fault:
            yield _as_block(found)
            self.fault = fault
        else:
            yield _as_block(found)

    def _without_labels(self, words: Iterator[str]) -> Iterator[str]:
        """Answers may be numbered, as in `#1 7` or `Case #1: 7`. The numbers must then count up."""
        for word in words:
            if word[0] == "#" and (label := LABEL.fullmatch(word)):
                if self._last_label not in (-1, int(label[1]) - 1):
                    raise Unreadable(f"the label {word} follows #{self._last_label}")
                self._last_label = int(label[1])
            elif word not in ("Case", "case"):
                yield word


class Comparison(NamedTuple):
    place: int  # of the first claim that is not right, or else of the last
    fault: WrongAnswer | None
    numbers: Words  # all that were claimed
    wrong: Words  # the places of the wrong ones among those


def compare(claims: Claims, puzzles: Batch[Puzzle], answers: Ints) -> Comparison:
    """`answers` are the true ones. The claims must be exactly as many."""
    due = len(answers)
    numbers, moves = claims.take(due)
    wrong = np.flatnonzero(are_wrong(claims.problem, Puzzles.of(puzzles), answers, numbers, moves))
    for place in wrong[:1].tolist():
        own_moves = moves[place] if moves else None
        try:
            claims.check_readable(place)
            judge_claim(claims.problem, puzzles[place], int(answers[place]), int(numbers[place]), own_moves)
        except WrongAnswer as fault:
            return Comparison(place, fault, numbers, wrong)
        raise AssertionError(
            f"the kernels and the reference differ on the moves {own_moves} of\n{puzzles[place]}"
        )
    if len(numbers) < due:
        progress = f": the answers end early, after {len(numbers)} of {due}" if due > 1 else ""
        missing = claims.fault or Unreadable(f"expected a number, found nothing{progress}")
        return Comparison(len(numbers), missing, numbers, wrong)
    return Comparison(due - 1, _left_over_in(claims), numbers, wrong)


def _left_over_in(claims: Claims) -> Unreadable | None:
    extra, _ = claims.take(1)
    if len(extra):
        return left_over(str(extra[0]))
    return left_over(claims.fault.word) if claims.fault else None


def are_wrong(
    problem: Problem, puzzles: Puzzles, answers: Ints, numbers: Words, moves: Sequence[str | None] | None
) -> np.ndarray:
    """Whether each claim is wrong. They may be fewer than the puzzles. Moves are replayed, not compared."""
    expected = answers >= 0 if problem.output == YES_NO else answers
    is_wrong = expected[: len(numbers)] != numbers
    if moves is not None:
        unclaimed = [None] * (len(puzzles) - len(moves))
        lengths = lengths_of_wins(puzzles, [*moves, *unclaimed])[: len(moves)]
        has_moves = np.array([one is not None for one in moves], bool)
        is_wrong |= has_moves & (lengths != answers[: len(moves)])
    return is_wrong


def _as_block(found: list[tuple[int, str | None]]) -> ClaimBlock:
    return np.array([number for number, _ in found], np.int64), [moves for _, moves in found]


def _whole_words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same text, in pieces that end with a line end or a blank."""
    rest = io.BytesIO()
    for chunk in chunks:
        cut = max(map(chunk.rfind, b"\n\r ")) + 1
        if cut or rest.tell() > LONGEST_WORD:
            yield rest.getvalue() + chunk[:cut] + b"\n"
            rest = io.BytesIO()
        rest.write(chunk[cut:])
    yield rest.getvalue() + b"\n"


@kernel
def read_numbers(text: Bytes, numbers: Words) -> int:
    """Returns how many there are, or -1 if there is anything else. The text ends with a line end."""
    at = count = 0
    while at < len(text):
        if text[at] != NEWLINE and text[at] != RETURN and text[at] != SPACE:
            first = at + (text[at] == MINUS)
            number, end = read_number(text, first)
            is_ended = text[end] == NEWLINE or text[end] == RETURN or text[end] == SPACE
            if number < 0 or not is_ended or (text[first] == ZERO and end - at > 1):
                return -1
            numbers[count], count, at = number * (1 - 2 * (first - at)), count + 1, end
        at += 1
    return count
