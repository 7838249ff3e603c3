"""`check`: a validator and a checker in the manner of testlib."""

import os
from itertools import islice, zip_longest

from fastbfs.checking.judge.verdict import LONGEST_OUTPUT, Unreadable, WrongAnswer, explained, judge
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path
from fastbfs.formats.sources import Source, opened
from fastbfs.model.puzzle import Puzzle, extras_of
from fastbfs.problems import Problem
from fastbfs.solving.engines import shortest
from fastbfs.solving.reading import puzzles_in


def validate(problem: Problem, path: str | None) -> None:
    """Raise InputError unless the file is, byte for byte, one puzzle that the judge could have set."""
    with opened(path) as source:
        text = b"".join(islice(source.chunks, 2))  # far more than the largest case
        source.chunks = iter([text])
        puzzle = _only_puzzle(source, problem)
        pairs = zip_longest(text.splitlines(keepends=True), str(puzzle).encode().splitlines(keepends=True))
        for line, (found, due) in enumerate(pairs, 1):
            if found != due:
                wanted = "the end of the file" if due is None else repr(due[-60:])[1:]
                given = repr((found or b"")[-60:])[1:]
                raise InputError(f"the judge's format has {wanted} here, not {given}", line)
        if breach := problem.breach(puzzle.size, extras_of(puzzle)):
            raise InputError(breach, 1)


def check(problem: Problem, path: str | None, output: str, jury: str | None) -> None:
    """Raise WrongAnswer unless `output` is right, or InputError for a fault of the jury's."""
    with opened(path) as source:
        puzzle = _only_puzzle(source, problem)
    moves = shortest(puzzle, problem.limit)
    answer = -1 if moves is None else len(moves)
    if jury is not None:
        try:
            judge(problem, puzzle, answer, _head(jury))
        except WrongAnswer as fault:
            raise InputError(f"the jury's answer is wrong: {fault}", file=jury) from None
    try:
        printed = _head(output)
    except OSError as error:
        raise Unreadable(f"{output}: {error.strerror}") from None
    try:
        judge(problem, puzzle, answer, printed)
    except WrongAnswer as fault:
        raise type(fault)(explained(fault, problem, puzzle)) from None


def _only_puzzle(source: Source, problem: Problem) -> Puzzle:
    puzzles = list(islice(puzzles_in(source, problem), 2))
    if len(puzzles) > 1:
        raise InputError("a case is one puzzle, and this has more")
    return puzzles[0]


def _head(path: str) -> bytes:
    with open(local_path(path), "rb") as file:
        text = file.read(LONGEST_OUTPUT + 1)
    if len(text) > LONGEST_OUTPUT:
        raise Unreadable("the output is longer than 1 MB")
    return text


def report_of(outcome: str, message: str, as_xml: bool) -> bytes:
    """What testlib puts in its report file: the message alone, or with -appes, XML."""
    if not as_xml:
        return os.fsencode(message + "\n")
    from html import escape

    printable = "".join(character if character.isprintable() else "." for character in message)
    result = f'<result outcome = "{outcome}">{escape(printable)}</result>'
    return f'<?xml version="1.0" encoding="windows-1251"?>{result}\n'.encode("ascii", "xmlcharrefreplace")
