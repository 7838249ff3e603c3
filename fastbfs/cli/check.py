"""Judge what a program printed for one puzzle. With no OUTPUT, check that INPUT keeps exactly to the judge's
format and limits.

The arguments and exit codes are those of the testlib library: 0 accepted, 1 wrong answer, 2 unreadable
output, 3 any other failure.

examples:
  fastbfs check --problem 13460 case.in
  fastbfs check --problem 15644 case.in mine.txt case.out
  oj test -c ./a.out --judge-command 'fastbfs check --problem 15644'
"""

import contextlib
from argparse import Namespace

from fastbfs.checking.judge.testlib import check, report_of, validate
from fastbfs.checking.judge.verdict import Unreadable, WrongAnswer
from fastbfs.cli import arguments
from fastbfs.core.errors import FastbfsError
from fastbfs.core.files import output

ACCEPTED, WRONG, UNREADABLE, FAILED = range(4)
PREFIXES = ("", "wrong answer: ", "wrong output format: ", "FAIL: ")
IGNORED = "testset group testOverviewLogFileName testMarkupFileName testCase testCaseFileName"
OUTCOMES = ("accepted", "wrong-answer", "presentation-error", "fail")


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    arguments.add_problem(add, "the judge problem", required=True)
    add("input INPUT", "one puzzle (default: standard input)", arguments.source, nargs="?")
    add("output OUTPUT", "what the program printed", nargs="?")
    add("answer ANSWER", "the jury's answer, which is checked too", nargs="?")
    add("report REPORT", "a file for the verdict", nargs="?")
    add("-appes -APPES", "write REPORT as XML")
    for flag in IGNORED.split():
        add(f"--{flag} NAME", "ignored: some judging systems pass it")


def run(args: Namespace) -> int:
    try:
        if args.output is None:
            validate(args.problem, args.input)
        else:
            check(args.problem, args.input, args.output, args.answer)
        code, message = ACCEPTED, "ok"
    except WrongAnswer as fault:
        code = UNREADABLE if isinstance(fault, Unreadable) else WRONG
        message = str(fault)
    except (FastbfsError, OSError) as error:
        code = FAILED
        message = str(error)
    arguments.complain(PREFIXES[code] + message)
    if args.report is not None:
        with contextlib.suppress(BrokenPipeError), output(args.report) as out:
            out.write(report_of(OUTCOMES[code], message, args.appes))
    return code
