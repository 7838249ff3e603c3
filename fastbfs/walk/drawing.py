"""Drawing the walk: hazards as shades, walls dark, and the route on top."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastbfs.drawing.picture import (
    DIAMOND,
    DISC,
    INK,
    PAPER,
    Cells,
    Disc,
    Drawing,
    Label,
    Picture,
    Shape,
    TextFrame,
    Tile,
    Trail,
    centre_of,
    diamond,
)
from fastbfs.jit.arrays import Ints
from fastbfs.model.puzzle import find
from fastbfs.walk.grid import Grid

SAFEST, WORST = (253, 250, 242), (232, 140, 56)
WALL = "#46506a"
ROUTE = "#1553d6"
START = "#12804a"
HOME = "#b3207a"
SHADES = [
    "#" + bytes(a + (b - a) * n // 9 for a, b in zip(SAFEST, WORST, strict=True)).hex() for n in range(10)
]
COLOURS = {"X": WALL, "S": SHADES[0], "H": SHADES[0], **{str(n): shade for n, shade in enumerate(SHADES)}}
TILES = {
    "X": Tile(WALL),
    "S": Tile(SHADES[0], DISC, START, PAPER),
    "H": Tile(SHADES[0], DIAMOND, HOME, PAPER),
    **{str(hazard): Tile(shade, ink=INK) for hazard, shade in enumerate(SHADES)},
}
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
PIXELS = 1000
LARGEST_SIDE = 56
SIDE_FOR_DIGITS = 20
SIDE_FOR_PAINTING = 2
ANIMATION_FRAMES = 48
ANIMATION_PIXELS = 2 * 10**7
LAST_PAUSE = 2000


def text_frames(grid: Grid, moves: str) -> list[TextFrame]:
    """The grid, and beside it the route: an arrow where the walk leaves a cell, and + where it does twice."""
    frames = [TextFrame(f"K = {grid.k}", grid.rows, TERMINAL_COLOURS)]
    if moves:
        plain = [row.translate(NO_HAZARDS) for row in grid.rows]
        rows = _with_route(plain, _route(grid, moves), moves, ARROWS, TWICE)
        frames.append(TextFrame("route", rows, TERMINAL_COLOURS))
    return frames


def pictures(grid: Grid, moves: str) -> list[Picture]:
    return [_picture(grid, moves, f"K = {grid.k}")]


def animation(grid: Grid, moves: str) -> Iterator[Picture]:
    rows, cols = grid.size
    frames = min(len(moves), ANIMATION_FRAMES, max(ANIMATION_PIXELS // (rows * cols * _side(grid) ** 2), 1))
    step_pause = 300 if len(moves) < 20 else 100
    for frame in range(frames + 1):
        steps = len(moves) * frame // max(frames, 1)
        pause = LAST_PAUSE if frame == frames else step_pause
        yield _picture(grid, moves[:steps], f"K = {grid.k}, step {steps}")._replace(milliseconds=pause)


def _side(grid: Grid) -> int:
    longest = max(grid.size)
    return min(max(PIXELS // longest, 2 if longest <= PIXELS else 1), LARGEST_SIDE)


def _route(grid: Grid, moves: str) -> Ints:
    """The start and the cell after each move, as `row * columns + column`. The moves are all allowed."""
    row, col = find(grid, "S")
    cols = grid.size[1]
    steps = np.zeros(128, np.int32)
    route = np.empty(len(moves) + 1, np.int32)
    steps[list(b"UDLR")] = -cols, cols, -1, 1
    route[0] = row * cols + col
    route[1:] = steps[np.frombuffer(moves.encode(), np.uint8)]
    return route.cumsum(out=route)


def _with_route(rows: Sequence[str], route: Ints, moves: str, marks: dict[str, str], twice: str) -> list[str]:
    """The rows with a mark on each cell that the walk leaves, but for the start."""
    cells = np.frombuffer(bytearray("".join(rows), "ascii"), np.uint8)
    passed = route[1:-1]
    left_by = np.frombuffer(moves[1:].translate(str.maketrans(marks)).encode(), np.uint8)
    cells[passed] = left_by
    # No cell is left twice in one direction by a shortest walk, so a second visit has overwritten the mark.
    cells[passed[cells[passed] != left_by]] = ord(twice)
    return [row.tobytes().decode() for row in cells.reshape(len(rows), -1)]


def _picture(grid: Grid, moves: str, title: str) -> Picture:
    side = _side(grid)
    rows, cols = grid.size
    route = _route(grid, moves)
    shapes: list[Shape] = [Cells(grid.rows, COLOURS, side)]
    longest = max(rows, cols) * side
    fills_grid = 50 * len(route) > rows * cols
    if fills_grid and side <= SIDE_FOR_PAINTING:  # far quicker than a line with so many corners
        painted = _with_route(grid.rows, route, moves, dict.fromkeys(ARROWS, TWICE), TWICE)
        shapes = [Cells(painted, COLOURS | {TWICE: ROUTE}, side)]
    elif moves:
        corners = [route[0], *route[1:-1][np.diff(route, 2) != 0], route[-1]]
        points = [centre_of(divmod(int(cell), cols), side) for cell in corners]
        # In a large grid a route needs a broad line, unless it is so long that it would hide the grid.
        thinnest = 1 if fills_grid else longest / 350
        width = 0.18 * side if side >= 16 else max(side / 2, thinnest)
        if width > side:
            shapes.append(Trail(points, 1.9 * width, PAPER))
        shapes.append(Trail(points, width, ROUTE))
    for row, cells in enumerate(grid.rows if side >= SIDE_FOR_DIGITS else ()):
        for col, cell in enumerate(cells):
            if cell.isdigit():
                shapes.append(Label(centre_of((row - 0.28, col - 0.3), side), cell, max(0.3 * side, 9), INK))
    radius = max(0.34 * side, longest / 90)
    start, home = (centre_of(find(grid, piece), side) for piece in "SH")
    shapes += [Disc(start, radius, START), diamond(home, 1.3 * radius, HOME)]
    shapes += [Label(start, "S", 1.2 * radius, PAPER), Label(home, "H", 1.2 * radius, PAPER)]
    return Picture(title, cols * side, rows * side, shapes)


DRAWING = Drawing(TILES, text_frames, pictures, animation)
