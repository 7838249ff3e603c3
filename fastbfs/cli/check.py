"""Judge an output, with testlib's argument order and exit codes: 0 accepted, 1 wrong answer, 2 unreadable
output, 3 any other failure. Given INPUT alone, check it strictly against the judge's format and limits.

examples:
  fastbfs check --problem 13460 case.in
  fastbfs check --problem 15644 case.in mine.txt case.out
  oj test -c ./a.out --judge-command 'fastbfs check --problem 15644'
"""

from __future__ import annotations

import os
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import FastbfsError
from fastbfs.core.files import output
from fastbfs.tools.judge.testlib import check, validate
from fastbfs.tools.judge.verdict import Unreadable, WrongAnswer

ACCEPTED, WRONG, UNREADABLE, FAILED = range(4)


def configure(parser: arguments.Parser) -> None:
    arguments.add_problem(parser, "the judge problem", required=True)
    parser.add_argument("input", type=arguments.source, metavar="INPUT", help="one puzzle")
    parser.add_argument("output", nargs="?", metavar="OUTPUT", help="what the program printed")
    parser.add_argument("answer", nargs="?", metavar="ANSWER", help="the jury's answer, which is checked too")
    parser.add_argument("report", nargs="?", metavar="REPORT", help="a file for the verdict")


def run(args: Namespace) -> int:
    try:
        if args.output is None:
            validate(args.problem, args.input)
        else:
            check(args.problem, args.input, args.output, args.answer)
        code, verdict = ACCEPTED, "ok"
    except Unreadable as fault:
        code, verdict = UNREADABLE, f"wrong output format: {fault}"
    except WrongAnswer as fault:
        code, verdict = WRONG, f"wrong answer: {fault}"
    except (FastbfsError, OSError) as error:
        code, verdict = FAILED, f"FAIL: {error}"
    arguments.complain(verdict)
    if args.report is not None:
        with output(args.report) as out:
            out.write(os.fsencode(verdict + "\n"))
    return code
