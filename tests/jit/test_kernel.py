"""A kernel takes what its annotations say, and nothing else."""

import copy
import os
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from support import python

from fastbfs.jit.arrays import Bytes, Ints, Spares, Table, Workspace
from fastbfs.jit.kernel import Cancelled, kernel


@dataclass(frozen=True)
class Tally(Workspace):
    sums: Ints
    step: int


@kernel
def add_up(rows: Table, start: int, space: Tally) -> int:
    for row in range(len(rows)):
        space.sums[row] = start + rows[row, 1] * space.step
    return len(rows)


ROWS, SPACE = np.arange(6, dtype=np.int64).reshape(2, 3), Tally(np.zeros(2, np.int32), 10)


def test_arrays_integers_and_a_workspace_arrive():
    assert (add_up(ROWS, np.int8(5), SPACE), SPACE.sums.tolist()) == (2, [15, 45])


@pytest.mark.parametrize(
    "args",
    [
        *((ROWS.astype(kind), 0, SPACE) for kind in (np.int32, np.uint64, float, ">i8")),
        *((rows, 0, SPACE) for rows in (ROWS[0], ROWS[:, ::2], ROWS.T, ROWS.tolist(), b"bytes", 3)),
        *((ROWS, start, SPACE) for start in (0.5, 2**63, None, ROWS)),
        (ROWS, 0, (SPACE.sums, 10)),
        (ROWS, 0),
        (ROWS, 0, SPACE, 0),
    ],
)
def test_any_other_argument_is_refused(args):
    with pytest.raises(TypeError):
        add_up(*args)


def test_a_workspace_with_a_wrong_field_is_refused():
    with pytest.raises(TypeError, match="sums must be contiguous int32"):
        Tally(np.zeros(2, np.int64), 10)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda space: pickle.loads(pickle.dumps(space))])
def test_a_copy_of_a_workspace_writes_to_its_own_arrays(duplicate):
    original = Tally(np.zeros(2, np.int32), 10)
    add_up(ROWS, 0, original)
    other = duplicate(original)
    add_up(ROWS, 5, other)
    assert (original.sums.tolist(), other.sums.tolist()) == ([10, 40], [15, 45])


def test_a_workspace_is_lent_to_one_call_at_a_time_and_dropped_after_an_error():
    spares = Spares(object)
    with spares.borrow() as first, spares.borrow() as second:
        assert first is not second
    with pytest.raises(KeyError), spares.borrow() as again:
        raise KeyError
    with spares.borrow() as other:
        assert {again, other} == {first, second}


def test_an_annotation_that_no_kernel_can_take():
    def half(number: float) -> int:
        return 0

    with pytest.raises(TypeError, match="cannot take number"):
        kernel(half)(1.0)


def test_bounds_checks_reach_vector_loads():
    program = """
import numpy as np
from fastbfs.jit.arrays import Bytes
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, to_bits
@kernel
def zeros(text: Bytes) -> int:
    return to_bits(load(text, 0, 64) == 0)
print(zeros(bytes(64)))
try:
    zeros(bytes(63))
except IndexError as error:
    print(error)
"""
    printed = python(program, env={**os.environ, "NUMBA_BOUNDSCHECK": "1"})
    assert printed.startswith("-1\n")
    assert "bounds check" in printed


def test_a_first_call_from_inside_numbas_compiler():
    program = """
import numba
from numba.extending import overload
from fastbfs.jit.kernel import kernel
@kernel
def twice(number: int) -> int:
    return 2 * number
def constant(): ...
@overload(constant)
def _():
    value = twice(21)
    return lambda: value
print(numba.njit(lambda: constant())())
"""
    assert python(program) == "42\n"


@dataclass(frozen=True)
class Job(Workspace):
    cancel: Bytes


@kernel
def watches(cancel: Bytes, job: Job) -> int:
    return 7


def test_a_kernel_that_was_cancelled_gives_no_result():
    clear, raised = np.zeros(1, np.int8), np.ones(1, np.int8)
    assert watches(clear, Job(clear)) == 7
    for args in ((raised, Job(clear)), (clear, Job(raised))):
        with pytest.raises(Cancelled):
            watches(*args)


@kernel
def add_up_twice(rows: Table, space: Tally) -> int:
    return add_up(rows[1:], 1, space) + 10 * add_up(rows[:1], space.sums[0], space)


@pytest.mark.kernels
def test_a_kernel_calls_another():
    assert (add_up_twice(ROWS, SPACE), SPACE.sums[0], add_up_twice.callees()) == (11, 51, [add_up])


def test_a_callee_is_compiled_on_its_first_call_and_a_failure_there_is_raised(monkeypatch):
    callee = kernel(add_up.function)
    callee.name += "_again"
    monkeypatch.setitem(globals(), "add_up", callee)
    caller = kernel(add_up_twice.function)
    caller.name, caller._sources.digest, callee._sources.digest = caller.name + "_again", None, None
    with monkeypatch.context() as patch:
        patch.setattr(callee, "_translate", lambda: 1 / 0)
        caller.link()
        with pytest.raises(ZeroDivisionError):
            caller(ROWS, SPACE)
    assert caller(ROWS, SPACE) == 11
