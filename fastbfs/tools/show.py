"""`show`: a solved puzzle as text, SVG, PNG or GIF."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, zip_longest

from fastbfs.core.checks import NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.render.picture import Sheet, TextFrame, lay_out
from fastbfs.render.raster import as_gif, as_png
from fastbfs.render.svg import as_svg
from fastbfs.tools.engines import shortest

GAP = "   "
MOST_MOVES_SPELLED = 40


def painter_for(path: str) -> Callable[[Puzzle, int], bytes]:
    """A function from a puzzle and a move limit to a picture in the format that `path` names."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".svg":
        return lambda puzzle, limit: as_svg(_sheet(puzzle, limit)).encode()
    if suffix not in (".png", ".gif"):
        raise InputError("a picture's name must end in .svg, .png or .gif", file=path)
    require("PIL.Image", "pictures")
    if suffix == ".png":
        return lambda puzzle, limit: as_png(_sheet(puzzle, limit))
    return lambda puzzle, limit: as_gif(_film(puzzle, limit))


def as_text(puzzle: Puzzle, limit: int, width: int, colour: bool) -> str:
    """The frames side by side, in as many bands as `width` needs."""
    moves, caption = _solved(puzzle, limit)
    frames = [part for frame in kind_of(puzzle).text_frames(puzzle, moves) for part in _sliced(frame, width)]
    across = max(max(len(frame.title), len(frame.rows[0])) for frame in frames)
    in_a_band = max((width + len(GAP)) // (across + len(GAP)), 1)
    lines = [caption[at : at + width] for at in range(0, len(caption), width)]
    for first in range(0, len(frames), in_a_band):
        columns = [_lines(frame, across, colour) for frame in frames[first : first + in_a_band]]
        lines += ["", *(GAP.join(parts).rstrip() for parts in zip_longest(*columns, fillvalue=""))]
    return "\n".join([*lines, ""])


def _solved(puzzle: Puzzle, limit: int) -> tuple[str, str]:
    """The moves to draw, and a caption."""
    kind, moves = kind_of(puzzle), shortest(puzzle, NO_LIMIT)
    if moves is None:
        return "", "no solution: this is unsolvable"
    count = f"{len(moves)} {kind.MOVES if len(moves) > 1 else kind.MOVES[:-1]}"
    if kind.HAS_LIMIT and len(moves) > limit:
        return "", f"no solution within the limit of {limit}: it takes {count}"
    return moves, count + (f": {moves}" if len(moves) <= MOST_MOVES_SPELLED else "")


def _sheet(puzzle: Puzzle, limit: int) -> Sheet:
    moves, caption = _solved(puzzle, limit)
    return lay_out(kind_of(puzzle).pictures(puzzle, moves), caption)


def _film(puzzle: Puzzle, limit: int) -> Iterator[Sheet]:
    moves, caption = _solved(puzzle, limit)
    return (lay_out([picture], caption) for picture in kind_of(puzzle).animation(puzzle, moves))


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
        frame.title.ljust(across),
        *((painted(row) if colour else row) + " " * (across - len(row)) for row in frame.rows),
    ]


def notebook_picture(puzzle: Puzzle) -> str:
    return as_svg(lay_out(kind_of(puzzle).pictures(puzzle, ""), ""))
