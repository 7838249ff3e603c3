"""Generate puzzles and solve them with no text between, and print a line ANSWER COUNT for each answer.

examples:
  fastbfs tally tilt -n 100000000 --seed 1
  fastbfs tally walk -n 100000 --size 30x30 --k 12
  fastbfs tally tilt -n 1e8 --seed 1 --hardest 10 -o hardest.txt
  fastbfs tally tilt -n 100000000000 --seed 1 --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

import contextlib
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.problems import KINDS


def configure(parser: arguments.Parser) -> None:
    parser.add_argument("-n", "--count", type=arguments.at_least(0), required=True, metavar="N")
    arguments.add_seed(parser)
    arguments.add_limit(parser)
    parser.add_argument(
        "--hardest", type=arguments.at_least(1), metavar="N", help="keep the N with the largest answers"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write those here, the hardest first")
    arguments.add_threads(parser)
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.compile import compile_ahead
    from fastbfs.tools.tally import Tally, add_up

    if (args.hardest is None) != (args.output is None):
        raise InputError("--hardest N and -o FILE go together")

    if args.scheduler is None:
        kernels = KINDS[args.puzzle].KERNELS
        compile_ahead(
            [*kernels.making_to_order, *kernels.solving] if args.shape else [*kernels.tallying, add_up]
        )
    options = {"seed": arguments.seed_of(args), **arguments.generate_options(args)}
    tally = Tally(args.puzzle, args.count, args.limit, options, args.hardest or 0)
    with output(args.output) if args.hardest else contextlib.nullcontext() as out:
        try:
            with connected(args.scheduler) as executor:
                tally.run(args.threads, executor)
        except KeyboardInterrupt:
            arguments.report_counts(counts := tally.counts())
            arguments.complain(
                f"interrupted: these counts cover {sum(counts.values()):,} of {args.count:,} puzzles"
            )
            raise
        arguments.report_counts(tally.counts())
        if out:
            out.writelines(batch.to_text().encode() for batch in tally.hardest())
    return 0
