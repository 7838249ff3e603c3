"""The solvers in a race, besides our kernels: the textbook search in C, and anybody's program or function."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from fastbfs.checking.judge.functions import Function
from fastbfs.checking.judge.process import check_command
from fastbfs.core.checks import BY_SIZE, limit_in_words
from fastbfs.core.errors import FastbfsError, InputError

# The roles in a race: our kernels, a whole `fastbfs solve`, the textbook C, and a user's solver.
KERNELS = "fastbfs"
SOLVE = "fastbfs as a process"
TEXTBOOK = "c"
PROGRAM = "program"
GPU = "gpu"  # timed as our kernels are, with the copying and the CPU's checks
OUR_NAMES = KERNELS, SOLVE, "textbook C", "fastbfs, 1 thread", ""
COMPILERS = ("cc", "gcc", "clang")

Solver = Callable[..., Any] | str


class Rival(NamedTuple):
    role: str
    name: str
    command: Sequence[str] = ()
    function: Function | None = None  # in place of a command

    @property
    def is_users_program(self) -> bool:
        return self.role == PROGRAM and self.function is None


def rivals_named(
    solvers: Iterable[tuple[str, Solver]], batch: bool = False, arrays: bool = False
) -> list[Rival]:
    found = list(dict.fromkeys(_rival(name, solver, batch, arrays) for name, solver in solvers))
    taken = [*OUR_NAMES, *(rival.name.strip() for rival in found)]
    for name in taken:
        if taken.count(name) > 1:
            raise InputError(f"each solver needs a name of its own, and {name!r} is none")
    return found


def _rival(name: str, solver: Solver, batch: bool, arrays: bool) -> Rival:
    if not isinstance(solver, str):
        return Rival(PROGRAM, name, function=Function(solver, batch, arrays))
    if solver == TEXTBOOK:
        textbook_program()  # so that a missing compiler wastes no time
        return Rival(TEXTBOOK, name)
    try:  # Windows has backslashes in its paths, so there they escape nothing
        words = shlex.split(solver.replace("\\", "\\\\") if os.name == "nt" else solver)
    except ValueError as error:
        raise InputError(f"--against {solver!r} is not a command: {error}") from None
    check_command(words or [""])
    return Rival(PROGRAM, name, tuple(words))


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fastbfs-")


@functools.cache
def textbook_program() -> str:
    if (compiler := next(filter(None, map(shutil.which, COMPILERS)), None)) is None:
        names = ", ".join(COMPILERS)
        raise FastbfsError(f"racing the textbook C needs a C compiler, and none of {names} is here")
    program = str(Path(_folder().name, "textbook.exe"))
    with resources.as_file(resources.files(__package__) / "textbook.c") as source:
        for tuning in ("-march=native", "-mcpu=native"):  # compilers for ARM know only the second
            command = [compiler, "-O3", tuning, "-o", program, str(source)]
            built = subprocess.run(command, capture_output=True, text=True)
            if not built.returncode:
                return program
    cause = built.stderr.strip().partition("\n")[0]
    raise FastbfsError(f"{compiler} cannot build the textbook C: {cause}")


def textbook_command(limit: int) -> list[str]:
    return [textbook_program(), "-", str(limit)]


def solve_command(limit: int) -> list[str]:
    flags = [] if limit == BY_SIZE else ["--limit", limit_in_words(limit)]
    return [sys.executable, "-m", "fastbfs", "solve", "--engine", "native", "--threads", "1", *flags]
