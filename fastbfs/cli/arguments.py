"""The parser, the flags that several commands share, and how commands speak."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from fastbfs.core.checks import NO_LIMIT
from fastbfs.problems import DEFAULT_LIMIT, KINDS, PROBLEMS, Problem

MISMATCH, FAILED = 1, 2
HELP_WIDTH = 100
GENERATE_OPTIONS = ("size", "walls", "exact_walls", "k", "start", "answer", "shape", "split")


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, examples: str, failed: int = FAILED) -> None:
        super().__init__(
            name,
            description=description,
            epilog=examples,
            # An abbreviation that works today would break when a flag is added.
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=HELP_WIDTH),
        )
        self._failed = failed
        self._negative_number_matcher = re.compile(r"-[0-9]")  # so that `--answer -1,5` is no flag

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Flags may stand between files; after `--`, nothing is a flag."""
        args, left_over = self.parse_known_args(words)
        if not left_over:
            return args  # the usual case, and milliseconds quicker
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)

    def error(self, message: str) -> NoReturn:
        self.exit(self._failed, f"{self.prog}: {message} (see {self.prog} --help)\n")


def complain(message: object) -> None:
    """One line on standard error, whatever a file's name holds."""
    with contextlib.suppress(OSError, AttributeError):
        sys.stderr.write(
            "fastbfs: " + re.sub(r"[\x00-\x1f\x7f]", lambda found: repr(found[0])[1:-1], str(message)) + "\n"
        )


def report(text: str) -> None:
    """Print a result. A closed pipe is no failure, and must not change a verdict."""
    from fastbfs.core.files import output

    with contextlib.suppress(BrokenPipeError), output(None) as out:
        out.write(text.encode(errors="backslashreplace"))


def report_counts(counts: dict[int, int]) -> None:
    report("".join(f"{answer} {count}\n" for answer, count in counts.items()))


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(word: str) -> int:
        if found := re.fullmatch(
            r"([0-9](?:_?[0-9]){0,40})(?:\.([0-9]{1,18}))?(?:[eE]\+?([0-9]{1,2}))?", word
        ):
            whole, fraction, power = found.groups("")
            number, rest = divmod(int(whole + fraction) * 10 ** int(power or 0), 10 ** len(fraction))
            if number >= least and not rest and (power or not fraction):
                return number
        raise argparse.ArgumentTypeError(f"expected a whole number of {least} or more, not {word!r}")

    return whole_number


def seconds(word: str) -> float:
    if not 0 < float(word) < 1e9:
        raise argparse.ArgumentTypeError(f"expected a time above 0, not {word!r}")
    return float(word)


def size(word: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,18})[xX]([0-9]{1,18})", word)):
        raise argparse.ArgumentTypeError(f"expected ROWSxCOLUMNS, such as 10x10, not {word!r}")
    return int(match[1]), int(match[2])


def limit(word: str) -> int:
    return NO_LIMIT if word.lower() == "none" else min(at_least(0)(word), NO_LIMIT)


def source(word: str) -> str | None:
    return None if word == "-" else word


def expanded(paths: list[str | None]) -> list[str | None]:
    """The shells of Windows leave `*.in` to the program."""
    if os.name != "nt":
        return paths
    import glob

    def matches(path: str | None) -> Sequence[str | None]:
        is_pattern = path is not None and re.search(r"[*?]", path)
        return sorted(glob.glob(str(path).replace("[", "[[]"))) if is_pattern else []

    return [found for path in paths for found in matches(path) or [path]]


def add_problem(parser: argparse._ActionsContainer, text: str, *, required: bool = False) -> None:
    def problem(word: str) -> Problem:
        if not word.isdecimal() or int(word) not in PROBLEMS:
            raise argparse.ArgumentTypeError(f"the problems are {numbers}, not {word!r}")
        return PROBLEMS[int(word)]

    numbers = ", ".join(map(str, sorted(PROBLEMS)))
    parser.add_argument("--problem", type=problem, required=required, metavar="N", help=f"{text}: {numbers}")


def add_seed(parser: Parser) -> None:
    parser.add_argument("--seed", type=int, metavar="S", help="by default one is drawn, and reported")


def seed_of(args: argparse.Namespace, drawn_before: int | None = None) -> int:
    if args.seed is not None:
        return args.seed
    seed = int.from_bytes(os.urandom(4)) if drawn_before is None else drawn_before
    complain(f"using --seed {seed}")
    return seed


def add_limit(parser: Parser) -> None:
    """For commands whose default is no limit, which is None as in Python."""

    def limit_or_none(word: str) -> int | None:
        return None if limit(word) == NO_LIMIT else limit(word)

    parser.add_argument(
        "--limit", type=limit_or_none, metavar="N|none", help="the most tilts (default: none)"
    )


def add_rules(parser: Parser, text: str) -> None:
    """A judge problem, or else a limit."""
    rules = parser.add_mutually_exclusive_group()
    add_problem(rules, text)
    rules.add_argument(
        "--limit", type=limit, metavar="N|none", help=f"the most tilts (default: {DEFAULT_LIMIT})"
    )


def limit_of(args: argparse.Namespace) -> int:
    return args.problem.limit if args.problem else DEFAULT_LIMIT if args.limit is None else args.limit


def add_threads(parser: Parser) -> None:
    parser.add_argument("--threads", type=at_least(1), metavar="N", help="default: all cores")


def add_scheduler(parser: Parser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this dask.distributed cluster")


def add_generate_options(parser: Parser) -> None:
    parser.add_argument("puzzle", choices=KINDS)
    add = parser.add_argument
    add("--size", type=size, metavar="RxC", help="rows and columns (default: tilt 10x10, walk 100x100)")
    add("--walls", type=float, metavar="P", help="each cell's chance of a wall (default: tilt 0.2, walk 0.1)")
    add("--exact-walls", action="store_const", const=True, help="that share of walls in every puzzle")
    add("--split", metavar="NAME", help="train, validation or test: no layout is in two of them")
    add("--k", type=int, metavar="K", help="walk: the most that three cells may add up to (default: 16)")
    add("--start", type=at_least(0), metavar="I", help="the index of the first puzzle (default: 0)")
    add("--answer", metavar="A", help="the least number of moves: 10, 8..12, a list 5,10,20, or -1 for never")
    add("--shape", metavar="NAME", help="walk: random (the default), maze, corridor, loop or tight")


def generate_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in GENERATE_OPTIONS if getattr(args, name) is not None}
