"""The textbook search in C (textbook.c), as a baseline."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

_folder = tempfile.TemporaryDirectory()


@functools.cache
def program():
    """The compiled baseline, or None where there is no compiler."""
    compiler = shutil.which("cc")
    if compiler is None:
        return None
    built = Path(_folder.name, "textbook")
    subprocess.run(
        [compiler, "-O3", "-march=native", "-o", built, Path(__file__).with_name("textbook.c")], check=True
    )
    return built


def can_run(workload):
    """It answers one start."""
    return program() is not None and not workload.every_start


def prepare(puzzles, limit):
    """A function that runs the baseline, and returns its seconds of search alone and its answers."""
    path = Path(_folder.name, "puzzles.txt")
    path.write_text(puzzles.to_text())

    def run():
        done = subprocess.run([program(), path, str(limit)], capture_output=True, check=True)
        return float(done.stderr), np.array(done.stdout.split(), np.int32)

    return run
