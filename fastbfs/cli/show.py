"""Draw a solution, move by move: in the terminal, or as a picture.

examples:
  fastbfs show board.txt
  fastbfs show board.txt -o solution.svg
  fastbfs show board.txt --moves LDRU
  fastbfs show boards.txt --puzzle-only -o pictures/
  fastbfs generate walk --size 30x60 --shape maze | fastbfs show -o maze.gif
"""

import os
import re
import shutil
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from fastbfs.checking.judge.verdict import counted, where_wrong
from fastbfs.cli import arguments
from fastbfs.core.checks import JUDGE_LIMIT, NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output, replacing
from fastbfs.core.progress import Progress, understands_colour
from fastbfs.drawing.scenes import Scene, as_text, painter_for
from fastbfs.formats.sources import opened
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.solving.engines import shortest
from fastbfs.solving.reading import puzzles_in

MOST_MOVES_SPELLED = 40


def configure(parser: arguments.Parser) -> None:
    parser.add("file FILE", "default: standard input", arguments.source, nargs="?")
    arguments.add_rules(parser, "keep to this judge problem's puzzle and limit", "none")
    drawn = parser.one_of()
    drawn("--moves UDLR", "replay these moves, and say where they go wrong", letters)
    drawn("--puzzle-only", "draw no solution and no caption")
    parser.add("--index I", "draw only this puzzle of the file, counted from 0", arguments.at_least(0))
    parser.add("-o --output PICTURE", "NAME.svg, .png or .gif for one puzzle; DIR/ for a PNG of each")


def letters(word: str) -> str:
    if not re.fullmatch(r"[UDLR]+", moves := re.sub(r"[\s,]", "", word).upper()):
        raise ArgumentTypeError(f"expected moves of U, D, L and R, not {word[:40]!r}")
    return moves


def run(args: Namespace) -> int:
    target = None if args.output is None else local_path(args.output)
    painter = None
    if target is not None:
        painter = painter_for("each.png" if _is_folder(target) else target)
    with opened(args.file) as source:
        numbered: Iterator[tuple[int, Puzzle]] = enumerate(puzzles_in(source, args.problem))
        if args.index is not None:
            numbered = (pair for pair in numbered if pair[0] == args.index)
            numbered = islice(numbered, 1)
        if (first := next(numbered, None)) is None:
            raise InputError(f"there is no puzzle with the index {args.index}")
        scenes = ((index, _scene_of(puzzle, args)) for index, puzzle in chain([first], numbered))
        if target is None or painter is None:
            _print(scene for _, scene in scenes)
        elif _is_folder(target):
            _fill(target, scenes, painter)
        else:
            if next(numbered, None):
                arguments.complain(
                    "drawing the first puzzle only; --index picks another, and -o DIR/ draws all"
                )
            with output(target) as out:
                out.write(painter(_scene_of(first[1], args)))
    return 0


def _is_folder(path: str) -> bool:
    return not os.path.basename(path) or os.path.isdir(path)


def _print(scenes: Iterable[Scene]) -> None:
    colour = understands_colour()
    width = shutil.get_terminal_size().columns
    with output(None) as out:
        for place, scene in enumerate(scenes):
            text = as_text(scene, width, colour)
            out.write((f"\n{text}" if place else text).encode())
            out.flush()


def _fill(folder: str, scenes: Iterable[tuple[int, Scene]], painter: Callable[[Scene], bytes]) -> None:
    os.makedirs(folder, exist_ok=True)
    with Progress(None, " pictures") as progress:
        for index, scene in scenes:
            with replacing(os.path.join(folder, f"{index:06}.png"), durable=False) as out:
                out.write(painter(scene))
            progress.advance(1)


def _scene_of(puzzle: Puzzle, args: Namespace) -> Scene:
    if args.puzzle_only:
        return Scene(puzzle)
    limit = arguments.limit_of(args)
    return _replayed(puzzle, args.moves, limit) if args.moves else _solved(puzzle, limit)


def _solved(puzzle: Puzzle, limit: int | None) -> Scene:
    moves = shortest(puzzle, NO_LIMIT)
    if moves is None:
        return Scene(puzzle, "", "no solution: this is unsolvable")
    if limit is not None and kind_of(puzzle).has_limit and len(moves) > limit:
        needed = counted(puzzle, len(moves))
        return Scene(puzzle, "", f"no solution within the limit of {limit}: it takes {needed}")
    return Scene(puzzle, moves, _spelled(puzzle, moves) + _past_the_limit(puzzle, moves, limit))


def _replayed(puzzle: Puzzle, moves: str, limit: int | None) -> Scene:
    """Given moves, as far as they can be played, and what goes wrong."""
    playable, slip = where_wrong(puzzle, moves)
    caption = f"{_spelled(puzzle, moves)}; {slip or 'a shortest solution'}"
    return Scene(puzzle, moves[:playable], caption + _past_the_limit(puzzle, moves, limit))


def _past_the_limit(puzzle: Puzzle, moves: str, limit: int | None) -> str:
    if not kind_of(puzzle).has_limit:
        return ""
    if limit is None:
        return f"; longer than the judge's limit of {JUDGE_LIMIT}" if len(moves) > JUDGE_LIMIT else ""
    return f"; the limit is {limit}" if len(moves) > limit else ""


def _spelled(puzzle: Puzzle, moves: str) -> str:
    return counted(puzzle, len(moves)) + (f": {moves}" if len(moves) <= MOST_MOVES_SPELLED else "")
