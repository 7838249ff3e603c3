"""Checking stored answers against the kernels, which takes a thousandth of the reference's time."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.formats import parquet
from fastbfs.formats.encodings import tidy, without_wide_encoding
from fastbfs.formats.segments import Segment
from fastbfs.formats.sources import Source, naming, opened
from fastbfs.formats.windows import chunks_of
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.verdicts import Verdict
from fastbfs.problems import Problem, kind_of, problem_for
from fastbfs.tools.engines import answers_to, puzzles_of, segments_in
from fastbfs.tools.judge.verdict import Unreadable, WrongAnswer, explained, judge_claim, read_claim
from fastbfs.tools.score.batches import score_batch

LABEL = re.compile(r"#([0-9]{1,18}):?")


class Disagreement(Exception):
    def __init__(self, where: str, index: int, what: object, puzzle: Puzzle | None) -> None:
        super().__init__(f"{where}: puzzle {index}: {what}\n{puzzle or ''}")
        self.index, self.puzzle = index, puzzle


def check_file(path: str, answers_path: str, chosen: Problem | None, limit: int) -> int:
    """Returns the number of answers."""
    words, index = _without_labels(_words_in(answers_path)), 0
    with opened(path) as source:
        for segment in map(puzzles_of, segments_in(source, chosen, native=True)):
            for puzzle, answer in zip(segment, answers_to(segment, limit, None).tolist(), strict=True):
                problem = chosen or problem_for(kind_of(puzzle))
                try:
                    judge_claim(problem, puzzle, answer, *read_claim(problem, words))
                except WrongAnswer as fault:
                    hint = " (is --problem missing?)" if isinstance(fault, Unreadable) and not chosen else ""
                    raise Disagreement(
                        answers_path, index, explained(fault, problem, puzzle) + hint, puzzle
                    ) from None
                index += 1
    try:
        if (extra := next(words, None)) is not None:
            raise Unreadable(f"there is no such puzzle, yet {extra[:40]!a} follows")
    except Unreadable as fault:
        raise Disagreement(answers_path, index, fault, None) from None
    return index


def segments_of(rows: parquet.Rows, chosen: Problem | None) -> list[Segment]:
    with naming(rows.file):
        found = list(segments_in(Source(rows.file, iter([rows.text])), chosen, native=True))
        if sum(map(len, found)) != len(rows.indices):
            raise InputError("a row does not hold exactly one puzzle")
    return found


def check_rows(rows: parquet.Rows, chosen: Problem | None) -> None:
    first = 0
    for segment in map(puzzles_of, segments_of(rows, chosen)):
        part = slice(first, first := first + len(segment))
        answers, moves = answers_to(segment, rows.limit, None), rows.moves[part]
        is_spelled = [
            len(one) if one and not one.strip("UDLR") else -1 if one is None else 0 for one in moves
        ]
        is_optimal = score_batch(segment, moves).verdicts == Verdict.OPTIMAL
        is_right = (
            (answers == np.array(rows.answers[part])) & (answers == is_spelled) & (is_optimal | (answers < 0))
        )
        if not is_right.all():
            at = int(is_right.argmin())
            puzzle = next(islice(segment, at, None))
            try:
                judge_claim(
                    problem_for(kind_of(puzzle)),
                    puzzle,
                    int(answers[at]),
                    rows.answers[part][at],
                    moves[at] or "",
                )
                fault: object = "the kernels and the reference differ on the stored moves"
            except WrongAnswer as error:
                fault = error
            raise Disagreement(rows.file, rows.indices[part][at], fault, puzzle)


def _without_labels(words: Iterator[str]) -> Iterator[str]:
    """Answers may be numbered, as in `#1 7` or `Case #1: 7`. The numbers must then count up."""
    last = None
    for word in words:
        if word[0] == "#" and (label := LABEL.fullmatch(word)):
            if last is not None and int(label[1]) != last + 1:
                raise Unreadable(f"the label {word} follows #{last}")
            last = int(label[1])
        elif word not in ("Case", "case"):
            yield word


def _words_in(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        rest = b""
        for chunk in without_wide_encoding(chunks_of(file)):
            lines, _, rest = (rest + chunk).rpartition(b"\n")
            yield from tidy(lines).split()
        yield from tidy(rest).split()
