"""`fastbfs.verify`: the kernels against the reference, or a user's answers against the kernels."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastbfs.checking.judge import process
from fastbfs.checking.judge.claims import NO_ANSWER
from fastbfs.checking.judge.diagnosis import diagnose
from fastbfs.checking.judge.functions import Function, Returned, as_python
from fastbfs.checking.judge.report import (
    DEPENDS_ON_EARLIER_CALLS,
    Report,
    answers_of,
    cause_of,
    claimed_in,
    sections_under,
    shown,
)
from fastbfs.checking.judge.trial import CRASHED, PASSED, FunctionContestant, Trial, judged, with_results
from fastbfs.checking.verify.compare import limits_to_check, opinions_of_the_device, refute
from fastbfs.checking.verify.limits import CutOff, OtherLimit
from fastbfs.core.checks import BY_SIZE, NO_LIMIT, Limit, limit_as_named, solving_limit
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.batch import Batch
from fastbfs.model.puzzle import Puzzle, limit_of
from fastbfs.model.puzzles import Puzzles
from fastbfs.problems import YES_NO, Problem, kind_of, problem_for, problem_numbered
from fastbfs.solving.default_limit import FirstBoards
from fastbfs.solving.engines import Native, engine_on
from fastbfs.solving.reading import given_puzzles

CUT_OFF_SECONDS = 1000  # of the reference's time: a million small boards


class OneKind(NamedTuple):
    """The puzzles of one kind."""

    places: Words  # among all puzzles
    puzzles: Batch[Puzzle]
    problem: Problem  # with the limit that they are checked under


class Checked(NamedTuple):
    part: OneKind
    answers: Ints
    trial: Trial
    contestant: FunctionContestant | None  # None for an array of answers


def verify(
    puzzles: Batch[Puzzle] | Puzzle | Iterable[Puzzle],
    solver: Callable[..., Any] | None = None,
    *,
    answers: ArrayLike | None = None,
    limit: Limit = "auto",
    problem: int | None = None,
    batch: bool = False,
    arrays: bool = False,
    device: str = "cpu",
) -> Report:
    """Check each search's answers and moves against the reference, or `solver`'s against the kernels.

    `solver` is as for `stress`. `answers` are the numbers for all puzzles, in place of a solver. `limit` is
    as for `tilt.solve`, and bounds tilts only. A `problem` has its own limit, and its own form of answer.
    """
    if solver is not None and answers is not None:
        raise TypeError("give a solver or its answers, not both")
    if problem is not None and solving_limit(limit) != BY_SIZE:
        raise InputError(f"problem {problem} has a limit of its own: give problem or limit, not both")
    checked = given_puzzles(puzzles)
    if not len(checked):
        raise InputError("there are no puzzles to check")
    named = None if problem is None else problem_numbered(problem)
    parts = _parts_of(checked, named, solving_limit(limit))
    engine = engine_on(device)
    engine.start()
    if solver is None and answers is None:
        return _against_the_reference(parts, engine)
    function = None if solver is None else Function(solver, batch, arrays)
    if function and function.is_batch and len(parts) > 1:
        raise InputError("a batch holds one kind of puzzle, and these are of both")
    given = None if function else _checked_answers(answers, len(checked))
    return _report_on([_check(part, function, given, engine) for part in parts])


def _parts_of(puzzles: Puzzles, named: Problem | None, limit: int) -> list[OneKind]:
    parts = []
    for places, batch in puzzles.parts():
        problem = problem_for(kind_of(batch), named)
        if named is None and problem.kind.has_limit:
            problem = problem._replace(limit=limit_of(batch) if limit == BY_SIZE else limit)
        parts.append(OneKind(places, batch, problem))
    return parts


def _against_the_reference(parts: list[OneKind], engine: Native) -> Report:
    bad = []
    used = CutOff(0)
    for places, batch, problem in parts:
        limits = limits_to_check(problem.limit)
        opinions = {one: opinions_of_the_device(engine, batch, one) for one in limits}
        bad += refute(batch, places.tolist(), opinions, None)
        if problem.kind.has_limit:
            used.limits.update(limits)
    bad.sort(key=lambda one: one.place)
    count = sum(len(part.places) for part in parts)
    limit = _as_named({max(used.limits, default=NO_LIMIT)})
    if not bad:
        text = f"ok: the kernels agree with the reference; {used.limits_in_words()}; puzzles: {count}"
        return Report(text, limit, None)
    text = f"mismatch on {len(bad)} of {count}: puzzle {bad[0].place}: {bad[0]}\n{bad[0].puzzle}"
    numbers = np.array([(one.place, one.expected, one.claims[0].answer) for one in bad], np.int64)
    places, right, claimed = numbers.T
    return Report(text, limit, bad[0].puzzle, places, right, claimed, tuple(one.searches() for one in bad))


def _check(part: OneKind, function: Function | None, given: np.ndarray | None, engine: Native) -> Checked:
    places, puzzles, problem = part
    answers = engine.answers(puzzles, problem.limit, None)
    if problem.limit == BY_SIZE:
        first_boards = FirstBoards("limit=None, or limit=10 or problem if that is meant")
        first_boards.add(Puzzles.of(puzzles), answers)
        first_boards.check()
    if given is not None:
        trial = judged(puzzles, answers, Returned(problem, given[places]), process.Run(process.EXITED))
        return Checked(part, answers, with_results(trial, given[places]), None)
    assert function
    contestant = FunctionContestant(problem, function)
    trial = contestant.try_on(puzzles, answers=answers)
    if trial.error and not isinstance(trial.error, SystemExit):
        if not function.is_batch:
            trial.error.add_note(
                f"the solver raised this on puzzle {places[trial.place]}:\n{shown(trial.puzzle)}"
            )
        raise trial.error
    return Checked(part, answers, trial, contestant)


def _report_on(checked: list[Checked]) -> Report:
    cut_off = CutOff(CUT_OFF_SECONDS)
    for part, *_ in checked:
        cut_off.add(Puzzles.of(part.puzzles), part.problem.limit)
    count = sum(len(one.answers) for one in checked)
    limit = _as_named(cut_off.limits)
    failed = [one for one in checked if one.trial.verdict != PASSED]
    if not failed:
        return Report(f"ok: all {count} answers are right; {cut_off}", limit, None)
    indices, expected, got = map(np.concatenate, zip(*map(_mismatches, failed), strict=True))
    order = indices.argsort()
    first = min(failed, key=lambda one: one.part.places[one.trial.place])
    part, _, trial, _ = first
    if len(trial.wrong):
        heading = f"{trial.verdict} on puzzle {part.places[trial.place]}: {trial.detail}"
        heading += f"\n{len(indices)} of {count} answers are wrong; {cut_off}"
    else:
        is_known = first.contestant and not first.contestant.is_batch
        where = f" on puzzle {part.places[trial.place]}" if is_known else f" in a call with {count} puzzles"
        heading = f"{trial.verdict}{where}: {trial.detail}"
    sections = {"input": shown(trial.puzzle), **answers_of(part.problem, trial)}
    text = sections_under("\n".join([heading, *_causes(first)]), sections)
    return Report(text, limit, trial.puzzle, indices[order], expected[order], got[order], error=trial.error)


def _mismatches(checked: Checked) -> tuple[Words, Words, np.ndarray]:
    """Their places among all puzzles, what was expected, and what the solver gave."""
    part, answers, trial, contestant = checked
    wrong = trial.wrong
    if len(wrong):
        results = [as_python(trial.results[place]) for place in wrong.tolist()]
    else:  # it has given no result at all for a puzzle, or for a whole batch
        is_one = trial.verdict == CRASHED and contestant and not contestant.is_batch
        wrong = np.array([trial.place]) if is_one else np.arange(len(answers))
        results = [trial.fault] * len(wrong)
    are_numbers = all(type(result) is int and abs(result) < -NO_ANSWER for result in results)
    expected = answers[wrong] >= 0 if part.problem.output == YES_NO else answers[wrong]
    got = np.fromiter(results, np.int64 if are_numbers else object, len(results))
    return part.places[wrong], expected.astype(np.int64), got


def _causes(checked: Checked) -> list[str]:
    (_, puzzles, problem), answers, trial, contestant = checked
    claimed = claimed_in(trial)
    cause = cause_of(contestant, trial, claimed) if contestant else diagnose(problem, claimed)
    causes = [cause] if cause else []
    are_numbers_wrong = len(trial.wrong) and (trial.numbers != answers)[trial.wrong].all()
    if cause != DEPENDS_ON_EARLIER_CALLS and are_numbers_wrong and problem.output != YES_NO:
        other = OtherLimit()
        other.add(Puzzles.of(puzzles), trial.numbers, trial.numbers != answers)
        if (better := other.found()) is not None:
            causes.insert(0, f"they would all be right with limit={limit_as_named(better)}")
    return causes


def _checked_answers(answers: ArrayLike | None, count: int) -> np.ndarray:
    given = np.atleast_1d(np.asarray(answers))
    if given.size and given.dtype.kind not in "iub":
        raise TypeError(f"answers must be whole numbers, not {given.dtype}")
    if given.shape != (count,):
        raise InputError(f"{count} puzzles need {count} answers, not the shape {given.shape}")
    return given


def _as_named(limits: set[int]) -> Limit:
    """Boards of both small and large sizes have two."""
    return "auto" if len(limits) > 1 else limit_as_named(max(limits, default=NO_LIMIT))
