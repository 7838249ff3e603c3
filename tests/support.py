"""What several test files share."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from itertools import permutations
from pathlib import Path
from unittest import mock

import numpy as np

from fastbfs import tilt
from fastbfs.checking.judge import process
from fastbfs.cli.main import main
from fastbfs.core import progress
from fastbfs.tilt.search import dispatch

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PYTHON = os.environ.get("TEST_PYTHON", sys.executable)  # under emulation, a script that starts it
FASTBFS = [PYTHON, "-m", "fastbfs"]

PLAIN_COMMANDS = (
    "solve",
    "generate",
    "tally",
    "show",
    "score",
    "check",
    "verify",
    "bench",
    "dataset",
    "census",
    "stress",
)
NOT_PLAIN = ("/dev/", "--help", "--scheduler", "--random", "--suite")

BOARD = "5 7\n#######\n#R..#.#\n#.#B..#\n#...#O#\n#######\n"  # 7 tilts
HOPELESS = "3 5\n#####\n#ORB#\n#####\n"
ONE_MOVE = "3 5\n#####\n#ROB#\n#####\n"
GRID = "3 4 12\nS190\n1X21\n119H\n"  # 5 steps


def cli(*words, stdin="", env=None, **options):
    """Run the command. No run may end in a traceback.

    Starting Python takes longer than most runs, so plain ones stay here. Any option but `cwd` gets a process.
    """
    words, stdin = list(map(str, words)), stdin.encode() if isinstance(stdin, str) else stdin
    is_plain = words and words[0] in PLAIN_COMMANDS and not any(word.startswith(NOT_PLAIN) for word in words)
    if (
        is_plain
        and env is None
        and options.keys() <= {"cwd"}
        and threading.current_thread() is threading.main_thread()
    ):
        return _in_this_process(words, stdin, options.get("cwd", "."))
    done = subprocess.run(
        [*FASTBFS, *words],
        input=stdin,
        env={**os.environ, **(env or {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options},
    )
    done.stdout, done.stderr = (done.stdout or b"").decode(), (done.stderr or b"").decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _in_this_process(words, stdin, cwd):
    kept, errors, on_sigterm = os.dup(1), io.StringIO(), signal.getsignal(signal.SIGTERM)
    with tempfile.TemporaryFile() as out, contextlib.chdir(cwd), contextlib.redirect_stderr(errors):
        os.dup2(out.fileno(), 1)
        try:
            with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))):
                code = main(words)
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)
            progress.silence()
            os.dup2(kept, 1)
            os.close(kept)
        out.seek(0)
        return subprocess.CompletedProcess(words, code, out.read().decode(), errors.getvalue())


def output_of(*words, **options):
    done = cli(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*words, code=2, **options):
    """The one line with which the command fails."""
    done = cli(*words, **options)
    assert done.returncode == code
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def python(program, **options):
    done = subprocess.run([PYTHON, "-c", program], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextlib.contextmanager
def started(command, seconds=120, **options):
    """A child that is killed after the block, or after that many seconds."""
    with subprocess.Popen(list(map(str, command)), **options) as child:
        timer = threading.Timer(seconds, child.kill)
        timer.start()
        try:
            yield child
            child.wait()
        finally:
            timer.cancel()
            child.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def replace_the_waves(monkeypatch, search):
    """Only where Python calls them: a kernel that calls them could not be compiled with a stand-in."""
    in_waves = dispatch._in_waves
    monkeypatch.setattr(dispatch, "_in_waves", lambda _, *rest: in_waves(search, *rest))


def call_in_place_of_running(monkeypatch, program):
    """`stress` calls `program(input)` for its lines. Starting Python takes far longer than most answers."""

    def run(_command, given, _limits):
        given.seek(0)
        printed, code = [], 0
        try:
            printed.extend(program(given.read().decode()))
        except IndexError:
            code = 1
        return process.Run(process.EXITED, code, "\n".join([*printed, ""]).encode(), b"", 0.01, 0.01, 1)

    monkeypatch.setattr(process, "run", run)


def every_board(rows, cols):
    cells = (rows - 2) * (cols - 2)
    walls = np.arange(2 ** (cells - 3))[:, None] >> np.arange(cells - 3) & 1
    insides = []
    for pieces in permutations(range(cells), 3):
        inside = np.empty((len(walls), cells), np.uint8)
        inside[:, [cell for cell in range(cells) if cell not in pieces]] = np.where(walls, *b"#.")
        inside[:, pieces] = list(b"RBO")
        insides.append(inside.reshape(-1, rows - 2, cols - 2))
    return tilt.from_array(
        np.pad(np.concatenate(insides), ((0, 0), (1, 1), (1, 1)), constant_values=ord("#"))
    )


def orientations(rows):
    """The four rotations of some rows, and their mirror images."""
    cells = np.array([list(row) for row in rows])
    return [list(map("".join, np.rot90(side, turns))) for side in (cells, cells.T) for turns in range(4)]
