"""Time named workloads, or your own file, and race the textbook search in C or any batch program.

Each figure is the median of alternating rounds. A program that gives a wrong answer gets no time, and the
exit code is 1.

examples:
  fastbfs bench
  fastbfs bench random 'walk-*' --against c --plot speed.png
  fastbfs bench random --against 'python3 mine.py' -o run.json
  fastbfs bench random --against c --against ./mine --compare run.json --fail-if-slower 30
"""

from __future__ import annotations

import contextlib
import functools
import os
import shlex
from argparse import ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from fastbfs.cli import arguments
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.core.lazy import require
from fastbfs.problems import DEFAULT_LIMIT

RACE_SECONDS, FEWEST_SECONDS = 30, 10  # with a COMMAND: for all workloads together, and for each at least

if TYPE_CHECKING:
    from fastbfs.tools.bench.measure import Result, Rival, Settings
    from fastbfs.tools.bench.saved_runs import Change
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
    add("--name", action="append", default=[], help="for each --against in turn, in tables and saved runs")
    add("--count-first", action="store_true", help="COMMAND gets the number of puzzles on a first line")
    add("--threads", type=thread_counts, metavar="1,2,4", help="default: one, and all cores")
    add("--rounds", type=arguments.at_least(1), metavar="N", help="default: 5")
    add(
        "--seconds",
        type=arguments.seconds,
        metavar="S",
        help="for each workload (default with a COMMAND: 30)",
    )
    add("--time-limit", type=arguments.seconds, metavar="S", help="for one run of a COMMAND (default: 30)")
    add("--json", action="store_true", help="print a JSON list with an object for each workload")
    add("-o", "--output", metavar="RUN.json", help="save the run in pyperf's format")
    add("--compare", metavar="RUN.json", help="compare this run with a saved one")
    add("--fail-if-slower", type=percent, metavar="PERCENT", help="with --compare: exit 1 if it surely is")
    add(
        "--plot",
        metavar="PICTURE",
        help="draw the rates, or with --threads the scaling: .png, .svg or .pdf",
    )


def thread_counts(word: str) -> list[int]:
    return sorted({1, *map(arguments.at_least(1), word.split(","))})


def percent(word: str) -> float:
    if not 0 <= (number := float(word.removesuffix("%"))) < 1e9:
        raise ArgumentTypeError(f"expected a percentage of 0 or more, not {word!r}")
    return number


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
    from fastbfs.tools import charts
    from fastbfs.tools.bench import chart, measure, results, saved_runs

    settings, paint = _settings(args, len(chosen)), args.plot and charts.painter_for(args.plot)
    # It is read first, so that a bad file costs no run, and so that -o may replace it.
    before = saved_runs.read(local_path(args.compare)) if args.compare else None
    found: list[Result] = []
    interrupt = None
    with contextlib.ExitStack() as stack:
        saved, picture = (path and stack.enter_context(output(path)) for path in (args.output, args.plot))
        arguments.report("" if args.json else results.HEADING)
        try:
            for workload in chosen:
                found.append(measure.measure(workload, settings))
                arguments.report("" if args.json else results.as_rows(found[-1]))
        except KeyboardInterrupt as error:
            if not found:
                raise
            interrupt = error
        changes = (
            None
            if before is None
            else [one for result in found for one in saved_runs.changes(before, result)]
        )
        _report(args, found, changes)
        if saved:
            saved.write(saved_runs.as_pyperf(found, args.output))
        if picture and len(args.threads or ()) > 1 and not args.against and before is None:
            picture.write(paint(functools.partial(chart.draw_scaling, results=found)))
        elif picture:
            picture.write(paint(functools.partial(chart.draw_rates, results=found, changes=changes)))
    if interrupt:
        arguments.complain(f"interrupted: these results cover {len(found)} of {len(chosen)} workloads")
        raise interrupt
    if any(entry.fault for result in found for entry in result.others):
        return arguments.MISMATCH
    if args.fail_if_slower is None:
        return 0
    judged = saved_runs.gated(changes or [], any(rival.role == measure.PROGRAM for rival in settings.against))
    slower = [change for change in judged if change.is_surely_slower(args.fail_if_slower)]
    for change in (one for one in judged if one.ratio > 1 + args.fail_if_slower / 100):
        verdict = "too slow" if change in slower else "perhaps too slow, which more --seconds would show"
        arguments.complain(
            f"{verdict}: {change.workload}: {change.entry.label} is {saved_runs.in_words(change)}"
        )
    return arguments.MISMATCH if slower else 0


def _report(args: Namespace, found: list[Result], changes: list[Change] | None) -> None:
    import json

    from fastbfs.tools.bench import results, saved_runs

    if args.json:
        objects = list(map(results.as_object, found))
        for own in objects if changes is not None else ():
            own["compared"] = [
                saved_runs.as_object(one) for one in changes or () if one.workload == own["name"]
            ]
        arguments.report(json.dumps(objects, indent=2) + "\n")
    elif changes:
        arguments.report(saved_runs.as_table(changes))
    if noisy := results.noisy(found):
        arguments.complain(
            f"the run was noisy for {', '.join(noisy)}: close other programs, or raise --rounds"
        )


def _settings(args: Namespace, workloads: int) -> Settings:
    from fastbfs.tools.bench.measure import PROGRAM, TIME_LIMIT, Settings
    from fastbfs.tools.bench.timing import ROUNDS

    if args.fail_if_slower is not None and not args.compare:
        raise InputError("--fail-if-slower needs --compare")
    if args.output or args.compare:
        require("pyperf", "bench")
    against, rounds, seconds = _rivals(args.against, args.name), args.rounds or ROUNDS, args.seconds
    if seconds is None and any(rival.role == PROGRAM for rival in against):
        seconds = max(RACE_SECONDS / workloads, FEWEST_SECONDS) * (rounds + 2) / (ROUNDS + 2)
    threads = args.threads or sorted({1, thread_count(None)})
    return Settings(threads, rounds, against, seconds, args.count_first, args.time_limit or TIME_LIMIT)


def _rivals(against: list[str], names: list[str]) -> list[Rival]:
    """`c` needs no name, so the names may be those of the commands alone."""
    from fastbfs.tools.bench import rivals
    from fastbfs.tools.bench.measure import PROGRAM, SOLVE, TEXTBOOK, Rival
    from fastbfs.tools.judge.report import check_command

    named = [at for at, given in enumerate(against) if given != TEXTBOOK or len(names) == len(against)]
    if names and len(names) != len(named):
        raise InputError(f"give one --name for each --against: there are {len(names)} and {len(against)}")
    name_at, found = dict(zip(named, names, strict=False)), []
    for at, given in enumerate(against):
        try:  # Windows has backslashes in its paths, so there they escape nothing
            words = shlex.split(given.replace("\\", "\\\\") if os.name == "nt" else given)
        except ValueError as error:
            raise InputError(f"--against {given!r} is not a command: {error}") from None
        check_command([rivals.textbook_program()] if given == TEXTBOOK else words or [""])
        found.append(Rival(TEXTBOOK if given == TEXTBOOK else PROGRAM, name_at.get(at, given), tuple(words)))
    found = list(dict.fromkeys(found))
    taken = [SOLVE, "textbook C", "fastbfs, 1 thread", "", *(rival.name.strip() for rival in found)]
    if clash := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"each solver needs a name of its own, and {clash[0]!r} is none")
    return found
