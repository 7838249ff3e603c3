"""Generate puzzles and solve them with no text between, and print a line ANSWER COUNT for each answer.

examples:
  fastbfs tally tilt -n 100000000 --seed 1
  fastbfs tally walk -n 100000 --size 30x30 --k 12
  fastbfs tally tilt -n 100000000000 --seed 1 --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.problems import KINDS


def configure(parser: arguments.Parser) -> None:
    parser.add_argument("-n", "--count", type=arguments.at_least(0), required=True, metavar="N")
    arguments.add_seed(parser)
    arguments.add_limit(parser)
    arguments.add_threads(parser)
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.tally import tally

    if args.scheduler is None and args.shape:  # plain puzzles need few kernels
        from fastbfs.tools.compile import compile_ahead

        kernels = KINDS[args.puzzle].KERNELS
        compile_ahead([*kernels.making_to_order, *kernels.solving])
    with connected(args.scheduler) as executor:
        counts = tally(
            args.puzzle,
            args.count,
            seed=arguments.seed_of(args),
            limit=args.limit,
            threads=args.threads,
            executor=executor,
            **arguments.generate_options(args),
        )
    arguments.report_counts(counts)
    return 0
