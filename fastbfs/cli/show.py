"""Draw a solution, move by move: in the terminal, or as a picture.

examples:
  fastbfs show board.txt
  fastbfs show board.txt --limit none -o solution.svg
  fastbfs generate walk --size 30x60 --shape maze | fastbfs show -o maze.gif
"""

from __future__ import annotations

import os
import shutil
import sys
from argparse import Namespace
from itertools import islice

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.formats.sources import opened
from fastbfs.problems import DEFAULT_LIMIT
from fastbfs.tools import show
from fastbfs.tools.engines import puzzles_in


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=arguments.source, metavar="FILE", help="default: standard input")
    arguments.add_limit(parser, DEFAULT_LIMIT)
    add(
        "--index",
        type=arguments.at_least(0),
        metavar="I",
        help="only this puzzle of the file, counted from 0",
    )
    add("-o", "--output", metavar="PICTURE", help="NAME.svg, NAME.png or NAME.gif; it shows the first puzzle")


def run(args: Namespace) -> int:
    painter = None if args.output is None else show.painter_for(args.output)
    with opened(args.file) as source:
        puzzles = puzzles_in(source, None)
        if args.index is not None:
            puzzles = iter(list(islice(puzzles, args.index, args.index + 1)))
        if (first := next(puzzles, None)) is None:
            raise InputError(f"there is no puzzle with the index {args.index}")
        if painter:
            if next(puzzles, None):
                arguments.complain("drawing the first puzzle only; --index picks another")
            with output(args.output) as out:
                out.write(painter(first, args.limit))
            return 0
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = shutil.get_terminal_size().columns
        with output(None) as out:
            out.write(show.as_text(first, args.limit, width, colour).encode())
            for puzzle in puzzles:
                out.write(b"\n" + show.as_text(puzzle, args.limit, width, colour).encode())
    return 0
