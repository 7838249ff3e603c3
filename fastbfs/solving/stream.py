"""`solve`: text in, answers out. Reading, searching and printing overlap, and memory does not grow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeAlias

from fastbfs.core.checks import BY_SIZE
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.progress import Progress
from fastbfs.formats.segments import Map, Segment, sound
from fastbfs.formats.sources import Source, opened
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import WITH_MOVES, YES_NO, Problem
from fastbfs.solving import reading
from fastbfs.solving.default_limit import FLAGS_TO_GIVE, FirstBoards
from fastbfs.solving.engines import CPU, engine_named
from fastbfs.solving.printing import Format

if TYPE_CHECKING:
    from fastbfs.jit.arrays import Ints

CELLS_PER_TASK = 2**19
MOST_HELD_WITHOUT_BOARDS = 8  # tasks
# A segment, the answers of its puzzles, and all its records.
Answered: TypeAlias = "tuple[Segment, Ints | list[int], Sequence[bytes | memoryview]]"


class SolveSettings(NamedTuple):
    problem: Problem | None
    limit: int | None  # None leaves it to the puzzles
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
        self.errors = 0
        self._out = out
        self._settings = settings
        self._on_error = on_error
        self._has_heading = False
        # Records are held back until the first boards have shown that the default limit suits them.
        self._first_boards = FirstBoards(FLAGS_TO_GIVE, settings.engine) if settings.limit is None else None
        self._held: list[bytes | memoryview] = []
        self._tasks_without_boards = 0

    def solve_all(self, paths: Sequence[str | None]) -> None:
        with Progress(None, " puzzles") as progress:
            try:
                for path in paths:
                    with opened(path) as source:
                        self._solve_source(source, progress)
            except (InputError, OSError):  # the answers before a bad puzzle or a missing file are still due
                self._release()
                raise
        self._release()

    def _release(self) -> None:
        """Print what is held, unless the default limit does not suit it."""
        first_boards = self._first_boards
        held = self._held
        self._first_boards = None
        self._held = []
        if first_boards:
            first_boards.check()
        self._out.writelines(held)
        self._out.flush()

    def _print(
        self, puzzles: Puzzles, answers: Ints | list[int], texts: Sequence[bytes | memoryview]
    ) -> None:
        self._held += texts
        first_boards = self._first_boards
        if first_boards is None:
            self._release()
            return
        boards_before = first_boards.count
        first_boards.add(puzzles, answers)
        if first_boards.count == boards_before:
            self._tasks_without_boards += 1
        if first_boards.is_full:
            self._release()
        elif self._tasks_without_boards > MOST_HELD_WITHOUT_BOARDS:
            self._release()  # only grids have come for a while, and memory must not grow
            self._first_boards = first_boards  # but boards may yet follow

    def _solve_source(self, source: Source, progress: Progress) -> None:
        problem, _, moves, format_name, engine, threads, strict, keep_going = self._settings
        yes_no = bool(problem and problem.output == YES_NO)
        moves = moves or bool(problem and problem.output == WITH_MOVES)
        form = Format(format_name, source.name, moves=moves, yes_no=yes_no, errors=keep_going)
        if not self._has_heading:
            self._has_heading = True
            self._held.append(form.heading.encode())
        if source.is_typed:  # each answer is wanted at once
            self._release()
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
            self._print(segment.puzzles, answers, texts)
            if error := segment.error:
                error.file = error.file or source.name
                self.errors += 1
                self._on_error(error)
            progress.advance(len(segment.puzzles))

    def _answer(self, form: Format, name: str, task: tuple[int, Segment]) -> Answered:
        index, segment = task
        limit = BY_SIZE if self._settings.limit is None else self._settings.limit
        puzzles = segment.puzzles
        answers: Ints | list[int]
        texts: list[bytes | memoryview]
        if puzzles.loose or not len(puzzles):  # too few to need a kernel for printing
            found = engine_named(name, puzzles).solutions(puzzles, limit, form.moves)
            answers = [answer for answer, _ in found]
            texts = ["".join(form.record(at, *one) for at, one in enumerate(found, index)).encode()]
        else:
            answers, texts = _by_kernels(puzzles, limit, form, index)
        if segment.error:
            texts.append(form.error(index + len(puzzles), str(segment.error)).encode())
        return segment, answers, texts


def _by_kernels(
    puzzles: Puzzles, limit: int, form: Format, index: int
) -> tuple[Ints, list[bytes | memoryview]]:
    from fastbfs.solving.printing_kernel import records

    if form.moves:
        paths = puzzles.paths_by(lambda batch: CPU.paths(batch, limit, 1))
        return paths.answers, list(records(form, index, paths.answers, paths))
    answers = puzzles.answers_by(lambda batch: CPU.answers(batch, limit, 1))
    return answers, list(records(form, index, answers, None))


def _tasks(segments: Iterable[Segment]) -> Iterator[tuple[int, Segment]]:
    """Each segment with its first index."""
    index = 0
    for puzzles, error in segments:
        for part in [puzzles] if error else puzzles.portions(CELLS_PER_TASK):
            yield index, Segment(part, error)
            index += len(part) + bool(error)
