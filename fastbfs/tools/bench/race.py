"""`fastbfs.bench`, and what it shares with the command: naming the rivals, and the finished race."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output
from fastbfs.problems import Problem, problem_numbered
from fastbfs.tools import charts
from fastbfs.tools.bench import chart, results, rivals, saved_runs, workloads
from fastbfs.tools.bench.measure import (
    KERNELS,
    PROGRAM,
    SOLVE,
    TEXTBOOK,
    RaceSettings,
    Result,
    Rival,
    measure,
)
from fastbfs.tools.bench.timing import ROUNDS
from fastbfs.tools.judge.functions import Function
from fastbfs.tools.judge.process import check_command

RACE_SECONDS, FEWEST_SECONDS = 30, 10  # with a COMMAND: for all workloads together, and for each at least
FUNCTION_SECONDS = 5  # for each workload

Solver = Callable[[Any], Any] | str


class Race:
    """The results of `bench`. It prints as the command's table."""

    def __init__(self, found: Sequence[Result]) -> None:
        self._found = found
        # By workload and solver. "fastbfs" is one thread. A solver that failed has no entry.
        self.per_second = {
            one.name: {
                own.label if own.threads > 1 else own.name: 1 / own.samples.median for own in one.timed()
            }
            for one in found
        }
        self.ok = not any(entry.fault for one in found for entry in one.others)

    def save(self, path: PathLike) -> None:
        """In pyperf's format, for `fastbfs bench --compare`."""
        with output(name := local_path(path)) as file:
            file.write(saved_runs.as_pyperf(self._found, name))

    def plot(self, path: PathLike) -> None:
        """As .png, .svg or .pdf."""
        charts.save(path, functools.partial(chart.draw_rates, results=self._found))

    def __repr__(self) -> str:
        return (results.HEADING + "".join(map(results.as_rows, self._found))).rstrip()


def bench(
    *names: str,
    against: Mapping[str, Solver] | None = None,
    batch: bool = False,
    seconds: float | None = None,
    problem: int | None = None,
) -> Race:
    """Race fastbfs on these workloads, for about that many seconds each, and check every answer.

    `against` has a name for each solver: a function as for `stress`, "c" for the textbook C, or a command.
    """
    if against is not None and not isinstance(against, Mapping):
        raise TypeError('against must give each solver a name, as in {"mine": solver}')
    if seconds is not None and not 0 < seconds < 1e9:
        raise InputError(f"seconds must be above 0, not {seconds}")
    solved = None if problem is None else problem_numbered(problem)
    others = rivals_named((against or {}).items(), batch)
    chosen = workloads.chosen(names or default_names(others, solved))
    for one in chosen:
        one.check_fits(solved)
    seconds = seconds or default_seconds(others, len(chosen), ROUNDS)
    settings = RaceSettings(sorted({1, thread_count(None)}), ROUNDS, others, seconds, problem=solved)
    return Race([measure(one, settings) for one in chosen])


def rivals_named(solvers: Iterable[tuple[str, Solver]], is_batch: bool = False) -> list[Rival]:
    found = list(dict.fromkeys(_rival(name, solver, is_batch) for name, solver in solvers))
    taken = [KERNELS, SOLVE, "textbook C", "fastbfs, 1 thread", "", *(rival.name.strip() for rival in found)]
    if clash := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"each solver needs a name of its own, and {clash[0]!r} is none")
    return found


def default_names(against: Sequence[Rival], problem: Problem | None) -> list[str]:
    """No name stands for all workloads."""
    if problem:
        return [workloads.usual_for(problem)]
    return ["random"] if any(rival.role == PROGRAM for rival in against) else []


def default_seconds(against: Sequence[Rival], count: int, rounds: int) -> float | None:
    """For each of `count` workloads."""
    if any(rival.role == PROGRAM and not rival.function for rival in against):
        return max(RACE_SECONDS / count, FEWEST_SECONDS) * (rounds + 2) / (ROUNDS + 2)
    return FUNCTION_SECONDS if any(rival.function for rival in against) else None


def _rival(name: str, solver: Solver, is_batch: bool) -> Rival:
    if not isinstance(solver, str):
        return Rival(PROGRAM, name, function=Function(solver, is_batch))
    try:  # Windows has backslashes in its paths, so there they escape nothing
        words = shlex.split(solver.replace("\\", "\\\\") if os.name == "nt" else solver)
    except ValueError as error:
        raise InputError(f"--against {solver!r} is not a command: {error}") from None
    check_command([rivals.textbook_program()] if solver == TEXTBOOK else words or [""])
    return Rival(TEXTBOOK if solver == TEXTBOOK else PROGRAM, name, tuple(words))
