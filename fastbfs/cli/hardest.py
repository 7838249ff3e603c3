"""Search on all cores for the tilt board that needs the most tilts. The best board is printed when time
is up, or on Ctrl-C. Its number of tilts goes to standard error.

examples:
  fastbfs hardest
  fastbfs hardest --size 8x8 --seconds 5 | fastbfs show --limit none
"""

from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.progress import SECONDS, Progress


def configure(parser: arguments.Parser) -> None:
    parser.add("--size RxC", "up to 10x10, which is the default", arguments.size, default=(10, 10))
    parser.add("--seconds S", "default: 30", arguments.seconds, default=30)
    arguments.add_seed(parser)


def run(args: Namespace) -> int:
    from fastbfs.tilt.records.hardest import climb

    best = None
    try:
        with Progress(args.seconds, SECONDS) as progress:
            for best in climb(args.size, args.seconds, arguments.seed_of(args)):
                progress.tick(f"{best[0]} tilts")
    finally:
        if best:
            arguments.report(str(best[1]))
            arguments.complain(f"this board needs {best[0]} tilts")
    return 0
