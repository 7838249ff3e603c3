"""`bench`: racing the kernels, the reference and any rivals on one workload.

All sides of a race are timed in the same way. Functions, and the search of the textbook C, are compared with
our kernels. If any other program takes part, every side is timed as a whole process, less its start-up.
"""

import functools
import math
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastbfs.core.checks import JUDGE_LIMIT, NO_LIMIT, has_judges_limit
from fastbfs.core.errors import GpuError
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import PLAIN_COUNTS, Problem, kind_of
from fastbfs.tools.bench import rivals
from fastbfs.tools.bench.timing import ROUNDS, SHORTEST_ROUND, Samples, alternate, fixed_work, timer
from fastbfs.tools.bench.workloads import Workload
from fastbfs.tools.engines import engine_for
from fastbfs.tools.judge.functions import Function
from fastbfs.tools.judge.process import Run, large_stacks
from fastbfs.tools.judge.verdict import WrongAnswer
from fastbfs.tools.pace import timed
from fastbfs.tools.stress.one_by_one import core_cases

REFERENCE_SECONDS, GOLDEN_RATIO = 0.2, (1 + 5**0.5) / 2
TIME_LIMIT = 30
# The roles in a race: our kernels, a whole `fastbfs solve`, the textbook C, and a user's program.
KERNELS, SOLVE, TEXTBOOK, PROGRAM = "fastbfs", "fastbfs as a process", "c", "program"
GPU = "gpu"  # timed as our kernels are, with the copying and the CPU's checks
# A user's program may need long runs to warm up, so it gets more of the time than the other processes.
WEIGHTS = {SOLVE: 1, TEXTBOOK: 2, PROGRAM: 4}
RUNS_TO_GROW = 1.5  # finding an input's length takes as long as this many runs of that input


class Rival(NamedTuple):
    role: str
    name: str
    command: Sequence[str] = ()
    function: Function | None = None  # in place of a command


class RaceSettings(NamedTuple):
    threads: Sequence[int]  # rising from 1
    rounds: int = ROUNDS
    against: Sequence[Rival] = ()
    seconds: float | None = None  # a race with a user's program must have this
    count_first: bool = False
    time_limit: float = TIME_LIMIT
    device: str = "cpu"
    problem: Problem | None = None  # what the users' solvers answer; by default, numbers of moves


class Entry(NamedTuple):
    """One side of a race. Its samples are seconds for a puzzle; it has none if it failed or was skipped."""

    role: str
    name: str
    samples: Samples = Samples([])
    puzzles: int = 0  # in one timed run
    threads: int = 1
    start_up: float | None = None  # if it was timed as a process
    checked: int = 0  # how many different puzzles
    is_steady: bool = True
    fault: str | None = None
    skipped: str | None = None
    machine_seconds: float | None = None  # how long a fixed piece of work took meanwhile, on as many threads

    @property
    def label(self) -> str:
        if self.role == KERNELS:
            return f"{KERNELS}, {self.threads} {'threads' if self.threads > 1 else 'thread'}"
        if self.role == self.name == TEXTBOOK:
            return "textbook C" if self.start_up is None else "textbook C as a process"
        return " ".join(self.name.split())


class Result(NamedTuple):
    name: str
    checksum: str
    reference_seconds: float
    kernels: list[Entry]  # for each number of threads
    others: list[Entry]
    textbook_search: Samples | None = None  # by C's own clock. It shows how fast the machine was.
    on_gpu: Entry | None = None

    def entries(self) -> list[Entry]:
        return [*self.kernels, *filter(None, [self.on_gpu]), *self.others]

    def ours(self) -> Entry:
        """The entry of fastbfs that was timed in the same way as the rivals."""
        return next((entry for entry in self.others if entry.role == SOLVE), self.kernels[0])

    def speedup_over(self, rival: Entry) -> float | None:
        is_pair = rival.role != SOLVE and rival.samples.values and self.ours().samples.values
        return rival.samples.median / self.ours().samples.median if is_pair else None

    def timed(self) -> list[Entry]:
        return [entry for entry in self.entries() if entry.samples.values]


class _Side:
    """A rival while it is timed. After a fault it does nothing more."""

    def __init__(self, rival: Rival, limit: int, settings: RaceSettings, path: Path) -> None:
        self.rival, problem = rival, settings.problem or PLAIN_COUNTS
        self.fault: str | None = None
        self.program: rivals.Runner
        if rival.function:
            self.program = rivals.InProcess(rival.function, problem)
        elif rival.role == PROGRAM:
            self.program = rivals.Program(
                rival.command, path, problem, settings.count_first, settings.time_limit
            )
        else:
            command = rivals.solve_command(limit) if rival.role == SOLVE else rivals.textbook_command(limit)
            self.program = rivals.Program(command, path)

    def attempt(self, work: Callable[..., Any], *args: Any) -> Any:
        try:
            return None if self.fault else work(*args)
        except WrongAnswer as fault:
            self.fault = str(fault)

    def entry(self, runs: list[Run], as_process: bool, checks_all: bool) -> Entry:
        (role, name, *_), program, count = self.rival, self.program, self.program.count
        if not self.fault:
            is_whole_run = as_process or role == PROGRAM
            values = list(map(program.seconds_each, runs)) if is_whole_run else _search_seconds(runs, count)
            if checks_all:
                self.attempt(program.check_the_rest, max(values))
        if self.fault:
            return Entry(role, name, fault=self.fault)
        start_up = program.start_up if as_process and not self.rival.function else None
        checked = int(program.is_checked.sum())
        is_steady = role != PROGRAM or program.is_steady(values)
        return Entry(role, name, Samples(values), count, 1, start_up, checked, is_steady)


def measure(workload: Workload, settings: RaceSettings) -> Result:
    puzzles = workload.prepare()
    signature = checksum(workload.run(puzzles, None))  # any compiling is now done
    gpu = engine_for(device=settings.device).start()
    if gpu and signature != checksum(workload.run(puzzles, None, settings.device)):
        raise GpuError(f"{gpu} is faulty: its answers to {workload.name} are not those of the CPU")
    against = [] if workload.every_start else list(settings.against)
    if any(rival.role == PROGRAM and not rival.function for rival in against):
        against.insert(0, Rival(SOLVE, SOLVE))
    with tempfile.TemporaryDirectory(prefix="fastbfs-") as folder, large_stacks(workload.problem.stack):
        sides = [
            _Side(one, workload.limit, settings, Path(folder, f"{at}.in")) for at, one in enumerate(against)
        ]
        for side in sides:
            if side.rival.role == PROGRAM and len(cases := _hard_cases(workload, puzzles)):
                side.attempt(side.program.check_hard_cases, cases, workload.limit)
            side.program.prepare(puzzles, workload.limit)
        result = _race(workload, puzzles, sides, settings, gpu)._replace(checksum=signature)
    if workload.every_start:
        cause = "a program answers one start, and this workload asks for all"
        result.others.extend(Entry(rival.role, rival.name, skipped=cause) for rival in settings.against)
    return result


def _race(
    workload: Workload, puzzles: Any, sides: list[_Side], settings: RaceSettings, gpu: str | None
) -> Result:
    deadline, rounds = time.monotonic() + (settings.seconds or math.inf), settings.rounds
    as_processes = any(side.rival.role == SOLVE for side in sides)
    reference_seconds = _reference_seconds(workload, puzzles)
    slot = (deadline - time.monotonic()) / rounds / (len(settings.threads) + len(sides))
    seconds = SHORTEST_ROUND if as_processes or slot == math.inf else max(slot, 1e-6)
    entries = [Entry(KERNELS, KERNELS, puzzles=len(puzzles), threads=threads) for threads in settings.threads]
    ours = [timer(workload.run, puzzles, threads, seconds=seconds) for threads in settings.threads]
    if gpu:
        entries.append(Entry(GPU, f"{KERNELS}, {gpu}", puzzles=len(puzzles)))
        ours.append(timer(workload.run, puzzles, None, settings.device, seconds=seconds))
    for side in sides:
        side.attempt(side.program.time_start_up)
        if not as_processes:
            side.attempt(side.program.grow, slot, 1)
    if as_processes:
        _share_out(sides, deadline, rounds, timed(workload.run, puzzles, 1)[1] / len(puzzles))
    theirs = [functools.partial(side.attempt, side.program.run) for side in sides]
    gauges = [
        timer(fixed_work, threads, seconds=min(seconds, SHORTEST_ROUND)) for threads in settings.threads
    ]
    found: Iterator[list[Any]] = iter(alternate(*ours, *theirs, *gauges, rounds=rounds, deadline=deadline))
    entries = [
        one._replace(samples=Samples([took / len(puzzles) for took in next(found)])) for one in entries
    ]
    textbook_search = None
    for side, runs in zip(sides, found, strict=False):
        if side.rival.role == TEXTBOOK and not side.fault:
            textbook_search = Samples(_search_seconds(runs, side.program.count))
        entries.append(side.entry(runs, as_processes, workload.is_from_file))
    gauged = {threads: statistics.geometric_mean(next(found)) for threads in settings.threads}
    entries = [entry._replace(machine_seconds=gauged[entry.threads]) for entry in entries]
    kernels, on_gpu = entries[: len(settings.threads)], entries[len(ours) - 1] if gpu else None
    others = entries[len(ours) :]
    return Result(workload.name, "", reference_seconds, kernels, others, textbook_search, on_gpu)


def _hard_cases(workload: Workload, puzzles: Batch[Puzzle]) -> Batch[Puzzle]:
    """Those of `stress` that are no larger than the workload's puzzles."""
    rows, cols = inner(puzzles).sizes()
    height, width, core = rows.max(), cols.max(), core_cases(workload.problem)
    cases = type(puzzles)(one for one in core if one.size[0] <= height and one.size[1] <= width)
    if workload.kind.has_limit and not has_judges_limit(rows, cols).any():
        # Nothing says which limit the solver must have on small boards.
        return cases[engine_for().answers(cases, NO_LIMIT, None) <= JUDGE_LIMIT]
    return cases


def _share_out(sides: list[_Side], deadline: float, rounds: int, kernel_seconds: float) -> None:
    """Choose the length of each input so that all rounds end at about the deadline."""
    for number, side in enumerate(sides):
        weights = sum(WEIGHTS[later.rival.role] for later in sides[number:] if not later.fault) or 1
        seconds = (deadline - time.monotonic()) * WEIGHTS[side.rival.role] / weights / (rounds + RUNS_TO_GROW)
        guess = 2 * kernel_seconds if side.rival.role == SOLVE else math.inf  # text about doubles its time
        deadline -= rounds * (side.attempt(side.program.grow, seconds, math.inf, guess) or 0)


def checksum(answers: Ints) -> str:
    return f"{zlib.crc32(answers.astype('<i4').tobytes()):08x}"


def _search_seconds(runs: list[Run], count: int) -> list[float]:
    """The textbook C prints the time of its search on standard error."""
    return [max(float(run.errors), 1e-9) / count for run in runs]


def _reference_seconds(workload: Workload, puzzles: Any) -> float:
    """The mean for one puzzle. Steps of the golden ratio give an even sample, however early it stops."""
    spent, scaled, count = 0.0, 0.0, 0
    while spent < REFERENCE_SECONDS and count < 2 * len(puzzles):
        count += 1
        puzzle = puzzles[int(count * GOLDEN_RATIO % 1 * len(puzzles))]
        took = timed(kind_of(puzzle).reference_path, puzzle, workload.limit)[1]
        spent, scaled = spent + took, scaled + took * workload.searches_in(puzzle)
    return scaled / count
