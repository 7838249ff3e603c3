"""Judge the moves in a JSON, CSV or Parquet table, and print the share of each verdict by answer.

examples:
  fastbfs score attempts.jsonl
  fastbfs score attempts.csv --moves-column reply -o verdicts.csv
  fastbfs score samples.jsonl --extract --moves-column reply --by model
"""

from __future__ import annotations

import contextlib
import os
import sys
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import is_standard_output, would_replace


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("file", type=arguments.source, metavar="FILE", help="- is standard input")
    add("--puzzle-column", default="puzzle", metavar="NAME", help="judge text (default: puzzle)")
    add("--moves-column", default="moves", metavar="NAME", help="empty for no solution (default: moves)")
    add("--extract", action="store_true", help="find the final answer in a model's free text or chat")
    add("--starts-in-reasoning", action="store_true", help="with --extract: the prompt opened the reasoning")
    add("--by", metavar="COLUMN", help="group the summary by this column, and not by answer")
    add(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy this column to -o; may be repeated",
    )
    add("--json", action="store_true", help="print the summary as JSON, with counts")
    add("-o", "--output", metavar="FILE", help="a record for each row: NAME.jsonl, NAME.csv or NAME.parquet")


def run(args: Namespace) -> int:
    from fastbfs.tools.score import summary

    if would_replace(args.output) and _is_input(args.output, args.file):
        cause = "the records hold no puzzles, so they cannot take the input's place"
        raise InputError(cause, file=args.output)
    if args.keep and args.output is None:
        raise InputError("--keep copies a column to the records, so it needs -o")
    if args.starts_in_reasoning and not args.extract:
        raise InputError("--starts-in-reasoning needs --extract")
    settings = summary.Settings(
        args.puzzle_column, args.moves_column, args.extract, args.starts_in_reasoning, args.by, args.keep
    )
    counts = summary.score_file(args.file, settings, args.output)
    if args.output is None or not is_standard_output(args.output):
        arguments.report((summary.as_json if args.json else summary.as_table)(counts, args.by or "answer"))
    if not args.extract and summary.is_mostly_unreadable(counts):
        arguments.complain("most moves are unreadable: if they are a model's replies, add --extract")
    return 0


def _is_input(output: str, file: str | None) -> bool:
    """Whether it is the input, a shard of it, or the file on standard input."""
    from fastbfs.formats.tables.parquet import tables_in
    from fastbfs.storage.places import place_of

    with contextlib.suppress(OSError, AttributeError):
        if file is None:
            return os.path.samestat(os.stat(output), os.fstat(sys.stdin.fileno()))
        file = place_of(file)
        inputs = [os.path.join(file, name) for name in tables_in(file)] if os.path.isdir(file) else [file]
        return any(os.path.samefile(one, output) for one in inputs)
    return False
