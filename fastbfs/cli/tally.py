"""Generate puzzles, solve them without writing them out, and print a line ANSWER COUNT for each answer.

examples:
  fastbfs tally tilt -n 100000000 --seed 1
  fastbfs tally walk -n 100000 --size 30x30 --sweep k=10..16 --format csv
  fastbfs tally tilt -n 1e7 --sweep walls=0,0.1,0.2,0.3,0.4 --sweep size=6x6,8x8,10x10 --plot solvable.png
  fastbfs tally tilt -n 1e10 --seed 1 --hardest 10 -o hardest.txt --checkpoint count.json
  fastbfs tally tilt -n 100000000000 --seed 1 --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.model.plugin import Use
from fastbfs.problems import KINDS

if TYPE_CHECKING:
    from fastbfs.tools.tally.checkpoint import Checkpoint
    from fastbfs.tools.tally.counting import Tally

SWEEPS: dict[str, Callable[[str], Any]] = {"size": arguments.size, "walls": float, "k": int, "shape": str}
MOST_SETTINGS = 10_000


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("-n --count N", "how many puzzles, for each setting of a sweep", arguments.at_least(0), required=True)
    arguments.add_seed(parser)
    arguments.add_limit(parser)
    add("--sweep NAME=VALUES", "count for each value, as in k=10..14,20", sweep, action="append", default=[])
    add("--format", choices=("text", "csv", "json"), default="text")
    add("--plot PICTURE", "draw the answers, or the sweep: .png, .svg or .pdf")
    add("--hardest N", "keep the N puzzles with the largest answers", arguments.at_least(1), default=0)
    add("-o --output FILE", "write those puzzles here, the hardest first")
    add("--checkpoint FILE", "save the progress here, so that the same command can resume")
    arguments.add_threads(parser)
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def sweep(word: str) -> tuple[str, list[Any]]:
    name, _, listed = word.partition("=")
    if name not in SWEEPS or not listed:
        names = ", ".join(SWEEPS)
        raise ArgumentTypeError(f"expected NAME=VALUES, where NAME is one of {names}, not {word!r}")
    words: list[str] = []
    for one in map(str.strip, listed.split(",")):
        ends = re.fullmatch(r"([0-9]{1,18})\.\.([0-9]{1,18})", one)
        span = range(int(ends[1]), int(ends[2]) + 1)[: MOST_SETTINGS + 1] if ends else ()
        words += map(str, span or [one])
    try:
        values = list(map(SWEEPS[name], words))
    except ValueError as error:
        raise ArgumentTypeError(f"{name} cannot be {str(error).rpartition(': ')[2]}") from None
    if len(set(values)) < len(values):
        raise ArgumentTypeError(f"{word!r} has a value twice")
    return name, values


def run(args: Namespace) -> int:
    from fastbfs.tools import charts
    from fastbfs.tools.tally import results
    from fastbfs.tools.tally.checkpoint import Checkpoint
    from fastbfs.tools.tally.counting import Tally

    settings, swept = _settings(args), [name for name, _ in args.sweep]
    paint = args.plot and charts.painter_for(args.plot)
    checkpoint = Checkpoint(args.checkpoint) if args.checkpoint else None
    seed = arguments.seed_of(args, checkpoint.seed if checkpoint else None)
    # The hardest one is always kept, so that Ctrl-C can name it.
    seeded, keep = [one | {"seed": seed} for one in settings], args.hardest or 1
    tally = Tally(args.puzzle, args.count, args.limit, seeded, keep)

    def report() -> None:
        as_table = results.as_csv if args.format == "csv" else results.as_text
        text = results.as_json(tally, args.hardest) if args.format == "json" else as_table(tally, swept)
        arguments.report(text)

    with contextlib.ExitStack() as stack:
        out, picture = (path and stack.enter_context(output(path)) for path in (args.output, args.plot))
        try:
            _count(args, tally, checkpoint)
        except KeyboardInterrupt:
            report()
            _say_how_far(args, tally)
            raise
        report()
        for number in range(len(settings)) if out else ():
            out.write(tally.hardest(number, args.hardest).puzzles.to_text().encode())
        if picture:
            picture.write(paint(functools.partial(results.draw, tally=tally, swept=swept)))
    if args.hardest and (hardest := results.hardest_in_words(tally)):
        arguments.complain(f"the hardest is {hardest}")
    return 0


def _settings(args: Namespace) -> list[dict[str, Any]]:
    """The options of each setting. Flags that contradict each other are refused here."""
    if (args.output and not args.hardest) or (args.hardest and not args.output and args.format != "json"):
        raise InputError("--hardest N and -o FILE go together; with --format json, -o may be left out")
    files = [os.path.realpath(path) for path in (args.output, args.plot, args.checkpoint) if path]
    if len(set(files)) < len(files):
        raise InputError("-o, --plot and --checkpoint must be different files")
    options, names = arguments.generate_options(args), [name for name, _ in args.sweep]
    if twice := [name for name in names if name in options or names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice: give it one --sweep, and no --{twice[0]}")
    if math.prod(len(values) for _, values in args.sweep) > MOST_SETTINGS:
        raise InputError(f"the sweep is past the limit of {MOST_SETTINGS:,} settings")
    combinations = itertools.product(*(values for _, values in args.sweep))
    return [options | dict(zip(names, values, strict=True)) for values in combinations]


def _count(args: Namespace, tally: Tally, checkpoint: Checkpoint | None) -> None:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.compile import compile_for
    from fastbfs.tools.tally.counting import add_up

    with contextlib.ExitStack() as stack:
        if checkpoint:
            checkpoint.restore(tally)
            checkpoint.save(tally)
            stack.callback(checkpoint.save, tally)
        if args.scheduler is None:
            is_shaped = any(options.get("shape", "random") != "random" for options in tally.settings)
            uses = Use.MAKE_TO_ORDER | Use.SOLVE if is_shaped else Use.TALLY
            compile_for([KINDS[args.puzzle]], uses, add_up)
        executor = stack.enter_context(connected(args.scheduler))
        tally.run(args.threads, executor, lambda: checkpoint.save_if_due(tally) if checkpoint else None)


def _say_how_far(args: Namespace, tally: Tally) -> None:
    from fastbfs.tools.tally.results import hardest_in_words

    covered, total = sum(sum(found.counts.values()) for found in tally.found), args.count * len(tally.found)
    advice = ": the same command goes on from the checkpoint" if args.checkpoint else ""
    arguments.complain(f"interrupted: these counts cover {covered:,} of {total:,} puzzles{advice}")
    if hardest := hardest_in_words(tally):
        arguments.complain(f"the hardest so far is {hardest}")
    if args.hardest > 1 and not args.sweep and not args.checkpoint and (pairs := tally.found[0].hardest):
        listed = " ".join(f"{index}:{answer}" for answer, index in pairs)
        arguments.complain(f"the hardest, as index:answer: {listed}")
