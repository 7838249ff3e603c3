"""Judge an output, with testlib's argument order and exit codes: 0 accepted, 1 wrong answer, 2 unreadable
output, 3 any other failure. Given INPUT alone, or nothing, check it strictly against the judge's format and
limits.

examples:
  fastbfs check --problem 13460 case.in
  fastbfs check --problem 15644 case.in mine.txt case.out
  oj test -c ./a.out --judge-command 'fastbfs check --problem 15644'
"""

from __future__ import annotations

import contextlib
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import FastbfsError
from fastbfs.core.files import output
from fastbfs.tools.judge.testlib import check, report_of, validate
from fastbfs.tools.judge.verdict import Unreadable, WrongAnswer

ACCEPTED, WRONG, UNREADABLE, FAILED = range(4)
PREFIXES = ("", "wrong answer: ", "wrong output format: ", "FAIL: ")
OUTCOMES = ("accepted", "wrong-answer", "presentation-error", "fail")


def configure(parser: arguments.Parser) -> None:
    arguments.add_problem(parser, "the judge problem", required=True)
    parser.add_argument(
        "input",
        nargs="?",
        type=arguments.source,
        metavar="INPUT",
        help="one puzzle (default: standard input)",
    )
    parser.add_argument("output", nargs="?", metavar="OUTPUT", help="what the program printed")
    parser.add_argument("answer", nargs="?", metavar="ANSWER", help="the jury's answer, which is checked too")
    parser.add_argument("report", nargs="?", metavar="REPORT", help="a file for the verdict")
    parser.add_argument("-appes", "-APPES", action="store_true", help="write REPORT as XML")
    for flag in (
        "--testset",
        "--group",
        "--testOverviewLogFileName",
        "--testMarkupFileName",
        "--testCase",
        "--testCaseFileName",
    ):
        parser.add_argument(flag, metavar="NAME", help="passed by judging systems, and ignored")


def run(args: Namespace) -> int:
    try:
        if args.output is None:
            validate(args.problem, args.input)
        else:
            check(args.problem, args.input, args.output, args.answer)
        code, message = ACCEPTED, "ok"
    except WrongAnswer as fault:
        code, message = UNREADABLE if isinstance(fault, Unreadable) else WRONG, str(fault)
    except (FastbfsError, OSError) as error:
        code, message = FAILED, str(error)
    arguments.complain(PREFIXES[code] + message)
    if args.report is not None:
        with contextlib.suppress(BrokenPipeError), output(args.report) as out:
            out.write(report_of(OUTCOMES[code], message, args.appes))
    return code
