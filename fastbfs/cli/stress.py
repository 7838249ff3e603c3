"""Look for an input that COMMAND gets wrong. Each run gets one puzzle on its standard input. A fixed core set
of hard cases comes first, and then more cases until time is up. If COMMAND fails, that input is made as small
as possible and printed, and the exit code is 1.

With --batch, COMMAND gets many puzzles in one run, and must answer each as `solve` does.

examples:
  fastbfs stress --problem 13460 -- python3 mine.py
  fastbfs stress --problem 27453 --seconds 120 -o found -- ./a.out
  fastbfs stress --problem 13460 --batch -n 1e7 -- ./many
"""

import contextlib
import math
import os
import shlex
import subprocess
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core import progress
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path

DEFAULT_SECONDS = 30


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    arguments.add_problem(add, "the judge problem that COMMAND solves", required=True)
    add("--seconds S", "how long to search after the core set (default: 30)", arguments.seconds)
    add("--batch", "COMMAND reads any number of puzzles")
    add("--count-first", "with --batch: COMMAND gets the number of puzzles on a first line")
    add("-n --count N", "with --batch: how many puzzles to try after the core set", arguments.at_least(0))
    arguments.add_seed(parser)
    add("--time-limit S", "CPU time for a case (default: 3 times the judge's, plus 2)", arguments.seconds)
    add("--memory-limit MB", "memory for a case (default: no limit)", arguments.at_least(1))
    add("-o --output DIR", "write counterexample.in and counterexample.out here")
    add("command COMMAND", "write it after --; it is run as it is, with no shell", nargs="+")


def run(args: Namespace) -> int:
    from fastbfs.checking.judge.process import check_command
    from fastbfs.checking.judge.trial import ProgramContestant
    from fastbfs.checking.stress.session import BATCH_COUNT, search

    if not args.batch and (args.count_first or args.count is not None):
        raise InputError("-n and --count-first need --batch")
    check_command(args.command)
    seed = arguments.seed_of(args)
    if args.output is not None:
        os.makedirs(local_path(args.output), exist_ok=True)
    progress.insist()
    rules = args.time_limit, args.memory_limit, args.batch, args.count_first
    seconds = args.seconds or (DEFAULT_SECONDS if args.count is None else math.inf)
    count = BATCH_COUNT if args.count is None else args.count
    with contextlib.closing(ProgramContestant(args.problem, args.command, *rules)) as own:
        failure, text = search(own, seed, seconds, count, args.output)
    arguments.report(f"{text}\nto repeat this run:\n{_command_line(args, seed)}\n" if failure else text)
    return arguments.MISMATCH if failure else 0


def _command_line(args: Namespace, seed: int) -> str:
    words = ["fastbfs", "stress", "--problem", str(args.problem.number), "--seed", str(seed)]
    for name in ("seconds", "batch", "count_first", "count", "time_limit", "memory_limit"):
        value = getattr(args, name)
        flag = "-n" if name == "count" else "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += [flag, str(value).removesuffix(".0")]
    words += ["--", *args.command]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
