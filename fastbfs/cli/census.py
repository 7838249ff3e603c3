"""Solve every tilt board of one size, and print a line ANSWER COUNT for each answer, -1 first.
A hardest board goes to standard error.

examples:
  fastbfs census 6x6
  fastbfs census 7x8 -o ranges --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

import sys
from argparse import Namespace

from fastbfs.cli import arguments

HOUR, DAY, YEAR = 3600, 24 * 3600, 365 * 24 * 3600


def configure(parser: arguments.Parser) -> None:
    parser.add_argument("size", type=arguments.size, metavar="SIZE", help="rows and columns, border included")
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="keep finished ranges here, and resume from them"
    )
    arguments.add_scheduler(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tilt.records.census import census, core_seconds

    seconds = core_seconds(args.size)
    for unit, name in ((YEAR, "years"), (DAY, "days"), (HOUR, "hours")):
        if seconds >= 2 * unit:
            days = f" ({seconds / DAY:,.0f} days)" if unit == YEAR else ""
            advice = "--scheduler shares it out, and with -o DIR it can be stopped and resumed"
            arguments.complain(
                f"this will take about {seconds / unit:,.0f} {name}{days} of one core: {advice}"
            )
            break
    with connected(args.scheduler) as executor:
        counts, hardest = census(args.size, folder=args.output, executor=executor)
    arguments.report_counts(counts)
    arguments.complain(f"a hardest board, which needs {max(counts)} tilts:")
    sys.stderr.write(str(hardest))
    return 0
