"""Time named workloads, or your own file, and race the textbook search in C or any batch program.

Each figure is the median of alternating rounds. A program that gives a wrong answer gets no time, and the
exit code is 1.

examples:
  fastbfs bench
  fastbfs bench random 'walk-*' --against c --plot speed.png
  fastbfs bench random --against 'python3 mine.py' -o run.json
  fastbfs bench random --threads 1,2,4 --compare run.json
"""

from __future__ import annotations

import contextlib
import os
from argparse import Namespace
from typing import TYPE_CHECKING

from fastbfs.cli import arguments
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.core.lazy import require
from fastbfs.problems import DEFAULT_LIMIT

if TYPE_CHECKING:
    from fastbfs.tools.bench.workloads import Workload


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="or a pattern such as 'walk-*' (default: all, or random in a race with a COMMAND)",
    )
    add("--input", metavar="FILE", help="time the puzzles in this file")
    add(
        "--limit",
        type=arguments.limit,
        metavar="N|none",
        help=f"the most tilts for --input (default: {DEFAULT_LIMIT})",
    )
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--list", action="store_true", help="list the workloads")
    instead("--export", metavar="DIR", help="write each as NAME.in and NAME.out")
    instead("--against", action="append", default=[], metavar="c|COMMAND", help="a rival; may be repeated")
    add("--count-first", action="store_true", help="COMMAND gets the number of puzzles on a first line")
    add("--threads", type=thread_counts, metavar="1,2,4", help="default: one, and all cores")
    add("--rounds", type=arguments.at_least(1), default=5, metavar="N", help="default: 5")
    add("--json", action="store_true", help="print a JSON list with an object for each workload")
    add("-o", "--output", metavar="RUN.json", help="save the run in pyperf's format")
    add("--compare", metavar="RUN.json", help="have pyperf compare this run with a saved one")
    add(
        "--plot",
        metavar="PICTURE",
        help="draw the speed-ups, or with --threads the scaling: .png, .svg or .pdf",
    )


def thread_counts(word: str) -> list[int]:
    return sorted({1, *map(arguments.at_least(1), word.split(","))})


def run(args: Namespace) -> int:
    from fastbfs.tools.bench import workloads
    from fastbfs.tools.bench.measure import TEXTBOOK

    if args.limit is not None and args.input is None:
        raise InputError("--limit needs --input: each named workload has its own")
    has_command = any(rival != TEXTBOOK for rival in args.against)
    names = args.names or (["random"] if has_command else [])
    chosen = workloads.chosen(names) if args.names or args.input is None else []
    if args.input is not None:
        chosen.append(
            workloads.from_file(
                arguments.source(args.input), DEFAULT_LIMIT if args.limit is None else args.limit
            )
        )
    if args.list:
        limits = {
            one.name: "none" if one.limit == NO_LIMIT or one.name.startswith("walk") else one.limit
            for one in chosen
        }
        arguments.report("".join(f"{one.name:15}limit {limits[one.name]:<6}{one.about}\n" for one in chosen))
    elif args.export is not None:
        for workload in chosen:
            workloads.export(workload, local_path(args.export))
    else:
        return _race(args, chosen)
    return 0


def _race(args: Namespace, chosen: list[Workload]) -> int:
    import json

    from fastbfs.tools.bench import measure, results

    suffix = _check_before_timing(args)
    before = args.compare and results.earlier_run(local_path(args.compare))
    settings = measure.Settings(
        args.threads or sorted({1, thread_count(None)}), args.rounds, args.against, args.count_first
    )
    with contextlib.ExitStack() as stack:
        saved, picture = (path and stack.enter_context(output(path)) for path in (args.output, args.plot))
        arguments.report("" if args.json else results.HEADING)
        found = []
        for workload in chosen:
            found.append(measure.measure(workload, settings))
            arguments.report("" if args.json else results.as_rows(found[-1]))
        if args.json:
            arguments.report(json.dumps(list(map(results.as_object, found)), indent=2) + "\n")
        if saved:
            saved.write(results.as_pyperf(found))
        if picture:
            picture.write(results.as_chart(found, suffix, len(args.threads or ()) > 1 and not args.against))
    if before:
        arguments.report(results.compared(before, results.as_pyperf(found)))
    if noisy := results.noisy(found):
        arguments.complain(
            f"the run was noisy for {', '.join(noisy)}: close other programs, or raise --rounds"
        )
    return arguments.MISMATCH if any(entry.fault for result in found for entry in result.others) else 0


def _check_before_timing(args: Namespace) -> str:
    """Returns the picture's suffix."""
    from fastbfs.tools.bench import measure, results, rivals
    from fastbfs.tools.judge.report import check_command

    for rival in args.against:
        if rival == measure.TEXTBOOK:
            rivals.textbook_program()
            continue
        try:
            words = measure.words_of(rival)
        except ValueError as error:
            raise InputError(f"--against {rival!r} is not a command: {error}") from None
        check_command(words or [""])
    if args.json and args.compare:
        raise InputError("--compare prints a table, which contradicts --json")
    if args.output or args.compare:
        require("pyperf", "bench")
    suffix = os.path.splitext(args.plot or "")[1].lower()
    if args.plot and require("matplotlib", "bench") and suffix not in results.PICTURE_SUFFIXES:
        raise InputError(
            f"a chart's name must end in one of {', '.join(results.PICTURE_SUFFIXES)}", file=args.plot
        )
    return suffix
