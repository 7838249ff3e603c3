"""A solver that is a Python function: calling it, and reading what it returns."""

import reprlib
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from fastbfs.checking.judge.claims import NO_ANSWER, Claims
from fastbfs.checking.judge.verdict import LETTERS, Unreadable
from fastbfs.core.errors import MixedSizesError
from fastbfs.jit.arrays import Words
from fastbfs.model.batch import Batch, inner
from fastbfs.model.puzzle import Puzzle, syntax_of
from fastbfs.problems import WITH_MOVES, YES_NO, Problem


class Call(NamedTuple):
    results: Any  # one for each puzzle, as far as it got
    seconds: float  # within the solver
    error: BaseException | None = None  # what it raised, or an Unreadable for a batch's wrong shape

    def traceback(self) -> str:
        """From the solver's own code down."""
        if self.error is None:
            return ""
        frames = self.error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename == __file__:
            frames = frames.tb_next
        return "".join(traceback.format_exception(None, self.error, frames))


class Function:
    def __init__(self, solver: Callable[..., Any], batch: bool, arrays: bool) -> None:
        if not callable(solver):
            raise TypeError(f"a solver must be a function, not {type(solver).__name__}")
        self.is_batch = batch or arrays
        self._solver = solver
        self._takes_arrays = arrays
        self._needs_one_size = arrays
        self._seconds = 0.0

    def call(self, puzzles: Batch[Puzzle]) -> Call:
        """Judge-style code often ends with `exit()`, which must not end the caller's program."""
        results: Any = []
        self._seconds = 0.0
        try:
            if self.is_batch:
                results = self._on_batch(puzzles)
            else:
                self._timed(self._on_each, list(puzzles), results)
        except (Exception, SystemExit) as error:
            return Call(results, self._seconds, error)
        return Call(results, self._seconds)

    def _on_each(self, puzzles: list[Puzzle], results: list[Any]) -> None:
        for puzzle in puzzles:
            results.append(self._solver(puzzle))

    def _on_batch(self, batch: Batch[Puzzle]) -> Any:
        if not self._needs_one_size:
            try:
                return self._in_one_call(batch)
            except MixedSizesError:  # it has asked for an array
                self._needs_one_size = True
        groups = _places_by_size(batch)
        found = [self._in_one_call(batch[places]) for places in groups]
        are_numbers = all(map(_is_array_of_integers, found))
        results = np.empty(len(batch), np.int64 if are_numbers else object)
        for places, own in zip(groups, found, strict=True):
            results[places] = own if are_numbers else np.fromiter(own, object)
        return results

    def _in_one_call(self, batch: Any) -> Any:
        arguments = [batch]
        if self._takes_arrays:
            extras = [getattr(batch, name.lower()) for name in syntax_of(batch).extras]
            arguments = [batch.to_array(), *extras]
        returned = self._timed(self._solver, *arguments)
        return self._timed(_one_each, returned, len(batch))  # a generator does its work only now

    def _timed(self, work: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            self._seconds += time.perf_counter() - began


class Returned(Claims):
    """A function's results. Each may be a number or moves, and one that is neither counts as wrong."""

    def __init__(self, problem: Problem, results: Any) -> None:
        super().__init__(problem, [])
        self._results = results
        self.have_moves = False
        if _is_array_of_integers(results) and problem.output != WITH_MOVES:
            self._numbers = results.astype(np.int64)
            return
        claims = list(map(self._claim_or_none, results))
        self._numbers = np.array([claim[0] if claim else NO_ANSWER for claim in claims], np.int64)
        self._moves = [claim[1] if claim else None for claim in claims]
        self.have_moves = any(self._moves)

    def check_readable(self, place: int) -> None:
        claim_of(self._results[place], self.problem)

    def _claim_or_none(self, result: Any) -> tuple[int, str | None] | None:
        try:
            return claim_of(result, self.problem)
        except Unreadable:
            return None


def claim_of(result: Any, problem: Problem) -> tuple[int, str | None]:
    """The number as the problem prints it, and any moves."""
    is_yes_or_no = problem.output == YES_NO
    if result is None or (isinstance(result, str) and not result):
        return (0 if is_yes_or_no else -1), None
    if isinstance(result, str) and LETTERS.fullmatch(result):
        return (1 if is_yes_or_no else len(result)), result
    is_truth = isinstance(result, bool | np.bool_)
    is_number = is_yes_or_no if is_truth else isinstance(result, int | np.integer)
    if not is_number or abs(int(result)) >= 2**63:
        raise Unreadable(f"expected an int, a str of U, D, L and R, or None, got {described(result)}")
    if problem.output == WITH_MOVES and result > 0:
        raise Unreadable(
            f"problem {problem.number} asks for the moves: expected a str, got {described(result)}"
        )
    return int(result), None


def as_python(result: object) -> object:
    """So that numpy's -1 is shown as -1."""
    return result.item() if isinstance(result, np.generic) else result


def described(result: object) -> str:
    result = as_python(result)
    return f"the {type(result).__name__} {reprlib.repr(result)}"


def _places_by_size(batch: Batch[Puzzle]) -> list[Words]:
    rows, cols = inner(batch).sizes()
    sizes = rows << 32 | cols
    return [np.flatnonzero(sizes == size) for size in np.unique(sizes)]


def _is_array_of_integers(results: Any) -> bool:
    return isinstance(results, np.ndarray) and results.dtype.kind == "i"


def _one_each(returned: Any, count: int) -> Any:
    is_sequence = isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping | Set)
    if not is_sequence or getattr(returned, "ndim", 1) != 1:
        raise Unreadable(f"expected a sequence with a result for each puzzle, got {described(returned)}")
    # A copy, because a solver may fill the same array again in its next call.
    results = np.array(returned) if hasattr(returned, "__array__") else list(returned)
    if len(results) != count:
        raise Unreadable(f"expected a result for each puzzle, got {len(results)} for {count}")
    return results
