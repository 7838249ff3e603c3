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
from fastbfs.model.plugin import Use

DEFAULT_SECONDS, DEFAULT_COUNT = 30, 4_000_000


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
    from fastbfs.tools.compile import compile_for
    from fastbfs.tools.judge.report import check_command

    if not args.batch and (args.count_first or args.count is not None):
        raise InputError("-n and --count-first need --batch")
    check_command(args.command)
    seed = arguments.seed_of(args)
    if args.output is not None:
        os.makedirs(local_path(args.output), exist_ok=True)
    progress.insist()
    compile_for([args.problem.kind], Use.JUDGE)
    if (found := _search(args, seed)) is None:
        return 0
    flags = ["--problem", args.problem.number, "--seed", seed]
    flags += ["--seconds", f"{args.seconds:g}"] if args.seconds else []
    flags += ["--batch"] * args.batch + ["--count-first"] * args.count_first
    flags += ["-n", args.count] if args.count is not None else []
    flags += ["--time-limit", f"{args.time_limit:g}"] if args.time_limit else []
    flags += ["--memory-limit", args.memory_limit] if args.memory_limit else []
    words = ["fastbfs", "stress", *map(str, flags), "--", *args.command]
    again = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    arguments.report(f"{found}\nto repeat this run:\n{again}\n")
    return arguments.MISMATCH


def _search(args: Namespace, seed: int) -> str | None:
    """Describe the failure, or report that there is none."""
    from fastbfs.tools.judge import batch_stress, report, shrink, stress, trial

    rules = args.time_limit, args.memory_limit, args.batch, args.count_first
    seconds = args.seconds or (DEFAULT_SECONDS if args.count is None else math.inf)
    core, count = stress.core_cases(args.problem), DEFAULT_COUNT if args.count is None else args.count
    with contextlib.closing(trial.Contestant(args.problem, args.command, *rules)) as contestant:
        job = contestant, core, seed, seconds
        search = batch_stress.BatchStress(*job, count) if args.batch else stress.Stress(*job)
        if (failure := search.search()) is None:
            arguments.report(search.summary())
            return None
        if isinstance(search, stress.Stress) and (hint := search.hint(failure)):
            return report.describe_misuse(contestant, failure, hint, args.output)
        return report.describe(contestant, *shrink.shrink(contestant, failure, seed), core, args.output)
