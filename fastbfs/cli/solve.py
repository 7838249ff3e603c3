"""Print an answer for each puzzle, in order: the least number of moves, or -1.

examples:
  fastbfs solve board.txt --path
  fastbfs solve --problem 13459 < board.txt
  fastbfs solve a.txt b.txt --limit none --format csv -o answers.csv
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import output, would_replace
from fastbfs.problems import DEFAULT_LIMIT, YES_NO
from fastbfs.tools.engines import ENGINES
from fastbfs.tools.solve.formats import FORMATS
from fastbfs.tools.solve.stream import Solver


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=arguments.source,
        metavar="FILE",
        help="text or a data set (default: standard input)",
    )
    rules = parser.add_mutually_exclusive_group()
    arguments.add_problem(rules, "answer as this judge problem does")
    rules.add_argument("--limit", type=arguments.limit, metavar="N|none", help="the most tilts (default: 10)")
    add("--path", action="store_true", help="print the moves too")
    add("--format", choices=FORMATS, default="text")
    add("--engine", choices=ENGINES, default="auto", help="auto leaves a very small input to the reference")
    arguments.add_threads(parser)
    add("--keep-going", action="store_true", help="give a bad puzzle an error record, go on, and exit 2")
    add("-o", "--output", metavar="FILE", help="replaced only when the run succeeds")


def run(args: Namespace) -> int:
    if args.path and args.problem and args.problem.output == YES_NO:
        raise InputError(f"--path contradicts --problem {args.problem.number}, which answers only 1 or 0")
    errors = 0

    def note(error: InputError) -> None:
        nonlocal errors
        errors += 1
        arguments.complain(error)

    replaces = would_replace(args.output)
    with output(args.output) as out:
        Solver(
            out,
            problem=args.problem,
            limit=args.problem.limit if args.problem else DEFAULT_LIMIT if args.limit is None else args.limit,
            moves=args.path,
            format_name=args.format,
            engine=args.engine,
            threads=args.threads,
            on_error=note if args.keep_going else None,
        ).solve_all(args.files or [None])
        if errors and replaces:
            raise InputError("not replaced, because some puzzles were bad", file=args.output)
    return arguments.FAILED if errors else 0
