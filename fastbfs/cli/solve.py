"""Print an answer for each puzzle, in order: the least number of moves, or -1.

examples:
  fastbfs solve board.txt --path
  fastbfs solve --problem 13459 < board.txt
  fastbfs solve a.txt b.txt --limit none --format csv -o answers.csv
"""

import contextlib
import os
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import output, would_replace
from fastbfs.problems import YES_NO
from fastbfs.solving.engines import ENGINES
from fastbfs.solving.printing import FORMATS
from fastbfs.solving.stream import SolveSettings, StreamSolver

USUAL_PUZZLE_BYTES = 128


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("files FILE", "text or a data set (default: standard input)", arguments.source, nargs="*")
    arguments.add_rules(parser, "answer as this judge problem does")
    add("--path", "print the moves too")
    add("--format", choices=FORMATS, default="text")
    add("--engine", "auto uses the reference for a very small input", choices=ENGINES, default="auto")
    arguments.add_threads(parser)
    add("--strict", "take only judge text, and skip nothing")
    add("--keep-going", "give a bad puzzle an error record, go on, and exit 2")
    add("-o --output FILE", "write here; the file is replaced only if the run succeeds")


def expected_puzzles(args: Namespace) -> float:
    """A pipe has no size, so it counts as one puzzle."""
    files = [path for path in arguments.expanded(args.files) if path and os.path.isfile(path)]
    return max(sum(map(os.path.getsize, files)) / USUAL_PUZZLE_BYTES, 1)


def run(args: Namespace) -> int:
    if args.path and args.problem and args.problem.output == YES_NO:
        raise InputError(f"--path contradicts --problem {args.problem.number}, which answers only 1 or 0")
    rules = args.problem, arguments.limit_of(args), args.path
    settings = SolveSettings(*rules, args.format, args.engine, args.threads, args.strict, args.keep_going)
    replaces = would_replace(args.output)
    solver = None
    # A closed pipe is no failure, but a bad puzzle before it still is.
    with contextlib.suppress(BrokenPipeError), output(args.output) as out:
        solver = StreamSolver(out, settings, arguments.complain)
        solver.solve_all(arguments.expanded(args.files) or [None])
        if solver.errors and replaces:
            raise InputError("not replaced, because some puzzles were bad", file=args.output)
    return arguments.FAILED if solver and solver.errors else 0
