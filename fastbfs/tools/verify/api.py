"""`fastbfs.verify`: the kernels against the reference, or a user's answers against the kernels."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastbfs.core.checks import NO_LIMIT, Limit, solving_limit
from fastbfs.core.errors import InputError
from fastbfs.model.batch import Batch, Mixed
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import COUNT, kind_of, problem_for
from fastbfs.tools.engines import engine_for
from fastbfs.tools.engines.engine import Engine
from fastbfs.tools.judge.diagnosis import diagnose
from fastbfs.tools.judge.functions import Function, claim_of
from fastbfs.tools.judge.report import SHOWN_CELLS, Report, sections_under, with_solution
from fastbfs.tools.judge.verdict import Unreadable, WrongAnswer, judge_claim
from fastbfs.tools.reading import by_kind
from fastbfs.tools.score.batches import lengths_of_wins
from fastbfs.tools.verify.compare import limits_to_check, refute
from fastbfs.tools.verify.limits import CutOff, OtherLimit
from fastbfs.tools.verify.stored_answers import NO_ANSWER

CUT_OFF_SECONDS = 1000  # of the reference's time: a million small boards
DIAGNOSED = 40  # wrong answers, and as many right ones


def verify(
    puzzles: Batch[Puzzle] | Puzzle | Iterable[Puzzle],
    solver: Callable[[Any], Any] | None = None,
    *,
    answers: ArrayLike | None = None,
    limit: Limit = "auto",
    batch: bool = False,
    device: str = "cpu",
) -> Report:
    """Check each search's answers and moves against the reference, or `solver`'s against the kernels.

    `solver` is as for `stress`. `answers` are the numbers for all puzzles, in place of a solver. `limit` is
    as for `tilt.solve`, and bounds tilts only.
    """
    listed, most, engine = _listed(puzzles), solving_limit(limit), engine_for(device=device)
    engine.start()
    if solver is None and answers is None:
        return _against_the_reference(by_kind(listed), most, engine)
    if solver is not None and answers is not None:
        raise TypeError("give a solver or its answers, not both")
    cut_off = CutOff(CUT_OFF_SECONDS)
    cut_off.add(listed, most)
    cut_off.refuse_if_most("limit=None, or limit=10 if that is meant")
    results = _checked(answers, len(listed)) if solver is None else _asked(Function(solver, batch), listed)
    return _against_the_kernels(listed, results, most, engine, cut_off)


def _against_the_reference(puzzles: Mixed, limit: int, engine: Engine) -> Report:
    bad, limits = [], limits_to_check(limit)
    for places, batch in puzzles.parts:
        opinions = {one: engine.device_opinions(batch, one) for one in limits}
        bad += refute(batch, places.tolist(), opinions, None)
    bad.sort(key=lambda one: one.place)
    numbers = np.array([(one.place, one.expected, one.claims[0].answer) for one in bad], np.int64)
    places, right, claimed = numbers.reshape(-1, 3).T
    (used := CutOff(0)).limits.update(limits)
    text = f"ok: the kernels agree with the reference; {used.limits_in_words()}; puzzles: {len(puzzles)}"
    if bad:
        text = f"mismatch on {len(bad)} of {len(puzzles)}: puzzle {bad[0].place}: {bad[0]}\n{bad[0].puzzle}"
    first, searches = bad[0].puzzle if bad else None, tuple(one.searches() for one in bad)
    return Report(text, _as_given({max(limits)}), first, places, right, claimed, searches)


def _against_the_kernels(puzzles: Any, results: Any, limit: int, engine: Engine, cut_off: CutOff) -> Report:
    right, numbers = engine.answers(puzzles, limit, None).astype(np.int64), results
    if not (isinstance(results, np.ndarray) and results.dtype.kind == "i"):
        numbers = np.fromiter(map(_number_in, results), np.int64, len(results))
    is_wrong = numbers != right
    if numbers is not results and any(moves := [one if isinstance(one, str) else None for one in results]):
        is_wrong |= np.array(list(map(bool, moves))) & (lengths_of_wins(puzzles, moves) != right)
    wrong = np.flatnonzero(is_wrong)
    got = numbers[wrong].astype(np.int64)
    if numbers is not results and any(
        not isinstance(results[at], int | np.integer) or numbers[at] == NO_ANSWER for at in wrong
    ):
        got = np.fromiter((results[at] for at in wrong), object, len(wrong))
    text = f"ok: all {len(right)} answers are right; {cut_off}"
    if len(wrong):
        (other := OtherLimit()).add(puzzles, numbers, is_wrong)
        lines = [f"{len(wrong)} of {len(right)} answers are wrong; {cut_off}"]
        if (better := other.found()) is not None and (numbers != right)[wrong].all():
            lines.append(f"they would all be right with limit={_as_given({better})}")
        text = _described(puzzles, results, numbers, right, is_wrong, limit, lines)
    first = puzzles[int(wrong[0])] if len(wrong) else None
    return Report(text, _as_given(cut_off.limits), first, wrong, right[wrong], got)


def _described(
    puzzles: Any, results: Any, numbers: Any, right: Any, is_wrong: Any, limit: int, lines: list[str]
) -> str:
    puzzle = puzzles[first := int(is_wrong.argmax())]
    problem = problem_for(kind_of(puzzle))._replace(limit=limit)
    try:
        if isinstance(result := results[first], Unreadable):
            raise result
        judge_claim(problem, puzzle, int(right[first]), *claim_of(result, COUNT))
    except WrongAnswer as fault:
        lines.insert(0, f"wrong answer on puzzle {first}: {fault}")
    places = [*np.flatnonzero(is_wrong)[:DIAGNOSED], *np.flatnonzero(~is_wrong)[:DIAGNOSED]]
    cases = [(puzzles[at], int(numbers[at])) for at in places if numbers[at] != NO_ANSWER]
    lines += filter(None, [diagnose(problem, [case for case in cases if type(case[0]) is type(puzzle)])])
    text = str(puzzle) if len(str(puzzle)) <= SHOWN_CELLS else "(too large to print: see .counterexample)"
    got = {} if isinstance(result, Unreadable) else {"got": str(result)[:400]}
    return sections_under("\n".join(lines), {"input": text, **with_solution(problem, puzzle, got)})


def _asked(function: Function, puzzles: Any) -> Any:
    if function.is_batch and not isinstance(puzzles, Batch):
        if len(parts := by_kind(puzzles).parts) > 1:
            raise InputError("a batch holds one kind of puzzle, and these are of both")
        puzzles = parts[0][1] if parts else puzzles
    results, _, error = function.call(puzzles) if len(puzzles) else ([], 0, None)
    if isinstance(error, Unreadable):
        return [error] * len(puzzles)
    if error and not function.is_batch:
        text = str(puzzles[len(results)])[:5000]
        error.add_note(f"the solver raised this on puzzle {len(results)}:\n{text}")
    if error:
        raise error
    return results


def _checked(answers: ArrayLike | None, count: int) -> np.ndarray:
    given = np.atleast_1d(np.asarray(answers))
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"answers must be whole numbers, not {given.dtype}")
    if given.shape != (count,):
        raise InputError(f"{count} puzzles need {count} answers, not the shape {given.shape}")
    return given


def _listed(puzzles: Any) -> Batch[Puzzle] | list[Puzzle]:
    if isinstance(puzzles, Batch):
        return puzzles
    listed = list(puzzles) if isinstance(puzzles, Iterable) and not isinstance(puzzles, str) else [puzzles]
    for puzzle in listed:
        if not isinstance(puzzle, Puzzle):
            raise TypeError(f"expected puzzles, as parse or generate makes them, not {type(puzzle).__name__}")
    return listed


def _number_in(result: object) -> int:
    try:
        return claim_of(result, COUNT)[0]
    except Unreadable:
        return NO_ANSWER


def _as_given(limits: set[int]) -> Limit:
    """As a user would name it. Boards of both small and large sizes have two."""
    if len(limits) > 1:
        return "auto"
    return None if (limit := max(limits, default=NO_LIMIT)) == NO_LIMIT else limit
