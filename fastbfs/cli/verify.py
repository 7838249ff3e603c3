"""Check the kernels' answers and moves against the plain-Python reference.

Where NAME.out lies beside NAME.in, its answers are checked too, as are those stored in a data set.
The first puzzle on which there is a difference is printed, and the exit code is 1.

examples:
  fastbfs verify --random 10000
  fastbfs verify cases --problem 15644
  fastbfs verify boards.in        (with your own answers in boards.out)
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=arguments.source,
        metavar="PATH",
        help="a file, a folder of NAME.in, or a data set",
    )
    arguments.add_problem(parser, "the rules, and the format of NAME.out")
    add("--random", type=arguments.at_least(1), metavar="N", help="N puzzles of varied sizes and densities")
    arguments.add_seed(parser)


def run(args: Namespace) -> int:
    from fastbfs.tools.verify.audit import Audit, Disagreement

    if args.seed is not None and not args.random:
        raise InputError("--seed needs --random")
    try:
        with Audit(args.problem) as audit:
            for path in args.paths or ([] if args.random else [None]):
                audit.path(path)
            if args.random:
                audit.random(args.random, arguments.seed_of(args))
    except Disagreement as difference:
        arguments.report(f"mismatch: {difference}")
        return arguments.MISMATCH
    stored = f"; stored answers right: {audit.stored_count}" if audit.stored_count else ""
    arguments.report(f"ok: the kernels agree with the reference; puzzles: {audit.count}{stored}\n")
    return 0
