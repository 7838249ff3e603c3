"""Check the answers and moves of every search against the plain-Python reference.

Stored answers are checked too: those in a data set, and files such as 1.out, 1.ans or output1.txt.
The first puzzle on which there is a difference is printed, and the exit code is 1.

examples:
  fastbfs verify --random 10000
  fastbfs verify cases --problem 15644
  fastbfs verify boards.in        (with your own answers in boards.out)
  fastbfs verify boards.txt --answers mine.txt --no-reference
"""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from fastbfs.cli import arguments
from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.formats.notes import counting_notes
from fastbfs.storage.places import place_of

if TYPE_CHECKING:
    from fastbfs.tools.verify.audit import Coverage


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=arguments.source,
        metavar="PATH",
        help="a file, a folder of test cases, or a data set",
    )
    arguments.add_rules(parser, "the rules, and the format of the answers")
    add(
        "--answers",
        metavar="FILE",
        help="the answers to one PATH, as solve would print them; - is standard input",
    )
    add(
        "--no-reference",
        action="store_true",
        help="check stored answers against the kernels alone: far quicker",
    )
    arguments.add_threads(parser)
    add("--random", type=arguments.at_least(1), metavar="N", help="N puzzles of varied sizes and densities")
    arguments.add_seed(parser)
    arguments.add_scheduler(parser)


def run(args: Namespace) -> int:
    from fastbfs.core.cluster import connected
    from fastbfs.tools.verify.audit import Audit, Options
    from fastbfs.tools.verify.stored_answers import Disagreement
    from fastbfs.tools.verify.subjects import random_subject, subject_at

    if args.seed is not None and not args.random:
        raise InputError("--seed needs --random")
    if args.random and args.no_reference:
        raise InputError(
            "--random checks the kernels against the reference, which contradicts --no-reference"
        )
    paths = arguments.expanded(args.paths) or ([] if args.random else [None])
    if args.answers is not None and (len(paths) != 1 or (paths[0], args.answers) == (None, "-")):
        raise InputError("--answers needs exactly one PATH, and only one of the two can be standard input")
    limit = args.problem.limit if args.problem else args.limit
    options = Options(args.problem, limit, thread_count(args.threads), not args.no_reference)
    with counting_notes() as notes, connected(args.scheduler) as executor, Audit(options, executor) as audit:
        try:
            for path in paths:
                if args.answers is None:
                    audit.path(path)
                else:
                    audit.check(
                        subject_at(path and place_of(path), [arguments.source(args.answers)], args.problem)
                    )
            if args.random:
                audit.check(random_subject(args.random, arguments.seed_of(args), args.problem))
        except Disagreement as difference:
            limits = f"limit: {_limits(audit.coverage)}\n" * bool(audit.coverage.limits)
            arguments.report(
                f"mismatch: {difference}{difference.summary}{limits}" + f"{notes}\n" * bool(notes.count)
            )
            return arguments.MISMATCH
    if args.no_reference and not audit.coverage.stored_answers:
        raise InputError("there are no stored answers, so --no-reference leaves nothing to check")
    checked = (
        "the answers agree with the kernels, and the reference was not run"
        if args.no_reference
        else "the kernels agree with the reference"
    )
    arguments.report(f"ok: {checked}; {_summary(audit.coverage)}" + f"{notes}\n" * bool(notes.count))
    return 0


def _limits(coverage: Coverage) -> str:
    return " and ".join("none" if one == NO_LIMIT else str(one) for one in sorted(coverage.limits)) or "none"


def _summary(coverage: Coverage) -> str:
    cut_off = f"{'' if coverage.is_cut_off_exact else 'at least '}{coverage.cut_off}"
    fields = [
        f"limit: {_limits(coverage)}",
        *[f"cut off by it: {cut_off}"] * bool(coverage.limits - {NO_LIMIT}),
    ]
    fields += [f"puzzles: {coverage.puzzles}", f"stored answers right: {coverage.stored_answers}"]
    if unanswered := coverage.puzzles - coverage.stored_answers:
        fields.append(f"with no stored answer: {unanswered}")
    lines = ["; ".join(fields)]
    if coverage.cut_off:
        lines.append(
            f"for the {cut_off} that the limit cut off, -1 was compared with -1: --limit none checks them"
        )
    return "".join(
        f"{line}\n" for line in [*lines, *(f"passed over: {path}" for path in coverage.passed_over)]
    )
