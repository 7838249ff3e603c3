"""What `stress`, `verify` and `bench` tell their user of a failure."""

import io
import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastbfs.checking.judge.claims import NO_ANSWER
from fastbfs.checking.judge.diagnosis import LARGEST_CASE, diagnose
from fastbfs.checking.judge.trial import CRASHED, NO_VERDICT, NONE, PASSED, Contestant, Trial
from fastbfs.checking.judge.verdict import explained
from fastbfs.core.checks import NO_LIMIT, Limit
from fastbfs.core.files import replacing
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import Problem
from fastbfs.solving.engines import CPU, shortest

DIAGNOSIS_SECONDS = 30
DIAGNOSED = 40  # wrong answers of one run, and as many right ones
SHOWN_CELLS, SHOWN_CHARACTERS = 10_000, 400
DEPENDS_ON_EARLIER_CALLS = (
    "its answers depend on earlier calls: when it was asked again, an answer changed. "
    "So this puzzle may pass when it is run alone. Look for state that is kept between calls, or for chance"
)

# Puzzles, each with the solver's number, or None for a right one.
Claimed = Iterable[tuple[Puzzle, int | None]]


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """`str()` says what was checked, or what is wrong."""

    text: str
    limit: Limit
    counterexample: Puzzle | None  # the first wrong puzzle
    indices: NDArray[np.int64] = field(default_factory=NONE.copy)  # of all the wrong ones, for `verify`
    expected: NDArray[np.int64] = field(default_factory=NONE.copy)
    got: NDArray[Any] = field(default_factory=NONE.copy)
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


def cause_of(contestant: Contestant, failure: Trial, claimed: Claimed) -> str | None:
    """Why it has failed, as far as that can be known. `claimed` is read only if the puzzle is to blame."""
    if contestant.changes_its_answers(failure):
        return DEPENDS_ON_EARLIER_CALLS
    contestant.allow(math.inf)
    had_company = contestant.is_batch and len(failure.given) > 1
    if had_company and contestant.try_alone(failure.puzzle).verdict == PASSED:
        if failure.place:
            return f"this puzzle passes alone, and fails after the {failure.place} before it"
        return f"this puzzle passes alone, and fails in a run of {len(failure.given)}"
    contestant.allow(DIAGNOSIS_SECONDS)
    return diagnose(contestant.problem, claimed)


def claimed_in(trial: Trial) -> Iterator[tuple[Puzzle, int]]:
    """Some of the wrong answers of one run, and some of the right ones."""
    right = np.delete(np.arange(len(trial.numbers)), trial.wrong)
    for place in [*trial.wrong[:DIAGNOSED], *right[:DIAGNOSED]]:
        if trial.numbers[place] != NO_ANSWER:
            yield trial.given[int(place)], int(trial.numbers[place])


def claimed_on(
    cases: list[Puzzle], contestant: Contestant, failure: Trial
) -> Iterator[tuple[Puzzle, int | None]]:
    """What the solver says of the failure, and of further cases for as long as there is time."""
    if not failure.fault or failure.fault.claim is None or failure.place:
        return
    yield failure.puzzle, failure.fault.claim
    others = (case for case in cases if area(case) <= LARGEST_CASE and case != failure.puzzle)
    for _, trial in contestant.try_each(others):
        if trial.verdict == NO_VERDICT:
            return
        if trial.verdict == PASSED:
            yield trial.puzzle, None
        elif trial.fault and trial.fault.claim is not None:
            yield trial.puzzle, trial.fault.claim


def describe_misuse(contestant: Contestant, failure: Trial, hint: str, folder: str | None) -> str:
    """A failure that says nothing about any one puzzle."""
    if folder:
        _save(folder, contestant, failure)
    heading = f"{failure.verdict}: {failure.detail}\n{hint}"
    return sections_under(heading, {"got": clipped(failure.got)} | _errors(failure))


def describe(
    contestant: Contestant, failure: Trial, remarks: list[str | None], is_minimal: bool, folder: str | None
) -> str:
    """The counterexample of `stress`. It is saved in `folder`, or in a new one if it is very large."""
    problem = contestant.problem
    puzzle = failure.puzzle
    text = _input_of(contestant, failure).decode()
    if len(text) > SHOWN_CELLS:
        folder = folder or tempfile.mkdtemp(prefix="fastbfs-")
        header = text.partition("\n")[0]
        text = f"{header}\n(too large to print: see {os.path.join(folder, 'counterexample.in')})"
    if folder:
        _save(folder, contestant, failure)
    sections = {"input" if is_minimal else "input (time ran out while shrinking it)": text}
    if failure.place:
        sections["the last puzzle"] = shown(puzzle)
    detail = failure.detail
    if failure.fault and DEPENDS_ON_EARLIER_CALLS not in remarks:
        detail = explained(failure.fault, problem, puzzle, "\n")
    heading = "\n".join([f"{failure.verdict}: {detail}", *filter(None, remarks)])
    return sections_under(heading, sections | answers_of(problem, failure))


def answers_of(problem: Problem, failure: Trial) -> dict[str, str]:
    """The sections that follow the failing puzzle: the right answer, and what the solver did."""
    puzzle = failure.puzzle
    moves = shortest(puzzle, problem.limit)
    no_solution = "there is none within the limit" if shortest(puzzle, NO_LIMIT) else "there is none"
    return {
        "expected": clipped(problem.right_output(moves)),
        "got": clipped(failure.got),
        **(_errors(failure) if failure.verdict == CRASHED else {}),
        "a right solution": clipped(moves or no_solution),
    }


def shown(puzzle: Puzzle) -> str:
    return clipped(str(puzzle)) if area(puzzle) > SHOWN_CELLS else str(puzzle)


def sections_under(heading: str, sections: dict[str, str]) -> str:
    parts = [f"{title}:\n{_harmless(text).rstrip()}\n" for title, text in sections.items() if text]
    return "\n".join([heading + "\n", *parts])


def clipped(text: str) -> str:
    kept = "".join(text[:SHOWN_CHARACTERS].splitlines(keepends=True)[:10])
    return text if kept == text else kept + "..."


def _input_of(contestant: Contestant, failure: Trial) -> bytes:
    text = io.BytesIO()
    contestant.write_input(failure.puzzles, text)
    return text.getvalue()


def _save(folder: str, contestant: Contestant, failure: Trial) -> None:
    problem = contestant.problem
    right = "".join(map(problem.right_output, CPU.paths(failure.puzzles, problem.limit, None)))
    for suffix, content in ((".in", _input_of(contestant, failure)), (".out", right.encode())):
        with replacing(os.path.join(folder, "counterexample" + suffix)) as file:
            file.write(content)


def _errors(failure: Trial) -> dict[str, str]:
    title = "it raised" if failure.error else "the end of its standard error"
    return {title: failure.run.errors.decode(errors="replace")}


def _harmless(text: str) -> str:
    """A program's output must not steer the terminal."""
    lines = text.replace("\r\n", "\n")
    return "".join(one if one.isprintable() or one in "\n\t" else "?" for one in lines)
