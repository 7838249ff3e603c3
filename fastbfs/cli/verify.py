"""Check the answers and moves of every search against the plain-Python reference.

Stored answers are checked too: those in a data set, and files such as 1.out, 1.ans or output1.txt.
If there is a difference, the first such puzzle is printed, and the exit code is 1.

examples:
  fastbfs verify --random 10000
  fastbfs verify cases --problem 15644
  fastbfs verify boards.in        (with your own answers in boards.out)
  fastbfs verify boards.txt --answers mine.txt --no-reference
"""

import math
from argparse import Namespace

from fastbfs.cli import arguments
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import InputError
from fastbfs.formats.storage.places import place_of


def configure(parser: arguments.Parser) -> None:
    add = parser.add
    add("paths PATH", "a file, a folder of test cases, or a data set", arguments.source, nargs="*")
    arguments.add_rules(parser, "the rules, and the format of the answers")
    add("--answers FILE", "the answers to one PATH, as solve would print them; - is standard input")
    add("--no-reference", "check stored answers against the kernels alone, which is far quicker")
    arguments.add_threads(parser)
    add("--random N", "check N new puzzles of varied sizes and densities", arguments.at_least(1))
    arguments.add_seed(parser)
    arguments.add_device(parser)
    arguments.add_scheduler(parser)


def expected_puzzles(args: Namespace) -> float:
    """It runs every search however few the puzzles are, so it is never brief."""
    return math.inf


def run(args: Namespace) -> int:
    from fastbfs.checking.verify.audit import Audit, AuditOptions
    from fastbfs.checking.verify.stored_answers import Disagreement
    from fastbfs.checking.verify.subjects import random_subject, subject_at, tally_requests
    from fastbfs.core.cluster import connected
    from fastbfs.solving.engines import engine_on

    if args.seed is not None and not args.random:
        raise InputError("--seed needs --random")
    if args.random and args.no_reference:
        raise InputError("--random is a check against the reference, which contradicts --no-reference")
    paths = arguments.expanded(args.paths)
    if not paths and not args.random:
        paths = [None]
    are_both_standard_input = paths == [None] and args.answers == "-"
    if args.answers is not None and (len(paths) != 1 or are_both_standard_input):
        raise InputError("--answers needs exactly one PATH, and only one of the two can be standard input")
    limit = arguments.limit_of(args)
    engine = engine_on(args.device)
    options = AuditOptions(args.problem, limit, thread_count(args.threads), not args.no_reference, engine)
    with connected(args.scheduler) as executor, Audit(options, executor) as audit:
        try:
            for path in paths:
                if args.answers is None:
                    audit.path(path)
                else:
                    answers = [arguments.source(args.answers)]
                    audit.check(subject_at(path and place_of(path), answers, args.problem))
            if args.random:
                seed = arguments.seed_of(args)
                audit.check(random_subject(args.random, seed, args.problem, engine))
                audit.check_tallies(tally_requests(args.random, seed, args.problem))
        except Disagreement as difference:
            audit.coverage.first_boards.check()
            cut_off = audit.coverage.cut_off
            limits = f"{cut_off.limits_in_words()}\n" if cut_off.limits else ""
            arguments.report(f"mismatch: {difference}{difference.summary}{limits}")
            return arguments.MISMATCH
    audit.coverage.first_boards.check()
    if args.no_reference and audit.coverage.puzzles and not audit.coverage.stored_answers:
        raise InputError("there are no stored answers, so --no-reference leaves nothing to check")
    if audit.coverage.device and not args.no_reference and not audit.coverage.on_device:
        raise InputError(f"{audit.coverage.device} was not checked: it answered none of these boards itself")
    checked = "the kernels agree with the reference"
    if args.no_reference:
        checked = "the answers agree with the kernels, and the reference was not run"
    arguments.report(f"ok: {checked}; {audit.coverage}")
    return 0
