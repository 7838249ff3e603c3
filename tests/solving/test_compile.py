"""Which kernels a command's idle cores compile, and which its own thread does."""

import contextlib
import threading

import pytest

from fastbfs.cli.first_run import WithHelpers
from fastbfs.core.threads import Threads
from fastbfs.jit import first_run
from fastbfs.solving import compile as compiling
from fastbfs.tilt.search.routes import answer_small, search_runs, search_small, search_tree, search_wide_runs
from fastbfs.tilt.text import scan


class Missing:
    """Stands for a kernel that is not in the cache."""

    name = "fastbfs.model.none:missing"

    def __init__(self, *callees):
        self.callees, self.compiled_by = lambda: list(callees), []
        self.has_begun, self.may_end = threading.Event(), threading.Event()

    def suits_the_cpu(self):
        return True

    def is_cached(self):
        return bool(self.compiled_by)

    def compile(self):
        self.compiled_by.append("the caller")


@pytest.fixture
def helpers(monkeypatch):
    """With one idle core."""

    def in_a_helper(_pool, kernel):
        kernel.has_begun.set()
        assert kernel.may_end.wait(60)
        kernel.compiled_by.append("a helper")

    monkeypatch.setattr(compiling, "thread_count", lambda _: 2)
    monkeypatch.setattr(compiling, "process_pool", lambda _: contextlib.nullcontext(Threads(1)))
    monkeypatch.setattr(compiling, "_compile_in", in_a_helper)
    with compiling.Helpers(False) as own:
        yield own


def test_a_kernel_that_no_helper_has_begun_is_left_to_the_caller(helpers):
    caller = Missing(first := Missing(), second := Missing(), last := Missing())
    helpers.before_compiling(caller)
    assert last.has_begun.wait(60)
    helpers.before_compiling(second)
    last.may_end.set()
    assert first.has_begun.wait(60)
    first.may_end.set()
    assert not second.has_begun.is_set()


def test_the_caller_compiles_other_kernels_while_a_helper_has_its_own(helpers):
    caller = Missing(first := Missing(), last := Missing())
    helpers.before_compiling(caller)
    assert last.has_begun.wait(60)
    first.compile = lambda: (Missing.compile(first), last.may_end.set())
    helpers.before_compiling(last)
    assert (first.compiled_by, last.compiled_by) == (["the caller"], ["a helper"])


@pytest.mark.parametrize(
    ("puzzles", "expected"), [(0, []), (9, [search_small]), (1e9, [search_small, search_tree])]
)
def test_only_a_command_that_searches_starts_on_the_searches(puzzles, expected, monkeypatch):
    handed_out = []
    monkeypatch.setattr(compiling.Helpers, "_hand_out", lambda _, kernels: handed_out.extend(kernels))
    monkeypatch.setattr(answer_small, "is_cached", lambda: False)
    monkeypatch.setattr(answer_small, "_entry", None)
    monkeypatch.setattr(answer_small, "_puzzles_put_off", 0)
    with WithHelpers(puzzles) as plan, first_run.following(plan):
        plan.before_compiling(scan)
    assert [one for one in (search_small, search_tree) if one in handed_out] == expected
    assert not first_run.plan.is_brief(0)


@pytest.mark.parametrize(
    ("features", "expected"), [("+avx2", search_runs), ("+avx512vbmi,+avx512vbmi2,+gfni", search_wide_runs)]
)
def test_only_the_search_that_the_cpu_uses_is_compiled_ahead(features, expected, monkeypatch):
    handed_out = []
    monkeypatch.setattr(compiling.Helpers, "_hand_out", lambda _, kernels: handed_out.extend(kernels))
    monkeypatch.setenv("NUMBA_CPU_FEATURES", features)
    compiling.Helpers(False).before_compiling(answer_small)
    assert [one for one in (search_runs, search_wide_runs) if one in handed_out] == [expected]
