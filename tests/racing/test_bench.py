"""`bench`. No test here depends on how fast anything is."""

import gzip
import json
import math
import shlex
import shutil
import sys

import numpy as np
import pyperf
import pytest
from PIL import Image
from support import DATA, ROOT, cli, output_of, refusal

import fastbfs
from fastbfs import tilt, walk
from fastbfs.checking.judge.process import Run
from fastbfs.checking.judge.trial import ProgramContestant
from fastbfs.racing import measure, saved_runs, sides, supply, workloads
from fastbfs.racing.measure import Entry, Result
from fastbfs.racing.rivals import KERNELS, PROGRAM
from fastbfs.racing.timing import Samples

SOLVER = [sys.executable, "-S", "-E", str(ROOT / "tests" / "programs" / "batch_solver.py"), "13460"]
QUICK = ["--threads", 1, "--seconds", 0.1]
needs_c = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(autouse=True)
def short_inputs(monkeypatch):
    monkeypatch.setattr(sides, "MOST_INPUT_BYTES", 2**17)
    monkeypatch.setattr(measure, "REFERENCE_SECONDS", 0.01)


@pytest.fixture
def boards(tmp_path):
    (tmp_path / "boards.in").write_text(tilt.generate(300, size=(6, 6)).to_text())
    return tmp_path / "boards.in"


@needs_c
def test_a_race_has_one_footing_and_gives_a_failed_program_no_time(boards, tmp_path):
    commands = {
        "right": SOLVER,
        "wrong": [*SOLVER[:-1], "13459"],  # it says only yes or no, so it is wrong however short its runs are
        "stuck": [sys.executable, "-S", "-c", "import time; time.sleep(999)"],
    }
    flags = [word for name in commands for word in ("--against", shlex.join(commands[name]), "--name", name)]
    done = cli(
        "bench",
        "--input",
        boards,
        "--against",
        "c",
        *flags,
        *QUICK,
        "--time-limit",
        2,
        "--json",
        "--plot",
        tmp_path / "a.svg",
    )
    entries = {entry["name"]: entry for entry in json.loads(done.stdout)[0]["against"]}
    assert (done.returncode, entries["wrong"].keys()) == (1, {"name", "error", "explanation"})
    assert "time limit" in entries["stuck"]["error"]
    for name in ("c", "right"):
        assert (entries[name]["start_up_seconds"] > 0, entries[name]["checked"]) == (True, 300)
        speedup = entries["fastbfs as a process"]["per_second"] / entries[name]["per_second"]
        assert entries[name]["speedup"] == pytest.approx(speedup)
    chart = (tmp_path / "a.svg").read_text()
    assert (chart.count("failed: "), "1 thread" in chart) == (2, False)


@needs_c
def test_a_run_is_saved_compared_and_drawn(boards, tmp_path):
    words, saved = ["bench", "--input", boards, "--against", "c", *QUICK], tmp_path / "run.json.gz"
    notebook = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    assert "textbook C" in output_of(*words, "-o", saved, "--plot", tmp_path / "a.png", env=notebook)
    suite = pyperf.BenchmarkSuite.loads(gzip.decompress(saved.read_bytes()).decode())
    assert {"fastbfs_version", "cpu_model_name", "vector_bits", "threads"} <= suite.get_metadata().keys()
    assert (len(suite), Image.open(tmp_path / "a.png").format) == (2, "PNG")
    assert "relative to C" in output_of(*words, "--compare", saved, "--plot", tmp_path / "a.svg")
    assert "textbook C, before" in (tmp_path / "a.svg").read_text()
    (other_work,) = json.loads(output_of(*words, "--compare", saved, "--limit", 1, "--json"))
    assert all("checksums differ" in one["not_compared"] for one in other_work["compared"])
    done = cli(*words, "--compare", saved, "--limit", 1, "--fail-if-slower", 30)
    assert (done.returncode, "cannot judge" in done.stderr) == (2, True)
    assert "not a run" in refusal(*words, "--compare", boards)


@pytest.mark.parametrize("name", ["run.json", "run.json.gz"])
def test_a_run_of_format_1_is_compared(name, tmp_path):
    shutil.copy(DATA / "version-1" / "bench-run.json", tmp_path / name)  # under either name, it was plain
    (result,) = json.loads(output_of("bench", "small", *QUICK, "--compare", tmp_path / name, "--json"))
    assert result["compared"][0]["per_second_before"] == pytest.approx(1 / 4.101647250024598e-08)


def result_of(program, textbook=None):
    ours = Entry(KERNELS, KERNELS, Samples([1.0] * len(program)), 1)
    return Result(
        "w", "0", 1, [ours], [Entry(PROGRAM, "mine", Samples(program), 1)], textbook and Samples(textbook)
    )


@pytest.mark.parametrize(
    ("now", "textbook", "code"),
    [
        ([1.0, 1.1, 0.9], None, 0),
        ([2.0, 2.1, 1.9], None, 1),
        ([2.0, 2.1, 1.9, 2.0, 2.0, 2.1], [1.0] * 6, 1),
        ([2.0, 2.1, 1.9], [2.0, 2.0, 2.0], 0),  # a slower machine
        ([1.0, 1.1, 0.9], [0.5, 0.5, 0.5], 1),  # a faster one
        ([0.3, 9.0, 1.5], None, 2),  # half as slow again, but not surely
        ([2.0], None, 2),
    ],
)
def test_the_gate_fails_only_what_is_surely_slower(now, textbook, code, monkeypatch, tmp_path):
    (tmp_path / "run").write_bytes(
        saved_runs.as_pyperf([result_of([1.0, 1.05, 0.95, 1.0], [1.0] * 4)], "run")
    )
    monkeypatch.setattr(measure, "measure", lambda *_: result_of(now, textbook))
    words = ["--against", shlex.join(SOLVER), "--compare", tmp_path / "run", "--fail-if-slower", 30]
    assert cli("bench", *words).returncode == code


def test_more_rounds_alone_make_no_difference_significant(tmp_path):
    (tmp_path / "run").write_bytes(saved_runs.as_pyperf([result_of([1.0, 1.2, 0.8])], "run"))
    _, change = saved_runs.changes(saved_runs.read(tmp_path / "run"), [result_of([1.05, 1.25, 0.85] * 2)])
    assert "not significant" in saved_runs.in_words(change)


@pytest.mark.parametrize(("warm_up", "is_steady"), [(0, True), (0.1, True), (20, False)])
def test_an_input_grows_until_the_rate_is_steady(warm_up, is_steady, monkeypatch):
    """The clock is made up: a puzzle takes 0.1 ms, and more while the program warms up."""
    monkeypatch.setattr(sides, "MOST_INPUT_BYTES", 2**24)
    own = workloads.from_batch("", tilt.generate(300, size=(5, 5)), 10)
    contestant = ProgramContestant(own.problem, ["never run"])
    with sides.Side(contestant, supply.for_programs(own, own.make()), math.inf) as side:
        seconds = lambda: 1e-4 * side.count + warm_up * math.tanh(side.count / 1000) ** 0.5 / 10  # noqa: E731
        monkeypatch.setattr(side, "run", lambda: Run(0, seconds=seconds()))
        assert 2.2 < side.grow(3, rounds=5) < 4
        assert side.is_steady([side.seconds_each(side.run())]) == is_steady


def test_a_supply_is_even_and_gives_each_puzzle_once_before_any_twice():
    own = workloads.from_batch("", tilt.generate(10_000, size=(5, 5)), 10)
    places = supply.for_programs(own, own.make()).places(0, 10_000)
    assert sorted(places) == list(range(10_000))
    assert np.diff(np.sort(places[:1000])).max() <= 30 and len(set(places[:1000] % 10)) == 10


def test_ctrl_c_saves_the_workloads_that_are_finished(monkeypatch, tmp_path):
    def first_only(workload, _):
        if workload.name != "small":
            raise KeyboardInterrupt
        return result_of([1.0, 1.1])

    monkeypatch.setattr(measure, "measure", first_only)
    done = cli("bench", "small", "random", "-o", tmp_path / "run")
    assert (done.returncode, "1 of 2" in done.stderr, len(saved_runs.read(tmp_path / "run"))) == (
        130,
        True,
        2,
    )


def test_a_rival_that_cannot_take_a_workload_is_named():
    table = output_of("bench", "distances", "--against", shlex.join(SOLVER), "--name", "mine", *QUICK)
    assert "mine not raced" in " ".join(table.split())


def test_with_no_compiler_bench_says_so(boards):
    assert "compiler" in refusal("bench", "--input", boards, "--against", "c", env={"PATH": "", "CC": ""})


def test_workloads_are_listed_and_exported(tmp_path):
    assert output_of("bench", "walk-t*", "--list").splitlines()[-1].split()[0] == "walk-thin"
    output_of("bench", "small", "walk-tiny", "--export", tmp_path)
    assert len(list(tmp_path.iterdir())) == 4
    assert "no stored" not in output_of("verify", tmp_path, "--no-reference")


def test_a_run_that_fails_the_gate_never_replaces_its_baseline(monkeypatch, tmp_path):
    (base := tmp_path / "run").write_bytes(
        saved := saved_runs.as_pyperf([result_of([1.0, 1.05, 0.95])], "run")
    )
    words = ["bench", "--against", shlex.join(SOLVER), "--compare", base, "-o", base, "--fail-if-slower", 30]
    monkeypatch.setattr(measure, "measure", lambda *_: result_of([3.0, 3.1, 2.9]))
    assert ([cli(*words).returncode for _ in range(2)], base.read_bytes()) == ([1, 1], saved)
    monkeypatch.setattr(measure, "measure", lambda *_: result_of([0.9, 1.0, 0.8]))
    assert (cli(*words).returncode, base.read_bytes() != saved, len(list(tmp_path.iterdir()))) == (0, True, 1)


@pytest.mark.parametrize(
    "flags", [("--input", "-o"), ("--input", "--plot"), ("-o", "--plot"), ("--compare", "--plot")]
)
def test_an_output_is_no_other_file_of_the_run(flags, tmp_path):
    (tmp_path / "a.svg").write_text("old")
    assert "different files" in refusal("bench", flags[0], "a.svg", flags[1], "./a.svg", cwd=tmp_path)


def test_a_slower_machine_is_no_change_and_another_cpu_is_named(tmp_path):
    def change(slower, machine):
        runs = [result_of([one * factor for one in (1, 1.01, 0.99, 1, 1)]) for factor in (1, slower)]
        for run, seconds in zip(runs, (1.0, machine), strict=True):
            run.others[0] = run.others[0]._replace(machine_seconds=seconds)
        (tmp_path / "run").write_bytes(saved_runs.as_pyperf(runs[:1], "run"))
        return saved_runs.changes(saved_runs.read(tmp_path / "run"), runs[1:])[1].is_surely_slower()

    assert [change(1.1, 1.0), change(1.6, 1.5), change(1.6, 1.0), change(3.0, 1.5)] == [
        False,
        False,
        True,
        True,
    ]
    saved = saved_runs.read(tmp_path / "run")
    assert saved_runs.other_cpu(saved) is None
    assert "z80" in saved_runs.other_cpu({name: one._replace(cpu="z80") for name, one in saved.items()})


def test_a_problem_picks_the_workload_and_refuses_others():
    listed = [
        output_of("bench", "--problem", number, "--list").split()[0] for number in (13460, 15653, 27453)
    ]
    assert listed == ["random", "unlimited", "walk-small"]
    assert "about walk" in refusal("bench", "random", "--problem", 27453)
    assert "limit" in refusal("bench", "random", "--problem", 15653)


@pytest.mark.parametrize("number", [13459, 15644])
def test_a_program_is_raced_in_the_format_of_its_problem(number, boards):
    command = shlex.join([*SOLVER[:-1], str(number)])
    assert "no time" not in output_of(
        "bench", "--input", boards, "--problem", number, "--against", command, *QUICK
    )


def test_a_race_in_python(tmp_path):
    against = {"mine": tilt.reference.solve, "wrong": lambda _: 1, "raises": lambda _: 1 / 0}
    race = fastbfs.bench("small", against=against, seconds=0.2)
    assert race.per_second["small"]["mine"] > 0 < race.per_second["small"]["fastbfs"]
    assert not race.ok and not {"wrong", "raises"} & race.per_second["small"].keys()
    assert "ZeroDivisionError" in str(race) and "wrong answer" in str(race)
    race.save(tmp_path / "run.json"), race.plot(tmp_path / "speed.png")
    assert "small: mine" in saved_runs.read(tmp_path / "run.json")
    assert Image.open(tmp_path / "speed.png").format == "PNG"


def test_a_solver_that_is_right_only_on_the_workload_gets_no_time():
    def no_hazards(grids):
        return walk.solve(walk.from_array(grids.to_array(), k=27))

    work = fastbfs.workload("walk-open")
    assert np.array_equal(no_hazards(work.puzzles), work.answers) and work.limit is None
    race = fastbfs.bench(
        "walk-open", against={"wrong": no_hazards, "right": walk.solve}, batch=True, seconds=0.2
    )
    assert "hard case" in str(race) and {"right", "wrong"} & race.per_second["walk-open"].keys() == {"right"}


def gate_code(saved, runs, monkeypatch, tmp_path):
    """The exit code, and how many of the `runs` it took."""
    (tmp_path / "run").write_bytes(saved_runs.as_pyperf([saved], "run"))
    left = list(runs)
    monkeypatch.setattr(measure, "measure", lambda *_: left.pop(0))
    words = ["--against", shlex.join(SOLVER), "--compare", tmp_path / "run", "--fail-if-slower", 30]
    return cli("bench", *words).returncode, len(runs) - len(left)


@pytest.mark.parametrize(("later", "expected"), [(1.9, (1, 2)), (0.9, (0, 2)), (None, (2, 3))])
def test_a_gate_that_is_not_sure_takes_more_rounds(later, expected, monkeypatch, tmp_path):
    noisy = result_of([0.9, 3.0, 1.7])
    more = noisy if later is None else result_of([later] * 20)
    assert gate_code(result_of([1.0, 1.05, 0.95]), [noisy, more, more], monkeypatch, tmp_path) == expected


@pytest.mark.parametrize(
    ("before", "now", "code"), [(0.002, 0.7, 1), (0.002, 0.05, 0), (0.7, 0.8, 0), (0.7, 0.002, 0)]
)
def test_the_gate_judges_the_start_up_too(before, now, code, monkeypatch, tmp_path):
    def starting_in(seconds):
        result = result_of([1.0, 1.05, 0.95])
        return result._replace(others=[result.others[0]._replace(start_up=seconds)])

    assert gate_code(starting_in(before), [starting_in(now)] * 3, monkeypatch, tmp_path)[0] == code
