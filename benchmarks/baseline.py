"""The textbook search in C (textbook.c), as a baseline."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from fastbfs import tilt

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


def can_run(workload, puzzles):
    """It keeps to the judges' sizes, and answers one start."""
    too_large = isinstance(puzzles, tilt.Boards) and max(puzzles[0].size) > 10
    return program() is not None and not workload.every_start and not too_large


def prepare(workload, puzzles):
    """A function that runs the baseline, and returns its seconds of search alone and its answers."""
    path = Path(_folder.name, workload.name)
    path.write_text(puzzles.to_text())

    def run():
        done = subprocess.run([program(), path, str(workload.limit)], capture_output=True, check=True)
        return float(done.stderr), np.array(done.stdout.split(), np.int32)

    return run
