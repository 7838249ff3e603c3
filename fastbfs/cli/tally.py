"""Generate puzzles, solve them without writing them out, and print a line ANSWER COUNT for each answer.

examples:
  fastbfs tally tilt -n 100000000 --seed 1
  fastbfs tally walk -n 100000 --size 30x30 --sweep k=10..16 --format csv
  fastbfs tally tilt -n 1e7 --sweep walls=0..0.4:0.1 --sweep size=6..10:2 --plot solvable.png
  fastbfs tally tilt -n 1e10 --seed 1 --hardest 10 -o hardest.txt --checkpoint count.json
  fastbfs tally tilt -n 100000000000 --seed 1 --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

import contextlib
from argparse import Namespace
from typing import TYPE_CHECKING

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import check_distinct, output
from fastbfs.core.signals import is_interrupt
from fastbfs.solving.engines import engine_on

if TYPE_CHECKING:
    from fastbfs.solving.tally.counting import TallyRun
    from fastbfs.solving.tally.results import Sweep


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("-n --count N", "how many puzzles, for each setting of a sweep", arguments.at_least(0), required=True)
    arguments.add_seed(parser)
    arguments.add_limit(parser)
    add("--sweep NAME=VALUES", "count for each value, as in k=10..20:2,27", action="append", default=[])
    add("--format", choices=("text", "csv", "json"), default="text")
    add("--plot PICTURE", "draw the answers, or the sweep: .png, .svg or .pdf")
    add("--hardest N", "keep the N puzzles with the largest answers", arguments.at_least(1), default=0)
    add("-o --output FILE", "write those puzzles here, the hardest first")
    add("--checkpoint FILE", "save the progress here, so that the same command can resume")
    arguments.add_device(parser)
    arguments.add_threads(parser)
    arguments.add_scheduler(parser)
    arguments.add_generate_options(parser)


def expected_puzzles(args: Namespace) -> float:
    return args.count


def run(args: Namespace) -> int:
    from fastbfs.solving.tally import results

    has_nothing_to_write = args.output and not args.hardest
    has_nowhere_to_write = args.hardest and not args.output and args.format != "json"
    if has_nothing_to_write or has_nowhere_to_write:
        raise InputError("--hardest N and -o FILE go together; with --format json, -o may be left out")
    check_distinct({"-o": args.output, "--plot": args.plot, "--checkpoint": args.checkpoint})
    if args.plot:
        from fastbfs.drawing import charts

        charts.check_name(args.plot)
    counting = _counting(args)
    as_text = {"text": results.as_text, "csv": results.as_csv, "json": results.as_json}[args.format]
    with contextlib.ExitStack() as stack:
        out, picture = (path and stack.enter_context(output(path)) for path in (args.output, args.plot))
        try:
            sweep = _count(args, counting)
            text = as_text(sweep)
        except BaseException as error:
            # What has been counted is not lost to a signal, nor to a checkpoint that cannot be saved.
            sweep = counting.result()
            cannot_save = isinstance(error, OSError) and any(sweep)
            if is_interrupt(error) or cannot_save:
                arguments.report(as_text(sweep))

            if is_interrupt(error):
                _say_how_far(args, sweep)
            raise
        arguments.report(text)
        if out:
            out.writelines(tally.hardest.puzzles.to_text().encode() for tally in sweep)
        if picture:
            picture.write(charts.as_picture(sweep.plot(), args.plot))
    if args.hardest and (hardest := results.hardest_in_words(sweep)):
        arguments.complain(f"the hardest is {hardest}")
    return 0


def _counting(args: Namespace) -> TallyRun:
    from fastbfs.solving.tally.checkpoint import Checkpoint
    from fastbfs.solving.tally.counting import TallyRun

    over = {name: values for name, _, values in (word.partition("=") for word in args.sweep)}
    if len(over) < len(args.sweep):
        raise InputError("a name is given twice: give it one --sweep")
    stored = Checkpoint(args.checkpoint).seed if args.checkpoint and args.seed is None else None
    seed = arguments.drawn_seed(args) if stored is None else stored
    options = arguments.generate_options(args) | {"seed": seed}
    counting = TallyRun(
        args.puzzle, args.count, options, over, args.limit, args.hardest, args.checkpoint, args.device
    )
    if args.scheduler is None:
        engine_on(args.device).start()
    arguments.say_what_is_used(args, counting.job.requests)
    return counting


def _count(args: Namespace, counting: TallyRun) -> Sweep:
    from fastbfs.core.cluster import connected

    with connected(args.scheduler) as executor:
        return counting.run(args.threads, executor)


def _say_how_far(args: Namespace, sweep: Sweep) -> None:
    from fastbfs.solving.tally.results import hardest_in_words

    covered = sum(tally.count for tally in sweep)
    total = args.count * len(sweep)
    advice = ": the same command goes on from the checkpoint" if args.checkpoint else ""
    arguments.complain(f"interrupted: these counts cover {covered:,} of {total:,} puzzles{advice}")
    if hardest := hardest_in_words(sweep):
        arguments.complain(f"the hardest so far is {hardest}")
    if args.hardest > 1 and not args.sweep and not args.checkpoint and covered:
        listed = " ".join(f"{index}:{answer}" for index, answer in zip(*sweep[0].hardest[:2], strict=True))
        arguments.complain(f"the hardest, as index:answer: {listed}")
