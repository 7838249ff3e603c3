"""Run COMMAND on adversarial cases, one puzzle on its standard input each time, until it fails or time is up.
A failure is shrunk and printed, and the exit code is 1.

examples:
  fastbfs stress --problem 13460 -- python3 mine.py
  fastbfs stress --problem 27453 --seconds 120 -o found -- ./a.out
"""

from __future__ import annotations

import os
import shlex
import signal
from argparse import Namespace

from fastbfs.cli import arguments

DEFAULT_SECONDS = 30


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    arguments.add_problem(parser, "the judge problem that COMMAND solves", required=True)
    add(
        "--seconds",
        type=arguments.seconds,
        default=DEFAULT_SECONDS,
        metavar="S",
        help="of search (default: 30)",
    )
    arguments.add_seed(parser)
    add(
        "--time-limit",
        type=arguments.seconds,
        metavar="S",
        help="a case (default: 3 times the judge's, plus 2)",
    )
    add("-o", "--output", metavar="DIR", help="write counterexample.in and counterexample.out here")
    add("command", nargs="+", metavar="COMMAND", help="after --; it is run as it is, with no shell")


def run(args: Namespace) -> int:
    from fastbfs.tools.judge.stress import Stress, describe, save

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the programs are ended too
    seed = arguments.seed_of(args)
    if args.output is not None:
        os.makedirs(args.output, exist_ok=True)
    with Stress(args.problem, args.command, args.time_limit, seed) as stress:
        failure = stress.search(args.seconds)
        if failure is None:
            arguments.report(stress.summary())
            return 0
        failure, minimal = stress.shrink(failure)
    flags = ["--problem", args.problem.number, "--seed", seed, "--seconds", f"{args.seconds:g}"]
    flags += ["--time-limit", f"{args.time_limit:g}"] if args.time_limit else []
    again = shlex.join(["fastbfs", "stress", *map(str, flags), "--", *args.command])
    arguments.report(f"{describe(args.problem, failure, minimal)}\nto repeat this run:\n{again}\n")
    if args.output is not None:
        save(args.problem, failure, args.output)
    return arguments.MISMATCH
