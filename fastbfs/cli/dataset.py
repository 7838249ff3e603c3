"""Generate puzzles, solve them, and write them as DIR/*.parquet with the columns index, puzzle, answer and
moves. The same command again finishes a run that was cut short.

examples:
  fastbfs dataset tilt -n 10000000 --seed 1 -o boards
  fastbfs dataset walk -n 100000 --size 20x20 --shape maze --seed 1 -o mazes
  fastbfs dataset tilt -n 1000000000 --seed 1 -o /shared/boards --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.problems import KINDS


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("-n", "--count", type=arguments.at_least(0), required=True, metavar="N")
    add("--seed", type=int, required=True, metavar="S")
    add("-o", "--output", required=True, metavar="DIR", help="empty, or holding part of this same job")
    arguments.add_limit(parser)
    add(
        "--shard-size", type=arguments.at_least(1), metavar="N", help="rows a file (default: 250000 at 10x10)"
    )
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.model.kernels import Use
    from fastbfs.tools.compile import compile_for
    from fastbfs.tools.dataset import write_dataset

    if args.scheduler is None:
        making = Use.MAKE_TO_ORDER if args.answer or args.shape else Use.MAKE
        compile_for([KINDS[args.puzzle]], making | Use.SOLVE | Use.TEXT)
    with connected(args.scheduler) as executor:
        write_dataset(
            args.output,
            args.puzzle,
            args.count,
            seed=args.seed,
            limit=args.limit,
            shard_size=args.shard_size,
            executor=executor,
            **arguments.generate_options(args),
        )
    return 0
