"""The parser, the flags that several commands share, and how commands print."""

from __future__ import annotations

import argparse
import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

from fastbfs.core.checks import NO_LIMIT, gpu_number, size_in
from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.problems import KINDS, PROBLEMS, Problem, problem_numbered

if TYPE_CHECKING:
    from fastbfs.model.generating.options import Options
    from fastbfs.model.generating.request import Request

T = TypeVar("T")

MISMATCH, FAILED = 1, 2
HELP_WIDTH = 100
ROUNDING = 0.02  # a share of walls that is changed by more of itself is named
COUNT = r"([0-9](?:_?[0-9]){0,40})(?:\.([0-9]{1,18}))?(?:[eE]\+?([0-9]{1,2}))?"  # 1_000 or 2.5e9
DEFAULT_LIMITS = "a data set's own, or 10 up to 10x10 and none above"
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

    def add(self, usage: str, help: str = "", type: Any = None, group: Any = None, **options: Any) -> None:
        """`usage` is the names and then the value, as in "-o --output FILE". With no value it is a switch."""
        *names, last = usage.split()
        if names and not last.startswith("-"):
            options |= {"metavar": last, "type": type}
        else:
            names = [*names, last]
            options = options or {"action": "store_true"}
        (group or self).add_argument(*names, help=help, **options)

    def one_of(self) -> Callable[..., None]:
        """As `add`, for flags that exclude each other."""
        return functools.partial(self.add, group=self.add_mutually_exclusive_group())

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Flags may stand between files; after `--`, nothing is a flag."""
        for before, word in pairwise(["", *takewhile("--".__ne__, words)]):
            if not word or re.fullmatch(r"--[\w-]+=", word):
                flag = word[:-1] or (before if before.startswith("-") else "an argument")
                self.error(f"{flag} has an empty value: is a shell variable not set?")
        args, left_over = self.parse_known_args(words)
        if not left_over:
            return args  # the usual case, which saves a slower second parse
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)

    def error(self, message: str) -> NoReturn:
        self.exit(self._failed, f"{self.prog}: {message} (see {self.prog} --help)\n")


def complain(message: object) -> None:
    """Print exactly one line on standard error, even if a file's name holds a line end."""
    line = re.sub(r"[\x00-\x1f\x7f]", lambda found: repr(found[0])[1:-1], str(message))
    with contextlib.suppress(OSError, AttributeError):
        sys.stderr.write(f"fastbfs: {line}\n")


def report(text: str) -> None:
    """Print a result. A closed pipe is no failure, and must not change a verdict."""
    with contextlib.suppress(BrokenPipeError), output(None) as out:
        out.write(text.encode(errors="backslashreplace"))


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(word: str) -> int:
        if found := re.fullmatch(COUNT, word):
            whole, fraction, power = found.groups("")
            number, rest = divmod(int(whole + fraction) * 10 ** int(power or 0), 10 ** len(fraction))
            is_whole = not rest and bool(power or not fraction)  # 1.000 may be meant as a thousand
            if is_whole and number >= least:
                return number
        raise argparse.ArgumentTypeError(f"expected a whole number of {least} or more, not {word!r}")

    return whole_number


def seconds(word: str) -> float:
    if not 0 < float(word) < 1e9:
        raise argparse.ArgumentTypeError(f"expected a time above 0, not {word!r}")
    return float(word)


def size(word: str) -> tuple[int, int]:
    return as_argument(size_in, word)


def as_argument(read: Callable[[str], T], word: str) -> T:
    try:
        return read(word)
    except InputError as error:
        raise argparse.ArgumentTypeError(error) from None


def limit(word: str) -> int:
    return NO_LIMIT if word.lower() == "none" else min(at_least(0)(word), NO_LIMIT)


def source(word: str) -> str | None:
    return None if word == "-" else word


def expanded(paths: list[str | None]) -> list[str | None]:
    """Expand patterns such as `*.in` on Windows, whose shells do not."""
    if os.name != "nt":
        return paths
    import glob

    def matches(path: str | None) -> Sequence[str | None]:
        is_pattern = path is not None and re.search(r"[*?]", path)
        return sorted(glob.glob(str(path).replace("[", "[[]"))) if is_pattern else []

    return [found for path in paths for found in matches(path) or [path]]


def add_problem(add: Callable[..., None], text: str, *, required: bool = False) -> None:
    def problem(word: str) -> Problem:
        return as_argument(lambda _: problem_numbered(int(word) if word.isdecimal() else word), word)

    numbers = ", ".join(map(str, sorted(PROBLEMS)))
    add("--problem N", f"{text}: {numbers}", problem, required=required)


def add_seed(parser: Parser) -> None:
    parser.add("--seed S", "default: a random seed, which is printed", int)


def drawn_seed(args: argparse.Namespace) -> int:
    return int.from_bytes(os.urandom(4)) if args.seed is None else args.seed


def seed_of(args: argparse.Namespace) -> int:
    seed = drawn_seed(args)
    if args.seed is None:
        complain(f"using --seed {seed}")
    return seed


def say_what_is_used(args: argparse.Namespace, requests: Sequence[Request]) -> None:
    """A seed that was not given, and a share of walls that rounding has changed noticeably."""
    if args.seed is None:
        complain(f"using --seed {requests[0].seed}")
    shares = sorted({(one.walls, one.walls_used) for one in requests})
    changed = [f"{given:g} to {used:.3g}" for given, used in shares if abs(used - given) > ROUNDING * given]
    if changed:
        complain(f"the share of walls is rounded from {', from '.join(changed)}")


def add_limit(parser: Parser) -> None:
    """For commands whose default is no limit. As in Python, that is None."""

    def limit_or_none(word: str) -> int | None:
        return None if limit(word) == NO_LIMIT else limit(word)

    parser.add("--limit N|none", "the most tilts (default: none)", limit_or_none)


def add_rules(parser: Parser, text: str, default: str = DEFAULT_LIMITS) -> None:
    """A judge problem, or else a limit."""
    add = parser.one_of()
    add_problem(add, text)
    add("--limit N|none", f"the most tilts (default: {default})", limit)


def limit_of(args: argparse.Namespace) -> int | None:
    """The limit that the user has named, if any."""
    return args.problem.limit if args.problem else args.limit


def add_threads(parser: Parser) -> None:
    parser.add("--threads N", "default: all cores", at_least(1))


def add_device(parser: Parser) -> None:
    def device(word: str) -> str:
        as_argument(gpu_number, word)
        return word

    parser.add("--device cpu|cuda[:N]", "cuda solves small tilt boards on a GPU", device, default="cpu")


def add_scheduler(parser: Parser) -> None:
    parser.add("--scheduler ADDRESS", "run on this dask.distributed cluster")


def add_generate_options(parser: Parser) -> None:
    add = parser.add
    add("puzzle", choices=KINDS)
    add("--size RxC", "rows and columns (default: tilt 10x10, walk 100x100)", size)
    add("--walls P", "each cell's chance of being a wall (default: tilt 0.2, walk 0.1)", float)
    add("--exact-walls", "give every puzzle exactly that share of walls", action="store_const", const=True)
    add("--split NAME", "train, validation or test: no layout is in two of them")
    add("--k K", "walk: the most that three cells in a row may add up to (default: 16)", int)
    add("--start I", "the index of the first puzzle (default: 0)", at_least(0))
    add("--answer A", "the least number of moves: 10, 8..12, a list 5,10,20, or -1 for no solution")
    add("--shape NAME", "walk: random (the default), maze, corridor, loop or tight")


def generate_options(args: argparse.Namespace) -> Options:
    given = {name: getattr(args, name) for name in GENERATE_OPTIONS if getattr(args, name) is not None}
    return cast("Options", given)


def request_of(args: argparse.Namespace, count: int, seed: int) -> Request:
    return KINDS[args.puzzle].generator.request(count, **generate_options(args) | {"seed": seed})
