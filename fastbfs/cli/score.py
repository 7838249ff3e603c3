"""Judge the moves in a JSON Lines, CSV or Parquet file, and print the share of each verdict by answer.

examples:
  fastbfs score attempts.jsonl
  fastbfs score attempts.csv --moves-column reply -o verdicts.csv
"""

from __future__ import annotations

import os
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import STANDARD_OUTPUT_NAMES, would_replace


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("file", type=arguments.source, metavar="FILE", help="- is standard input")
    add("--puzzle-column", default="puzzle", metavar="NAME", help="judge text (default: puzzle)")
    add("--moves-column", default="moves", metavar="NAME", help="empty for no solution (default: moves)")
    add("-o", "--output", metavar="FILE", help="a record for each row: NAME.jsonl, NAME.csv or NAME.parquet")


def run(args: Namespace) -> int:
    from fastbfs.tools.score.summary import as_table, score_file

    if args.file and would_replace(args.output) and os.path.samefile(args.file, args.output):
        raise InputError(
            "the records hold no puzzles, so they cannot take the input's place", file=args.output
        )
    counts = score_file(args.file, [args.puzzle_column, args.moves_column], args.output)
    if args.output not in STANDARD_OUTPUT_NAMES:
        arguments.report(as_table(counts))
    return 0
