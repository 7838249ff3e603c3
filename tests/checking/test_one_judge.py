"""`verify`, `stress` and `bench` have one judge, so each says the same of a function."""

import contextlib
import dataclasses
import functools
import json
import shlex
import sys
import time

import numpy as np
import pytest
from programs.wrong_solvers import TILT, solver_from
from support import BOARD, DATA, cli, python

import fastbfs
from fastbfs import InputError, tilt, walk
from fastbfs.checking.judge import functions, process
from fastbfs.checking.judge.trial import Contestant
from fastbfs.checking.stress import core
from fastbfs.racing import measure, sides, supply
from fastbfs.walk.generators import generator, unmade

BOARDS = tilt.generate(400, size=(7, 7), seed=5)


def by_verify(solver, puzzles=BOARDS, **options):
    return fastbfs.verify(puzzles, solver, **options)


def by_stress(solver, puzzles=None, **options):
    return fastbfs.stress(solver, seconds=0.1, **options)


def by_bench(solver, puzzles=BOARDS, **options):
    return fastbfs.bench(puzzles, against={"mine": solver}, seconds=0.1, **options)


@pytest.fixture(params=[by_verify, by_stress, by_bench], ids=lambda judge: judge.__name__)
def judge(request):
    return request.param


@pytest.fixture(autouse=True)
def short_races(monkeypatch):
    monkeypatch.setattr(measure, "REFERENCE_SECONDS", 0.01)


@pytest.mark.parametrize("form", [{}, {"batch": True}, {"arrays": True}], ids=str)
def test_a_function_that_exits_has_failed(judge, form):
    found = judge(lambda _: sys.exit(), **form)
    assert not found and not found.ok and "exit()" in str(found)


def test_a_script_with_such_a_function_does_not_end_well():
    check = "fastbfs.verify(fastbfs.tilt.generate(3), lambda board: sys.exit()).assert_ok()"
    with pytest.raises(AssertionError, match="SystemExit"):
        python(f"import sys, fastbfs; {check}")


@pytest.mark.parametrize(
    ("solver", "problem", "is_right"),
    [
        (tilt.solve, 15644, False),
        (tilt.paths, 15644, True),
        (lambda board: tilt.solve(board) > 0, 13459, True),
        (lambda board: int(tilt.solve(board) > 0), 13459, True),
        (tilt.solve, 13459, False),
    ],
)
def test_a_function_answers_in_the_form_of_its_problem(judge, solver, problem, is_right):
    assert judge(solver, problem=problem).ok == is_right


def test_verify_takes_a_problem_or_a_limit_and_needs_puzzles():
    with pytest.raises(InputError, match="not both"):
        fastbfs.verify(BOARDS, tilt.solve, problem=13460, limit=5)
    for nothing in (BOARDS[:0], []):
        for given in ({}, {"solver": tilt.solve}, {"answers": []}):
            with pytest.raises(InputError, match="no puzzles"):
                fastbfs.verify(nothing, **given)


def with_a_shared_seen_set():
    source = TILT.replace("def solve(board):", "SEEN = set()\ndef solve(board):")
    return solver_from(source, ", {(red, blue)}", ", SEEN")


def test_a_function_that_keeps_state_is_told_so_and_nothing_else(judge):
    found = judge(with_a_shared_seen_set())
    assert not found.ok and "depend on earlier calls" in str(found)
    assert "a program prints" not in str(found) and "no known mistake" not in str(found)


def test_a_function_that_is_simply_wrong_is_not_told_that(judge):
    found = judge(solver_from(TILT, "if b == hole:", "if b == hole != r:"))
    assert not found.ok and "earlier calls" not in str(found)
    assert "#R" in str(found) or "R#" in str(found) or "R." in str(found)  # the board is shown


def test_a_result_is_shown_once_and_as_python_writes_it(judge):
    for text in (
        str(judge(lambda _: np.int32(-1))),
        str(judge(lambda many: np.full(len(many), -1), batch=True)),
    ):
        assert "got -1" in text and "np." not in text and "(nothing)" not in text


@pytest.mark.parametrize("problem", [13460, 27453])
def test_arrays_come_one_size_at_a_time(judge, problem, monkeypatch):
    def solve(cells, *extras):
        assert (cells.dtype, cells.ndim, cells.flags.c_contiguous) == (np.uint8, 3, True)
        return (
            walk.solve(walk.from_array(cells, k=extras[0])) if extras else tilt.solve(tilt.from_array(cells))
        )

    kind = tilt if problem == 13460 else walk
    puzzles = kind.concatenate(kind.generate(50, size=(side, 7)) for side in (5, 9, 5))
    monkeypatch.setattr("fastbfs.checking.stress.session.BATCH_COUNT", 1000)
    assert judge(solve, puzzles, arrays=True, problem=problem).ok
    assert not judge(lambda *given: solve(*given)[::-1], puzzles, arrays=True, problem=problem).ok


def test_arrays_are_made_off_the_clock(monkeypatch):
    """The clock is made up, and only making an array moves it."""
    clock, to_array = [0.0], tilt.Boards.to_array
    monkeypatch.setattr(functions, "time", type("Time", (), {"perf_counter": lambda: clock[0]}))
    monkeypatch.setattr(
        tilt.Boards, "to_array", lambda self: (clock.insert(0, clock[0] + 1), to_array(self))[1]
    )
    assert functions.Function(lambda cells: [0] * len(cells), False, True).call(BOARDS).seconds == 0
    assert (
        functions.Function(lambda boards: boards.to_array()[:, 0, 0], True, False).call(BOARDS).seconds == 1
    )


def test_a_solver_for_one_size_is_raced_on_a_workload_of_that_size():
    def only_10x10(cells):
        return tilt.solve(tilt.from_array(cells.reshape(-1, 10, 10)))

    assert by_bench(only_10x10, "random", arrays=True).per_second["random"]["mine"] > 0


def test_a_function_is_never_timed_on_a_puzzle_that_it_has_seen():
    cached = functools.cache(tilt.solve)
    for _ in range(2):
        race = by_bench(cached, "random")
        assert race.ok and "repeated" not in str(race)
    hard_cases = len(core.core_cases(fastbfs.problems.PROBLEMS[13460]))
    assert cached.cache_info().hits <= 2 * hard_cases < cached.cache_info().misses


def test_an_input_that_is_too_short_is_said_to_be_repeated():
    assert "repeated" in str(by_bench(tilt.solve, BOARDS[:3]))


def test_a_program_gets_fresh_puzzles_past_the_end_of_the_workload():
    workload = fastbfs.racing.workloads.WORKLOADS["largest"]
    puzzles = supply.for_programs(workload, workload.make())
    assert len(set(puzzles.at(puzzles.places(0, 170)))) == 170


def test_a_failed_race_is_false_and_replaces_no_file(tmp_path):
    good, bad = by_bench(tilt.solve), by_bench(lambda _: 1)
    good.save(path := tmp_path / "run.json")
    saved = path.read_bytes()
    with pytest.raises(InputError, match="not replaced"):
        bad.save(path)
    assert (bool(good), bool(bad), path.read_bytes()) == (True, False, saved)


def test_a_function_has_a_gate(tmp_path, monkeypatch):
    """The clock is made up."""
    seconds_each = 1e-4
    monkeypatch.setattr(sides.FunctionSide, "seconds_each", lambda *_: seconds_each)
    monkeypatch.setattr(measure, "fixed_work", lambda _: time.sleep(0.005))
    by_bench(tilt.solve).save(tmp_path / "run.json")
    assert by_bench(tilt.solve, compare=tmp_path / "run.json", fail_if_slower=30).ok
    seconds_each *= 10
    race = by_bench(tilt.solve, compare=tmp_path / "run.json", fail_if_slower=30)
    assert not race and "too slow" in str(race)
    with pytest.raises(InputError, match="needs compare"):
        by_bench(tilt.solve, fail_if_slower=30)


@pytest.mark.parametrize("batch", [False, True])
def test_after_one_heavy_grid_past_the_time_limit_the_others_are_left_out(batch, monkeypatch):
    areas, make = [], Contestant.__init__

    def solve(given):
        areas.extend(np.prod(grid.size) for grid in (given if batch else [given]))
        return walk.solve(given)

    monkeypatch.setattr(Contestant, "__init__", lambda self, *rest: make(self, *rest[:2], 1e-9))
    text = str(fastbfs.stress(solve, problem=27453, seconds=0.05, batch=batch))
    heavy = [place for place, area in enumerate(areas) if area > 10_000]
    assert len(heavy) == 1 and heavy[0] > 70 and max(areas) < 100_000
    assert "heavy ones were left out" in text and "small ones were right" in text


def test_a_mismatch_in_a_csv_with_an_index_is_reported():
    done = cli("verify", DATA / "tables" / "with-an-index.csv")
    assert (done.returncode, "puzzle 0: expected 2, got 3" in done.stdout) == (1, True)


def off_by_one(right):
    def wrong(*args):
        answers = right(*args)
        return answers if answers is None else answers + (answers == 5)

    return wrong


@pytest.mark.parametrize("kind", [tilt, walk])
def test_verify_finds_a_fault_in_a_tallys_own_path(kind, monkeypatch, capfd):
    kind = fastbfs.problems.kind_of(kind.generate(0))
    planted = dataclasses.replace(kind.generator, make_and_solve=off_by_one(kind.generator.make_and_solve))
    monkeypatch.setattr(sys.modules[f"fastbfs.{kind.syntax.name}.generators.generator"], "GENERATOR", planted)
    assert fastbfs.cli.main.main(["verify", "--random", "20", "--seed", "1", "--threads", "1"]) == 1
    assert "the reference says 5, the kernels 6 (wrong searches: tally)" in capfd.readouterr().out


@pytest.mark.parametrize("kernel", ["answer_straight", "answer_random"])
def test_verify_runs_each_kernel_of_a_tally_of_walks(kernel, monkeypatch, capfd):
    right = getattr(generator, kernel)

    def wrong(*args):
        result = right(*args)
        answers = args[-2] if right is unmade.answer_straight else args[-1]
        answers[answers == 7] = 9
        return result

    wrong.is_put_off = lambda _: False
    monkeypatch.setattr(generator, kernel, wrong)
    assert fastbfs.cli.main.main(["verify", "--random", "20", "--seed", "1", "--problem", "27453"]) == 1
    assert "wrong searches: tally" in capfd.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="there the linker sets the stack")
def test_the_stack_is_raised_without_pythons_help_and_words_stay_words(monkeypatch, tmp_path):
    def refuse(*_):
        raise ValueError("current limit exceeds maximum limit")  # as on macOS

    monkeypatch.setattr("resource.setrlimit", refuse)
    words = ["$(touch made)", "a b", "", "-c", "'"]
    program = "import json, resource, sys; print(json.dumps([resource.getrlimit(3)[0], *sys.argv[1:]]))"
    command = process.with_large_stack([sys.executable, "-Sc", program, *words], 48)
    (tmp_path / "in").write_text(BOARD)
    with contextlib.chdir(tmp_path), open("in", "rb") as given:
        run = process.run(command, given, process.Limits(60, None, 2**20, lambda: False))
    stack, *passed = json.loads(run.output)
    assert (stack >= 48 * 2**20, passed, (tmp_path / "made").exists()) == (True, words, False), shlex.join(
        command
    )
