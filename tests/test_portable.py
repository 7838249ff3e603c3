"""The commands, with nothing that only Unix has. scripts/platforms runs these on Windows and on AArch64."""

import _thread
import hashlib
import os
import subprocess
import threading
import time

import psutil
import pytest
from programs import tilt_solver
from support import BOARD, FASTBFS, GRID, PYTHON, cli, output_of, refusal, started

from fastbfs import tilt
from fastbfs.core.threads import in_background, map_on
from fastbfs.formats.storage.jobs import resuming


def test_the_same_bytes_everywhere(tmp_path):
    text = "".join(
        output_of("generate", *words.split(), "--seed", 1, env={})
        for words in ("tilt -n 50000", "tilt -n 99 --size 20x40", "walk -n 99 --size 30x70")
    )
    (tmp_path / "in").write_bytes((text + text.lower().replace("\n", " \r\n")).encode())
    output_of("solve", tmp_path / "in", "--path", "--limit", 10, "-o", tmp_path / "out", env={})
    assert hashlib.sha256((tmp_path / "out").read_bytes()).hexdigest()[:16] == "1805d9b3a4a23f3a"


def test_a_closed_pipe_is_no_failure():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started([*FASTBFS, "generate", "tilt", "-n", "9000000", "--seed", "1"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_patterns_are_expanded_where_the_shell_does_not(tmp_path):
    for name, text in (("a[1].in", BOARD), ("b.in", GRID)):
        (tmp_path / name).write_text(text)
    done = cli("solve", "*.in", cwd=tmp_path)
    assert (done.returncode, done.stdout) == ((0, "7\n5\n") if os.name == "nt" else (2, ""))


@pytest.mark.parametrize("wait", [in_background, lambda task: list(map_on(2)(lambda _: task(), [0]))])
def test_ctrl_c_is_heard_in_a_wait(wait):
    """`interrupt_main` breaks into no wait, just as Ctrl-C on Windows does not."""
    release, ended = threading.Event(), []

    def task():
        time.sleep(0.1)
        _thread.interrupt_main()
        ended.append(release.wait(30))

    with pytest.raises(KeyboardInterrupt):
        wait(task)
    assert not ended
    release.set()


def test_a_folder_has_one_owner(tmp_path):
    with resuming(str(tmp_path), {}, 0, str, None, None):
        assert "another job is writing" in refusal("census", "4x4", "-o", tmp_path)
    assert os.listdir(tmp_path) == []


def test_the_reference_runs_on_other_processes(tmp_path):
    (tmp_path / "in").write_text(tilt.generate(4000).to_text())
    assert "puzzles: 4000" in output_of("verify", tmp_path / "in", env={})


def stress(*words):
    return cli("stress", "--problem", 13460, "--seed", 1, "--seconds", 0.1, *words, timeout=900)


def test_stress_finds_a_mistake():
    done = stress("--", PYTHON, "-S", "-E", tilt_solver.__file__, 13460, "misses-blue")
    assert (done.returncode, "falls in after red" in done.stdout) == (1, True)


def test_stress_measures_memory_and_ends_a_whole_tree(tmp_path):
    child = f"import os, time; open(r'{tmp_path}/' + str(os.getpid()), 'w'); x = b'x' * 2**28; time.sleep(99)"
    (tmp_path / "parent.py").write_text(
        f"import subprocess; input(); subprocess.run({[PYTHON, '-c', child]})"
    )
    done = stress("--memory-limit", 200, "--", PYTHON, tmp_path / "parent.py")
    assert done.stdout.startswith("memory limit")
    pids = [int(path.name) for path in tmp_path.glob("[0-9]*")]
    assert pids
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.process_iter() if one.pid in pids)


@pytest.mark.skipif(os.name != "nt", reason="tests/checking/test_stress.py has this for Unix")
def test_stress_times_the_program_and_not_itself():
    done = stress("--time-limit", 1, "--", PYTHON, "-S", "-E", "-c", "input()\nwhile True: pass")
    assert done.stdout.startswith("time limit: more than 1 s of CPU time")
    assert "never read" not in done.stdout
