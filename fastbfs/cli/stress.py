"""Run COMMAND on adversarial cases, one puzzle on its standard input each time: first a fixed core set, and
then more until time is up. A failure is shrunk and printed, and the exit code is 1.

examples:
  fastbfs stress --problem 13460 -- python3 mine.py
  fastbfs stress --problem 27453 --seconds 120 -o found -- ./a.out
"""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core import progress
from fastbfs.core.files import local_path

DEFAULT_SECONDS = 30


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    arguments.add_problem(parser, "the judge problem that COMMAND solves", required=True)
    add(
        "--seconds",
        type=arguments.seconds,
        default=DEFAULT_SECONDS,
        metavar="S",
        help="of search after the core set (default: 30)",
    )
    arguments.add_seed(parser)
    add(
        "--time-limit",
        type=arguments.seconds,
        metavar="S",
        help="of CPU time for a case (default: 3 times the judge's, plus 2)",
    )
    add("--memory-limit", type=arguments.at_least(1), metavar="MB", help="for a case (default: none)")
    add("-o", "--output", metavar="DIR", help="write counterexample.in and counterexample.out here")
    add("command", nargs="+", metavar="COMMAND", help="after --; it is run as it is, with no shell")


def run(args: Namespace) -> int:
    from fastbfs.tools.compile import compile_ahead
    from fastbfs.tools.judge import report
    from fastbfs.tools.judge.stress import Stress

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the programs are ended too
    report.check_command(args.command)
    seed = arguments.seed_of(args)
    if args.output is not None:
        os.makedirs(local_path(args.output), exist_ok=True)
    progress.insist()
    compile_ahead(args.problem.kind.KERNELS.for_the_judge())
    with Stress(args.problem, args.command, args.time_limit, args.memory_limit, seed) as stress:
        failure = stress.search(args.seconds)
        if failure is None:
            arguments.report(report.summary(args.problem, stress))
            return 0
        if stress.ignores_input(failure):
            found = report.describe_misuse(failure, report.NEVER_READ)
        elif stress.fails_on_everything(failure):
            found = report.describe_misuse(failure, report.ALWAYS_FAILS)
        else:
            found = report.describe(args.problem, *stress.shrink(failure), args.output)
    flags = ["--problem", args.problem.number, "--seed", seed, "--seconds", f"{args.seconds:g}"]
    flags += ["--time-limit", f"{args.time_limit:g}"] if args.time_limit else []
    flags += ["--memory-limit", args.memory_limit] if args.memory_limit else []
    words = ["fastbfs", "stress", *map(str, flags), "--", *args.command]
    again = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    arguments.report(f"{found}\nto repeat this run:\n{again}\n")
    return arguments.MISMATCH
