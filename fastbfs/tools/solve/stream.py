"""`solve`: text in, answers out, a segment at a time, so that memory does not grow with the input."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.formats.segments import Loose
from fastbfs.formats.sources import opened
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import MOVES, YES_NO, Problem, kind_of
from fastbfs.tools import engines
from fastbfs.tools.solve.formats import Format

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch


class Solver:
    """With `on_error`, a bad puzzle goes there and gets an error record; without, it ends the run."""

    def __init__(
        self,
        out: BinaryIO,
        *,
        problem: Problem | None,
        limit: int,
        moves: bool,
        format_name: str,
        engine: str,
        threads: int | None,
        on_error: Callable[[InputError], None] | None,
    ) -> None:
        self._out, self._problem, self._limit, self._format_name = out, problem, limit, format_name
        self._engine, self._threads, self._on_error = engine, threads, on_error
        self._moves = moves or bool(problem and problem.output == MOVES)
        self._has_heading = False

    def solve_all(self, paths: Sequence[str | None]) -> None:
        with Progress(None, " puzzles") as progress:
            for path in paths:
                self._solve_source(path, progress)

    def _solve_source(self, path: str | None, progress: Progress) -> None:
        keep_going, yes_no = (
            self._on_error is not None,
            bool(self._problem and self._problem.output == YES_NO),
        )
        with opened(path) as source:
            form = Format(self._format_name, source.name, moves=self._moves, yes_no=yes_no, errors=keep_going)
            if not self._has_heading:
                self._has_heading = True
                self._out.write(form.heading.encode())
            native = self._engine == "native" or (self._engine == "auto" and not engines.is_short(source))
            index = 0
            for segment in engines.segments_in(source, self._problem, native=native, keep_going=keep_going):
                if isinstance(segment, list):
                    self._out.write("".join(self._loose(segment, index, form, source.name, native)).encode())
                else:
                    self._out.writelines(self._batch(segment, index, form))
                self._out.flush()
                index += len(segment)
                progress.advance(len(segment))

    def _batch(self, batch: Batch[Puzzle], index: int, form: Format) -> Iterable[memoryview]:
        from fastbfs.tools.solve.format_kernel import records

        if not form.moves:
            return records(form, index, kind_of(batch).answers(batch, self._limit, self._threads), None)
        paths = kind_of(batch).paths(batch, self._limit, self._threads)
        return records(form, index, paths.answers, paths)

    def _loose(self, loose: Loose, first_index: int, form: Format, file: str, native: bool) -> Iterable[str]:
        puzzles = [item for item in loose if not isinstance(item, InputError)]
        native = native or (self._engine == "auto" and not engines.reference_is_quicker(puzzles))
        found = iter(
            engines.solutions(puzzles, self._limit, native=native, moves=form.moves, threads=self._threads)
        )
        for index, item in enumerate(loose, first_index):
            if not isinstance(item, InputError):
                yield form.record(index, *next(found))
            elif self._on_error:
                yield form.error(index, str(item))
                item.file = file
                self._on_error(item)
