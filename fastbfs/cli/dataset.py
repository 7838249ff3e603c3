"""Generate puzzles, solve them, and write them as DIR/*.parquet with the columns index, puzzle, answer and
moves. If a run is stopped, the same command finishes it.

examples:
  fastbfs dataset tilt -n 10000000 --seed 1 -o boards
  fastbfs dataset tilt -n 1e9 --seed 1 --keep 25.. -o rare
  fastbfs dataset walk -n 100000 --size 20x20 --shape maze --seed 1 -o mazes
  fastbfs dataset tilt -n 1000000000 --seed 1 -o /shared/boards --scheduler tcp://127.0.0.1:8786
"""

from argparse import Namespace

from fastbfs.cli import arguments

MOST_REPEATED = 0.01  # the share of rows that may repeat others, without a remark


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("-n --count N", "how many puzzles", arguments.at_least(0), required=True)
    add("--seed S", "the same seed gives the same puzzles (default: 0)", int, default=0)
    add("-o --output DIR", "a new or empty folder, or one that holds part of this same job", required=True)
    arguments.add_limit(parser)
    add("--keep ANSWERS", "write only the puzzles with these answers, such as 25.. or -1,30..")
    add(
        "--shard-size N",
        "the puzzles for one file (default: about 250000 rows at 10x10)",
        arguments.at_least(1),
    )
    arguments.add_device(parser)
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.formats.storage.places import place_of
    from fastbfs.formats.tables.parquet import files_in
    from fastbfs.model.generating.options import check_kept
    from fastbfs.solving.dataset import distinct_in_a_sample, write_dataset

    request = arguments.request_of(args, args.count, args.seed)
    keep = args.keep
    if keep is not None:
        check_kept(keep)
    options = arguments.generate_options(args) | {"seed": args.seed}
    with connected(args.scheduler) as executor:
        job = {"limit": args.limit, "keep": keep, "shard_size": args.shard_size, "device": args.device}
        write_dataset(args.output, args.puzzle, args.count, executor=executor, **job, **options)
    arguments.say_what_is_used(args, [request])
    closing = []
    if keep is not None:
        rows = sum(file.rows for file in files_in(place_of(args.output)))
        closing.append(f"kept {rows:,} of {args.count:,} puzzles")
    distinct, sampled = distinct_in_a_sample(args.output)
    if sampled - distinct > MOST_REPEATED * sampled:
        closing.append(
            f"{distinct:,} of the first {sampled:,} puzzles are distinct, and the others repeat them"
        )
    if closing:
        arguments.report("; ".join(closing) + "\n")
    return 0
