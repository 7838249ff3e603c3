"""Check the kernels' answers and moves against the plain-Python reference.

Stored answers are checked too: those in a data set, and files such as 1.out, 1.ans or output1.txt.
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
        help="a file, a folder of test cases, or a data set",
    )
    arguments.add_problem(parser, "the rules, and the format of NAME.out")
    add("--random", type=arguments.at_least(1), metavar="N", help="N puzzles of varied sizes and densities")
    arguments.add_seed(parser)
    arguments.add_scheduler(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.verify.audit import Audit
    from fastbfs.tools.verify.stored_answers import Disagreement

    if args.seed is not None and not args.random:
        raise InputError("--seed needs --random")
    try:
        with connected(args.scheduler) as executor, Audit(args.problem, executor) as audit:
            for path in arguments.expanded(args.paths) or ([] if args.random else [None]):
                audit.path(path)
            if args.random:
                audit.random(args.random, arguments.seed_of(args))
    except Disagreement as difference:
        arguments.report(f"mismatch: {difference}")
        return arguments.MISMATCH
    counts = f"puzzles: {audit.count}; stored answers right: {audit.stored_count}"
    if audit.stored_count < audit.count:
        counts += f"; with no stored answer: {audit.count - audit.stored_count}"
    passed_over = "".join(f"passed over: {path}\n" for path in audit.passed_over)
    arguments.report(f"ok: the kernels agree with the reference; {counts}\n{passed_over}")
    return 0
