"""`stress --batch` and `verify --answers`, on programs that read many puzzles."""

import functools
import subprocess
import sys

import numpy as np
import pytest
from programs import batch_solver, tilt_solver, walk_solver
from support import ONE_MOVE, call_in_place_of_running, cli, output_of

import fastbfs
from fastbfs import tilt, walk
from fastbfs.checking.stress import batches

SOLVER = [sys.executable, "-S", "-E", batch_solver.__file__]


@pytest.fixture
def stress(monkeypatch):
    """With a small core set and small puzzles, because the programs are in Python."""
    core = lambda problem: list(problem.kind.generator.generate(20, size=(5, 5)))  # noqa: E731
    monkeypatch.setattr("fastbfs.checking.stress.session.core_cases", core)
    monkeypatch.setattr(batches, "LONGEST_SIDE", 7)

    def run(number, *flags, bug=""):
        words = ["stress", "--problem", number, "--batch", "--seed", 1, "-n", 2000, *flags]
        done = cli(*words, "--", *SOLVER, number, bug)
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize("words", ["13459", "15644 --count-first", "27453"])
def test_a_right_batch_program_passes(words, stress):
    code, printed = stress(*words.split())
    assert (code, "2000" in printed) == (0, True)


@pytest.mark.parametrize(("bug", "verdict", "fewest"), [("stamp", "wrong", 256), ("queue", "runtime", 81)])
@pytest.mark.parametrize(("number", "kind"), [(13460, tilt), (27453, walk)])
def test_a_fault_that_needs_earlier_puzzles_is_found(
    number, kind, bug, verdict, fewest, stress, tmp_path, monkeypatch
):
    answer = functools.cache(lambda one: (tilt_solver if kind is tilt else walk_solver).answer(one, number))
    call_in_place_of_running(monkeypatch, lambda text: batch_solver.answers(text, answer, bug))
    code, printed = stress(number, "-o", tmp_path, bug=bug)
    assert (code, verdict in printed, "passes alone, and fails after" in printed) == (1, True, True)
    assert len(kind.read(tmp_path / "counterexample.in")) >= fewest
    text = (tmp_path / "counterexample.in").read_text()
    again = subprocess.run(
        [*SOLVER, str(number), bug], input=text, text=True, capture_output=True, timeout=300
    )
    assert again.stdout != (tmp_path / "counterexample.out").read_text() == output_of("solve", stdin=text)


@pytest.fixture
def boards(tmp_path):
    (tmp_path / "boards.in").write_text(tilt.generate(300, size=(6, 6)).to_text())
    return tmp_path / "boards.in"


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


@pytest.mark.parametrize(("flags", "code"), [(["--batch", "-n", 0], 0), (["--seconds", 0.01], 1)])
def test_only_a_batch_program_may_number_its_answers(flags, code, monkeypatch):
    monkeypatch.setattr("fastbfs.checking.stress.session.core_cases", lambda _: list(tilt.parse(ONE_MOVE)))
    words = [
        "stress",
        "--problem",
        13460,
        "--seed",
        1,
        *flags,
        "--",
        "sh",
        "-c",
        "cat >&2; echo Case '#1:' 1",
    ]
    done = cli(*words)
    assert (done.returncode, "expected a number, found 'Case'" in done.stdout) == (code, bool(code))
