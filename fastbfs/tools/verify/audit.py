"""The command `verify`: files, folders, data sets and random puzzles, with the reference on any executor."""

from __future__ import annotations

import contextlib
import os
import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import NO_LIMIT, move_limit
from fastbfs.core.errors import InputError, without_secrets
from fastbfs.core.progress import Progress
from fastbfs.formats.sources import is_parquet, opened
from fastbfs.formats.tables import parquet
from fastbfs.formats.tables.rows import Block
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import DEFAULT_LIMIT, KINDS, Problem, kind_of
from fastbfs.storage import places
from fastbfs.tools.compile import compile_ahead
from fastbfs.tools.engines import Puzzles, by_kind, puzzles_in_block, puzzles_of, segments_in
from fastbfs.tools.processes import process_pool
from fastbfs.tools.verify import stored_answers
from fastbfs.tools.verify.case_files import CaseFiles
from fastbfs.tools.verify.compare import Mismatch, claims, refute
from fastbfs.tools.verify.stored_answers import Disagreement

TASK_SECONDS, SECONDS_ALONE = 1, 2  # by the reference's own guess, which is high
RANDOM_BLOCK, RANDOM_CELLS = 40, 4000


class Task:
    """Puzzles for the reference: batches, each with its limit and the places of its puzzles."""

    def __init__(self) -> None:
        self.parts: list[tuple[Batch[Puzzle], int, np.ndarray]] = []
        self.seconds = 0.0


class Options(NamedTuple):
    problem: Problem | None
    limit: int | None  # None is the problem's, or a data set's own
    threads: int
    uses_reference: bool


class Audit(contextlib.ExitStack):
    """Counts the puzzles that pass, and raises Disagreement at the first file that does not."""

    def __init__(self, options: Options, executor: Executor | None) -> None:
        super().__init__()
        cluster.check_executor(executor)
        self.count = self.stored_count = 0
        self.passed_over: list[object] = []
        self._options, self._problem, self._executor = options, options.problem, executor
        self._limit = options.problem.limit if options.problem else DEFAULT_LIMIT
        self._limit = self._limit if options.limit is None else options.limit
        self._seconds_alone = 0.0 if executor else SECONDS_ALONE if options.threads > 1 else np.inf
        self._case_files = CaseFiles()

    def path(self, path: str | None) -> None:
        place = None if path is None else places.place_of(path)
        if place is not None and os.path.isdir(place):
            self._folder(place)
        elif place is not None and is_parquet(place):
            self._table(place)
            if places.is_folder(place):
                others = set(places.names_in(place)) - set(parquet.shard_names(place))
                self.passed_over += (without_secrets(places.within(place, name)) for name in sorted(others))
        else:
            is_local = place is not None and not places.is_url(place)
            self.file(
                place, list(map(str, self._case_files.answers_for(Path(place)))) if is_local and place else []
            )

    def _folder(self, folder: str) -> None:
        tables, cases, others = self._case_files.in_folder(folder)
        if not cases and not tables:
            raise InputError("the folder has no test cases, such as NAME.in, and no data set", file=folder)
        self.passed_over += others
        for table in tables:
            self._table(str(table))
        with Progress(len(cases), " files") as progress:
            for case in cases:
                self.path(str(case))
                progress.advance(1)

    def random(self, count: int, seed: int) -> None:
        rng = random.Random(seed)
        kinds = [self._problem.kind] if self._problem else list(KINDS.values())
        limits = (
            [self._limit] if self._problem or self._options.limit is not None else [DEFAULT_LIMIT, NO_LIMIT]
        )
        compile_ahead(kernel for kind in kinds for kernel in kind.KERNELS.of_every_group())

        def blocks() -> Iterator[tuple[Puzzles, int]]:
            made = 0
            while made < count:
                kind = kinds[rng.randrange(len(kinds))]
                options = kind.varied_options(rng)
                size = min(RANDOM_BLOCK, max(RANDOM_CELLS // (options["size"][0] * options["size"][1]), 1))
                size = min(size, count - made, count // 20 + 1)
                made += size
                yield kind.generate(size, seed=rng.getrandbits(62), **options), rng.choice(limits)

        self._against_reference(f"--seed {seed}", blocks(), count)

    def file(self, path: str | None, answer_files: Sequence[str | None]) -> None:
        count = None
        can_read_again = path is not None and (
            places.is_url(path) or Path(path).is_file() or Path(path).is_dir()
        )
        if answer_files and not can_read_again and self._options.uses_reference:
            raise InputError("a stream of puzzles can be read only once: give a file, or add --no-reference")
        for answers in answer_files:
            with (
                opened(answers) as stored,
                opened(path) as source,
                self._blaming_the_right_party(source.name),
            ):
                count = stored_answers.check_file(
                    source, stored.name, stored.chunks, self._problem, self._limit, self._options.threads
                )
        self.stored_count += count or 0
        if count is None and (can_read_again or not self._options.uses_reference):
            with opened(path) as source:
                count = sum(map(len, segments_in(source, self._problem, native=True)))
        if not self._options.uses_reference:
            self.count += count or 0
            return
        with opened(path) as source:
            found = segments_in(source, self._problem, native=True)
            self._against_reference(source.name, ((puzzles_of(one), self._limit) for one in found), count)

    def _table(self, place: str) -> None:
        def limit_of(block: Block) -> int:
            stored = move_limit(block.job["limit"] if block.job else None)
            return stored if self._options.limit is None else self._options.limit

        def blocks(*optional: str) -> Iterator[tuple[Block, Puzzles]]:
            for block in source.blocks(["puzzle"], optional):
                yield block, puzzles_in_block(block, "puzzle", self._problem)

        findings, total = stored_answers.Findings(None), sum(file.rows for file in parquet.files_in(place))
        with opened(place) as source:
            with Progress(total, " rows") as progress, self._blaming_the_right_party(source.name):
                for block, puzzles in blocks("answer", "moves", "index"):
                    if "answer" in block.columns:
                        stored_answers.add_rows(
                            findings, block, puzzles, limit_of(block), self._options.threads
                        )
                    progress.advance(len(puzzles))
                self.stored_count += findings.conclude()
            if self._options.uses_reference:
                self._against_reference(
                    source.name, ((one, limit_of(block)) for block, one in blocks()), total
                )
            else:
                self.count += total

    @contextlib.contextmanager
    def _blaming_the_right_party(self, where: str) -> Iterator[None]:
        """Where a stored answer differs from the kernels', the reference says which of them is wrong."""
        try:
            yield
        except Disagreement as difference:
            if difference.puzzle and self._options.uses_reference:
                self._against_reference(where, [([difference.puzzle], difference.limit)], 1, difference.index)
            raise

    def _against_reference(
        self, where: str, work: Iterable[tuple[Puzzles, int]], total: int | None, first_place: int = 0
    ) -> None:
        mismatches: list[Mismatch] = []
        # Tasks finish in any order, so after a mismatch those under way may still find an earlier one.
        tasks = takewhile(lambda _: not mismatches, _tasks(work, first_place))
        with Progress(total, " puzzles") as progress:
            for count, found in self._run(tasks):
                mismatches.extend(found)
                self.count += count
                progress.advance(count)
        if first := min(mismatches, key=lambda mismatch: mismatch.claim.place, default=None):
            raise Disagreement(where, first.claim.place, first, first.claim.puzzle)

    def _run(self, tasks: Iterator[Task]) -> Iterator[tuple[int, list[Mismatch]]]:
        """Short work is done here, which is sooner than starting processes."""
        for task in tasks:
            if task.seconds >= self._seconds_alone:
                if self._executor is None:
                    # Or each worker would compile them for itself.
                    for kernels in (kind_of(batch).KERNELS for batch, _, _ in task.parts):
                        compile_ahead([*kernels.solving_larger, *kernels.solving, *kernels.text])
                    self._executor = self.enter_context(process_pool(self._options.threads))
                yield from cluster.run_tasks(refute_task, chain([task], tasks), self._executor)
                return
            self._seconds_alone -= task.seconds
            yield refute_task(task)


def refute_task(task: Task) -> tuple[int, list[Mismatch]]:
    """One task, on one thread. Returns how many puzzles it had, and the mismatches."""
    return sum(len(batch) for batch, _, _ in task.parts), [
        bad
        for batch, limit, indices in task.parts
        for bad in refute(claims(batch, limit, indices.tolist(), 1), limit)
    ]


def _tasks(work: Iterable[tuple[Puzzles, int]], place: int) -> Iterator[Task]:
    task = Task()
    for puzzles, limit in work:
        for indices, batch in by_kind(puzzles).parts:
            each = kind_of(batch).reference_seconds(int(inner(batch).areas().max()))
            for start, stop in even_ranges(len(batch), max(int(TASK_SECONDS / each), 1)):
                task.parts.append((batch[start:stop], limit, place + indices[start:stop]))
                task.seconds += each * (stop - start)
                if task.seconds >= TASK_SECONDS / 2:
                    yield task
                    task = Task()
        place += len(puzzles)
    if task.parts:
        yield task
