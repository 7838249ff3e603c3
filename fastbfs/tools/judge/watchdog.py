"""Ending the judged programs if this process is killed outright, and so cannot do it itself. For Unix."""

import contextlib
import functools
import subprocess
import sys

# It is told of each process group that begins (N) or ends (-N). Its input closes when this process ends.
PROGRAM = """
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
def start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", PROGRAM],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def tell(group: int) -> None:
    with contextlib.suppress(OSError):
        if pipe := start().stdin:
            pipe.write(b"%d\n" % group)
