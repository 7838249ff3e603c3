"""Judge the moves in each row of a JSON, CSV or Parquet table, and print how often each verdict was given.

examples:
  fastbfs score attempts.jsonl
  fastbfs score attempts.csv --moves-column reply -o verdicts.csv
  fastbfs score samples.jsonl --extract --moves-column reply --by model
"""

import contextlib
import os
import sys
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import is_standard_output, would_replace


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("file FILE", "the table, or - for standard input", arguments.source)
    add("--puzzle-column NAME", "the column of judge text (default: puzzle)", default="puzzle")
    add("--moves-column NAME", "an empty cell there means no solution (default: moves)", default="moves")
    add("--extract", "find the final answer in a model's free text or chat")
    add("--starts-in-reasoning", "with --extract: each reply starts inside its reasoning")
    add("--by COLUMN", "group the summary by this column, and not by answer")
    add("--keep COLUMN", "copy this column to -o; may be repeated", action="append", default=[])
    add("--json", "print the summary as JSON, with counts")
    add("-o --output FILE", "write a record for each row: NAME.jsonl, NAME.csv or NAME.parquet")


def run(args: Namespace) -> int:
    from fastbfs.learning import summary

    if would_replace(args.output) and _is_input(args.output, args.file):
        cause = "the records hold no puzzles, so they cannot take the input's place"
        raise InputError(cause, file=args.output)
    if args.keep and args.output is None:
        raise InputError("--keep copies a column to the records, so it needs -o")
    if args.starts_in_reasoning and not args.extract:
        raise InputError("--starts-in-reasoning needs --extract")
    settings = summary.ScoreSettings(
        args.puzzle_column, args.moves_column, args.extract, args.starts_in_reasoning, args.by, args.keep
    )
    counts = summary.score_file(args.file, settings, args.output)
    if args.output is None or not is_standard_output(args.output):
        arguments.report((summary.as_json if args.json else summary.as_table)(counts, args.by or "answer"))
    if not args.extract and summary.is_mostly_unreadable(counts):
        arguments.complain("most moves are unreadable: if they are a model's replies, add --extract")
    return 0


def _is_input(output: str, file: str | None) -> bool:
    """Whether `output` is the input file, one of its shards, or the file behind standard input."""
    from fastbfs.formats.storage.places import place_of
    from fastbfs.formats.tables.parquet import tables_in

    with contextlib.suppress(OSError, AttributeError):
        if file is None:
            return os.path.samestat(os.stat(output), os.fstat(sys.stdin.fileno()))
        file = place_of(file)
        inputs = [os.path.join(file, name) for name in tables_in(file)] if os.path.isdir(file) else [file]
        return any(os.path.samefile(one, output) for one in inputs)
    return False
