"""`generate`: puzzles of any kind, a block at a time, as one text or as a folder of test cases."""

import contextlib
import random
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import BinaryIO, cast

from fastbfs.core.errors import InputError
from fastbfs.core.files import replacing, widen_pipe
from fastbfs.core.progress import Progress
from fastbfs.model.batch import Batch, inner
from fastbfs.model.generating.options import Options
from fastbfs.model.puzzle import Puzzle, extras_of
from fastbfs.model.syntax import Syntax
from fastbfs.problems import Problem
from fastbfs.solving.engines import CPU


def options_for(syntax: Syntax, size: tuple[int, int], extras: tuple[int, ...], seed: int) -> Options:
    """For random puzzles with this header."""
    named = {name.lower(): value for name, value in zip(syntax.extras, extras, strict=True)}
    return cast(Options, {"size": size, "seed": seed, **named})


def distinct_cases(problem: Problem, seed: int) -> Iterator[Puzzle]:
    """Adversarial cases within the judge's limits, one from each family in turn. None comes twice."""
    seen: set[int] = set()
    families = problem.kind.judging.adversarial_families(random.Random(seed), problem.sides, problem.limit)
    for family in cycle(families):
        puzzle = next(family, None)
        if puzzle and hash(puzzle) not in seen and not problem.breach(puzzle.size, extras_of(puzzle)):
            seen.add(hash(puzzle))
            yield puzzle


def suite(problem: Problem, count: int, seed: int) -> Iterator[Batch[Puzzle]]:
    cases = islice(distinct_cases(problem, seed), count)
    return (problem.kind.solving.batch_type([puzzle]) for puzzle in cases)


def as_text(batch: Batch[Puzzle]) -> tuple[int, memoryview]:
    return len(batch), inner(batch).text()[0].data


def write_text(texts: Iterable[tuple[int, memoryview]], count: int, out: BinaryIO) -> None:
    widen_pipe(out)
    with Progress(count, " puzzles") as progress:
        for puzzles, text in texts:
            out.write(text)
            progress.advance(puzzles)


def write_cases(batches: Iterable[Batch[Puzzle]], numbers: range, problem: Problem, folder: Path) -> None:
    """A pair NUMBER.in and NUMBER.out for each puzzle. If a name is taken or a write fails, none is left."""
    digits = max(len(str(numbers.stop - 1)), 3)
    present = folder.iterdir() if folder.exists() else ()
    for path in present:
        is_ours = len(path.stem) == digits and path.stem.isdecimal() and int(path.stem) in numbers
        if is_ours and path.suffix in (".in", ".out"):
            cause = "this file exists, and no case is overwritten: choose another folder"
            raise InputError(cause, file=str(path))
    names = (f"{number:0{digits}}" for number in numbers)
    with Progress(len(numbers), " cases") as progress, contextlib.ExitStack() as undo:
        for batch in batches:
            folder.mkdir(parents=True, exist_ok=True)
            paths = CPU.paths(batch, problem.limit, None)
            for puzzle, moves, name in zip(batch, paths, names, strict=False):
                for suffix, text in ((".out", problem.right_output(moves)), (".in", str(puzzle))):
                    with replacing(path := folder / f"{name}{suffix}", durable=False) as file:
                        file.write(text.encode())
                    undo.callback(path.unlink, missing_ok=True)
                progress.advance(1)
        undo.pop_all()
