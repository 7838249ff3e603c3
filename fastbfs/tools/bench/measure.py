"""`bench`: racing the kernels, the reference and any rivals on one workload.

All sides of a race are timed in the same way. If the only rival is the textbook C, its search is compared
with our kernels. If any other program takes part, every side is timed as a whole process, less its start-up.
"""

import functools
import itertools
import math
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastbfs.core.errors import GpuError
from fastbfs.jit.arrays import Ints
from fastbfs.problems import kind_of
from fastbfs.tools.bench import rivals
from fastbfs.tools.bench.timing import ROUNDS, SHORTEST_ROUND, Samples, alternate, timer
from fastbfs.tools.bench.workloads import Workload
from fastbfs.tools.engines import engine_for
from fastbfs.tools.judge.process import Run
from fastbfs.tools.judge.verdict import WrongAnswer
from fastbfs.tools.pace import timed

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


class RaceSettings(NamedTuple):
    threads: Sequence[int]  # rising from 1
    rounds: int = ROUNDS
    against: Sequence[Rival] = ()
    seconds: float | None = None  # a race with a user's program must have this
    count_first: bool = False
    time_limit: float = TIME_LIMIT
    device: str = "cpu"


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

    @property
    def label(self) -> str:
        if self.role == KERNELS:
            return f"{KERNELS}, {self.threads} thread{'s' * (self.threads > 1)}"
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

    def __init__(self, rival: Rival, limit: int, puzzles: Any, settings: RaceSettings, path: Path) -> None:
        self.rival = rival
        self.fault: str | None = None
        if rival.role == PROGRAM:
            rules = settings.count_first, settings.time_limit
            self.program = rivals.Program(rival.command, puzzles, limit, path, *rules)
        else:
            command = rivals.solve_command(limit) if rival.role == SOLVE else rivals.textbook_command(limit)
            self.program = rivals.Program(command, puzzles, limit, path)

    def attempt(self, work: Callable[..., Any], *args: float) -> Any:
        try:
            return None if self.fault else work(self.program, *args)
        except WrongAnswer as fault:
            self.fault = str(fault)

    def entry(self, runs: list[Run], as_process: bool, checks_all: bool) -> Entry:
        (role, name, _), program, count = self.rival, self.program, self.program.count
        if not self.fault:
            values = list(map(program.seconds_each, runs)) if as_process else _search_seconds(runs, count)
            if checks_all:
                self.attempt(rivals.Program.check_the_rest, max(values))
        if self.fault:
            return Entry(role, name, fault=self.fault)
        start_up, checked = program.start_up if as_process else None, int(program.is_checked.sum())
        is_steady = role != PROGRAM or program.is_steady(values)
        return Entry(role, name, Samples(values), count, 1, start_up, checked, is_steady)


def measure(workload: Workload, settings: RaceSettings) -> Result:
    puzzles = workload.prepare()
    signature, rounds = checksum(workload.run(puzzles, None)), settings.rounds  # any compiling is now done
    deadline = time.monotonic() + (settings.seconds or math.inf)
    against = [] if workload.every_start else list(settings.against)
    as_processes = any(rival.role == PROGRAM for rival in against)
    against = [Rival(SOLVE, SOLVE)] * as_processes + against
    reference_seconds = _reference_seconds(workload, puzzles)
    slot = (deadline - time.monotonic()) / rounds / (len(settings.threads) + len(against))
    seconds = SHORTEST_ROUND if as_processes or slot == math.inf else slot
    ours = [timer(workload.run, puzzles, threads, seconds=max(seconds, 1e-6)) for threads in settings.threads]
    if gpu := engine_for(device=settings.device).start():
        if checksum(workload.run(puzzles, None, settings.device)) != signature:
            raise GpuError(f"{gpu} is faulty: its answers to {workload.name} are not those of the CPU")
        ours.append(timer(workload.run, puzzles, None, settings.device, seconds=max(seconds, 1e-6)))
    with tempfile.TemporaryDirectory(prefix="fastbfs-") as folder:
        paths = (Path(folder, f"{at}.in") for at in itertools.count())
        sides = [_Side(rival, workload.limit, puzzles, settings, next(paths)) for rival in against]
        for side in sides:
            side.attempt(rivals.Program.time_start_up)
        if as_processes:
            _share_out(sides, deadline, rounds, timed(workload.run, puzzles, 1)[1] / len(puzzles))
        for side in () if as_processes else sides:
            side.attempt(rivals.Program.grow, slot, 1)
        theirs = [functools.partial(side.attempt, rivals.Program.run) for side in sides]
        found: list[list[Any]] = alternate(*ours, *theirs, rounds=rounds, deadline=deadline)
        others, textbook_search = [], None
        for side, runs in zip(sides, found[len(ours) :], strict=True):
            if side.rival.role == TEXTBOOK and not side.fault:
                textbook_search = Samples(_search_seconds(runs, side.program.count))
            others.append(side.entry(runs, as_processes, workload.is_from_file))
    if workload.every_start:
        cause = "a program answers one start, and this workload asks for all"
        others = [Entry(rival.role, rival.name, skipped=cause) for rival in settings.against]
    kernels = [
        Entry(KERNELS, KERNELS, Samples([seconds / len(puzzles) for seconds in own]), len(puzzles), threads)
        for threads, own in zip(settings.threads, found, strict=False)
    ]
    on_gpu = None
    if gpu:
        samples = Samples([seconds / len(puzzles) for seconds in found[len(ours) - 1]])
        on_gpu = Entry(GPU, f"{KERNELS}, {gpu}", samples, len(puzzles))
    return Result(workload.name, signature, reference_seconds, kernels, others, textbook_search, on_gpu)


def _share_out(sides: list[_Side], deadline: float, rounds: int, kernel_seconds: float) -> None:
    """Choose the length of each input so that all rounds end at about the deadline."""
    for number, side in enumerate(sides):
        weights = sum(WEIGHTS[later.rival.role] for later in sides[number:] if not later.fault) or 1
        seconds = (deadline - time.monotonic()) * WEIGHTS[side.rival.role] / weights / (rounds + RUNS_TO_GROW)
        guess = 2 * kernel_seconds if side.rival.role == SOLVE else math.inf  # text about doubles its time
        deadline -= rounds * (side.attempt(rivals.Program.grow, seconds, math.inf, guess) or 0)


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
