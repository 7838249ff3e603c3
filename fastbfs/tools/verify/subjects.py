"""What `verify` can be given: text, a table or a seed. Each becomes a Subject, and all are checked alike."""

import functools
import os
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fastbfs.core.checks import NO_LIMIT, move_limit
from fastbfs.core.errors import InputError, without_secrets
from fastbfs.formats.segments import Map, Puzzles
from fastbfs.formats.sources import STANDARD_INPUT, opened
from fastbfs.formats.tables.rows import Block
from fastbfs.model.plugin import Use
from fastbfs.problems import DEFAULT_LIMIT, KINDS, PLAIN_COUNTS, Problem
from fastbfs.storage import places
from fastbfs.tools.compile import compile_for
from fastbfs.tools.engines.engine import Engine
from fastbfs.tools.judge.claims import Claims
from fastbfs.tools.reading import puzzles_in_block, valid_segments_in, wanted_for
from fastbfs.tools.verify.stored_answers import NO_ANSWER, Disagreement, Stored

RANDOM_BLOCK, RANDOM_CELLS = 40, 4000


class Part(NamedTuple):
    puzzles: Puzzles
    limit: int  # the limit of its source, unless the user has given one
    stored: Stored | None = None


Reading = Callable[[Map], Iterator[Part]]


class Subject(NamedTuple):
    name: str
    read: Reading  # the puzzles alone
    read_with_answers: Sequence[Reading] = ()  # one for each set of stored answers
    can_read_again: bool = True
    total: int | None = None  # of puzzles, if that is known without reading


def subject_at(place: str | None, answer_files: Sequence[str | None], problem: Problem | None) -> Subject:
    """A text file, a table, or for None standard input. `answer_files` replace a table's own answers."""
    is_table = place is not None and (places.is_folder(place) or places.is_parquet(place))
    read = functools.partial(_table if is_table else _text, place, problem)
    readings: list[Reading] = [functools.partial(_answered, read, file, problem) for file in answer_files]
    if is_table and not readings:
        readings = [functools.partial(_table, place, problem, columns=("answer", "moves", "index"))]
    can_read_again = is_table or (place is not None and (places.is_url(place) or os.path.isfile(place)))
    name = STANDARD_INPUT if place is None else without_secrets(place)
    return Subject(name, read, readings, can_read_again)


def random_subject(count: int, seed: int, problem: Problem | None, engine: Engine) -> Subject:
    kinds = [problem.kind] if problem else [kind for kind in KINDS.values() if not engine.refusal(kind)]
    compile_for(kinds, Use.JUDGE | Use.SOLVE_LARGER)

    def read(_: Map) -> Iterator[Part]:
        rng, made = random.Random(seed), 0
        while made < count:
            kind = kinds[rng.randrange(len(kinds))]
            options = kind.varied_options(rng)
            request = kind.GENERATOR.request(0, **options)
            size = min(RANDOM_BLOCK, max(RANDOM_CELLS // (request.rows * request.cols), 1))
            made += (size := min(size, count - made, count // 20 + 1))
            puzzles = kind.GENERATOR.generate(size, **options | {"seed": rng.getrandbits(62)})
            yield Part(puzzles, rng.choice([DEFAULT_LIMIT, NO_LIMIT]))

    return Subject(f"--seed {seed}", read, can_read_again=False, total=count)


def _text(place: str | None, problem: Problem | None, spread: Map) -> Iterator[Part]:
    with opened(place) as source:
        for puzzles in valid_segments_in(source, wanted_for(problem)._replace(scan_map=spread)):
            yield Part(puzzles, DEFAULT_LIMIT)


def _table(place: str | None, problem: Problem | None, _: Map, columns: Sequence[str] = ()) -> Iterator[Part]:
    with opened(place) as source:
        for block in source.blocks(["puzzle"], columns):
            puzzles, limit = (
                puzzles_in_block(block, "puzzle", problem),
                block.job["limit"] if block.job else None,
            )
            # A data set holds numbers of moves, whatever the problem would print.
            stored = _stored_in(block, None if block.job else problem) if "answer" in block.columns else None
            yield Part(puzzles, move_limit(limit), stored)


def _stored_in(block: Block, problem: Problem | None) -> Stored:
    cells = block.values("answer")
    moves = block.values("moves") if "moves" in block.columns else None
    if not set(map(type, cells)) <= {int}:
        cells = [_as_number(cell, block, row) for row, cell in enumerate(cells)]
    if moves is not None and not set(map(type, moves)) <= {str, type(None)}:
        raise InputError("the column 'moves' must hold text", file=block.file)
    rows = range(block.first_row, block.first_row + len(cells))
    numbers = np.array([cell if abs(cell) < 2**63 else NO_ANSWER for cell in cells], np.int64)
    indices = block.values("index") if "index" in block.columns else rows
    return Stored(block.file, indices, numbers, moves, problem)


def _as_number(cell: object, block: Block, row: int) -> int:
    """pandas makes floats of a column that has a null in it."""
    if cell is None or type(cell) is int or (isinstance(cell, float) and cell.is_integer()):
        return NO_ANSWER if cell is None else int(cell)
    cause = f"its answer is {str(cell)[:40]!r}, not a number"
    raise InputError(f"row {block.first_row + row + 1}: {cause}", file=block.file)


def _answered(read: Reading, path: str | None, problem: Problem | None, spread: Map) -> Iterator[Part]:
    """Each part with its answers from a file. At the end it raises if they are too few or too many."""
    total, answered, unanswered = 0, 0, None
    with opened(path) as file:
        claims = Claims(problem or PLAIN_COUNTS, file.chunks)
        for part in read(spread):
            numbers, moves = claims.take(count := len(part.puzzles))
            indices = range(total, total + count)
            yield part._replace(stored=Stored(file.name, indices, numbers, moves, problem))
            if len(numbers) < count and unanswered is None:
                unanswered = next(islice(part.puzzles, len(numbers), None))
            total, answered = total + count, answered + len(numbers)
        extra, _ = claims.take(1)
    if unanswered and not claims.fault:
        fault = f"expected a number, found nothing: the answers end early, after {answered} of {total}"
    elif len(extra):
        fault = f"there is no such puzzle, yet '{extra[0]}' follows"
    elif claims.fault:
        fault = f"{claims.fault}{'' if problem else ' (is --problem missing?)'}"
        fault = fault if unanswered else f"there is no such puzzle, yet more follows: {fault}"
    else:
        return
    raise Disagreement(file.name, answered, fault, unanswered)
