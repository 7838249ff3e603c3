"""Finding the command, and turning any failure into an exit code and at most one line of text.

A command is a module with `configure(parser)` and `run(args) -> exit code`. Its docstring is its help.
One that searches batches also has `expected_puzzles(args)`, for first_run.py.
"""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import fastbfs
from fastbfs.cli.arguments import FAILED, Parser, complain
from fastbfs.cli.first_run import WithHelpers
from fastbfs.core import progress
from fastbfs.core.errors import FastbfsError
from fastbfs.core.lazy import load
from fastbfs.core.signals import INTERRUPTED, Listener, is_interrupt
from fastbfs.jit import first_run

COMMANDS = {
    "solve": "answer each puzzle in files or standard input",
    "generate": "make puzzles: random, with a chosen answer, or as a test set",
    "tally": "generate and solve puzzles, and count the answers",
    "verify": "check the kernels, or your own answers, against the reference",
    "score": "judge proposed moves or a model's replies in a JSON, CSV or Parquet table",
    "bench": "time the kernels, and race C or your own solver",
    "show": "draw a solution, in the terminal or as a picture",
    "stress": "find and shrink an input that your program gets wrong",
    "check": "check one test case, or judge a program's output for it",
    "hardest": "search for the tilt board that needs the most tilts",
    "census": "solve every tilt board of one size",
    "dataset": "write solved puzzles as Parquet, on one machine or many",
    "compile": "compile every kernel now, for an image or a cluster's workers",
}
EXAMPLES = """examples:
  fastbfs solve board.txt --path
  fastbfs generate tilt -n 1000000 --seed 1 | fastbfs solve
  fastbfs stress --problem 13460 -- python3 mine.py
  fastbfs solve --help"""


def run() -> NoReturn:
    """The entry point of the process."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core, for nothing
    os.environ.pop("MPLBACKEND", None)  # a notebook passes its own on, and matplotlib may not find that here
    if sys.stdout is None and os.name != "nt":
        # Standard output is closed. Fill its descriptor, or the next file to be opened would get that.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
    listener = Listener()
    try:
        code = main(sys.argv[1:], listener)
    finally:
        listener.finish()
    gc.freeze()  # or Python would look through every object once more, on its way out
    sys.exit(code)


def main(words: Sequence[str], listener: Listener | None = None) -> int:
    failed = FAILED
    try:
        name = words[0] if words and words[0] in COMMANDS else _choose(words)
        command = load(f"fastbfs.cli.{name}")
        failed = getattr(command, "FAILED", FAILED)
        description, _, examples = (command.__doc__ or "").partition("\n\nexamples:")
        parser = Parser(f"fastbfs {name}", description, "examples:" + examples, failed)
        command.configure(parser)
        progress.enable()
        args = parser.read(words[1:])
        expected = command.expected_puzzles(args) if hasattr(command, "expected_puzzles") else 0
        with WithHelpers(expected) as plan, first_run.following(plan):
            return command.run(args)
    except SystemExit as leaving:  # from argparse
        return int(leaving.code or 0)
    except BrokenPipeError:
        return 0
    except BaseException as error:
        if is_interrupt(error) or (listener and listener.heard):  # a library may have replaced the error
            return INTERRUPTED
        message = _explain(error)
        is_a_bug = message is None
        # A traceback exits with 1, which a judging system would take from `check` as a wrong answer.
        has_its_own_code = failed != FAILED and isinstance(error, Exception)
        if is_a_bug and not has_its_own_code:
            raise
        complain(message or repr(error))
        return failed


def _choose(words: Sequence[str]) -> str:
    """The first word is no command. So print the help, the version or the error, and raise SystemExit."""
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    description = f"Solve two grid puzzles exactly, by the million.\n\ncommands:\n{listing}"
    parser = Parser("fastbfs", description, EXAMPLES)
    parser.add_argument("--version", action="version", version=f"fastbfs {fastbfs.__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the commands above")
    return parser.parse_args(words[:1]).command


def _explain(error: BaseException) -> str | None:
    """One line for a failure that is not a bug."""
    if isinstance(error, FastbfsError):
        return str(error)
    if isinstance(error, ImportError) and not (error.name or "").startswith("fastbfs"):
        return f"cannot load a library: {str(error).strip().splitlines()[-1]}"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        return "the system has no thread or memory to spare: try --threads 1"
    if isinstance(error, OSError):
        cause = error.strerror or str(error).partition("\n")[0]
        return f"{error.filename}: {cause}" if error.filename is not None else cause
    return None
