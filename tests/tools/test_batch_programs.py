"""`stress --batch`, `bench` and `verify --answers`, on programs that read many puzzles."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pyperf
import pytest
from PIL import Image
from support import ROOT, cli, output_of, refusal

import fastbfs
from fastbfs import tilt, walk
from fastbfs.cli.main import main
from fastbfs.tools.judge import batch_stress

SOLVER = [sys.executable, "-S", "-E", str(ROOT / "tests" / "programs" / "batch_solver.py")]


@pytest.fixture
def stress(monkeypatch, capfd):
    """Runs in this process, with a small core set and small puzzles, because the programs are in Python."""
    core = lambda problem: list(problem.kind.generate(20, size=(5, 5)))  # noqa: E731
    monkeypatch.setattr(batch_stress, "core_cases", core)
    monkeypatch.setattr(batch_stress, "LONGEST_SIDE", 7)
    monkeypatch.setattr(batch_stress, "SHRINK_SECONDS", 8)

    def run(number, *flags, bug=""):
        words = ["stress", "--problem", number, "--batch", "--seed", 1, "-n", 2000, *flags]
        return main([*map(str, words), "--", *SOLVER, str(number), bug]), capfd.readouterr().out

    return run


@pytest.mark.parametrize("words", ["13459", "15644 --count-first", "27453"])
def test_a_right_batch_program_passes(words, stress):
    code, printed = stress(*words.split())
    assert (code, "2000" in printed) == (0, True)


@pytest.mark.parametrize(("bug", "verdict", "fewest"), [("stamp", "wrong", 256), ("queue", "runtime", 81)])
@pytest.mark.parametrize(("number", "kind"), [(13460, tilt), (27453, walk)])
def test_a_fault_that_needs_earlier_puzzles_is_found(number, kind, bug, verdict, fewest, stress, tmp_path):
    code, printed = stress(number, "-o", tmp_path, bug=bug)
    assert (code, verdict in printed, "passes alone, and fails after" in printed) == (1, True, True)
    assert len(kind.read(tmp_path / "counterexample.in")) >= fewest
    text = (tmp_path / "counterexample.in").read_text()
    again = subprocess.run([*SOLVER, str(number), bug], input=text, text=True, capture_output=True)
    assert again.stdout != (tmp_path / "counterexample.out").read_text() == output_of("solve", stdin=text)


@pytest.fixture
def boards(tmp_path):
    (tmp_path / "boards.in").write_text(tilt.generate(300, size=(6, 6)).to_text())
    return tmp_path / "boards.in"


def test_a_race_gives_a_wrong_program_no_time(boards, tmp_path):
    right, wrong = (shlex.join([*SOLVER, "13460", bug]) for bug in ("", "stamp"))
    done = cli("bench", "--input", boards, "--against", right, "--against", wrong, "--rounds", 1, "--json")
    entries = {entry["name"]: entry for entry in json.loads(done.stdout)[0]["against"]}
    assert (done.returncode, entries[wrong].keys()) == (1, {"name", "error"})
    assert entries[right]["start_up_seconds"] > 0 < entries[right]["per_second"]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_run_is_saved_compared_and_drawn(boards, tmp_path):
    words = ["bench", "--input", boards, "--against", "c", "--rounds", 2, "--threads", 1]
    assert "textbook C" in output_of(*words, "-o", tmp_path / "run.json", "--plot", tmp_path / "a.png")
    suite = pyperf.BenchmarkSuite.load(str(tmp_path / "run.json"))
    assert {"fastbfs_version", "cpu_model_name", "vector_bits", "threads"} <= suite.get_metadata().keys()
    assert (len(suite), Image.open(tmp_path / "a.png").format) == (2, "PNG")
    assert "Benchmark" in output_of(*words, "--compare", tmp_path / "run.json")
    assert "not a run" in refusal(*words, "--compare", boards)


def test_with_no_compiler_bench_says_so(boards):
    assert "compiler" in refusal("bench", "--input", boards, "--against", "c", env={"PATH": "", "CC": ""})


def test_workloads_are_listed_and_exported(tmp_path):
    assert [line.split()[0] for line in output_of("bench", "walk-t*", "--list").splitlines()][
        -1
    ] == "walk-thin"
    output_of("bench", "small", "walk-tiny", "--export", tmp_path)
    assert len(list(tmp_path.iterdir())) == 4
    assert "no stored" not in output_of("verify", tmp_path, "--no-reference")


def test_answers_from_any_file_are_counted(boards, tmp_path):
    answers = tilt.solve(tilt.read(boards))

    def verify(numbers):
        text = "".join(f"{number}\n" for number in numbers)
        done = cli("verify", boards, "--answers", "-", "--no-reference", stdin=text)
        return done.returncode, done.stdout

    assert verify(answers)[0] == 0 and "reference was not run" in verify(answers)[1]
    assert verify(answers[:-1])[0] == 1 and "end early" in verify(answers[:-1])[1]
    assert verify([*answers, 1])[0] == 1
    answers[[7, 200]] += 1
    assert verify(answers)[0] == 1 and "2 of 300" in verify(answers)[1] and "puzzle 7:" in verify(answers)[1]
    assert fastbfs.verify(tilt.read(boards), answers=answers).indices.tolist() == [7, 200]
    with pytest.raises(fastbfs.InputError):
        fastbfs.verify(tilt.read(boards), answers=np.r_[answers, 1])
