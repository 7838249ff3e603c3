"""`fastbfs.bench`, and the finished race, which the command shares."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output, would_replace
from fastbfs.core.lazy import require
from fastbfs.drawing import charts
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle, syntax_of
from fastbfs.problems import Problem, problem_numbered
from fastbfs.racing import chart, gate, measure, results, saved_runs, workloads
from fastbfs.racing.measure import RaceSettings, Result
from fastbfs.racing.rivals import PROGRAM, Rival, Solver, rivals_named
from fastbfs.racing.saved_runs import Saved
from fastbfs.racing.timing import ROUNDS
from fastbfs.racing.workloads import Workload
from fastbfs.solving.reading import batch_of_any_kind

RACE_SECONDS, FEWEST_SECONDS = 30, 10  # with a COMMAND: for all workloads together, and for each at least
FUNCTION_SECONDS = 5  # for each workload
NOT_REPLACED = "not replaced, because this run is not whole or has not passed"


class Race:
    """The results of `bench`. It prints as the command's table, and is true if it has passed."""

    def __init__(
        self,
        found: Sequence[Result],
        saved: dict[str, Saved] | None = None,
        findings: Sequence[gate.Finding] = (),
    ) -> None:
        self._found = found
        self._changes = saved_runs.changes(saved, found) if saved else None
        self._messages = [finding.message for finding in findings]
        self.ok = exit_code(found, findings) == gate.PASSES
        # By workload and solver. "fastbfs" is one thread. A solver that failed has no entry.
        self.per_second = {one.name: _rates_of(one) for one in found}

    def __bool__(self) -> bool:
        return self.ok

    def save(self, path: PathLike) -> None:
        """In pyperf's format, for `compare`. A race that has not passed never takes the place of a file."""
        name = local_path(path)
        if not self.ok and would_replace(name):
            raise InputError(NOT_REPLACED, file=name)
        with output(name) as file:
            file.write(saved_runs.as_pyperf(self._found, name))

    def plot(self, path: PathLike | None = None) -> Any:
        """The chart, as a matplotlib Figure. With a `path`, it is saved too: as .png, .svg or .pdf."""
        return charts.plot(
            functools.partial(chart.draw_rates, results=self._found, changes=self._changes), path
        )

    def __repr__(self) -> str:
        table = results.HEADING + "".join(map(results.as_rows, self._found))
        comparison = saved_runs.as_table(self._changes) if self._changes else ""
        return "\n".join([(table + comparison).rstrip(), *self._messages])


def bench(
    *names: str | Batch[Puzzle] | Iterable[Puzzle],
    against: Mapping[str, Solver] | None = None,
    batch: bool = False,
    arrays: bool = False,
    seconds: float | None = None,
    problem: int | None = None,
    compare: PathLike | None = None,
    fail_if_slower: float | None = None,
) -> Race:
    """Race fastbfs on these workloads or batches, for about that many seconds each, and check every answer.

    `against` has a name for each solver: a function as for `stress`, "c" for the textbook C, or a command.
    `compare` is a saved race. With `fail_if_slower`, a solver may be slower than there by that percentage.
    """
    if against is not None and not isinstance(against, Mapping):
        raise TypeError('against must give each solver a name, as in {"mine": solver}')
    if seconds is not None and not 0 < seconds < 1e9:
        raise InputError(f"seconds must be above 0, not {seconds}")
    if fail_if_slower is not None and not 0 <= fail_if_slower < 1e9:
        raise InputError(f"fail_if_slower must be a percentage of 0 or more, not {fail_if_slower}")
    if fail_if_slower is not None and compare is None:
        raise InputError("fail_if_slower needs compare")
    solved = None if problem is None else problem_numbered(problem)
    others = rivals_named((against or {}).items(), batch, arrays)
    chosen = _workloads_of(names, solved) if names else workloads.chosen(default_names(others, solved))
    for one in chosen:
        one.check_fits(solved)
    saved = None if compare is None else read_baseline(compare)
    seconds = seconds or default_seconds(others, len(chosen), ROUNDS)
    settings = RaceSettings(sorted({1, thread_count(None)}), ROUNDS, others, seconds, problem=solved)
    found = [measure.measure(one, settings) for one in chosen]
    found, findings = through_the_gate(found, chosen, settings, saved, fail_if_slower)
    return Race(found, saved, findings)


def read_baseline(path: PathLike) -> dict[str, Saved]:
    """It is read before the race, so that a bad file wastes no time, and so that the race may replace it."""
    require("scipy", "bench")
    return saved_runs.read(local_path(path))


def through_the_gate(
    found: list[Result],
    chosen: Sequence[Workload],
    settings: RaceSettings,
    saved: dict[str, Saved] | None,
    percent: float | None,
) -> tuple[list[Result], list[gate.Finding]]:
    """The results, with more rounds where the gate was in doubt, and what it has found."""
    if saved is None or percent is None or _has_fault(found):
        return found, []
    own = gate.Gate(saved, percent, has_rivals=any(rival.role == PROGRAM for rival in settings.against))
    by_name = {result.name: workload for result, workload in zip(found, chosen, strict=True)}
    found = own.settled(found, lambda name: measure.measure(by_name[name], settings))
    return found, own.findings(found)


def exit_code(found: Sequence[Result], findings: Sequence[gate.Finding]) -> int:
    return gate.FAILS if _has_fault(found) else gate.verdict_of(findings)


def default_names(against: Sequence[Rival], problem: Problem | None) -> list[str]:
    """No name stands for all workloads."""
    if problem:
        return [workloads.usual_for(problem)]
    return ["random"] if any(rival.role == PROGRAM for rival in against) else []


def default_seconds(against: Sequence[Rival], count: int, rounds: int) -> float | None:
    """For each of `count` workloads."""
    if any(rival.is_users_program for rival in against):
        return max(RACE_SECONDS / count, FEWEST_SECONDS) * (rounds + 2) / (ROUNDS + 2)
    return FUNCTION_SECONDS if any(rival.function for rival in against) else None


def _workloads_of(given: Sequence[object], problem: Problem | None) -> list[Workload]:
    """The named ones come first. A batch is called `boards` or `grids`, and a further one `boards 2`."""
    names = [one for one in given if isinstance(one, str)]
    chosen = workloads.chosen(names) if names else []
    for puzzles in (batch_of_any_kind(one) for one in given if not isinstance(one, str)):
        noun = f"{syntax_of(puzzles).noun}s"
        earlier = sum(one.name.startswith(noun) for one in chosen)
        name = f"{noun} {earlier + 1}" if earlier else noun
        chosen.append(workloads.from_batch(name, puzzles, problem.limit if problem else None))
    return chosen


def _has_fault(found: Sequence[Result]) -> bool:
    return any(entry.fault for result in found for entry in result.others)


def _rates_of(result: Result) -> dict[str, float]:
    return {one.label if one.threads > 1 else one.name: 1 / one.samples.median for one in result.timed()}
