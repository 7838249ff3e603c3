"""A program with all that it starts: measuring them, and ending them."""

import contextlib
import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import IO

import psutil

CREATE_SUSPENDED = 4
ONLY_CHILD_SECONDS = 0.02  # looking for children takes longer than most programs run


def startable(command: Sequence[str]) -> list[str]:
    """Given a bare name, Windows looks only for an .exe, and would miss a shim such as python.bat."""
    found = shutil.which(command[0]) if os.name == "nt" else None
    return [found or command[0], *command[1:]]


class ProcessTree:
    """On Unix it is a process group, and on Windows a job object."""

    def __init__(self, command: Sequence[str], given: IO[bytes] | int) -> None:
        self.cpu_seconds = 0.0
        self.peak_bytes = 0
        self._seconds_by_process: dict[int, float] = {}
        self._knows_cpu_time = True
        self._members: set[psutil.Process] = set()
        pipe = subprocess.PIPE
        flags = CREATE_SUSPENDED if sys.platform == "win32" else 0
        if sys.platform != "win32":
            _watchdog()
        self._began = time.perf_counter()
        self.process = subprocess.Popen(
            startable(command),
            bufsize=0,
            stdin=given,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            creationflags=flags,
        )
        if sys.platform != "win32":
            _tell_watchdog(self.process.pid)
        with contextlib.suppress(psutil.Error):
            self._members.add(psutil.Process(self.process.pid))
        if sys.platform == "win32":
            self._job = _job_with(self.process)
            suspended = psutil.Process(self.process.pid)
            self._knows_cpu_time = suspended.cpu_times().user == 0  # Wine reports our time for every process
            suspended.resume()

    def age(self) -> float:
        return time.perf_counter() - self._began

    def measure(self, age: float) -> None:
        """Take a sample. A process that begins and ends between two is missed."""
        for member in list(self._members):
            if member.pid == self.process.pid and age > ONLY_CHILD_SECONDS:
                with contextlib.suppress(psutil.Error):
                    self._members.update(member.children(recursive=True))
        together = 0
        for member in self._members:
            with contextlib.suppress(psutil.Error, OSError):
                times = member.cpu_times()
                memory = member.memory_info()
                self._seconds_by_process[member.pid] = times.user + times.system
                together += memory.rss
                own_peak = getattr(memory, "peak_wset", 0) or _peak_of(member.pid)
                self.peak_bytes = max(self.peak_bytes, together, own_peak)
        seconds = sum(self._seconds_by_process.values()) if self._knows_cpu_time else age
        self.cpu_seconds = max(self.cpu_seconds, seconds)

    def has_exited(self) -> bool:
        if sys.platform == "win32" or self.process.returncode is not None:
            return self.process.poll() is not None
        import resource

        finished, status, usage = os.wait4(self.process.pid, os.WNOHANG)
        if finished:
            self.process.returncode = os.waitstatus_to_exitcode(status)
            self.cpu_seconds = max(self.cpu_seconds, usage.ru_utime + usage.ru_stime)
            # A new process inherits its parent's peak, so only a higher one is its own.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 9 // 8:
                unit = 1 if sys.platform == "darwin" else 1024
                self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * unit)
        return bool(finished)

    def end(self) -> None:
        if sys.platform == "win32":
            _end_job(self._job)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            _tell_watchdog(-self.process.pid)
        for member in self._members:  # some may have left the group
            with contextlib.suppress(psutil.Error):
                member.kill()
        self.process.wait()


def _peak_of(pid: int) -> int:
    """The most memory that a process has used. Linux records that, but psutil does not report it."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
        if sys.platform == "linux" and (found := re.search(rb"VmHWM:\s*(\d+)", status.read())):
            return int(found[1]) * 1024
    return 0


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: its number, its size on 64 bits, and where its flags are.
    EXTENDED_LIMITS = 9
    EXTENDED_LIMITS_BYTES = 144
    LIMIT_FLAGS_OFFSET = 16
    KILL_ON_JOB_CLOSE = 0x2000

    _kernel32 = ctypes.WinDLL("kernel32")
    _kernel32.CreateJobObjectW.restype = HANDLE

    def _job_with(process: subprocess.Popen[bytes]) -> HANDLE:
        job = HANDLE(_kernel32.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * (EXTENDED_LIMITS_BYTES // 4))()
        limits[LIMIT_FLAGS_OFFSET // 4] = KILL_ON_JOB_CLOSE  # the system closes it however this process ends
        _kernel32.SetInformationJobObject(job, EXTENDED_LIMITS, limits, EXTENDED_LIMITS_BYTES)
        _kernel32.AssignProcessToJobObject(job, HANDLE(process._handle))
        return job

    def _end_job(job: HANDLE) -> None:
        _kernel32.TerminateJobObject(job, 1)
        _kernel32.CloseHandle(job)


# On Unix, a watchdog ends the judged programs if this process is killed and so cannot do it itself.
# It reads N when the process group N begins, and -N when it ends. Its input closes when this process ends.
WATCHDOG = """
import os, signal, sys
groups = set()
for group in map(int, sys.stdin):
    groups.add(group) if group > 0 else groups.discard(-group)
for group in groups:
    try:
        os.killpg(group, signal.SIGKILL)
    except OSError:
        pass
"""


@functools.cache
def _watchdog() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", WATCHDOG],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _tell_watchdog(group: int) -> None:
    with contextlib.suppress(OSError):
        if pipe := _watchdog().stdin:
            pipe.write(b"%d\n" % group)
