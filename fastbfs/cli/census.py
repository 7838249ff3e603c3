"""Solve every tilt board of one size, and print a line ANSWER COUNT for each answer, -1 first.
A hardest board goes to standard error.

examples:
  fastbfs census 6x6
  fastbfs census 7x8 -o ranges --scheduler tcp://127.0.0.1:8786
"""

import sys
from argparse import Namespace

from fastbfs.cli import arguments

ADVICE = "--scheduler shares it out, and with -o DIR it can be stopped and resumed"
HOUR = 3600
DAY = 24 * 3600
YEAR = 365 * 24 * 3600


def configure(parser: arguments.Parser) -> None:
    parser.add("size SIZE", "rows and columns, border included", arguments.size)
    parser.add("-o --output DIR", "save the finished parts here, so that the same command can resume")
    arguments.add_scheduler(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tilt.records.census import census, core_seconds

    seconds = core_seconds(args.size)
    for unit, name in ((YEAR, "years"), (DAY, "days"), (HOUR, "hours")):
        if seconds >= 2 * unit:
            days = f" ({seconds / DAY:,.0f} days)" if unit == YEAR else ""
            arguments.complain(
                f"this will take about {seconds / unit:,.0f} {name}{days} of one core: {ADVICE}"
            )
            break
    with connected(args.scheduler) as executor:
        counts, hardest = census(args.size, folder=args.output, executor=executor)
    arguments.report("".join(f"{answer} {count}\n" for answer, count in counts.items()))
    arguments.complain(f"a hardest board, which needs {max(counts)} tilts:")
    sys.stderr.write(str(hardest))
    return 0
