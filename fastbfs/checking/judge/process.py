"""Running someone's program on one input, and ending it whatever it does."""

import functools
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, NamedTuple

import psutil

from fastbfs.checking.judge.process_tree import ProcessTree
from fastbfs.core import progress
from fastbfs.core.errors import InputError

KEPT_ERRORS = 2000
SHORTEST_POLL, LONGEST_POLL = 0.001, 0.03
IDLE_SECONDS, DRAIN_SECONDS = 1, 2
WALL_CLOCK_CAP = 3  # times the limit, for a program that keeps working but gets little of a core
MEGABYTE = 2**20
FITS_ANY_PIPE = 2048
EXITED, TIMED_OUT, STALLED, TOO_LARGE, FLOODED, CALLED_OFF = range(6)
PYTHON = "python" if os.name == "nt" else "python3"
INTERPRETERS = {".py": PYTHON, ".js": "node", ".rb": "ruby", ".java": "java", ".sh": "sh"}
COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cs", ".go", ".kt", ".rs", ".swift")


class Limits(NamedTuple):
    seconds: float  # of CPU time
    megabytes: int | None
    output_bytes: int
    is_called_off: Callable[[], bool]


class Run(NamedTuple):
    ending: int
    code: int = 0  # the exit code, or minus the signal
    output: bytes = b""
    errors: bytes = b""  # the end of standard error
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0
    has_read: bool = True  # if not, it may still have opened /dev/stdin for itself


def check_command(command: Sequence[str]) -> None:
    """Refuse what cannot be started, with a hint."""
    name = command[0]
    suffix = os.path.splitext(name)[1].lower()
    found = shutil.which(name)
    is_source = suffix in INTERPRETERS or suffix in COMPILED
    if is_source and os.path.isfile(found or name):
        with open(found or name, "rb") as file:
            if found and os.name != "nt" and file.read(2) == b"#!":
                return
        if suffix in COMPILED:
            raise InputError("this is a source file: compile it, and give the program after --", file=name)
        raise InputError(f"this is a source file: write -- {INTERPRETERS[suffix]} {name}", file=name)
    if found:
        return
    if os.path.isfile(name):
        has_a_folder = bool(os.path.dirname(name))
        hint = "make it executable, or put its interpreter first" if has_a_folder else f"write ./{name}"
        raise InputError(f"this cannot be run as it is: {hint}", file=name)
    hint = ": no shell reads COMMAND, so leave out the quotes round the whole of it" if " " in name else ""
    raise InputError(f"No such file or program{hint}", file=name)


def with_large_stack(command: Sequence[str], megabytes: int) -> list[str]:
    """The command, with that much stack, as on a judge. On Windows, only its linker can decide that."""
    kilobytes = _stack_that_is_allowed(megabytes)
    return [*_setting_the_stack(kilobytes), *command] if kilobytes else list(command)


def _setting_the_stack(kilobytes: int) -> list[str]:
    """On macOS, Python cannot raise its own limit, but a shell can. The command's words stay arguments."""
    return ["/bin/sh", "-c", 'ulimit -S -s "$1" && shift && exec "$@"', "sh", str(kilobytes)]


@functools.cache
def _stack_that_is_allowed(megabytes: int) -> int | None:
    """In kilobytes, or None to leave it alone. Each thread reserves as much, so memory bounds it too."""
    if sys.platform == "win32":
        return None
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    bounds = megabytes * MEGABYTE, hard, psutil.virtual_memory().total // 4, address_space // 64
    wanted = min(bound for bound in bounds if bound > 0)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return None
    try:
        subprocess.run(
            [*_setting_the_stack(wanted // 1024), "/bin/sh", "-c", ":"], check=True, capture_output=True
        )
    except (OSError, subprocess.CalledProcessError):
        progress.insist()
        progress.announce(
            f"the stack cannot be raised to {wanted >> 20} MB here, so deep recursion may crash"
        )
        return None
    return wanted // 1024


def crash_in_words(code: int) -> str:
    if code > 0:
        return f"exit code {code if code < 2**16 else hex(code)}"  # Windows gives its faults large codes
    name = signal.Signals(-code).name if -code in set(signal.Signals) else "a real-time signal"
    return f"killed by {name} (signal {-code})"


def run(command: Sequence[str], given: IO[bytes], limits: Limits) -> Run:
    """`given` is the file for its standard input. The program moves the position that we share with it."""
    os.lseek(given.fileno(), 0, os.SEEK_SET)
    finished = _run(command, given, limits)
    return finished._replace(has_read=os.lseek(given.fileno(), 0, os.SEEK_CUR) > 0)


def reads_input(command: Sequence[str], text: bytes, limits: Limits) -> bool:
    """Whether the program takes anything from a pipe. A pipe shows that, however the input is opened."""
    theirs, ours = os.pipe()
    with open(theirs, "rb") as given:
        size = os.write(ours, text[:FITS_ANY_PIPE])
        os.close(ours)
        _run(command, given, limits)
        return len(given.read()) < size


def _run(command: Sequence[str], given: IO[bytes], limits: Limits) -> Run:
    tree = ProcessTree(command, given)
    output = bytearray()
    errors = bytearray()
    readers = [
        threading.Thread(target=_read, args=(tree.process.stdout, output, limits.output_bytes), daemon=True),
        threading.Thread(target=_read, args=(tree.process.stderr, errors, None), daemon=True),
    ]
    try:
        for reader in readers:
            reader.start()
        ending = _watch(tree, output, readers[0], limits)
        seconds = tree.age()
    finally:
        tree.end()
    code = tree.process.returncode
    megabytes = tree.peak_bytes / MEGABYTE
    for reader in readers:
        reader.join(DRAIN_SECONDS)  # a child that got away may hold the pipes open for ever
    ending = _breach(tree, output, limits) or ending
    return Run(ending, code, bytes(output), bytes(errors), seconds, tree.cpu_seconds, megabytes)


def _read(pipe: IO[bytes], kept: bytearray, most: int | None) -> None:
    """With no `most`, it reads everything and keeps the end."""
    with pipe:
        while chunk := pipe.read(2**16):
            kept += chunk
            if most is None:
                del kept[:-KEPT_ERRORS]
            elif len(kept) > most:
                break


def _watch(tree: ProcessTree, output: bytearray, reader: threading.Thread, limits: Limits) -> int:
    last_worked = time.monotonic()
    cpu_seconds = 0.0
    last_open = 0.0
    while True:
        age = tree.age()
        if reader.is_alive() or age > last_open + LONGEST_POLL * 2:
            tree.measure(age)
        if tree.has_exited():
            return EXITED
        if breach := _breach(tree, output, limits):
            return breach
        now = time.monotonic()
        if tree.cpu_seconds > cpu_seconds:
            last_worked = now
            cpu_seconds = tree.cpu_seconds
        is_idle = now - last_worked > IDLE_SECONDS
        allowed = limits.seconds if is_idle else limits.seconds * WALL_CLOCK_CAP
        if age > max(allowed, IDLE_SECONDS):
            return STALLED
        if limits.is_called_off():
            return CALLED_OFF
        # The program's output closes when it exits, and that ends this wait. So its time is exact to 1 ms.
        if reader.is_alive():
            reader.join(_poll_seconds(age, SHORTEST_POLL))
            last_open = tree.age()
        else:
            time.sleep(_poll_seconds(age - last_open, SHORTEST_POLL / 10))


def _poll_seconds(waited: float, shortest: float) -> float:
    """The longer a program has run, the less often it is looked at."""
    return min(max(waited / 8, shortest), LONGEST_POLL)


def _breach(tree: ProcessTree, output: bytearray, limits: Limits) -> int | None:
    if len(output) > limits.output_bytes:
        return FLOODED
    if limits.megabytes and tree.peak_bytes > limits.megabytes * MEGABYTE:
        return TOO_LARGE
    return TIMED_OUT if tree.cpu_seconds > limits.seconds else None
