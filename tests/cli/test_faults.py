"""What machines really do: interrupts, full disks."""

import contextlib
import errno
import fcntl
import functools
import os
import pty
import resource
import signal
import subprocess
import sys
import termios
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import BOARD, FASTBFS, ROOT, cli, output_of, python, refusal, started, wait_until

import fastbfs
from fastbfs import tilt
from fastbfs.core.files import PIPE_BYTES
from fastbfs.core.processes import process_pool


def has_worked(process, seconds):
    """Processor time shows how far a process has come, however busy the machine is."""
    return sum(process.cpu_times()[:2]) >= seconds


def is_at_work(process):
    return has_worked(process, 1) or any(
        child.name() == "sleep" for child in process.children(recursive=True)
    )


def is_blocked(process):
    return all(psutil.Process(thread.id).status() == psutil.STATUS_SLEEPING for thread in process.threads())


def bytes_in(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def interrupted(command, is_ready=is_at_work, **options):
    """The exit code and outputs of a command that gets Ctrl-C, and must then end within a second."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    with psutil.Popen(command, start_new_session=True, **pipes) as process:
        try:
            wait_until(lambda: is_ready(process))
            os.killpg(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=1)
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    return process.returncode, (out or b"").decode(), err.decode()


@pytest.mark.parametrize(
    "words",
    [
        "generate tilt -n 100000 --answer 60 --seed 1 -o kept",
        "generate walk -n 99 --size 10000x10000 --shape maze --seed 1 -o kept",
        "census 7x7",
        "verify --random 100000000 --seed 1",
        "dataset tilt -n 1000000000 --seed 1 -o set",
        "stress --problem 13460 --seed 1 -- sleep 100",
    ],
)
def test_ctrl_c_ends_long_work(words, tmp_path):
    (tmp_path / "kept").write_text("old")
    fastbfs.stress(tilt.solve, seconds=0.1)  # or the command would say that it compiles
    assert interrupted([*FASTBFS, *words.split()], cwd=tmp_path) == (-signal.SIGINT, "", "")
    assert (tmp_path / "kept").read_text() == "old"
    assert set(os.listdir(tmp_path)) <= {"kept", "set"}


def test_ctrl_c_while_compiling(tmp_path):
    command = [*FASTBFS, "generate", "walk", "--shape", "maze", "--seed", "1"]
    assert interrupted(command, env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}) == (
        -signal.SIGINT,
        "",
        "",
    )


def test_ctrl_c_has_hardest_print_its_best():
    output_of("hardest", "--seconds", 0.01)
    code, out, err = interrupted([*FASTBFS, "hardest", "--seed", "1"])
    assert code == -signal.SIGINT
    assert f"needs {tilt.reference.solve(tilt.parse(out)[0], limit=None)} tilts" in err


def test_ctrl_c_stops_the_search_of_the_largest_grid():
    program = """
import sys, time
import fastbfs
from fastbfs import walk
walk.solve(walk.generate(1, shape="maze"))
grids = walk.generate(1, size=(10_000, 10_000), shape="maze")[[0] * 20]
try:
    print(time.process_time(), flush=True)
    walk.solve(grids, threads=1)
except KeyboardInterrupt:
    time.sleep(0.05)
    print([frame.f_code.co_name for frame in sys._current_frames().values()].count("__call__"))
"""
    began = functools.cache(lambda process: float(process.stdout.readline()))
    result = interrupted([sys.executable, "-c", program], lambda it: has_worked(it, began(it) + 0.3))
    assert result == (0, "0\n", "")  # no thread is in a kernel


def test_the_moves_of_a_search_that_ctrl_c_stopped_are_never_read():
    program = """
import signal, threading, time
import fastbfs
from fastbfs import walk
from fastbfs.walk.search import chain
signal.signal(signal.SIGINT, signal.default_int_handler)
grids = walk.generate(1, size=(3000, 3000), shape="maze", seed=1)
expected, search = walk.paths(grids), chain.run_searches

def interrupted_search(task, *rest):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    while not task.cancel[0]:
        time.sleep(0.001)
    try:
        return search(task, *rest)
    finally:
        task.answers[0] = 2**28  # memory that nothing has written may hold anything

chain.run_searches = interrupted_search
try:
    walk.paths(grids)
except KeyboardInterrupt:
    chain.run_searches = search
    print(walk.paths(grids) == expected)
"""
    assert python(program) == "True\n"


@pytest.mark.parametrize("words", ["generate tilt -n 9000000 --seed 1", "solve many"])
def test_a_closed_pipe_is_silent(words, tmp_path):
    (tmp_path / "many").write_text(BOARD * 300_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started([*FASTBFS, *words.split()], cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    "words", ["solve", "show", "generate tilt --seed 1", "census 4x4", "solve -o /dev/full"]
)
def test_a_full_disk(words):
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal(*words.split(), stdin=BOARD, stdout=full)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("no\nfile", "No such file"),
        (ROOT / "docs", "directory"),
        (sys.executable, "binary"),
        ("/dev/zero", "binary"),
    ],
)
def test_what_is_not_a_text_file(path, words):
    assert words in refusal("solve", path)


@pytest.mark.parametrize(
    "text", ["2000000000 2000000000 5\nSH\n", "10000 10000 5\nSH\n", "65 65\n", "#" * 2**22], ids=len
)
def test_limits_are_refused_under_a_memory_cap(text):
    cap = 100 * 2**20
    assert "line" in refusal(
        "solve", stdin=text, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    )


@pytest.mark.parametrize("megabytes", [1200, 2500])
def test_many_threads_under_a_memory_cap(megabytes, tmp_path):
    (tmp_path / "boards").write_text(tilt.generate(20_000, size=(30, 30)).to_text())
    words, cap = ["solve", tmp_path / "boards", "--path", "--threads"], megabytes * 2**20
    expected = output_of(*words, 1)
    assert (
        output_of(*words, 64, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)))
        == expected
    )


def test_with_no_semaphores_the_work_is_done_in_this_process(monkeypatch):
    def no_semaphores(*_, **__):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", no_semaphores)
    with process_pool(2) as pool:
        assert pool.submit(os.getpid).result() == os.getpid()


def test_a_slow_non_blocking_pipe_is_read_to_its_end():
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    with psutil.Popen([*FASTBFS, "solve"], stdin=theirs, stdout=subprocess.PIPE) as process:
        for _ in range(3):
            os.write(ours, BOARD.encode())
            wait_until(lambda: not bytes_in(ours) and is_blocked(process))
        os.close(ours)
        os.close(theirs)
        assert process.stdout.read() == b"7\n" * 3


def test_closed_standard_streams():
    assert "closed" in refusal("solve", preexec_fn=lambda: os.close(0))
    for command in ("solve", "show"):
        assert "output is closed" in refusal(command, stdin=BOARD, preexec_fn=lambda: os.close(1))


def test_the_output_may_be_the_input(tmp_path):
    path, link = tmp_path / "boards", tmp_path / "link"
    path.write_text(BOARD * 20_000)
    path.chmod(0o600)
    link.symlink_to(path)
    output_of("solve", path, "-o", link)
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("7\n" * 20_000, 0o600, True)


@pytest.mark.parametrize("flags", [[], ["--keep-going"]])
def test_a_failed_run_replaces_nothing(flags, tmp_path):
    (tmp_path / "boards").write_text(BOARD + "5 7\n")
    assert cli("solve", "boards", "-o", "boards", *flags, cwd=tmp_path).returncode == 2
    assert (os.listdir(tmp_path), (tmp_path / "boards").read_text()) == (["boards"], BOARD + "5 7\n")


def test_a_disk_that_fills_replaces_nothing(tmp_path):
    (tmp_path / "out").write_text("old")
    small = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))  # noqa: E731
    assert "out: File too large" in refusal(
        "solve", "-o", "out", stdin=BOARD * 99, cwd=tmp_path, preexec_fn=small
    )
    assert (os.listdir(tmp_path), (tmp_path / "out").read_text()) == (["out"], "old")


def test_devices_and_pipes_are_written_as_they_are(tmp_path):
    assert output_of("solve", "-o", "/dev/null", stdin=BOARD) == ""
    assert output_of("solve", "/dev/stdin", "-o", "/dev/stdout", stdin=BOARD) == "7\n"
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit((tmp_path / "pipe").read_text)
        output_of("solve", "-o", tmp_path / "pipe", stdin=BOARD)
        assert reading.result() == "7\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can widen a pipe")
def test_a_long_input_widens_its_pipe():
    reading, writing = os.pipe()
    with started([*FASTBFS, "solve"], stdin=reading, stdout=subprocess.PIPE) as solver:
        with open(writing, "w") as pipe:
            pipe.write(BOARD * 10_000)
        assert solver.stdout.read() == b"7\n" * 10_000
    with open(reading) as pipe:
        assert fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ) == PIPE_BYTES


def on_a_terminal(words, stream, **options):
    """What a command writes to a terminal on one of its streams."""
    ours, theirs = pty.openpty()
    shown = b""
    with started([*FASTBFS, *words], **{"stdout": subprocess.DEVNULL, stream: theirs}, **options):
        os.close(theirs)
        with contextlib.suppress(OSError):  # the terminal has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_is_told_of_compiling_and_of_progress(tmp_path):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    assert on_a_terminal(["generate", "tilt", "--seed", "1"], "stderr", env=env).count("compiling") == 1
    assert on_a_terminal(["generate", "tilt", "--seed", "1"], "stderr", env=env) == ""
    assert "%" in on_a_terminal(["hardest", "--seconds", "2"], "stderr")


def test_colour_is_for_terminals_that_want_it(tmp_path):
    (tmp_path / "board").write_text(BOARD)
    words, env = ["show", str(tmp_path / "board")], {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[1;31mR" in on_a_terminal(words, "stdout", env=env)
    assert "\x1b" not in on_a_terminal(words, "stdout", env=env | {"NO_COLOR": "1"}) + output_of(
        *words, env=env
    )


@pytest.mark.parametrize(
    "words",
    [
        "generate tilt --seed 1 -o",
        "generate tilt --seed 1 --cases",
        "solve -o",
        "show -o",
    ],
)
def test_a_url_is_no_path(words, tmp_path):
    assert "URL" in refusal(*words.split(), "s3://bucket/x.svg", stdin=BOARD, cwd=tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("words", ["generate tilt -n 999999999 --answer 9 --seed 1 -o out", "solve -o out"])
def test_a_signal_to_end_leaves_no_draft(words, number, tmp_path):
    default = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731
    with started([*FASTBFS, *words.split()], cwd=tmp_path, stdin=subprocess.PIPE, preexec_fn=default) as run:
        wait_until(lambda: any(tmp_path.iterdir()))
        run.send_signal(number)
        assert (run.wait(), os.listdir(tmp_path)) == (-number, [])


def test_a_slow_reader_of_a_non_blocking_pipe_gets_everything():
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with psutil.Popen([*FASTBFS, "generate", "tilt", "-n", "50000", "--seed", "1"], stdout=theirs) as run:
        os.close(theirs)
        with open(ours, "rb") as pipe:
            first = pipe.read(1)
            wait_until(lambda: is_blocked(run))
            assert (first + pipe.read()).decode() == tilt.generate(50_000, seed=1).to_text()
    assert run.returncode == 0


@pytest.mark.parametrize(
    "words", ["solve -o /dev/fd/1 in >> log", "check --problem 13460 in out out /dev/stderr 2>> log"]
)
def test_a_log_that_is_appended_to_is_kept(words, tmp_path):
    for name, text in {"in": BOARD, "out": "7", "log": "before\n"}.items():
        (tmp_path / name).write_text(text)
    subprocess.run(["sh", "-c", f'"$@" {words}', "sh", *FASTBFS], cwd=tmp_path, check=True, timeout=300)
    before, after = (tmp_path / "log").read_text().split("\n", 1)
    assert before == "before" and after


def test_a_failed_write_of_cases_can_be_tried_again(tmp_path):
    words = ["generate", "tilt", "--seed", 1, "--cases", tmp_path]
    refusal(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
    output_of(*words)
