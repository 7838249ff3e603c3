"""Real Dask processes on loopback."""

import contextlib
import json
import subprocess
import sys

from support import started, wait_until


@contextlib.contextmanager
def dask(*words, **options):
    command = [sys.executable, "-m", "dask", *map(str, words), "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    with started(command, 900, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(address, folder, **options):
    return dask(
        "worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", folder, cwd=folder, **options
    )


@contextlib.contextmanager
def running_cluster(tmp_path):
    file = tmp_path / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield process, json.loads(file.read_text())["address"]
