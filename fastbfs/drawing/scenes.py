"""A *scene* is a puzzle with moves and a caption. This draws one as text, SVG, PNG or GIF."""

import os
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple, TypeVar

from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.drawing.picture import START, Picture, Sheet, TextFrame, drawing_of, lay_out
from fastbfs.drawing.raster import as_gif, as_png
from fastbfs.drawing.svg import as_svg
from fastbfs.model.puzzle import Puzzle, area

GAP = "   "
MOST_COLOURED_CELLS = 10**6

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
    frames = [_titled(frame, scene) for frame in drawing_of(puzzle).text_frames(puzzle, moves)]
    frames = [part for frame in frames for part in _sliced(frame, width)]
    across = max(max(len(frame.title), len(frame.rows[0])) for frame in frames)
    in_a_band = max((width + len(GAP)) // (across + len(GAP)), 1)
    lines = textwrap.wrap(caption, width)
    for first in range(0, len(frames), in_a_band):
        columns = [_lines(frame, across, colour) for frame in frames[first : first + in_a_band]]
        lines += ["", *(GAP.join(parts).rstrip() for parts in zip_longest(*columns, fillvalue=""))]
    return "\n".join([*lines, ""]).lstrip("\n")


def _titled(frame: Frame, scene: Scene) -> Frame:
    """A puzzle that is shown without moves does not get the title of a first frame."""
    return frame._replace(title="") if frame.title == START and not scene.caption else frame


def _sheet(scene: Scene) -> Sheet:
    pictures = drawing_of(scene.puzzle).pictures(scene.puzzle, scene.moves)
    return lay_out([_titled(picture, scene) for picture in pictures], scene.caption)


def _film(scene: Scene) -> Iterator[Sheet]:
    pictures = drawing_of(scene.puzzle).animation(scene.puzzle, scene.moves)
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

    lines = [frame.title.ljust(across)] if frame.title else []
    for row in frame.rows:
        padding = " " * (across - len(row))
        lines.append((painted(row) if colour else row) + padding)
    return lines
