"""`solve`: text in, answers out. Reading, searching and printing overlap, and memory does not grow."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias

from fastbfs.core.checks import BY_SIZE, NO_LIMIT, has_judges_limit
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.formats.segments import Map, Puzzles, Segment, sound
from fastbfs.formats.sources import Source, opened
from fastbfs.jit import first_run
from fastbfs.problems import WITH_MOVES, YES_NO, Problem, kind_of
from fastbfs.tools import reading
from fastbfs.tools.engines import engine_for, reference_seconds
from fastbfs.tools.solve.formats import Format

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints

CELLS_PER_TASK, LONG_INPUT_BYTES = 2**19, 2**27
# Only a small input is solved again with no limit. The seconds are an estimate of the reference's time.
SMALL_INPUT_BYTES, SMALL_INPUT_SECONDS = 2**20, 200
# A segment, the answers of its puzzles, and all its records.
Answered: TypeAlias = "tuple[Segment, Ints | list[int], Sequence[bytes | memoryview]]"


class SolveSettings(NamedTuple):
    problem: Problem | None
    limit: int | None  # None leaves it to each segment
    moves: bool
    format: str
    engine: str
    threads: int | None
    strict: bool
    keep_going: bool  # whether a bad puzzle gets an error record, or ends the run


class StreamSolver:
    def __init__(
        self, out: BinaryIO, settings: SolveSettings, on_error: Callable[[InputError], None]
    ) -> None:
        self._out, self._settings, self._on_error = out, settings, on_error
        self.errors, self._has_heading = 0, False
        self._small_input: list[Answered] = []  # all of the input, for as long as that is small
        self._bytes_before = 0  # in the sources that are finished

    def solve_all(self, paths: Sequence[str | None]) -> None:
        size = sum(os.path.getsize(path) for path in paths if path and os.path.isfile(path))
        first_run.expect_searches(is_long=size > LONG_INPUT_BYTES)
        with Progress(None, " puzzles") as progress:
            for path in paths:
                with opened(path) as source:
                    self._solve_source(source, progress)
                    self._bytes_before += source.position

    def mostly_cut_off(self) -> tuple[int, int] | None:
        """If the default limit has cut off most of a small input: how many puzzles, and of how many."""
        count = sum(len(segment.puzzles) for segment, _, _ in self._small_input)
        if 2 * sum(list(answers).count(-1) for _, answers, _ in self._small_input) <= count:
            return None
        pairs = (zip(segment.puzzles, answers, strict=True) for segment, answers, _ in self._small_input)
        puzzles = (one for one, answer in chain.from_iterable(pairs) if answer < 0)
        unsolved = [one for one in puzzles if kind_of(one).has_limit and has_judges_limit(*one.size)]
        engine = engine_for("native" if self._settings.engine == "native" else "auto", puzzles=unsolved)
        if reference_seconds(unsolved) > SMALL_INPUT_SECONDS or (
            engine.uses_kernels and self._settings.engine == "reference"
        ):
            return None
        found = engine.solutions(unsolved, NO_LIMIT, False)
        cut_off = sum(answer > 0 for answer, _ in found)
        return (cut_off, count) if 2 * cut_off > count else None

    def _solve_source(self, source: Source, progress: Progress) -> None:
        problem, _, moves, format_name, engine, threads, strict, keep_going = self._settings
        yes_no = bool(problem and problem.output == YES_NO)
        moves = moves or bool(problem and problem.output == WITH_MOVES)
        form = Format(format_name, source.name, moves=moves, yes_no=yes_no, errors=keep_going)
        if not self._has_heading:
            self._has_heading = True
            self._out.write(form.heading.encode())
        engine = "native" if engine == "auto" and not source.is_short() else engine
        spread: Map = map
        if engine == "native" and not source.is_typed:
            from fastbfs.core.threads import map_on

            spread = map_on(thread_count(threads))
        wanted = reading.wanted_for(problem, by_kernels=engine == "native")
        wanted = wanted._replace(strict=strict, scan_map=spread, threads=threads)
        segments = reading.segments_in(source, wanted)
        if not keep_going:
            segments = sound(segments)
        for segment, answers, texts in spread(partial(self._answer, form, engine), _tasks(segments)):
            self._out.writelines(texts)
            self._out.flush()
            if error := segment.error:
                error.file, self.errors = error.file or source.name, self.errors + 1
                self._on_error(error)
            self._small_input.append((segment, answers, ()))
            is_named = self._settings.limit is not None or segment.limit != BY_SIZE
            if is_named or self._bytes_before + source.position > SMALL_INPUT_BYTES:
                self._small_input.clear()
            progress.advance(len(segment.puzzles))

    def _answer(self, form: Format, name: str, task: tuple[int, Segment]) -> Answered:
        index, segment = task
        limit = segment.limit if self._settings.limit is None else self._settings.limit
        puzzles, texts = segment.puzzles, list[bytes | memoryview]()
        answers: Ints | list[int]
        if isinstance(puzzles, list):  # so that a small input needs no numpy
            found = engine_for(name, puzzles=puzzles).solutions(puzzles, limit, form.moves)
            answers = [answer for answer, _ in found]
            texts.append("".join(form.record(at, *one) for at, one in enumerate(found, index)).encode())
        else:
            from fastbfs.tools.solve.format_kernel import records

            paths = engine_for(name).paths(puzzles, limit, 1) if form.moves else None
            answers = paths.answers if paths else engine_for(name).answers(puzzles, limit, 1)
            texts += records(form, index, answers, paths)
        if segment.error:
            texts.append(form.error(index + len(puzzles), str(segment.error)).encode())
        return segment, answers, texts


def _tasks(segments: Iterable[Segment]) -> Iterator[tuple[int, Segment]]:
    """Each segment with its first index. Large puzzles take long, so they are shared out more finely."""
    index = 0
    for puzzles, error, limit in segments:
        parts = [puzzles] if isinstance(puzzles, list) or error else _portions(puzzles)
        for part in parts:
            yield index, Segment(part, error, limit)
            index += len(part) + (1 if error else 0)


def _portions(puzzles: Puzzles) -> Iterable[Puzzles]:
    from fastbfs.model.batch import Batch, inner, wrap

    if not isinstance(puzzles, Batch) or not inner(puzzles).has_pool():
        return [puzzles]
    return (wrap(type(puzzles), portion) for portion in inner(puzzles).portions(CELLS_PER_TASK))
