"""Checking stored answers against the kernels, which takes a thousandth of the reference's time."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.core.threads import map_on
from fastbfs.formats.sources import Source
from fastbfs.formats.tables.rows import Block
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import PLAIN_COUNTS, Problem, kind_of, problem_for
from fastbfs.tools.engines import Puzzles, answers_to, puzzles_of, segments_in
from fastbfs.tools.judge.claims import Claims, are_wrong
from fastbfs.tools.judge.verdict import WrongAnswer, explained, judge_claim

NO_ANSWER = -(2**63)  # in place of a null


class Disagreement(Exception):
    def __init__(
        self, where: str, index: int, what: object, puzzle: Puzzle | None, limit: int = NO_LIMIT
    ) -> None:
        super().__init__(f"{where}: puzzle {index}: {what}\n{puzzle or ''}")
        self.index, self.puzzle, self.limit = index, puzzle, limit
        self.summary = ""  # of all the answers in its file


class Findings:
    """How many stored answers are wrong, the first of them, and whether one limit would explain all."""

    def __init__(self, problem: Problem | None) -> None:
        self.count = self.wrong = 0
        self._problem = problem
        self._first: Disagreement | None = None
        self._longest_kept, self._shortest_dropped = 0, NO_LIMIT

    def add(
        self,
        where: str,
        indices: Sequence[Any],
        solved: tuple[Puzzles, Ints, int],
        numbers: Words,
        moves: Sequence[str | None] | None,
    ) -> None:
        """`solved` is the puzzles, their true answers, and the limit that those are for."""
        puzzles, answers, limit = solved
        is_wrong = are_wrong(self._problem or PLAIN_COUNTS, puzzles, answers, numbers, moves)
        if moves is not None:  # as a data set spells them: in capitals, or null
            is_wrong |= np.array(
                [one is not None and (not one or bool(one.strip("UDLR"))) for one in moves], bool
            )
            is_wrong |= (numbers < 0) & np.array([one is not None for one in moves], bool)
        self.count, self._longest_kept = self.count + len(numbers), numbers.max(initial=self._longest_kept)
        if not len(places := np.flatnonzero(is_wrong)):
            return
        self.wrong += len(places)
        self._shortest_dropped = min(
            self._shortest_dropped, (answers[places] * (numbers[places] == -1)).min()
        )
        if self._first is None:
            at = int(places[0])
            puzzle = next(islice(puzzles, at, None))
            fault = self._fault_in(
                puzzle, limit, int(answers[at]), int(numbers[at]), None if moves is None else moves[at] or ""
            )
            self._first = Disagreement(where, indices[at], fault, puzzle, limit)

    def conclude(self, end: Disagreement | None = None) -> int:
        """Returns the count, if all is right. `end` is what is wrong with the number of answers."""
        if (first := self._first or end) is None:
            return self.count
        first.summary = f"{self.wrong} of {self.count} answers are wrong\n"
        if end and end is not first:
            first.summary += str(end).partition("\n")[0] + "\n"
        could_be_limit = self._first and self._first.puzzle and kind_of(self._first.puzzle).HAS_LIMIT
        if could_be_limit and self._shortest_dropped > self._longest_kept > 0:
            limit = self._longest_kept
            first.summary += (
                f"each is a -1 for a win in more than {limit} moves: is --limit {limit} missing?\n"
            )
        raise first

    def _fault_in(self, puzzle: Puzzle, limit: int, answer: int, number: int, moves: str | None) -> str:
        problem = self._problem or problem_for(kind_of(puzzle))
        try:
            judge_claim(problem, puzzle, answer, number, moves)
        except WrongAnswer as fault:
            return (
                f"expected {answer}, got nothing"
                if number == NO_ANSWER
                else explained(fault, problem if limit == problem.limit else None, puzzle)
            )
        return "the kernels and the reference differ on the stored moves"


def check_file(
    source: Source, name: str, chunks: Iterable[bytes], problem: Problem | None, limit: int, threads: int
) -> int:
    """Check the answers in the file `name` for the puzzles in `source`. Returns how many there are."""
    claims, findings, spread = Claims(problem or PLAIN_COUNTS, chunks), Findings(problem), map_on(threads)
    segments = map(puzzles_of, segments_in(source, problem, native=True, scan_map=spread))
    total, unanswered = 0, None
    with Progress(source.size(), "B") as progress:
        for solved in spread(lambda puzzles: (puzzles, answers_to(puzzles, limit, 1), limit), segments):
            numbers, moves = claims.take(count := len(solved[0]))
            findings.add(name, range(total, total + count), solved, numbers, moves)
            if len(numbers) < count and unanswered is None:
                unanswered = next(islice(solved[0], len(numbers), None))
            total += count
            progress.reach(source.position)
    end, (extra, _) = None, claims.take(1)
    if unanswered and not claims.fault:
        end = f"expected a number, found nothing: the answers end early, after {findings.count} of {total}"
    elif len(extra):
        end = f"there is no such puzzle, yet '{extra[0]}' follows"
    elif claims.fault:
        end = f"{claims.fault}{'' if problem else ' (is --problem missing?)'}"
        end = end if unanswered else f"there is no such puzzle, yet more follows: {end}"
    return findings.conclude(Disagreement(name, findings.count, end, unanswered, limit) if end else None)


def add_rows(findings: Findings, block: Block, puzzles: Puzzles, limit: int, threads: int) -> None:
    """For a block with the column `answer`, and perhaps `moves` and `index`."""
    cells = block.values("answer")
    moves = block.values("moves") if "moves" in block.columns else None
    if not set(map(type, cells)) <= {int}:
        cells = [_as_number(cell, block, row) for row, cell in enumerate(cells)]
    if moves is not None and not set(map(type, moves)) <= {str, type(None)}:
        raise InputError("the column 'moves' must hold text", file=block.file)
    rows = range(block.first_row, block.first_row + len(cells))
    indices = block.values("index") if "index" in block.columns else rows
    numbers = np.array([cell if abs(cell) < 2**63 else NO_ANSWER for cell in cells], np.int64)
    findings.add(block.file, indices, (puzzles, answers_to(puzzles, limit, threads), limit), numbers, moves)


def _as_number(cell: object, block: Block, row: int) -> int:
    """pandas makes floats of a column that has a null in it."""
    if cell is None or type(cell) is int or (isinstance(cell, float) and cell.is_integer()):
        return NO_ANSWER if cell is None else int(cell)
    raise InputError(
        f"row {block.first_row + row + 1}: its answer is {str(cell)[:40]!r}, not a number", file=block.file
    )
