"""Time fastbfs on named workloads or on your own file. It can race a textbook search in C, or any COMMAND
that reads many puzzles and prints their answers.

The solvers take turns, and each figure is the median of those rounds. A program that gives a wrong answer
gets no figure, and the exit code is 1.

examples:
  fastbfs bench
  fastbfs bench random 'walk-*' --against c --plot speed.png
  fastbfs bench --problem 27453 --against 'python3 mine.py' -o run.json
  fastbfs bench random --against c --against ./mine --compare run.json --fail-if-slower 30
"""

from __future__ import annotations

import contextlib
import functools
from argparse import ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any, BinaryIO

from fastbfs.cli import arguments
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.core.files import check_distinct, local_path, output, would_replace
from fastbfs.core.lazy import require

if TYPE_CHECKING:
    from fastbfs.racing.measure import RaceSettings, Result
    from fastbfs.racing.rivals import Rival
    from fastbfs.racing.saved_runs import Change
    from fastbfs.racing.workloads import Workload


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    instead = parser.one_of()
    add("names NAME", "workloads, such as 'walk-*' (default: all; with a COMMAND, random)", nargs="*")
    add("--input FILE", "time the puzzles in this file")
    arguments.add_rules(parser, "the problem that each COMMAND solves")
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
    add(
        "--fail-if-slower PERCENT",
        "with --compare: exit 1 if it is that much slower, or 2 if unsure",
        percent,
    )
    add("--plot PICTURE", "draw the rates, or with --threads the scaling: .png, .svg or .pdf")


def thread_counts(word: str) -> list[int]:
    return sorted({1, *map(arguments.at_least(1), word.split(","))})


def percent(word: str) -> float:
    if not 0 <= (number := float(word.removesuffix("%"))) < 1e9:
        raise ArgumentTypeError(f"expected a percentage of 0 or more, not {word!r}")
    return number


def run(args: Namespace) -> int:
    from fastbfs.racing import race, workloads
    from fastbfs.solving.engines import engine_on

    if args.limit is not None and args.input is None:
        raise InputError("--limit needs --input: each named workload has its own")
    check_distinct({"-o": args.output, "--plot": args.plot, "--input": args.input})
    check_distinct({"--plot": args.plot, "--compare": args.compare})
    against = _rivals(args.against, args.name)
    names = args.names or race.default_names(against, args.problem)
    chosen = workloads.chosen(names) if args.names or args.input is None else []
    if args.input is not None:
        chosen.append(workloads.from_file(arguments.source(args.input), arguments.limit_of(args)))
    for workload in chosen:
        workload.check_fits(args.problem)
    if engine_on(args.device).start():
        fitting = [workload for workload in chosen if workload.is_for_a_gpu()]
        others = [workload.name for workload in chosen if workload not in fitting]
        if others and (args.names or args.input):
            raise InputError(f"a GPU solves only tilt boards up to 10x10, so it cannot run {others[0]}")
        chosen = fitting
    if args.list:
        arguments.report("".join(f"{workload}\n" for workload in chosen))
    elif args.export is not None:
        for workload in chosen:
            workloads.export(workload, local_path(args.export))
    else:
        return _race(args, chosen, _settings(args, against, len(chosen)))
    return 0


def _race(args: Namespace, chosen: list[Workload], settings: RaceSettings) -> int:
    from fastbfs.drawing import charts
    from fastbfs.racing import race, saved_runs

    if args.plot:
        charts.check_name(args.plot)
    before = race.read_baseline(args.compare) if args.compare else None
    if before and (warning := saved_runs.other_cpu(before)):
        arguments.complain(warning)
    replaces = would_replace(args.output)
    with contextlib.suppress(_NotSavedError), _opened(args.output) as saved:
        with _opened(args.plot) as picture:
            found, is_whole = _measured(args, chosen, settings)
            percent = args.fail_if_slower if is_whole else None
            found, findings = race.through_the_gate(found, chosen, settings, before, percent)
            changes = saved_runs.changes(before, found) if before else None
            _report(args, found, changes)
            if picture:
                picture.write(charts.as_picture(_chart(args, found, changes), args.plot))
        for finding in findings:
            arguments.complain(finding.message)
        code = race.exit_code(found, findings)
        if replaces and (code or not is_whole):
            arguments.complain(f"{args.output}: {race.NOT_REPLACED}")
            raise _NotSavedError
        if saved:
            saved.write(saved_runs.as_pyperf(found, args.output))
    if not is_whole:
        arguments.complain(f"interrupted: these results cover {len(found)} of {len(chosen)} workloads")
        raise KeyboardInterrupt
    return code


class _NotSavedError(Exception):
    """Leaves the block of an output, so that the old file stays."""


def _opened(path: str | None) -> contextlib.AbstractContextManager[BinaryIO | None]:
    """It is opened before the race, so that a bad name wastes no time."""
    return output(path) if path else contextlib.nullcontext()


def _measured(args: Namespace, chosen: list[Workload], settings: RaceSettings) -> tuple[list[Result], bool]:
    """The results, each printed when it is finished; and whether that is all, or Ctrl-C came first."""
    from fastbfs.racing import measure, results

    found: list[Result] = []
    if not args.json:
        arguments.report(results.HEADING)
    try:
        for workload in chosen:
            found.append(measure.measure(workload, settings))
            if not args.json:
                arguments.report(results.as_rows(found[-1]))
    except KeyboardInterrupt:
        if not found:
            raise
        return found, False
    return found, True


def _chart(args: Namespace, found: list[Result], changes: list[Change] | None) -> Any:
    from fastbfs.drawing import charts
    from fastbfs.racing import chart

    is_about_threads = len(args.threads or ()) > 1 and not args.against and changes is None
    if is_about_threads:
        return charts.plot(functools.partial(chart.draw_scaling, results=found))
    return charts.plot(functools.partial(chart.draw_rates, results=found, changes=changes))


def _report(args: Namespace, found: list[Result], changes: list[Change] | None) -> None:
    import json

    from fastbfs.racing import results, saved_runs

    if args.json:
        objects = list(map(results.as_object, found))
        if changes:
            for own in objects:
                compared = (change for change in changes if change.workload == own["name"])
                own["compared"] = list(map(saved_runs.as_object, compared))
        arguments.report(json.dumps(objects, indent=2) + "\n")
    elif changes:
        arguments.report(saved_runs.as_table(changes))
    if noisy := results.noisy(found):
        names = ", ".join(noisy)
        arguments.complain(f"the run was noisy for {names}: close other programs, or raise --rounds")


def _settings(args: Namespace, against: list[Rival], workloads: int) -> RaceSettings:
    from fastbfs.racing.measure import TIME_LIMIT, RaceSettings
    from fastbfs.racing.race import default_seconds
    from fastbfs.racing.timing import ROUNDS

    if args.fail_if_slower is not None and not args.compare:
        raise InputError("--fail-if-slower needs --compare")
    if args.output:
        require("pyperf", "bench")
    threads = args.threads or sorted({1, thread_count(None)})
    rounds = args.rounds or ROUNDS
    seconds = args.seconds or default_seconds(against, workloads, rounds)
    rules = args.count_first, args.time_limit or TIME_LIMIT
    return RaceSettings(threads, rounds, against, seconds, *rules, args.device, args.problem)


def _rivals(against: list[str], names: list[str]) -> list[Rival]:
    """The rival `c` has a name already. So there may be a name for every rival, or only for each COMMAND."""
    from fastbfs.racing.rivals import TEXTBOOK, rivals_named

    has_a_name_for_each = len(names) == len(against)
    named = [at for at, given in enumerate(against) if has_a_name_for_each or given != TEXTBOOK]
    if names and len(names) != len(named):
        raise InputError(f"give one --name for each --against: there are {len(names)} and {len(against)}")
    name_at = dict(zip(named, names, strict=False))
    return rivals_named((name_at.get(at, given), given) for at, given in enumerate(against))
