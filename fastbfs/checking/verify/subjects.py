"""What `verify` can be given: text, a table or a seed. Each becomes a Subject, and all are checked alike."""

import functools
import os
import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fastbfs.checking.judge.claims import NO_ANSWER, Printed
from fastbfs.checking.verify.stored_answers import Disagreement, Stored
from fastbfs.core.checks import BY_SIZE
from fastbfs.core.errors import InputError, without_secrets
from fastbfs.formats.segments import Map
from fastbfs.formats.sources import STANDARD_INPUT, Source, opened
from fastbfs.formats.storage import places
from fastbfs.formats.tables.parquet import files_in
from fastbfs.formats.tables.rows import Block
from fastbfs.model.generating.request import Request
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import KINDS, PLAIN_COUNTS, Problem
from fastbfs.solving.engines import Native
from fastbfs.solving.reading import puzzles_in_block, valid_segments_in, wanted_for

RANDOM_BLOCK, RANDOM_CELLS = 40, 4000
FEWEST_BLOCKS = 20  # so that even a small check has varied options
FEWEST_TALLIES, PUZZLES_PER_TALLY = 16, 100  # for each kind
TALLY_PUZZLES, TALLY_CELLS = 5000, 2**21


class Part(NamedTuple):
    puzzles: Puzzles
    limit: int  # the limit of its source, unless the user has given one
    stored: Stored | None = None


Reading = Callable[[Map], Iterator[Part]]


class Subject(NamedTuple):
    name: str
    readings: Sequence[Reading]  # one for each file of answers; or one with a table's own, or with none
    can_read_again: bool = True
    total: int | None = None  # of puzzles, if that is known without reading
    may_have_no_limit: bool = False  # nothing says which limit a table's own answers have


def subject_at(place: str | None, answer_files: Sequence[str | None], problem: Problem | None) -> Subject:
    """A text file, a table, or for None standard input. `answer_files` replace a table's own answers."""
    read = functools.partial(_parts, place, problem, () if answer_files else ("answer", "moves", "index"))
    readings: list[Reading] = [functools.partial(_answered, read, file, problem) for file in answer_files]
    if place is None:
        return Subject(STANDARD_INPUT, readings or [read], can_read_again=False)
    can_read_again = places.is_url(place) or os.path.isfile(place) or os.path.isdir(place)
    name = without_secrets(place)
    is_bare = can_read_again and not readings
    return Subject(name, readings or [read], can_read_again, may_have_no_limit=is_bare)


def random_subject(count: int, seed: int, problem: Problem | None, engine: Native) -> Subject:
    kinds = [problem.kind] if problem else [kind for kind in KINDS.values() if not engine.refusal(kind)]

    def read(_: Map) -> Iterator[Part]:
        rng = random.Random(seed)
        made = 0
        while made < count:
            kind = kinds[rng.randrange(len(kinds))]
            options = kind.judging.varied_options(rng)
            request = kind.generator.request(0, **options)
            affordable = max(RANDOM_CELLS // (request.rows * request.cols), 1)
            size = min(RANDOM_BLOCK, affordable, count - made, count // FEWEST_BLOCKS + 1)
            made += size
            puzzles = kind.generator.generate(size, **options | {"seed": rng.getrandbits(62)})
            yield Part(Puzzles.of(puzzles), BY_SIZE)

    return Subject(f"--seed {seed}", [read], can_read_again=False, total=count)


def tally_requests(count: int, seed: int, problem: Problem | None) -> Iterator[Request]:
    """For a check of `count` random puzzles: varied tallies of both kinds, of many more puzzles than that."""
    kinds = [problem.kind] if problem else list(KINDS.values())
    rng = random.Random(f"tallies {seed}")
    for number in range(len(kinds) * (FEWEST_TALLIES + count // PUZZLES_PER_TALLY)):
        kind = kinds[number % len(kinds)]
        options = kind.judging.varied_options(rng) | {"seed": rng.getrandbits(62)}
        options.pop("shape", None)
        if number // len(kinds) % 2:  # a tally has short cuts for sizes that the reference is too slow for
            options["size"] = kind.generator.defaults["size"]
        request = kind.generator.request(0, **options)
        yield request.part(range(min(TALLY_CELLS // (request.rows * request.cols), TALLY_PUZZLES)))


def _parts(place: str | None, problem: Problem | None, columns: Sequence[str], spread: Map) -> Iterator[Part]:
    with opened(place) as source:
        if not source.is_table():
            for puzzles in valid_segments_in(source, wanted_for(problem)._replace(scan_map=spread)):
                yield Part(puzzles, BY_SIZE)
            return
        block = None
        for block in source.blocks(["puzzle"], columns):
            puzzles = puzzles_in_block(block, "puzzle", problem)
            # A data set holds numbers of moves, whatever the problem would print.
            yield Part(puzzles, block.limit, _stored_in(block, None if block.job else problem))
        if block is None and not _is_sieved(source, place):
            raise InputError("the table has no rows")


def _is_sieved(source: Source, place: str | None) -> bool:
    """A data set that has kept no puzzle is whole all the same."""
    if not place or not source.is_parquet:
        return False
    return all("keep" in (file.job or ()) for file in files_in(places.place_of(place)))


def _stored_in(block: Block, problem: Problem | None) -> Stored | None:
    moves = block.values("moves") if "moves" in block.columns else None
    if moves is not None and not set(map(type, moves)) <= {str, type(None)}:
        raise InputError("the column 'moves' must hold text", file=block.file)
    if moves is not None and not block.job:  # CSV has no null
        moves = [one or None for one in moves]
    if "answer" in block.columns:
        cells = block.values("answer")
    elif moves is not None:
        cells = [-1 if one is None else len(one) for one in moves]
        problem = None
    else:
        return None
    if not set(map(type, cells)) <= {int}:
        cells = [_as_number(cell, block, row) for row, cell in enumerate(cells)]
    rows = range(block.first_row, block.first_row + len(cells))
    numbers = np.array([cell if abs(cell) < 2**63 else NO_ANSWER for cell in cells], np.int64)
    indices = block.values("index") if "index" in block.columns else rows
    return Stored(block.file, indices, numbers, moves, problem)


def _as_number(cell: object, block: Block, row: int) -> int:
    """CSV has only text, and pandas makes floats of a column that has a null in it."""
    if cell is None or cell == "":
        return NO_ANSWER
    if found := re.fullmatch(r"\s*(-?[0-9]{1,30})(?:\.0)?\s*", str(cell)):
        return int(found[1])
    cause = f"its answer is {str(cell)[:40]!r}, not a number"
    raise InputError(f"row {block.first_row + row + 1}: {cause}", file=block.file)


def _answered(read: Reading, path: str | None, problem: Problem | None, spread: Map) -> Iterator[Part]:
    """Each part with its answers from a file. At the end it raises if they are too few or too many."""
    total = 0
    answered = 0
    unanswered = None
    with opened(path) as file:
        claims = Printed(problem or PLAIN_COUNTS, file.chunks)
        for part in read(spread):
            count = len(part.puzzles)
            numbers, moves = claims.take(count)
            indices = range(total, total + count)
            yield part._replace(stored=Stored(file.name, indices, numbers, moves, problem))
            if len(numbers) < count and unanswered is None:
                unanswered = next(islice(part.puzzles, len(numbers), None))
            total = total + count
            answered = answered + len(numbers)
        extra, _ = claims.take(1)
    if unanswered and not claims.fault:
        fault = f"expected a number, found nothing: the answers end early, after {answered} of {total}"
    elif len(extra):
        fault = f"there is no such puzzle, yet '{extra[0]}' follows"
    elif claims.fault:
        fault = str(claims.fault) if problem else f"{claims.fault} (is --problem missing?)"
        if not unanswered:
            fault = f"there is no such puzzle, yet more follows: {fault}"
    else:
        return
    raise Disagreement(file.name, answered, fault, unanswered)
