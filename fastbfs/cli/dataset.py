"""Generate puzzles, solve them, and write them as DIR/*.parquet with the columns index, puzzle, answer and
moves. If a run is stopped, the same command finishes it.

examples:
  fastbfs dataset tilt -n 10000000 --seed 1 -o boards
  fastbfs dataset walk -n 100000 --size 20x20 --shape maze --seed 1 -o mazes
  fastbfs dataset tilt -n 1000000000 --seed 1 -o /shared/boards --scheduler tcp://127.0.0.1:8786
"""

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.model.plugin import Use
from fastbfs.problems import KINDS


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("-n --count N", "how many puzzles", arguments.at_least(0), required=True)
    add("--seed S", "the same seed gives the same puzzles", int, required=True)
    add("-o --output DIR", "a new or empty folder, or one that holds part of this same job", required=True)
    arguments.add_limit(parser)
    add("--shard-size N", "the rows in one file (default: 250000 at 10x10)", arguments.at_least(1))
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.compile import compile_for
    from fastbfs.tools.dataset import write_dataset

    if args.scheduler is None:
        making = Use.MAKE_TO_ORDER if args.answer or args.shape else Use.MAKE
        compile_for([KINDS[args.puzzle]], making | Use.SOLVE | Use.TEXT)
    options = {"seed": args.seed, "limit": args.limit, "shard_size": args.shard_size}
    options |= arguments.generate_options(args)
    with connected(args.scheduler) as executor:
        write_dataset(args.output, args.puzzle, args.count, executor=executor, **options)
    return 0
