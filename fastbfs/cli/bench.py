"""Time fastbfs on named workloads or on your own file. It can race a textbook search in C, or any COMMAND
that reads many puzzles and prints their answers.

The solvers take turns, and each figure is the median of those rounds. A program that gives a wrong answer
gets no figure, and the exit code is 1.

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
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.core.lazy import require
from fastbfs.problems import DEFAULT_LIMIT

RACE_SECONDS, FEWEST_SECONDS = 30, 10  # with a COMMAND: for all workloads together, and for each at least

if TYPE_CHECKING:
    from fastbfs.tools.bench.measure import RaceSettings, Result, Rival
    from fastbfs.tools.bench.saved_runs import Change
    from fastbfs.tools.bench.workloads import Workload


def configure(parser: arguments.Parser) -> None:
    add, instead = parser.add, parser.one_of()
    add("names NAME", "workloads, such as 'walk-*' (default: all; with a COMMAND, random)", nargs="*")
    add("--input FILE", "time the puzzles in this file")
    add("--limit N|none", f"the most tilts for --input (default: {DEFAULT_LIMIT})", arguments.limit)
    instead("--list", "list the workloads")
    instead("--export DIR", "write each workload as NAME.in and NAME.out")
    instead("--against c|COMMAND", "a solver to race; may be repeated", action="append", default=[])
    add("--name NAME", "what to call each --against, in their order", action="append", default=[])
    add("--count-first", "COMMAND gets the number of puzzles on a first line")
    add("--threads 1,2,4", "default: one, and all cores", thread_counts)
    arguments.add_device(parser)
    add("--rounds N", "default: 5", arguments.at_least(1))
    add("--seconds S", "the time for each workload (default with a COMMAND: 30 in all)", arguments.seconds)
    add("--time-limit S", "the most for one run of a COMMAND (default: 30)", arguments.seconds)
    add("--json", "print a JSON list with an object for each workload")
    add("-o --output RUN.json", "save the run in pyperf's format")
    add("--compare RUN.json", "compare this run with a saved one")
    add("--fail-if-slower PERCENT", "with --compare: exit 1 if it is surely that much slower", percent)
    add("--plot PICTURE", "draw the rates, or with --threads the scaling: .png, .svg or .pdf")


def thread_counts(word: str) -> list[int]:
    return sorted({1, *map(arguments.at_least(1), word.split(","))})


def percent(word: str) -> float:
    if not 0 <= (number := float(word.removesuffix("%"))) < 1e9:
        raise ArgumentTypeError(f"expected a percentage of 0 or more, not {word!r}")
    return number


def run(args: Namespace) -> int:
    from fastbfs.tools.bench import workloads
    from fastbfs.tools.bench.measure import TEXTBOOK
    from fastbfs.tools.engines import engine_for

    if args.limit is not None and args.input is None:
        raise InputError("--limit needs --input: each named workload has its own")
    has_command = any(rival != TEXTBOOK for rival in args.against)
    names = args.names or (["random"] if has_command else [])
    chosen = workloads.chosen(names) if args.names or args.input is None else []
    if args.input is not None:
        limit = DEFAULT_LIMIT if args.limit is None else args.limit
        chosen.append(workloads.from_file(arguments.source(args.input), limit))
    if engine_for(device=args.device).start():
        fitting = [workload for workload in chosen if workload.is_for_a_gpu()]
        if (args.names or args.input) and (
            other := next((one for one in chosen if one not in fitting), None)
        ):
            raise InputError(f"a GPU solves only tilt boards up to 10x10, so it cannot run {other.name}")
        chosen = fitting
    if args.list:
        arguments.report("".join(f"{workload}\n" for workload in chosen))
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
    # The saved run is read first, so that a bad file wastes no time, and so that -o may replace it.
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
        changes = [one for result in found for one in saved_runs.changes(before, result)] if before else None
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
        arguments.complain(f"{verdict}: {change.name} is {saved_runs.in_words(change)}")
    return arguments.MISMATCH if slower else 0


def _report(args: Namespace, found: list[Result], changes: list[Change] | None) -> None:
    import json

    from fastbfs.tools.bench import results, saved_runs

    if args.json:
        objects = list(map(results.as_object, found))
        for own in objects if changes else ():
            compared = (change for change in changes or () if change.workload == own["name"])
            own["compared"] = list(map(saved_runs.as_object, compared))
        arguments.report(json.dumps(objects, indent=2) + "\n")
    elif changes:
        arguments.report(saved_runs.as_table(changes))
    if noisy := results.noisy(found):
        names = ", ".join(noisy)
        arguments.complain(f"the run was noisy for {names}: close other programs, or raise --rounds")


def _settings(args: Namespace, workloads: int) -> RaceSettings:
    from fastbfs.tools.bench.measure import PROGRAM, TIME_LIMIT, RaceSettings
    from fastbfs.tools.bench.timing import ROUNDS

    if args.fail_if_slower is not None and not args.compare:
        raise InputError("--fail-if-slower needs --compare")
    if args.output or args.compare:
        require("pyperf", "bench")
    against, rounds, seconds = _rivals(args.against, args.name), args.rounds or ROUNDS, args.seconds
    if seconds is None and any(rival.role == PROGRAM for rival in against):
        seconds = max(RACE_SECONDS / workloads, FEWEST_SECONDS) * (rounds + 2) / (ROUNDS + 2)
    threads = args.threads or sorted({1, thread_count(None)})
    return RaceSettings(
        threads, rounds, against, seconds, args.count_first, args.time_limit or TIME_LIMIT, args.device
    )


def _rivals(against: list[str], names: list[str]) -> list[Rival]:
    """The rival `c` has a name already. So there may be a name for every rival, or only for each COMMAND."""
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
