"""What `stress` and `verify` tell their user."""

import math
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastbfs.core.checks import NO_LIMIT, Limit
from fastbfs.core.files import replacing
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.tools.engines import engine_for, shortest
from fastbfs.tools.judge.diagnosis import LARGEST_CASE, diagnose
from fastbfs.tools.judge.trial import CRASHED, NO_VERDICT, PASSED, Contestant, Trial
from fastbfs.tools.judge.verdict import explained

DIAGNOSIS_SECONDS = 30
SHOWN_CELLS, SHOWN_CHARACTERS = 10_000, 400


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """`str()` says what was checked, or what is wrong."""

    text: str
    limit: Limit
    counterexample: Puzzle | None  # the first wrong puzzle
    indices: NDArray[np.int64]  # of all the wrong ones, for `verify`
    expected: NDArray[np.int64]
    got: NDArray[Any]
    searches: tuple[str, ...] = ()  # against the reference: for each mismatch, those that were wrong
    error: BaseException | None = None  # what the solver raised

    @property
    def ok(self) -> bool:
        return self.counterexample is None

    def assert_ok(self) -> None:
        __tracebackhide__ = True  # for pytest
        if not self.ok:
            raise AssertionError(self.text) from self.error

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text.rstrip()


def describe_misuse(contestant: Contestant, failure: Trial, hint: str, folder: str | None) -> str:
    """A failure that says nothing about any one puzzle."""
    if folder:
        _save(folder, contestant, failure)
    heading = f"{failure.verdict}: {failure.detail}\n{hint}"
    return sections_under(heading, _printed(failure) | _errors(failure))


def describe(
    contestant: Contestant, failure: Trial, is_minimal: bool, core: list[Puzzle], folder: str | None
) -> str:
    """The counterexample. It is saved in `folder`, or in a new one if it is too large to print."""
    problem, puzzle, text = contestant.problem, failure.puzzle, contestant.input_of(failure.puzzles).decode()
    if len(text) > SHOWN_CELLS:
        folder, header = folder or tempfile.mkdtemp(prefix="fastbfs-"), text[: text.index("\n")]
        text = f"{header}\n(too large to print: see {os.path.join(folder, 'counterexample.in')})"
    if folder:
        _save(folder, contestant, failure)
    sections = {"input" if is_minimal else "input (time ran out while shrinking it)": text}
    errors = _errors(failure) if failure.verdict == CRASHED else {}
    if (count := len(failure.puzzles)) == 1:
        contestant.allow(DIAGNOSIS_SECONDS)
        cause = diagnose(problem, _claims_on(core, contestant, failure))
        sections |= with_solution(problem, puzzle, _printed(failure) | errors)
    else:
        contestant.allow(math.inf)
        cause = f"it fails in a run of {count} puzzles"
        if contestant.try_alone(puzzle).verdict == PASSED:
            cause = f"the last puzzle passes alone, and fails after these {count - 1}"
        sections["the last puzzle"] = clipped(str(puzzle)) if area(puzzle) > SHOWN_CELLS else str(puzzle)
        sections |= errors
    detail = explained(failure.fault, problem, puzzle, "\n") if failure.fault else failure.detail
    return sections_under("\n".join(filter(None, [f"{failure.verdict}: {detail}", cause])), sections)


def with_solution(problem: Problem, puzzle: Puzzle, got: dict[str, str]) -> dict[str, str]:
    moves = shortest(puzzle, problem.limit)
    no_solution = "there is none within the limit" if shortest(puzzle, NO_LIMIT) else "there is none"
    right = {"a right solution": clipped(moves or no_solution)}
    return {"expected": clipped(problem.right_output(moves)), **got, **right}


def _claims_on(
    cases: list[Puzzle], contestant: Contestant, failure: Trial
) -> Iterator[tuple[Puzzle, int | None]]:
    """What the solver says of the failure, and of further cases for as long as there is time."""
    if not failure.fault or failure.fault.claim is None:
        return
    yield failure.puzzle, failure.fault.claim
    others = (case for case in cases if area(case) <= LARGEST_CASE and case != failure.puzzle)
    for _, trial in contestant.try_each(others):
        if trial.verdict == NO_VERDICT:
            return
        if trial.verdict == PASSED or (trial.fault and trial.fault.claim is not None):
            yield trial.puzzle, trial.fault.claim if trial.fault else None


def _save(folder: str, contestant: Contestant, failure: Trial) -> None:
    problem = contestant.problem
    right = "".join(map(problem.right_output, engine_for().paths(failure.puzzles, problem.limit, None)))
    for suffix, content in ((".in", contestant.input_of(failure.puzzles)), (".out", right.encode())):
        with replacing(os.path.join(folder, "counterexample" + suffix)) as file:
            file.write(content)


def _printed(failure: Trial) -> dict[str, str]:
    return {"got": clipped(failure.run.output.decode(errors="replace")) or "(nothing)"}


def _errors(failure: Trial) -> dict[str, str]:
    title = "it raised" if failure.error else "the end of its standard error"
    return {title: failure.run.errors.decode(errors="replace")}


def sections_under(heading: str, sections: dict[str, str]) -> str:
    parts = [f"{title}:\n{_harmless(text).rstrip()}\n" for title, text in sections.items() if text]
    return "\n".join([heading + "\n", *parts])


def clipped(text: str) -> str:
    kept = "".join(text[:SHOWN_CHARACTERS].splitlines(keepends=True)[:10])
    return text if kept == text else kept + "..."


def _harmless(text: str) -> str:
    """A program's output must not steer the terminal."""
    return "".join(one if one.isprintable() or one in "\n\t" else "?" for one in text.replace("\r\n", "\n"))
