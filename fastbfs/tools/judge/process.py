"""Running someone's program on one input, and ending it whatever it does."""

import contextlib
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from fastbfs.core.errors import FastbfsError
from fastbfs.tools.judge.verdict import LONGEST_OUTPUT

KEPT_ERRORS = 2000
POLL_SECONDS = 0.02
EXITED, TIMED_OUT, FLOODED, CALLED_OFF = range(4)


class Run(NamedTuple):
    ending: int
    code: int  # the exit code, or minus the signal
    output: bytes
    errors: bytes  # the end of standard error
    seconds: float


def run(
    command: Sequence[str], text: bytes, time_limit: float, deadline: float, stop: threading.Event
) -> Run:
    """It is CALLED_OFF at `deadline` or when `stop` is set. Its whole process group ends with it."""
    if not hasattr(os, "killpg"):
        raise FastbfsError("running programs needs process groups, which Windows lacks: use WSL")
    # A file, not a pipe, so that a program that never reads cannot block anything.
    with tempfile.TemporaryFile() as given:
        given.write(text)
        given.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process:
            began = time.monotonic()
            try:
                ending, output, errors = _watch(process, began + time_limit, deadline, stop)
            finally:
                _end(process)
    return Run(ending, process.returncode, bytes(output), bytes(errors), time.monotonic() - began)


def _end(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _watch(
    process: subprocess.Popen[bytes], time_up: float, deadline: float, stop: threading.Event
) -> tuple[int, bytearray, bytearray]:
    output, errors = bytearray(), bytearray()
    with selectors.DefaultSelector() as pipes:
        for pipe, kept in ((process.stdout, output), (process.stderr, errors)):
            assert pipe
            pipes.register(pipe, selectors.EVENT_READ, kept)
        while True:
            # Children may hold the pipes open for ever, so the end is the exit, with nothing left to read.
            exited = process.poll() is not None
            if exited:
                _end(process)
            ready = pipes.select(0 if exited else POLL_SECONDS) if pipes.get_map() else []
            for key, _ in ready:
                if chunk := os.read(key.fd, 2**16):
                    key.data.extend(chunk)
                else:
                    pipes.unregister(key.fileobj)
            del errors[:-KEPT_ERRORS]
            if len(output) > LONGEST_OUTPUT:
                return FLOODED, output, errors
            late = time.monotonic() > time_up
            if exited and (late or not ready):
                return EXITED, output, errors
            if stop.is_set() or (time.monotonic() > deadline and deadline < time_up):
                return CALLED_OFF, output, errors
            if late and process.poll() is None:
                return TIMED_OUT, output, errors
            if not pipes.get_map():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
