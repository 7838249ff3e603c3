"""A signal always ends the job by that signal, with its work saved and no draft left."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest
from support import FASTBFS, PYTHON, output_of, started, wait_until

SIGNALS = [signal.SIGINT, signal.SIGTERM]
# In place of `solve`, a command that writes a draft, meets `trouble`, and would then go on for ever.
PROGRAM = """
import os, sys, time, weakref
from fastbfs.cli import main, solve
from fastbfs.core.files import output

def send(*_):
    os.kill(os.getpid(), {number})
    time.sleep(0.01)

class Thing:
    pass

def run(args):
    with output("out"):
        try:
            exec({trouble!r})
            time.sleep(999)
        finally:
            exec({clean_up!r})
            print("cleaned up", flush=True)

solve.run, sys.argv = run, ["fastbfs", "solve"]
main.run()
"""
TROUBLES = {
    "__del__": "Thing.__del__ = send; Thing()",
    "a weakref's callback": "kept = weakref.ref(Thing(), send)",
    "a library that swallows it": "try: send()\nexcept BaseException: pass",
    "an import": "try: send()\nexcept BaseException: raise ImportError('no numpy') from None",
}


def ending_of(folder, number, trouble, clean_up=""):
    program = PROGRAM.format(number=int(number), trouble=trouble, clean_up=clean_up)
    done = subprocess.run([PYTHON, "-c", program], cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, os.listdir(folder)) == (-number, "", [])
    return done.stdout


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_signal_is_never_lost(trouble, number, tmp_path):
    assert ending_of(tmp_path, number, TROUBLES[trouble]) == "cleaned up\n"


@pytest.mark.parametrize("number", SIGNALS)
def test_a_second_signal_at_once_leaves_the_clean_up_alone(number, tmp_path):
    assert ending_of(tmp_path, number, "send()", "send(); time.sleep(0.3)") == "cleaned up\n"


@pytest.mark.parametrize("number", SIGNALS)
def test_a_later_signal_ends_a_clean_up_that_hangs(number, tmp_path):
    assert ending_of(tmp_path, number, "send()", "time.sleep(1.2); send(); time.sleep(999)") == ""


@pytest.mark.parametrize("gap", [0, 0.001, 0.01])
def test_a_tally_that_is_ended_as_timeout_does_it_keeps_its_counts(gap, tmp_path):
    output_of(
        "tally", "tilt", "-n", 2**21, "--hardest", 1, "--seed", 1, "-o", os.devnull
    )  # so that it is compiled
    words = [
        "tally",
        "tilt",
        "-n",
        "1e12",
        "--seed",
        "1",
        "--checkpoint",
        "state.json",
        "--hardest",
        "1",
        "-o",
        "hardest",
    ]
    with started([*FASTBFS, *words], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        wait_until((tmp_path / "state.json").exists)
        first = (tmp_path / "state.json").read_text()
        wait_until(lambda: (tmp_path / "state.json").read_text() != first or has_worked(run))
        run.terminate(), time.sleep(gap), run.terminate()
        printed = run.communicate()[0]
    assert (run.returncode, printed.startswith(b"-1 ")) == (-signal.SIGTERM, True)
    assert json.loads((tmp_path / "state.json").read_text()) != json.loads(first)
    assert set(os.listdir(tmp_path)) <= {"state.json", "hardest"}


def has_worked(run):
    return sum(psutil.Process(run.pid).cpu_times()[:2]) > 1.5


SPAWNS = """
import os, signal, time
from fastbfs.core import processes

processes.CAN_FORK = False
signal.signal(signal.SIGINT, lambda *_: None)
with processes.process_pool(2) as pool:
    replies = [pool.submit(os.getpid) for _ in range(2)]
    while not all(reply.done() for reply in replies):
        os.killpg(0, signal.SIGINT)
        time.sleep(0.002)
    print(all(reply.result() != os.getpid() for reply in replies))
"""


def test_a_spawned_worker_hears_no_ctrl_c_from_its_start():
    done = subprocess.run(
        [PYTHON, "-c", SPAWNS], capture_output=True, text=True, timeout=120, start_new_session=True
    )
    assert (done.stdout, done.stderr) == ("True\n", "")
