"""`show`: a solved puzzle as text, SVG, PNG or GIF."""

import os
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple, TypeVar

from fastbfs.checking.judge.verdict import counted, where_wrong
from fastbfs.core.checks import JUDGE_LIMIT, NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.drawing.picture import START, Picture, Sheet, TextFrame, lay_out
from fastbfs.drawing.raster import as_gif, as_png
from fastbfs.drawing.svg import as_svg
from fastbfs.model.puzzle import Puzzle, area
from fastbfs.problems import kind_of
from fastbfs.solving.engines import shortest

GAP = "   "
MOST_MOVES_SPELLED, MOST_COLOURED_CELLS = 40, 10**6

Frame = TypeVar("Frame", TextFrame, Picture)


class Scene(NamedTuple):
    puzzle: Puzzle
    moves: str = ""
    caption: str = ""


def painter_for(path: str) -> Callable[[Scene], bytes]:
    """A function from a scene to a picture in the format that `path` names."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".svg":
        return lambda scene: as_svg(_sheet(scene)).encode()
    if suffix not in (".png", ".gif"):
        raise InputError("a picture's name must end in .svg, .png or .gif, and a folder's in /", file=path)
    require("PIL.Image", "pictures")
    if suffix == ".png":
        return lambda scene: as_png(_sheet(scene))
    return lambda scene: as_gif(_film(scene))


def as_text(scene: Scene, width: int, colour: bool) -> str:
    """The frames side by side, in as many bands as `width` needs."""
    puzzle, moves, caption = scene
    colour = colour and area(puzzle) <= MOST_COLOURED_CELLS
    frames = [_titled(frame, scene) for frame in kind_of(puzzle).drawing.text_frames(puzzle, moves)]
    frames = [part for frame in frames for part in _sliced(frame, width)]
    across = max(max(len(frame.title), len(frame.rows[0])) for frame in frames)
    in_a_band = max((width + len(GAP)) // (across + len(GAP)), 1)
    lines = textwrap.wrap(caption, width)
    for first in range(0, len(frames), in_a_band):
        columns = [_lines(frame, across, colour) for frame in frames[first : first + in_a_band]]
        lines += ["", *(GAP.join(parts).rstrip() for parts in zip_longest(*columns, fillvalue=""))]
    return "\n".join([*lines, ""]).lstrip("\n")


def solved(puzzle: Puzzle, limit: int | None) -> Scene:
    moves = shortest(puzzle, NO_LIMIT)
    if moves is None:
        return Scene(puzzle, "", "no solution: this is unsolvable")
    if limit is not None and kind_of(puzzle).has_limit and len(moves) > limit:
        needed = counted(puzzle, len(moves))
        return Scene(puzzle, "", f"no solution within the limit of {limit}: it takes {needed}")
    return Scene(puzzle, moves, _spelled(puzzle, moves) + _past_the_limit(puzzle, moves, limit))


def replayed(puzzle: Puzzle, moves: str, limit: int | None) -> Scene:
    """Given moves, as far as they can be played, and what goes wrong."""
    playable, slip = where_wrong(puzzle, moves)
    caption = f"{_spelled(puzzle, moves)}; {slip or 'a shortest solution'}"
    return Scene(puzzle, moves[:playable], caption + _past_the_limit(puzzle, moves, limit))


def _past_the_limit(puzzle: Puzzle, moves: str, limit: int | None) -> str:
    if not kind_of(puzzle).has_limit or len(moves) <= (JUDGE_LIMIT if limit is None else limit):
        return ""
    return f"; longer than the judge's limit of {JUDGE_LIMIT}" if limit is None else f"; the limit is {limit}"


def _spelled(puzzle: Puzzle, moves: str) -> str:
    return counted(puzzle, len(moves)) + (f": {moves}" if len(moves) <= MOST_MOVES_SPELLED else "")


def _titled(frame: Frame, scene: Scene) -> Frame:
    """A puzzle that is shown without moves does not get the title of a first frame."""
    return frame._replace(title="") if frame.title == START and not scene.caption else frame


def _sheet(scene: Scene) -> Sheet:
    pictures = kind_of(scene.puzzle).drawing.pictures(scene.puzzle, scene.moves)
    return lay_out([_titled(picture, scene) for picture in pictures], scene.caption)


def _film(scene: Scene) -> Iterator[Sheet]:
    pictures = kind_of(scene.puzzle).drawing.animation(scene.puzzle, scene.moves)
    return (lay_out([_titled(picture, scene)], scene.caption) for picture in pictures)


def _sliced(frame: TextFrame, width: int) -> Iterator[TextFrame]:
    """A frame wider than the terminal, in strips of columns."""
    cols = len(frame.rows[0])
    if cols <= width:
        yield frame
        return
    for first in range(0, cols, width):
        title = f"{frame.title}, from column {first + 1}"[:width]
        yield frame._replace(title=title, rows=[row[first : first + width] for row in frame.rows])


def _lines(frame: TextFrame, across: int, colour: bool) -> Sequence[str]:
    def painted(row: str) -> str:
        runs = ((code, "".join(run)) for code, run in groupby(row, frame.colours.get))
        return "".join(f"\x1b[{code}m{run}\x1b[0m" if code else run for code, run in runs)

    return [
        *([frame.title.ljust(across)] if frame.title else []),
        *((painted(row) if colour else row) + " " * (across - len(row)) for row in frame.rows),
    ]
