"""What a drawing is made of, whatever it is then painted on. Lengths are in pixels, and colours `#rrggbb`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fastbfs.model.kind import module_of
from fastbfs.model.puzzle import HasSyntax, syntax_of

Point = tuple[float, float]

PAPER, INK = "#ffffff", "#1f2430"
MARGIN, TITLE_HEIGHT, TITLE_SIZE = 12, 24, 15
MOVE_NAMES = {"U": "up", "D": "down", "L": "left", "R": "right"}
START = "start"  # the title of the frame before any move


class Cells(NamedTuple):
    """A square of `side` for each character, from the origin on."""

    rows: Sequence[str]
    colours: dict[str, str]
    side: int

    def palette(self) -> bytes:
        """Red, green and blue for each ASCII code."""
        return b"".join(bytes.fromhex(self.colours.get(chr(code), PAPER)[1:]) for code in range(128))


class Disc(NamedTuple):
    centre: Point
    radius: float
    colour: str


class Polygon(NamedTuple):
    points: Sequence[Point]
    colour: str


class Trail(NamedTuple):
    points: Sequence[Point]
    width: float
    colour: str


class Label(NamedTuple):
    centre: Point
    text: str
    size: float
    colour: str


Shape = Cells | Disc | Polygon | Trail | Label


class Picture(NamedTuple):
    title: str
    width: int
    height: int
    shapes: Sequence[Shape]
    milliseconds: int = 0  # in an animation


class TextFrame(NamedTuple):
    title: str
    rows: Sequence[str]
    colours: dict[str, str]  # the terminal's SGR code for a character


DISC, DIAMOND = 2, 1  # the power of the distance that draws each


class Tile(NamedTuple):
    """The look of one cell, for tiles.py."""

    ground: str
    shape: int = 0
    colour: str = ""
    ink: str = ""  # of the cell's own character, if that is to be written


class Sheet(NamedTuple):
    """Pictures under a caption, each with its top left corner."""

    width: int
    height: int
    labels: list[Label]
    placed: list[tuple[Point, Picture]]


class Drawing(NamedTuple):
    """How one kind of puzzle is drawn. Each function takes a puzzle and its moves."""

    tiles: dict[str, Tile]
    text_frames: Callable[[Any, str], list[TextFrame]]
    pictures: Callable[[Any, str], list[Picture]]
    animation: Callable[[Any, str], Iterator[Picture]]


def drawing_of(puzzles: HasSyntax) -> Drawing:
    return module_of(syntax_of(puzzles), "drawing").DRAWING


def centre_of(cell: tuple[float, float], side: int) -> Point:
    return (cell[1] + 0.5) * side, (cell[0] + 0.5) * side


def diamond(centre: Point, radius: float, colour: str) -> Polygon:
    x, y = centre
    return Polygon([(x, y - radius), (x + radius, y), (x, y + radius), (x - radius, y)], colour)


def lay_out(pictures: Sequence[Picture], caption: str, widest: int = 1100) -> Sheet:
    """Pictures of one size, in even rows no wider than `widest` unless one picture is."""
    titles = TITLE_HEIGHT if any(picture.title for picture in pictures) else 0
    across = pictures[0].width + MARGIN
    down = pictures[0].height + titles + MARGIN
    rows = -(-len(pictures) // max(widest // across, 1))
    columns = -(-len(pictures) // rows)
    width = max(columns * across + MARGIN, int(len(caption) * TITLE_SIZE * 0.62) + 2 * MARGIN)
    left = (width - columns * across + MARGIN) // 2
    top = MARGIN + (TITLE_HEIGHT if caption else 0)
    labels = [Label((width / 2, top / 2 + 2), caption, TITLE_SIZE, INK)]
    placed = []
    for number, picture in enumerate(pictures):
        x = left + number % columns * across
        y = top + number // columns * down
        labels.append(Label((x + picture.width / 2, y + titles / 2), picture.title, TITLE_SIZE - 2, INK))
        placed.append(((float(x), float(y + titles)), picture))
    return Sheet(width, top + rows * down, [label for label in labels if label.text], placed)
