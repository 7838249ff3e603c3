"""The command `verify`: files, folders, data sets and random puzzles, with the reference on all cores."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import random
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.formats.encodings import tidy, without_wide_encoding
from fastbfs.formats.sources import Source, is_dataset, naming, opened
from fastbfs.formats.windows import chunks_of
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import DEFAULT_LIMIT, KINDS, Problem, kind_of, problem_for
from fastbfs.tools.engines import segments_in, solutions
from fastbfs.tools.judge.verdict import Unreadable, WrongAnswer, judge_claim, judge_moves, read_claim
from fastbfs.tools.verify.compare import Claim, claims, refute

TASK_SECONDS = 0.5  # by the reference's own guess, which is high
RANDOM_BLOCK, RANDOM_CELLS = 40, 4000


class Disagreement(Exception):
    def __init__(self, where: str, index: int, what: object, puzzle: Puzzle | None) -> None:
        super().__init__(f"{where}: puzzle {index}: {what}\n{puzzle or ''}")


class Audit(contextlib.ExitStack):
    """Counts the puzzles that pass, and raises Disagreement at the first that does not."""

    def __init__(self, problem: Problem | None) -> None:
        super().__init__()
        self.count = self.stored_count = 0
        self._problem = problem
        self._progress = self.enter_context(Progress(None, " puzzles"))
        self._pool: Any = None

    def path(self, path: str | None) -> None:
        if path is not None and is_dataset(path):
            self._dataset(path)
        elif path is not None and os.path.isdir(path):
            cases = sorted(Path(path).rglob("*.in"))
            if not cases:
                raise InputError("the folder has no NAME.in files, and no data set", file=path)
            for case in cases:
                self._file(str(case))
        else:
            self._file(path)

    def random(self, count: int, seed: int) -> None:
        rng = random.Random(seed)
        kinds = [self._problem.kind] if self._problem else list(KINDS.values())

        def blocks() -> Iterator[Any]:
            made = 0
            while made < count:
                kind = kinds[rng.randrange(len(kinds))]
                options = kind.varied_options(rng)
                size = min(RANDOM_BLOCK, max(RANDOM_CELLS // (options["size"][0] * options["size"][1]), 1))
                block = kind.generate(
                    min(size, count - made, count // 20 + 1), seed=rng.getrandbits(62), **options
                )
                made += len(block)
                yield block

        limits = [self._problem.limit] if self._problem else [DEFAULT_LIMIT, NO_LIMIT]
        self._against_reference(f"--seed {seed}", ((block, rng.choice(limits)) for block in blocks()))

    def _file(self, path: str | None) -> None:
        limit = self._problem.limit if self._problem else DEFAULT_LIMIT
        if path is not None and path.endswith(".in") and Path(path).with_suffix(".out").exists():
            # First, because it takes a thousandth of the reference's time.
            self._against_answers(path, str(Path(path).with_suffix(".out")), limit)
        with opened(path) as source:
            found = segments_in(source, self._problem, native=True)
            self._against_reference(source.name, ((segment, limit) for segment in found))

    def _against_answers(self, path: str, answers_path: str, limit: int) -> None:
        words, index = _words_in(answers_path), 0
        with opened(path) as source:
            segment: Any
            for segment in segments_in(source, self._problem, native=True):
                for puzzle, (answer, _) in zip(
                    segment, solutions(segment, limit, native=True, moves=False), strict=True
                ):
                    problem = self._problem or problem_for(kind_of(puzzle))
                    try:
                        claim, moves = read_claim(problem, words)
                        judge_claim(problem, answer, claim)
                        if moves is not None:
                            judge_moves(puzzle, answer, moves)
                    except WrongAnswer as fault:
                        self._against_reference(path, [([puzzle], limit)], index)  # blame the right party
                        hint = (
                            ""
                            if self._problem or not isinstance(fault, Unreadable)
                            else " (is --problem missing?)"
                        )
                        raise Disagreement(answers_path, index, f"{fault}{hint}", puzzle) from None
                    index += 1
        if (extra := next(words, None)) is not None:
            raise Disagreement(
                answers_path, index, f"there is no such puzzle, yet {extra[:40]!a} follows", None
            )
        self.stored_count += index

    def _dataset(self, path: str) -> None:
        from fastbfs.formats import parquet

        def parts() -> Iterator[tuple[parquet.Rows, Any]]:
            for rows in parquet.rows_in(path):
                with naming(rows.file):
                    found: list[Any] = list(
                        segments_in(Source(rows.file, iter([rows.text])), self._problem, native=True)
                    )
                    if sum(map(len, found)) != len(rows.indices):
                        raise InputError("a row does not hold exactly one puzzle")
                yield rows, found

        for rows, found in parts():
            stored = zip(rows.indices, rows.answers, rows.moves, strict=True)
            for segment in found:
                right = solutions(segment, rows.limit, native=True, moves=False)
                for puzzle, (answer, _), (index, claim, moves) in zip(segment, right, stored, strict=False):
                    try:
                        judge_claim(problem_for(kind_of(puzzle)), answer, claim)
                        if moves is not None or answer >= 0:
                            judge_moves(puzzle, answer, moves or "")
                    except WrongAnswer as fault:
                        raise Disagreement(rows.file, index, fault, puzzle) from None
            self.stored_count += len(rows.indices)
        self._against_reference(path, ((segment, rows.limit) for rows, found in parts() for segment in found))

    def _against_reference(self, where: str, work: Iterable[tuple[Any, int]], first_place: int = 0) -> None:
        pending: deque[tuple[int, Any]] = deque()

        def settle(count: int, mismatches: list[Any]) -> None:
            if mismatches:
                raise Disagreement(
                    where, mismatches[0].claim.place, mismatches[0], mismatches[0].claim.puzzle
                )
            self.count += count
            self._progress.advance(count)

        cores, spent = thread_count(None), 0.0
        for task, limit, seconds in _tasks(work, first_place):
            spent += seconds
            if cores == 1 or spent < 4 * TASK_SECONDS:
                settle(len(task), refute(task, limit))
                continue
            self._pool = self._pool or self.enter_context(_process_pool(cores))
            pending.append((len(task), self._pool.apply_async(refute, (task, limit))))
            if len(pending) > 4 * cores:
                count, result = pending.popleft()
                settle(count, result.get())
        for count, result in pending:
            settle(count, result.get())


def _tasks(work: Iterable[tuple[Any, int]], place: int) -> Iterator[tuple[list[Claim], int, float]]:
    """The kernels' claims in portions, each with its limit and a guess at the reference's time."""
    for puzzles, limit in work:
        task, seconds = [], 0.0
        for claim in claims(puzzles, limit, place):
            task.append(claim)
            seconds += kind_of(claim.puzzle).reference_seconds(claim.puzzle)
            if seconds >= TASK_SECONDS:
                yield task, limit, seconds
                task, seconds = [], 0.0
        yield task, limit, seconds
        place += len(puzzles)


def _process_pool(cores: int) -> Any:
    return multiprocessing.get_context("fork" if sys.platform == "linux" else None).Pool(
        cores, _leave_signals_to_parent
    )


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _words_in(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        rest = b""
        for chunk in without_wide_encoding(chunks_of(file)):
            lines, _, rest = (rest + chunk).rpartition(b"\n")
            yield from tidy(lines).split()
        yield from tidy(rest).split()
