"""The command `verify`: files, folders, data sets and random puzzles, with the reference on any executor."""

from __future__ import annotations

import contextlib
import os
import random
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path
from fastbfs.core.progress import Progress
from fastbfs.formats import parquet
from fastbfs.formats.sources import is_dataset, opened
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import DEFAULT_LIMIT, KINDS, Problem, kind_of
from fastbfs.tools.compile import compile_ahead
from fastbfs.tools.engines import Puzzles, by_kind, puzzles_of, segments_in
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


class Audit(contextlib.ExitStack):
    """Counts the puzzles that pass, and raises Disagreement at the first that does not."""

    def __init__(self, problem: Problem | None, executor: Executor | None) -> None:
        super().__init__()
        cluster.check_executor(executor)
        self.count = self.stored_count = 0
        self.passed_over: list[Path] = []
        self._problem, self._executor = problem, executor
        self._limit = problem.limit if problem else DEFAULT_LIMIT
        self._seconds_alone = 0.0 if executor else SECONDS_ALONE if thread_count(None) > 1 else np.inf
        self._case_files = CaseFiles()
        self._progress = self.enter_context(Progress(None, " puzzles"))

    def path(self, path: str | None) -> None:
        if path is not None and is_dataset(local_path(path)):
            self._dataset(path)
        elif path is not None and os.path.isdir(path):
            cases, others = self._case_files.in_folder(path)
            if not cases:
                raise InputError("the folder has no test cases, such as NAME.in, and no data set", file=path)
            self.passed_over += others
            for case in cases:
                self._file(str(case))
        else:
            self._file(path)

    def random(self, count: int, seed: int) -> None:
        rng = random.Random(seed)
        kinds = [self._problem.kind] if self._problem else list(KINDS.values())
        limits = [self._limit] if self._problem else [DEFAULT_LIMIT, NO_LIMIT]
        compile_ahead(kernel for kind in kinds for group in kind.KERNELS for kernel in group)

        def blocks() -> Iterator[tuple[Puzzles, int]]:
            made = 0
            while made < count:
                kind = kinds[rng.randrange(len(kinds))]
                options = kind.varied_options(rng)
                size = min(RANDOM_BLOCK, max(RANDOM_CELLS // (options["size"][0] * options["size"][1]), 1))
                size = min(size, count - made, count // 20 + 1)
                made += size
                yield kind.generate(size, seed=rng.getrandbits(62), **options), rng.choice(limits)

        self._against_reference(f"--seed {seed}", blocks())

    def _file(self, path: str | None) -> None:
        stored = 0
        for answers in [] if path is None else self._case_files.answers_for(Path(path)):
            try:
                stored = stored_answers.check_file(str(path), str(answers), self._problem, self._limit)
            except Disagreement as difference:
                if difference.puzzle:  # blame the right party
                    self._against_reference(str(path), [([difference.puzzle], self._limit)], difference.index)
                raise
        self.stored_count += stored
        with opened(path) as source:
            found = segments_in(source, self._problem, native=True)
            self._against_reference(source.name, ((puzzles_of(segment), self._limit) for segment in found))

    def _dataset(self, path: str) -> None:
        for rows in parquet.rows_in(path):
            stored_answers.check_rows(rows, self._problem)
            self.stored_count += len(rows.indices)
        work = (
            (puzzles_of(segment), rows.limit)
            for rows in parquet.rows_in(path)
            for segment in stored_answers.segments_of(rows, self._problem)
        )
        self._against_reference(path, work)

    def _against_reference(
        self, where: str, work: Iterable[tuple[Puzzles, int]], first_place: int = 0
    ) -> None:
        mismatches: list[Mismatch] = []
        # Tasks finish in any order, so after a mismatch those under way may still find an earlier one.
        tasks = takewhile(lambda _: not mismatches, _tasks(work, first_place))
        for count, found in self._run(tasks):
            mismatches.extend(found)
            self.count += count
            self._progress.advance(count)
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
                    self._executor = self.enter_context(process_pool(thread_count(None)))
                yield from cluster.run_tasks(refute_task, chain([task], tasks), self._executor)
                return
            self._seconds_alone -= task.seconds
            yield refute_task(task)


def refute_task(task: Task) -> tuple[int, list[Mismatch]]:
    """One task, on one thread. Returns how many puzzles it had, and the mismatches."""
    return sum(len(batch) for batch, _, _ in task.parts), [
        bad
        for batch, limit, places in task.parts
        for bad in refute(claims(batch, limit, places.tolist(), 1), limit)
    ]


def _tasks(work: Iterable[tuple[Puzzles, int]], place: int) -> Iterator[Task]:
    task = Task()
    for puzzles, limit in work:
        for places, batch in by_kind(puzzles).parts:
            each = kind_of(batch).reference_seconds(int(inner(batch).areas().max()))
            for start, stop in even_ranges(len(batch), max(int(TASK_SECONDS / each), 1)):
                task.parts.append((batch[start:stop], limit, place + places[start:stop]))
                task.seconds += each * (stop - start)
                if task.seconds >= TASK_SECONDS / 2:
                    yield task
                    task = Task()
        place += len(puzzles)
    if task.parts:
        yield task
