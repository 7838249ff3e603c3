"""Time named workloads: puzzles a second on one thread and on all, the speed-up of one thread over the
reference, and a checksum of the answers.

examples:
  fastbfs bench
  fastbfs bench random deep --json
"""

from __future__ import annotations

from argparse import Namespace

from fastbfs.cli import arguments


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="default: all, such as random, deep or walk-small"
    )
    parser.add_argument(
        "--json", action="store_true", help="print a JSON list with an object for each workload"
    )


def run(args: Namespace) -> int:
    import json

    from fastbfs.tools.bench.measure import HEADING, as_row, measure
    from fastbfs.tools.bench.workloads import chosen

    workloads = chosen(args.names)
    if args.json:
        arguments.report(json.dumps([measure(workload)._asdict() for workload in workloads], indent=2) + "\n")
        return 0
    arguments.report(HEADING)
    for workload in workloads:
        arguments.report(as_row(measure(workload)))
    return 0
