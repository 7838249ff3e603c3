"""Drawing the walk: hazards as shades, walls dark, and the route on top."""

from collections.abc import Iterator
from itertools import pairwise

from fastbfs.model.puzzle import find
from fastbfs.render.picture import (
    INK,
    PAPER,
    Cells,
    Disc,
    Label,
    Picture,
    Shape,
    TextFrame,
    Trail,
    centre_of,
    diamond,
)
from fastbfs.walk.grid import Grid
from fastbfs.walk.reference import Cell, replay

SAFEST, WORST = (253, 250, 242), (232, 140, 56)
WALL, ROUTE, START, HOME = "#46506a", "#1553d6", "#12804a", "#b3207a"
SHADES = [
    "#" + bytes(a + (b - a) * n // 9 for a, b in zip(SAFEST, WORST, strict=True)).hex() for n in range(10)
]
COLOURS = {"X": WALL, "S": SHADES[0], "H": SHADES[0], **{str(n): shade for n, shade in enumerate(SHADES)}}
ARROWS = {"U": "^", "D": "v", "L": "<", "R": ">"}
TWICE = "+"
TERMINAL_COLOURS = {
    "X": "90",
    ".": "2",
    "S": "1;32",
    "H": "1;35",
    **dict.fromkeys("456", "33"),
    **dict.fromkeys("789", "31"),
    **dict.fromkeys([*ARROWS.values(), TWICE], "1;36"),
}
NO_HAZARDS = str.maketrans("0123456789", "." * 10)
PIXELS, LARGEST_SIDE, SIDE_FOR_DIGITS = 1000, 56, 20
ANIMATION_FRAMES, ANIMATION_PIXELS, LAST_PAUSE = 48, 10**8, 2000


def text_frames(grid: Grid, moves: str) -> list[TextFrame]:
    """The grid, and beside it the route: an arrow where the walk leaves a cell, and + where it does twice."""
    frames = [TextFrame(f"K = {grid.k}", grid.rows, TERMINAL_COLOURS)]
    if moves:
        rows = [bytearray(row.translate(NO_HAZARDS), "ascii") for row in grid.rows]
        for (row, col), move in zip(replay(grid, moves)[1:], moves[1:], strict=False):
            rows[row][col] = ord(ARROWS[move] if rows[row][col] == ord(".") else TWICE)
        frames.append(TextFrame("route", [row.decode() for row in rows], TERMINAL_COLOURS))
    return frames


def pictures(grid: Grid, moves: str) -> list[Picture]:
    return [_picture(grid, replay(grid, moves), f"K = {grid.k}")]


def animation(grid: Grid, moves: str) -> Iterator[Picture]:
    route, (rows, cols) = replay(grid, moves), grid.size
    frames = min(len(moves), ANIMATION_FRAMES, max(ANIMATION_PIXELS // (rows * cols * _side(grid) ** 2), 1))
    for frame in range(frames + 1):
        steps = len(moves) * frame // max(frames, 1)
        picture = _picture(grid, route[: steps + 1], f"K = {grid.k}, step {steps}")
        yield picture._replace(
            milliseconds=LAST_PAUSE if frame == frames else 300 if len(moves) < 20 else 100
        )


def _side(grid: Grid) -> int:
    longest = max(grid.size)
    return min(max(PIXELS // longest, 2 if longest <= PIXELS else 1), LARGEST_SIDE)


def _corners(route: list[Cell]) -> list[Cell]:
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(route)]
    return [
        route[0],
        *(cell for cell, (a, b) in zip(route[1:], pairwise(steps), strict=False) if a != b),
        route[-1],
    ]


def _picture(grid: Grid, route: list[Cell], title: str) -> Picture:
    side, (rows, cols) = _side(grid), grid.size
    shapes: list[Shape] = [Cells(grid.rows, COLOURS, side)]
    longest = max(rows, cols) * side
    if len(route) > 1:
        points = [centre_of(cell, side) for cell in _corners(route)]
        # A thin route needs a broad pen to be seen, but one that fills the grid would then hide it.
        width = (
            0.18 * side
            if side >= 16
            else max(side / 2, 1 if 50 * len(route) > rows * cols else longest / 350)
        )
        shapes += [Trail(points, 1.9 * width, PAPER)] * (width > side) + [Trail(points, width, ROUTE)]
    for row, cells in enumerate(grid.rows if side >= SIDE_FOR_DIGITS else ()):
        for col, cell in enumerate(cells):
            if cell.isdigit():
                shapes.append(Label(centre_of((row - 0.28, col - 0.3), side), cell, max(0.3 * side, 9), INK))
    radius = max(0.34 * side, longest / 90)
    start, home = (centre_of(find(grid, piece), side) for piece in "SH")
    shapes += [Disc(start, radius, START), diamond(home, 1.3 * radius, HOME)]
    shapes += [Label(start, "S", 1.2 * radius, PAPER), Label(home, "H", 1.2 * radius, PAPER)]
    return Picture(title, cols * side, rows * side, shapes)
