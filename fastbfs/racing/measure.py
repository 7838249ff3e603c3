"""`bench`: racing the kernels, the reference and any rivals on one workload.

All sides of a race are timed in the same way. Functions, and the search of the textbook C, are compared with
our kernels. If any other program takes part, every side is timed as a whole process, less its start-up.
"""

import contextlib
import functools
import math
import statistics
import time
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastbfs.checking.judge.process import Run
from fastbfs.checking.judge.trial import FunctionContestant, ProgramContestant
from fastbfs.checking.stress.core import core_cases
from fastbfs.core.errors import GpuError
from fastbfs.core.progress import timed
from fastbfs.jit.arrays import Ints
from fastbfs.model.batch import Batch, inner, with_limit
from fastbfs.model.puzzle import Puzzle, extras_of
from fastbfs.problems import Problem, kind_of
from fastbfs.racing import rivals, supply
from fastbfs.racing.rivals import GPU, KERNELS, PROGRAM, SOLVE, TEXTBOOK, Rival
from fastbfs.racing.sides import Failed, FunctionSide, Side
from fastbfs.racing.timing import ROUNDS, SHORTEST_ROUND, Samples, alternate, fixed_work, timer
from fastbfs.racing.workloads import Workload
from fastbfs.solving.engines import engine_on

REFERENCE_SECONDS = 0.2
TIME_LIMIT = 30
# A user's program may need long runs to warm up, so it gets more of the time than the other processes.
WEIGHTS = {SOLVE: 1, TEXTBOOK: 2, PROGRAM: 4}
RUNS_TO_GROW = 1.5  # finding an input's length takes as long as this many runs of that input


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
    explanation: str = ""  # of the fault: the puzzle, and the cause if that is known
    is_repeated: bool = False  # whether it was timed on puzzles that it had seen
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


class _Timed:
    """A rival while it is timed. After a fault it does nothing more."""

    def __init__(self, rival: Rival, side: Side) -> None:
        self.rival = rival
        self.side = side
        self.failure: Failed | None = None

    def attempt(self, work: Callable[..., Any], *args: Any) -> Any:
        try:
            return None if self.failure else work(*args)
        except Failed as failure:
            self.failure = failure

    def entry(self, runs: list[Run], as_process: bool, checks_all: bool) -> Entry:
        role = self.rival.role
        name = self.rival.name
        side = self.side
        entry = Entry(role, name, puzzles=side.count)
        if not self.failure:
            is_whole_run = as_process or role == PROGRAM
            values = list(map(side.seconds_each, runs)) if is_whole_run else _search_seconds(runs, side.count)
            entry = entry._replace(samples=Samples(values))
            if as_process and not self.rival.function:
                entry = entry._replace(start_up=side.start_up)
            if role == PROGRAM:
                entry = entry._replace(is_steady=side.is_steady(values), is_repeated=side.has_repeated())
            if checks_all:
                self.attempt(side.check_the_rest, max(values))
        if self.failure:
            return Entry(role, name, fault=str(self.failure), explanation=self.failure.explanation)
        return entry._replace(checked=side.checked())


def measure(workload: Workload, settings: RaceSettings) -> Result:
    puzzles = workload.prepare()
    signature = checksum(workload.run(puzzles, None))  # any compiling is now done
    gpu = engine_on(settings.device).start()
    if gpu and signature != checksum(workload.run(puzzles, None, settings.device)):
        raise GpuError(f"{gpu} is faulty: its answers to {workload.name} are not those of the CPU")
    against = [] if workload.every_start else list(settings.against)
    if any(rival.is_users_program for rival in against):
        against.insert(0, Rival(SOLVE, SOLVE))
    with contextlib.ExitStack() as stack:
        sides = [
            _Timed(one, stack.enter_context(_side_of(one, workload, puzzles, settings))) for one in against
        ]
        users = [one for one in sides if one.rival.role == PROGRAM]
        if users and len(cases := _hard_cases(workload, puzzles)):
            for one in users:
                one.attempt(one.side.check_hard_cases, cases)
        result = _race(workload, puzzles, sides, settings, gpu)._replace(checksum=signature)
    if workload.every_start:
        cause = "a program answers one start, and this workload asks for all"
        result.others.extend(Entry(rival.role, rival.name, skipped=cause) for rival in settings.against)
    return result


def textbook_timer(workload: Workload, stack: contextlib.ExitStack) -> Callable[[], float]:
    """A function that runs the textbook C on all puzzles, and returns the mean time of its search for one."""
    puzzles = workload.make()
    side = stack.enter_context(_side_of(Rival(TEXTBOOK, TEXTBOOK), workload, puzzles, RaceSettings([1])))
    side.load(np.arange(len(puzzles)))
    return lambda: _search_seconds([side.run()], len(puzzles))[0]


def _side_of(rival: Rival, workload: Workload, puzzles: Batch[Puzzle], settings: RaceSettings) -> Side:
    if rival.function:
        contestant = FunctionContestant(workload.judged_as(settings.problem), rival.function)
        return FunctionSide(contestant, supply.for_functions(workload, puzzles))
    # A race bounds each run by the clock, so the judge's own limit on CPU time is lifted.
    if rival.role == PROGRAM:
        problem = workload.judged_as(settings.problem)
        theirs = ProgramContestant(problem, rival.command, math.inf, count_first=settings.count_first)
        return Side(theirs, supply.for_programs(workload, puzzles), settings.time_limit)
    command_for = rivals.solve_command if rival.role == SOLVE else rivals.textbook_command
    ours = ProgramContestant(workload.judged_as(None), command_for(workload.limit), math.inf)
    return Side(ours, supply.copies_of(workload, puzzles), math.inf)


def _race(
    workload: Workload, puzzles: Any, sides: list[_Timed], settings: RaceSettings, gpu: str | None
) -> Result:
    deadline = time.monotonic() + (settings.seconds or math.inf)
    as_processes = any(side.rival.role == SOLVE for side in sides)
    reference_seconds = _reference_seconds(workload, puzzles)
    # A *turn* is what one side gets of one round.
    turn = (deadline - time.monotonic()) / settings.rounds / (len(settings.threads) + len(sides))
    our_turn = SHORTEST_ROUND if as_processes or turn == math.inf else max(turn, 1e-6)
    ours = _our_timers(workload, puzzles, settings, gpu, our_turn)
    for one in sides:
        one.attempt(one.side.time_start_up)
        if not as_processes:
            one.side.most_copies = 1  # C times its own search, so its input need not outweigh its start-up
            one.attempt(one.side.grow, turn, settings.rounds)
    if as_processes:
        _, seconds = timed(workload.run, puzzles, 1)
        _share_out(sides, deadline, settings.rounds, seconds / len(puzzles))
    theirs = {one: functools.partial(one.attempt, one.side.run) for one in sides}
    gauge_turn = min(our_turn, SHORTEST_ROUND)
    gauges = {threads: timer(fixed_work, threads, seconds=gauge_turn) for threads in settings.threads}

    timers: list[Callable[[], Any]] = [*(own for _, own in ours), *theirs.values(), *gauges.values()]
    rounds_of = dict(zip(timers, alternate(*timers, rounds=settings.rounds, deadline=deadline), strict=True))

    def with_the_machines_speed(entry: Entry) -> Entry:
        return entry._replace(machine_seconds=statistics.geometric_mean(rounds_of[gauges[entry.threads]]))

    kernels = []
    for entry, own in ours:
        samples = Samples([took / len(puzzles) for took in rounds_of[own]])
        kernels.append(with_the_machines_speed(entry._replace(samples=samples)))
    on_gpu = kernels.pop() if gpu else None
    others = []
    textbook_search = None
    for one in sides:
        runs = rounds_of[theirs[one]]
        if one.rival.role == TEXTBOOK and not one.failure:
            textbook_search = Samples(_search_seconds(runs, one.side.count))
        others.append(with_the_machines_speed(one.entry(runs, as_processes, workload.is_users_own)))
    return Result(workload.name, "", reference_seconds, kernels, others, textbook_search, on_gpu)


def _our_timers(
    workload: Workload, puzzles: Any, settings: RaceSettings, gpu: str | None, seconds: float
) -> list[tuple[Entry, Callable[[], float]]]:
    """One for each number of threads, and then one for a GPU."""
    timers = []
    for threads in settings.threads:
        entry = Entry(KERNELS, KERNELS, puzzles=len(puzzles), threads=threads)
        timers.append((entry, timer(workload.run, puzzles, threads, seconds=seconds)))
    if gpu:
        entry = Entry(GPU, f"{KERNELS}, {gpu}", puzzles=len(puzzles))
        timers.append((entry, timer(workload.run, puzzles, None, settings.device, seconds=seconds)))
    return timers


def _hard_cases(workload: Workload, puzzles: Batch[Puzzle]) -> Batch[Puzzle]:
    """Those of `stress` that fit in a size that the workload has, each filled up to it with walls.

    A solver may be written for those sizes alone.
    """
    sizes = np.unique(np.stack(inner(puzzles).sizes(), axis=1), axis=0).tolist()
    sizes.sort(key=math.prod)
    wall, cases = workload.kind.judging.wall, []
    for case in core_cases(workload.problem):
        height, width = case.size
        fitting = [(rows, cols) for rows, cols in sizes if rows >= height and cols >= width]
        for rows, cols in fitting[:1]:
            filled = [row.ljust(cols, wall) for row in case.rows] + [wall * cols] * (rows - height)
            cases.append(type(case)(filled, *extras_of(case)))
    return with_limit(type(puzzles)(cases), workload.limit)


def _share_out(sides: list[_Timed], deadline: float, rounds: int, kernel_seconds: float) -> None:
    """Choose the length of each input so that all rounds end at about the deadline."""
    for number, one in enumerate(sides):
        weights = sum(WEIGHTS[later.rival.role] for later in sides[number:] if not later.failure) or 1
        share = (deadline - time.monotonic()) * WEIGHTS[one.rival.role] / weights
        guess = 2 * kernel_seconds if one.rival.role == SOLVE else math.inf  # text about doubles its time
        run_seconds = one.attempt(one.side.grow, share / (rounds + RUNS_TO_GROW), rounds, guess)
        deadline -= rounds * (run_seconds or 0)


def checksum(answers: Ints) -> str:
    return f"{zlib.crc32(answers.astype('<i4').tobytes()):08x}"


def _search_seconds(runs: list[Run], count: int) -> list[float]:
    """The textbook C prints the time of its search on standard error."""
    return [max(float(run.errors), 1e-9) / count for run in runs]


def _reference_seconds(workload: Workload, puzzles: Any) -> float:
    """The mean for one puzzle. Steps of the golden ratio give an even sample, however early it stops."""
    spent = 0.0
    scaled = 0.0
    count = 0
    while spent < REFERENCE_SECONDS and count < 2 * len(puzzles):
        count += 1
        puzzle = puzzles[int(count * supply.GOLDEN_RATIO % 1 * len(puzzles))]
        took = timed(kind_of(puzzle).reference_path, puzzle, workload.limit)[1]
        spent = spent + took
        scaled = scaled + took * workload.searches_in(puzzle)
    return scaled / count
