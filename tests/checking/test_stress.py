import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice, permutations
from pathlib import Path

import psutil
import pytest
from programs import tilt_solver, walk_solver
from support import FASTBFS, call_in_place_of_running, cli, output_of, refusal, started, wait_until

from fastbfs import InputError, tilt, walk
from fastbfs.checking.judge.diagnosis import diagnose
from fastbfs.checking.judge.verdict import WrongAnswer, judge
from fastbfs.checking.stress import shrink
from fastbfs.checking.stress.core import CORE_SIZE, core_cases
from fastbfs.model.puzzle import PUZZLE_TYPES, area
from fastbfs.problems import PROBLEMS
from fastbfs.solving.engines import shortest
from fastbfs.solving.generate import distinct_cases

PYTHON = [sys.executable, "-S", "-E"]
RIGHT = shlex.join([*PYTHON, tilt_solver.__file__, "13460"])


def solver_for(number):
    return walk_solver if number == 27453 else tilt_solver


def stress(number, *command, flags=(), seconds=60):
    return cli("stress", "--problem", number, "--seed", 1, "--seconds", seconds, *flags, "--", *command)


def defeats(puzzle, number, mistake):
    moves = shortest(puzzle, PROBLEMS[number].limit)
    printed = solver_for(number).answer(str(puzzle), number, mistake)
    try:
        judge(PROBLEMS[number], puzzle, len(moves) if moves else -1, printed.encode())
    except WrongAnswer:
        return True
    return False


@pytest.mark.parametrize("number", PROBLEMS)
@pytest.mark.parametrize("seed", range(4))
def test_a_suite_defeats_every_wrong_program_and_not_the_right_one(number, seed):
    suite = list(islice(distinct_cases(PROBLEMS[number], seed), 60))
    assert len(set(suite)) == 60
    assert not any(PROBLEMS[number].breach(case.size, case._extras) for case in suite)
    quick = [case for case in suite if area(case) <= 4000]
    assert not any(defeats(case, number, "") for case in quick)
    for mistake in solver_for(number).MISTAKES:
        assert any(defeats(case, number, mistake) for case in quick), mistake


@pytest.mark.parametrize("number", [15644, 27453])
def test_cases_keep_coming(number):
    assert len(list(islice(distinct_cases(PROBLEMS[number], 9), 1500))) == 1500


def test_a_suite_is_written_as_valid_cases(tmp_path):
    output_of("generate", "tilt", "--suite", "--problem", 15644, "-n", 60, "--seed", 1, "--cases", tmp_path)
    assert "stored answers right: 60" in output_of("verify", tmp_path, "--problem", 15644)
    output_of("check", "--problem", 15644, tmp_path / "059.in")


@pytest.mark.parametrize(
    ("number", "mistake"),
    [
        *((13460, mistake) for mistake in tilt_solver.MISTAKES),
        *((27453, mistake) for mistake in walk_solver.MISTAKES),
        (13459, "red-first"),
        (15644, "misses-blue"),
        (15653, "limit-11"),
    ],
)
def test_a_mistake_is_found_and_shrunk(number, mistake, tmp_path, monkeypatch):
    call_in_place_of_running(monkeypatch, lambda text: [solver_for(number).answer(text, number, mistake)])
    done = stress(number, *PYTHON, solver_for(number).__file__, number, mistake, flags=("-o", tmp_path))
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "wrong answer")
    text = (tmp_path / "counterexample.in").read_text()
    assert text in done.stdout
    # No known mistake predicts all the output of these two, so naming one would be a guess.
    is_known = (number, mistake) not in [(15653, "limit-11"), (13460, "tests-limit-late")]
    assert ("is what a program prints that" in done.stdout) == is_known
    output_of("check", "--problem", number, "-", stdin=text)
    output_of("verify", tmp_path, "--problem", number)
    header, *rows = text.splitlines()
    plain, extras = PUZZLE_TYPES[PROBLEMS[number].kind.syntax], [int(word) for word in header.split()[2:]]
    assert defeats(plain(rows, *extras), number, mistake)
    cuts = [rows[:at] + rows[at + 1 :] for at in range(len(rows))]
    cuts += [[row[:at] + row[at + 1 :] for row in rows] for at in range(len(rows[0]))]
    for cut in cuts:
        try:
            smaller = plain(cut, *extras)
        except InputError:
            continue
        assert min(smaller.size) < 2 or not defeats(smaller, number, mistake)


def test_the_printed_command_finds_the_same_again():
    first = stress(13460, *PYTHON, tilt_solver.__file__, 13460, "gives-up").stdout
    assert cli(*shlex.split(first.splitlines()[-1])[1:]).stdout == first


@pytest.mark.parametrize("number", PROBLEMS)
def test_a_right_program_is_not_accused(number, monkeypatch):
    if number in (13459, 15653):  # the other three run this as a real process
        call_in_place_of_running(monkeypatch, lambda text: [tilt_solver.answer(text, number)])
    command = [*PYTHON, solver_for(number).__file__, number]
    if number == 27453:  # plain Python would take most of a minute over the heaviest grids
        swap = f"[ $((n * m)) -gt 99999 ] && set -- {shlex.join(FASTBFS)} solve"
        command = ["sh", "-c", f'read n m k; {swap}; {{ echo $n $m $k; cat; }} | "$@"', "sh", *command]
    done = stress(number, *command, seconds=0.2)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "no failure found")
    assert int(done.stdout.split()[3]) >= CORE_SIZE
    assert ("3 of them heavy" in done.stdout) == (number == 27453)
    assert "within the judge's" in done.stdout and "still running" not in done.stdout


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (
            "import os; os.write(2, b'x' * 10**6 + b'last words'); os.abort()",
            ["runtime error", "SIGABRT", "last words"],
        ),
        ("raise SystemExit(3)", ["runtime error: exit code 3"]),
        ("while True: print('y' * 999)", ["output limit"]),
        ("while True: pass", ["time limit"]),
        ("input()\nwhile True: pass", ["time limit", "failed on every input"]),
        ("import os\nwhile True: os.write(2, b'e' * 999)", ["time limit"]),
        ("import os, time; os.close(1); os.close(2); time.sleep(99)", ["time limit"]),
        ("input(); print(1, 'R')", ["wrong answer: 'R' follows the answer"]),
        ("pass", ["wrong answer", "(nothing)"]),
        ("print('\\x1b[2J')", ["wrong answer", "?[2J"]),
    ],
)
def test_verdicts(program, words):
    limit = 0.1 if "time limit" in words else 0.5
    done = stress(13460, *PYTHON, "-c", program, flags=("--time-limit", limit), seconds=limit)
    assert done.returncode == 1
    assert all(word in done.stdout for word in words), done.stdout
    assert len(done.stdout) < 4000


def test_the_search_goes_on_after_a_time_out():
    wrong = f"{RIGHT} visited-both"
    script = f'read size; [ "$size" = "3 5" ] && sleep 99; {{ echo "$size"; cat; }} | {wrong}'
    assert stress(13460, "sh", "-c", script, flags=("--time-limit", 1)).stdout.startswith("wrong answer")


def test_a_time_out_that_does_not_happen_again_is_no_verdict(tmp_path):
    script = f"mkdir {tmp_path}/once 2>/dev/null && sleep 99; exec {RIGHT}"
    assert stress(13460, "sh", "-c", script, flags=("--time-limit", 1), seconds=0.1).returncode == 0


def test_a_program_that_never_answers_does_not_pass():
    done = stress(13460, "sleep", 99, flags=("--time-limit", 0.2), seconds=0.1)
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "time limit")


def test_a_program_that_is_slow_on_heavy_grids_alone_does_not_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(shrink, "SHRINK_SECONDS", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    right = shlex.join([*PYTHON, walk_solver.__file__, "27453"])
    script = f"read n m k; while [ $((n * m)) -gt 99999 ]; do :; done; {{ echo $n $m $k; cat; }} | {right}"
    done = stress(27453, "sh", "-c", script, flags=("--time-limit", 0.5), seconds=0.01)
    assert done.returncode == 1
    (saved,) = tmp_path.glob("*/counterexample.in")
    printed = done.stdout
    assert printed.startswith("time limit: more than 0.5 s of CPU time") and str(saved) in printed
    assert walk.read(saved)[0].size == (1000, 1000)


@pytest.mark.parametrize("order", ["".join(order) for order in permutations("UDLR")])
def test_the_core_set_has_a_forced_line_just_past_the_limit(order, monkeypatch, core):
    monkeypatch.setattr(tilt_solver, "STEPS", {move: tilt_solver.STEPS[move] for move in order})
    assert sum(defeats(case, 13460, "tests-limit-late") for case in core) >= 8


@pytest.fixture(scope="module")
def core():
    return core_cases(PROBLEMS[13460])


def test_waiting_is_not_cpu_time(tmp_path):
    script = f"mkdir {tmp_path}/once 2>/dev/null && sleep 0.7; exec {RIGHT}"
    done = stress(13460, "sh", "-c", script, flags=("--time-limit", 0.5), seconds=0.1)
    assert done.returncode == 0
    assert float(re.search(r"CPU time: (\S+) s", done.stdout)[1]) < 0.5
    assert 1 < int(re.search(r"memory: (\S+) MB, within the judge's 512", done.stdout)[1]) < 40


def test_too_much_memory_in_a_child():
    greedy = shlex.join([*PYTHON, "-c", "import time; input(); x = b'x' * 2**26; time.sleep(9)"])
    done = stress(13460, "sh", "-c", f"{greedy}; :", flags=("--memory-limit", 40))
    assert (done.returncode, done.stdout.split("\n")[0]) == (1, "memory limit: more than 40 MB")


@pytest.mark.parametrize(
    ("program", "hint"),
    [
        ("print(1)", "never read standard input"),
        ("open('input.txt')", "never read standard input"),
        ("int(input())", "failed on every input"),
        ("input(); print('answer: 1')", "failed on every input"),
        ("open('/dev/stdin').read(); print(1)", None),
    ],
)
def test_a_hint_takes_the_place_of_a_counterexample_that_is_none(program, hint):
    done = stress(13460, *PYTHON, "-c", program)
    assert done.returncode == 1
    assert ("\ninput:" in done.stdout, (hint or "expected") in done.stdout) == (hint is None, True)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("mine.py", "python3 mine.py"),
        ("./mine.cpp", "compile it"),
        ("python3 mine.py", "quotes"),
        ("a.out", "./a.out"),
    ],
)
def test_a_command_that_cannot_start_gets_a_hint(name, hint, tmp_path):
    for file in ("mine.py", "mine.cpp", "a.out"):
        (tmp_path / file).touch()
    assert hint in refusal("stress", "--problem", 13460, "--", name, cwd=tmp_path)


def test_children_left_behind_are_ended(tmp_path):
    script = f"sleep 99 & echo $! >> {tmp_path}/children; exec {RIGHT}"
    assert stress(13460, "sh", "-c", script, seconds=0.1).returncode == 0
    time.sleep(0.2)
    children = [Path("/proc", pid, "cmdline") for pid in (tmp_path / "children").read_text().split()]
    assert children
    assert not any(child.exists() and child.read_bytes().startswith(b"sleep") for child in children)


def test_the_command_is_not_given_to_a_shell(tmp_path):
    assert "No such file" in refusal(
        "stress", "--problem", 13460, "--seed", 1, "--", "touch made; echo 1", cwd=tmp_path
    )
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("number", [13460, 27453])
def test_no_mistake_is_named_for_a_program_that_prints_minus_one(number, tmp_path):
    done = stress(number, "sh", "-c", "cat > /dev/null; echo -1")
    assert (done.returncode, "a program prints" in done.stdout) == (1, False)
    done = stress(number, "echo", "-1", flags=("-o", tmp_path))
    assert ("never read" in done.stdout, (tmp_path / "counterexample.in").exists()) == (True, True)


def test_a_program_that_opens_its_input_anew_gets_a_counterexample():
    done = stress(13460, "sh", "-c", f"{RIGHT} limit-9 < /dev/stdin")
    assert (done.returncode, "never read" in done.stdout, "input:" in done.stdout) == (1, False, True)


def test_programs_end_when_stress_is_killed(tmp_path):
    command = ["sh", "-c", "echo $$ >> started; exec sleep 300"]
    with started([*FASTBFS, "stress", "--problem", "13460", "--", *command], cwd=tmp_path) as run:
        wait_until(lambda: (tmp_path / "started").exists() and (tmp_path / "started").read_text())
        time.sleep(0.2)
        run.kill()

    def is_running(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_running, (tmp_path / "started").read_text().split())))


@pytest.mark.parametrize(("runs", "is_named"), [(5, False), (60, True)])
def test_when_time_is_up_a_mistake_is_named_only_after_enough_cases(runs, is_named):
    problem = PROBLEMS[13460]
    solve = next(
        solve for name, solve in problem.kind.judging.mistaken_solvers(10) if "falls in after red" in name
    )

    cases = sorted(core_cases(problem), key=lambda case: solve(case) == tilt.solve(case))[:runs]
    assert (
        "falls in after red" in (diagnose(problem, [(one, solve(one)) for one in cases]) or "")
    ) == is_named


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_program_gets_a_large_stack(tmp_path):
    source = 'int main(void) { volatile char big[40 << 20]; big[0] = 0; return system(getenv("SOLVE")); }'
    (tmp_path / "a.c").write_text(f"#include <stdlib.h>\n{source}")
    subprocess.run(["cc", "-o", tmp_path / "a", tmp_path / "a.c"], check=True, timeout=120)
    env = {"SOLVE": shlex.join([*FASTBFS, "solve"])}
    assert subprocess.run([tmp_path / "a"], env=os.environ | env, input=b"", timeout=120).returncode == -11
    words = ["stress", "--problem", "13460", "--batch", "-n", "0", "--seed", "1", "--"]
    assert "no failure" in output_of(*words, tmp_path / "a", env=env)
