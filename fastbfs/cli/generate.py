"""Print puzzles as judge text. Each puzzle depends only on the seed, its index and the options.

examples:
  fastbfs generate tilt -n 1000000 --seed 1 -o boards.txt
  fastbfs generate tilt -n 100 --answer 8..12
  fastbfs generate walk --size 1000x1000 --shape maze
  fastbfs generate tilt --suite --problem 13460 -n 60 --cases tests
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import KINDS, problem_for

if TYPE_CHECKING:
    from fastbfs.model.batch import Batch

T = TypeVar("T")

SUITE_SIZE = 60


def configure(parser: arguments.Parser) -> None:
    parser.add("-n --count N", "how many puzzles (default: 1, or 60 for a suite)", arguments.at_least(0))
    arguments.add_generate_options(parser)
    arguments.add_seed(parser)
    parser.add("--suite", "make test cases that are chosen to catch wrong programs")
    arguments.add_problem(parser.add, "keep to this judge problem's limits and format")
    where = parser.one_of()
    where("-o --output FILE", "write here; the file is replaced only if the run succeeds")
    where("--cases DIR", "write numbered .in and .out pairs; no file is overwritten")


def run(args: Namespace) -> int:
    from pathlib import Path

    from fastbfs.solving import generate, tasks

    kind = KINDS[args.puzzle]
    options = arguments.generate_options(args)
    problem = problem_for(kind, args.problem)
    usual_count = SUITE_SIZE if args.suite else 1
    count = usual_count if args.count is None else args.count
    if args.suite and options:
        flag = next(iter(options)).replace("_", "-")
        raise InputError(f"--suite chooses its own cases, which contradicts --{flag}")
    request = arguments.request_of(args, count, arguments.drawn_seed(args))
    if args.problem and (breach := problem.breach((request.rows, request.cols), request.extras)):
        raise InputError(breach)
    arguments.say_what_is_used(args, [request])

    def made(finish: Callable[[Batch[Puzzle]], T]) -> Iterator[T]:
        if args.suite:
            return map(finish, generate.suite(problem, count, request.seed))
        return tasks.blocks(request, finish)

    if args.cases is not None:
        folder = Path(local_path(args.cases))
        generate.write_cases(made(lambda batch: batch), request.indices, problem, folder)
    else:
        with output(args.output) as out:
            generate.write_text(made(generate.as_text), count, out)
    return 0
