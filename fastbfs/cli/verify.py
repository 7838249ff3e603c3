"""Check the kernels' answers and moves against the plain-Python reference.

Stored answers are checked too: those in a data set, and files such as 1.out, 1.ans or output1.txt.
The first puzzle on which there is a difference is printed, and the exit code is 1.

examples:
  fastbfs verify --random 10000
  fastbfs verify cases --problem 15644
  fastbfs verify boards.in        (with your own answers in boards.out)
  fastbfs verify boards.txt --answers mine.txt --no-reference
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.cores import thread_count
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
    arguments.add_rules(parser, "the rules, and the format of the answers")
    add(
        "--answers",
        metavar="FILE",
        help="the answers to one PATH, as solve would print them; - is standard input",
    )
    add(
        "--no-reference",
        action="store_true",
        help="check stored answers against the kernels alone: far quicker",
    )
    arguments.add_threads(parser)
    add("--random", type=arguments.at_least(1), metavar="N", help="N puzzles of varied sizes and densities")
    arguments.add_seed(parser)
    arguments.add_scheduler(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.verify.audit import Audit, Options
    from fastbfs.tools.verify.stored_answers import Disagreement

    if args.seed is not None and not args.random:
        raise InputError("--seed needs --random")
    if args.random and args.no_reference:
        raise InputError(
            "--random checks the kernels against the reference, which contradicts --no-reference"
        )
    paths = arguments.expanded(args.paths) or ([] if args.random else [None])
    if args.answers is not None and (len(paths) != 1 or (paths[0], args.answers) == (None, "-")):
        raise InputError("--answers needs exactly one PATH, and only one of the two can be standard input")
    options = Options(args.problem, args.limit, thread_count(args.threads), not args.no_reference)
    try:
        with connected(args.scheduler) as executor, Audit(options, executor) as audit:
            for path in paths:
                if args.answers is None:
                    audit.path(path)
                else:
                    audit.file(path, [arguments.source(args.answers)])
            if args.random:
                audit.random(args.random, arguments.seed_of(args))
    except Disagreement as difference:
        arguments.report(f"mismatch: {difference}{difference.summary}")
        return arguments.MISMATCH
    if args.no_reference and not audit.stored_count:
        raise InputError("there are no stored answers, so --no-reference leaves nothing to check")
    counts = f"puzzles: {audit.count}; stored answers right: {audit.stored_count}"
    if audit.stored_count < audit.count:
        counts += f"; with no stored answer: {audit.count - audit.stored_count}"
    passed_over = "".join(f"passed over: {path}\n" for path in audit.passed_over)
    checked = (
        "the answers agree with the kernels, and the reference was not run"
        if args.no_reference
        else "the kernels agree with the reference"
    )
    arguments.report(f"ok: {checked}; {counts}\n{passed_over}")
    return 0
