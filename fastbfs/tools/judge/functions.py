"""A solver that is a Python function: calling it, and reading what it returns."""

import reprlib
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core.errors import MixedSizesError
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import COUNT, WITH_MOVES, YES_NO, Problem
from fastbfs.tools.judge.claims import Claims
from fastbfs.tools.judge.verdict import LETTERS, Unreadable


class Call(NamedTuple):
    results: Any  # one for each puzzle, as far as it got
    seconds: float
    error: BaseException | None = None  # what it raised, or an Unreadable for a batch's wrong shape

    def traceback(self) -> str:
        """From the solver's own code down."""
        frames = self.error.__traceback__ if self.error else None
        while frames and frames.tb_frame.f_code.co_filename == __file__:
            frames = frames.tb_next
        return "".join(traceback.format_exception(None, self.error, frames)) if self.error else ""


class Function:
    def __init__(self, solver: Callable[[Any], Any], is_batch: bool) -> None:
        if not callable(solver):
            raise TypeError(f"a solver must be a function, not {type(solver).__name__}")
        self._solver, self.is_batch, self._needs_one_size = solver, is_batch, False

    def call(self, puzzles: Any) -> Call:
        given, results = puzzles if self.is_batch else list(puzzles), list[Any]()
        began, error = time.perf_counter(), None
        try:
            if self.is_batch:
                results = self._on_batch(puzzles)
            else:
                for puzzle in given:
                    results.append(self._solver(puzzle))
        except (Exception, SystemExit) as raised:
            error = raised
        return Call(results, time.perf_counter() - began, error)

    def _on_batch(self, batch: Batch[Puzzle]) -> Any:
        if not self._needs_one_size:
            try:
                return _one_each(self._solver(batch), len(batch))
            except MixedSizesError:  # it works on an array, so it gets each size apart
                self._needs_one_size = True
        (rows, cols), results = inner(batch).sizes(), np.empty(len(batch), object)
        for size in np.unique(sizes := rows << 32 | cols):
            places = np.flatnonzero(sizes == size)
            results[places] = np.fromiter(_one_each(self._solver(batch[places]), len(places)), object)
        return results


def _one_each(returned: Any, count: int) -> Any:
    is_sequence = isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping | Set)
    if not is_sequence or getattr(returned, "ndim", 1) != 1:
        raise Unreadable(f"expected a sequence with a result for each puzzle, got {shown(returned)}")
    results = np.asarray(returned) if hasattr(returned, "__array__") else list(returned)
    if len(results) != count:
        raise Unreadable(f"expected a result for each puzzle, got {len(results)} for {count}")
    return results


def claims_in(results: Any, problem: Problem) -> Claims:
    """Numbers are judged as the problem's are. Moves, and None for no solution, are replayed."""
    numbers = problem._replace(output=YES_NO if problem.output == YES_NO else COUNT)
    if isinstance(results, np.ndarray) and results.dtype.kind == "i":
        return Claims(numbers, [(results.astype(np.int64), [])])
    has_moves = any(isinstance(one, str) or (one is None and problem.output == YES_NO) for one in results)
    form, found, fault = problem._replace(output=WITH_MOVES) if has_moves else numbers, [], None
    try:
        for result in results:
            found.append(claim_of(result, form.output))
    except Unreadable as unreadable:
        fault = unreadable
    claims = Claims(form, [(np.array([one for one, _ in found], np.int64), [moves for _, moves in found])])
    claims.fault = fault
    return claims


def claim_of(result: Any, output: str) -> tuple[int, str | None]:
    if result is None or (isinstance(result, str) and not result):
        return -1, None
    if isinstance(result, str) and LETTERS.fullmatch(result):
        return len(result), result
    types = (int, np.integer, np.bool_) if output == YES_NO else (int, np.integer)
    is_number = isinstance(result, types) and (output == YES_NO or not isinstance(result, bool))
    if is_number and abs(int(result)) < 2**63 and (output != WITH_MOVES or result == -1):
        return int(result), None
    wanted = "moves, as for other puzzles" if is_number else "an int, a str of U, D, L and R, or None"
    raise Unreadable(f"expected {wanted}, got {shown(result)}")


def shown(result: object) -> str:
    return f"the {type(result).__name__} {reprlib.repr(result)}"
