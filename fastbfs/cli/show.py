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
from collections.abc import Iterator
from itertools import chain, islice

from fastbfs.cli import arguments
from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output, replacing
from fastbfs.core.progress import Progress, understands_colour
from fastbfs.drawing import scenes as show
from fastbfs.formats.sources import opened
from fastbfs.model.puzzle import Puzzle
from fastbfs.solving.reading import puzzles_in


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
    limit, target = arguments.limit_of(args), args.output and local_path(args.output)
    is_folder = bool(target) and (not os.path.basename(target) or os.path.isdir(target))
    painter = None if target is None else show.painter_for("each.png" if is_folder else target)

    def scene_of(puzzle: Puzzle) -> show.Scene:
        if args.puzzle_only:
            return show.Scene(puzzle)
        return show.replayed(puzzle, args.moves, limit) if args.moves else show.solved(puzzle, limit)

    with opened(args.file) as source:
        numbered: Iterator[tuple[int, Puzzle]] = enumerate(puzzles_in(source, args.problem))
        if args.index is not None:
            numbered = islice((pair for pair in numbered if pair[0] == args.index), 1)
        if (first := next(numbered, None)) is None:
            raise InputError(f"there is no puzzle with the index {args.index}")
        if painter and is_folder:
            os.makedirs(target, exist_ok=True)
            with Progress(None, " pictures") as progress:
                for index, puzzle in chain([first], numbered):
                    with replacing(os.path.join(target, f"{index:06}.png"), durable=False) as out:
                        out.write(painter(scene_of(puzzle)))
                    progress.advance(1)
        elif painter:
            if next(numbered, None):
                advice = "--index picks another, and -o DIR/ draws all"
                arguments.complain(f"drawing the first puzzle only; {advice}")
            with output(target) as out:
                out.write(painter(scene_of(first[1])))
        else:
            colour, width = understands_colour(), shutil.get_terminal_size().columns
            with output(None) as out:
                for place, (_, puzzle) in enumerate(chain([first], numbered)):
                    text = show.as_text(scene_of(puzzle), width, colour)
                    out.write((f"\n{text}" if place else text).encode())
                    out.flush()
    return 0
