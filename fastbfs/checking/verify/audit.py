"""The one path of `verify`: stored answers against the kernels, then the kernels against the reference."""

import contextlib
import copy
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastbfs.checking.verify.case_files import CaseFiles
from fastbfs.checking.verify.compare import Mismatch, Opinion, limits_to_check, opinions_of_the_device, refute
from fastbfs.checking.verify.limits import CutOff
from fastbfs.checking.verify.stored_answers import Disagreement, Findings
from fastbfs.checking.verify.subjects import Part, Reading, Subject, subject_at
from fastbfs.checking.verify.tallies import check_tally
from fastbfs.core import cluster
from fastbfs.core.checks import BY_SIZE, NO_LIMIT
from fastbfs.core.errors import InputError, without_secrets
from fastbfs.core.processes import process_pool
from fastbfs.core.progress import Progress
from fastbfs.core.threads import map_on
from fastbfs.formats.storage import places
from fastbfs.formats.tables.parquet import tables_in
from fastbfs.jit.arrays import Ints
from fastbfs.jit.ranges import even_ranges
from fastbfs.model.batch import Batch, inner
from fastbfs.model.generating.request import Request
from fastbfs.model.puzzle import Puzzle
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import KINDS, Problem, kind_of
from fastbfs.solving.default_limit import FLAGS_TO_GIVE, FirstBoards
from fastbfs.solving.engines import Native

# These are seconds of the reference's time, as `Kind.reference_seconds` estimates it.
TASK_SECONDS, SECONDS_ALONE = 1, 2  # less than the second is done without other processes
# With --no-reference, only this much is solved again to count what the limit cut off: 100,000 small boards.
CUT_OFF_SECONDS = 100


class ReferenceWork:
    """Puzzles for the reference: batches, each with its places, and what a GPU says within each limit."""

    def __init__(self) -> None:
        self.parts: list[tuple[Batch[Puzzle], np.ndarray, dict[int, list[Opinion]]]] = []
        self.seconds = 0.0


class AuditOptions(NamedTuple):
    problem: Problem | None
    limit: int | None  # None leaves it to each source
    threads: int
    uses_reference: bool
    engine: Native


class Coverage:
    """What has been checked."""

    def __init__(self, seconds: float) -> None:
        self.puzzles = self.stored_answers = self.tallied = 0
        self.first_boards = FirstBoards(FLAGS_TO_GIVE)
        self.cut_off = CutOff(seconds)
        self.passed_over: list[object] = []
        self.device: str | None = None
        self.on_device = 0  # its answers that the reference has checked

    def add(self, part: Part) -> None:
        self.puzzles += len(part.puzzles)
        if part.stored:
            self.stored_answers += len(part.stored.numbers)
        if part.stored or part.limit != BY_SIZE:
            self.cut_off.add(part.puzzles, part.limit)
        elif any(kind_of(batch).has_limit for batch in part.puzzles.batches()):
            self.cut_off.limits.update(limits_to_check(part.limit))

    def __str__(self) -> str:
        unanswered = self.puzzles - self.stored_answers
        count = self.cut_off.count
        text = f"{self.cut_off}; puzzles: {self.puzzles}; stored answers right: {self.stored_answers}"
        text += f"; with no stored answer: {unanswered}\n" if unanswered else "\n"
        if self.tallied:
            text += (
                f"and {self.tallied} more in tallies, which got the same answers as when they were solved\n"
            )
        if self.on_device:
            text += f"{self.device} answered {self.on_device} of them itself, and the CPU the rest\n"
        if count:
            text += f"for the {count} that the limit cut off, -1 was compared with -1: "
            text += "--limit none checks them\n"
        return text + "".join(f"passed over: {path}\n" for path in self.passed_over)


class Audit(contextlib.ExitStack):
    """Raises Disagreement at the first subject that does not pass."""

    def __init__(self, options: AuditOptions, executor: Executor | None) -> None:
        super().__init__()
        cluster.check_executor(executor)
        self.coverage = Coverage(sys.maxsize if options.uses_reference else CUT_OFF_SECONDS)
        self._options = options
        self._executor = executor
        self._seconds_alone = SECONDS_ALONE if options.threads > 1 else np.inf
        if executor:
            self._seconds_alone = 0
        self._case_files = CaseFiles()
        self.coverage.device = options.engine.start()

    def path(self, path: str | None) -> None:
        """Check a file, with the answers that lie beside it, or check everything in a folder."""
        place = None if path is None else places.place_of(path)
        if place is None or places.is_url(place):
            self.check(subject_at(place, [], self._options.problem))
            if place is not None and places.is_folder(place):
                left = set(places.names_in(place)) - {name.split("/")[0] for name in tables_in(place)}
                for name in sorted(left):
                    self.coverage.passed_over.append(without_secrets(places.within(place, name)))
        elif not os.path.isdir(place):
            answer_files = [] if places.is_parquet(place) else self._case_files.answers_for(Path(place))
            self.check(subject_at(place, list(map(str, answer_files)), self._options.problem))
        else:
            tables, cases, others = self._case_files.in_folder(place)
            if not cases and not tables:
                raise InputError("the folder has no test cases, such as NAME.in, and no data set", file=place)
            self.coverage.passed_over += others
            for table in tables:
                self.check(subject_at(str(table), [], self._options.problem))
            with Progress(len(cases), " files") as progress:
                for case in cases:
                    self.path(str(case))
                    progress.advance(1)

    def check(self, subject: Subject) -> None:
        before = copy.copy(self.coverage)
        before.cut_off, before.first_boards = copy.deepcopy((before.cut_off, before.first_boards))
        try:
            self._check(subject, self._options.limit)
        except Disagreement as difference:
            is_the_default_to_blame = difference.needs_no_limit and difference.limit == BY_SIZE
            if not (subject.may_have_no_limit and is_the_default_to_blame):
                raise
            self.coverage = before
            self._check(subject, NO_LIMIT)

    def check_tallies(self, requests: Iterable[Request]) -> None:
        named = BY_SIZE if self._options.limit is None else self._options.limit
        for request in requests:
            limits = limits_to_check(named) if KINDS[request.puzzle].has_limit else [NO_LIMIT]
            for limit in limits:
                check_tally(request, limit)
            self.coverage.tallied += len(request.indices)

    def _check(self, subject: Subject, limit: int | None) -> None:
        """The kernels go first, because they find a wrong stored answer or a bad puzzle far sooner."""

        def parts(read: Reading, counts: bool) -> Iterator[Part]:
            for part in read(map_on(self._options.threads)):
                limited = part if limit is None else part._replace(limit=limit)
                if counts:
                    self.coverage.add(limited)
                yield limited

        first, *others = subject.readings
        before = self.coverage.puzzles
        if self._options.uses_reference and not subject.can_read_again:
            checked = self._against_kernels(subject.name, parts(first, counts=True))
            self._against_reference(subject.name, checked, subject.total)
            return
        for read in (first, *others):
            with Progress(None, " puzzles") as progress:
                for part in self._against_kernels(subject.name, parts(read, counts=read is first)):
                    progress.advance(len(part.puzzles))
        if self._options.uses_reference:
            total = self.coverage.puzzles - before
            self._against_reference(subject.name, parts(first, counts=False), total)

    def _against_kernels(self, where: str, parts: Iterator[Part]) -> Iterator[Part]:
        """The same parts. At their end it raises if any stored answer is wrong."""

        def solved(part: Part) -> tuple[Part, Ints | None]:
            if not part.stored:
                return part, None
            return part, part.puzzles.answers_by(
                lambda batch: self._options.engine.answers(batch, part.limit, 1)
            )

        findings = Findings()
        end = None
        try:
            for part, answers in map_on(self._options.threads)(solved, parts):
                if part.stored and answers is not None:
                    if part.limit == BY_SIZE:
                        self.coverage.first_boards.add(part.puzzles, answers)
                    findings.add(part.puzzles, part.limit, answers, part.stored)
                yield part
        except Disagreement as wrong_count:
            end = wrong_count
        try:
            findings.conclude(end)
        except Disagreement as difference:
            if difference.puzzle and difference is not end and self._options.uses_reference:
                # The reference says whether it is the kernels that are wrong.
                alone = Part(Puzzles([difference.puzzle]), difference.limit)
                self._against_reference(where, [alone], 1, difference.index)
            raise

    def _against_reference(
        self, where: str, parts: Iterable[Part], total: int | None, index: object = None
    ) -> None:
        """`index` is what a table calls the puzzle, if there is only one."""
        mismatches: list[Mismatch] = []
        # Tasks finish in any order, so after a mismatch those under way may still find an earlier one.
        tasks = takewhile(lambda _: not mismatches, self._tasks(parts))
        with Progress(total, " puzzles") as progress:
            for count, found in self._run(tasks):
                mismatches.extend(found)
                progress.advance(count)
        if bad := min(mismatches, key=lambda mismatch: mismatch.place, default=None):
            raise Disagreement(where, bad.place if index is None else index, bad, bad.puzzle)

    def _run(self, tasks: Iterator[ReferenceWork]) -> Iterator[tuple[int, list[Mismatch]]]:
        """Short work is done in this process, which takes less time than starting others."""
        for task in tasks:
            if task.seconds >= self._seconds_alone:
                if self._executor is None:
                    yield refute_task(task)  # this compiles, which each worker would otherwise do for itself
                    self._executor = self.enter_context(process_pool(self._options.threads))
                else:
                    tasks = chain([task], tasks)
                yield from cluster.run_tasks(refute_task, tasks, self._executor)
                return
            self._seconds_alone -= task.seconds
            yield refute_task(task)

    def _tasks(self, parts: Iterable[Part]) -> Iterator[ReferenceWork]:
        task = ReferenceWork()
        place = 0
        for puzzles, limit, _ in parts:
            for indices, batch in puzzles.parts():
                each = _seconds_each(batch)
                for start, stop in even_ranges(len(batch), max(int(TASK_SECONDS / each), 1)):
                    own = batch[start:stop]
                    engine = self._options.engine
                    opinions = {
                        one: opinions_of_the_device(engine, own, one) for one in limits_to_check(limit)
                    }
                    self.coverage.on_device += sum(len(one.places) for one in opinions[max(opinions)])
                    task.parts.append((own, place + indices[start:stop], opinions))
                    task.seconds += each * (stop - start)
                    if task.seconds >= TASK_SECONDS / 2:
                        yield task
                        task = ReferenceWork()
            place += len(puzzles)
        if task.parts:
            yield task


def refute_task(task: ReferenceWork) -> tuple[int, list[Mismatch]]:
    """One task, on one thread. Returns how many puzzles it had, and the mismatches."""
    each = (refute(batch, places.tolist(), others, 1) for batch, places, others in task.parts)
    found = list(chain.from_iterable(each))
    return sum(len(batch) for batch, *_ in task.parts), found


def _seconds_each(batch: Batch[Puzzle]) -> float:
    return kind_of(batch).reference_seconds(int(inner(batch).areas().max()))
