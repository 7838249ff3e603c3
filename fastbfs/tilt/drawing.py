"""Drawing tilt. Red is a disc marked R and blue a diamond marked B, so they differ without colour too."""

from collections.abc import Iterator
from itertools import pairwise

from fastbfs.drawing.picture import (
    DIAMOND,
    DISC,
    MOVE_NAMES,
    PAPER,
    START,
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
from fastbfs.model.puzzle import find
from fastbfs.tilt.board import Board
from fastbfs.tilt.reference import Cell, State, replay

FLOOR = "#f3efe6"
WALL = "#46506a"
HOLE = "#11141c"
RED = "#d6332f"
BLUE = "#1f6fd6"
RED_TRAIL = "#f0a9a2"
BLUE_TRAIL = "#9fc2f0"
COLOURS = {"#": WALL, **dict.fromkeys(".ORB", FLOOR)}
TILES = {
    "#": Tile(WALL),
    ".": Tile(FLOOR),
    "O": Tile(FLOOR, DISC, HOLE),
    "R": Tile(FLOOR, DISC, RED, PAPER),
    "B": Tile(FLOOR, DIAMOND, BLUE, PAPER),
}
TERMINAL_COLOURS = {"#": "90", ".": "2", "O": "1;33", "R": "1;31", "B": "1;34"}
MILLISECONDS_PER_FRAME = 50
PAUSE = 450
LAST_PAUSE = 1800
MOST_ANIMATION_FRAMES = 300


def text_frames(board: Board, moves: str) -> list[TextFrame]:
    frames = []
    for title, state in zip(_titles(moves), replay(board, moves), strict=True):
        rows = [list(row.replace("R", ".").replace("B", ".")) for row in board.rows]
        for marble, letter in zip(state, "RB", strict=True):
            if marble:
                rows[marble[0]][marble[1]] = letter
        frames.append(TextFrame(title, ["".join(row) for row in rows], TERMINAL_COLOURS))
    return frames


def pictures(board: Board, moves: str) -> list[Picture]:
    states = replay(board, moves)
    side = _side(board, 24 if moves else 36)
    steps = zip(_titles(moves), [states[0], *states], states, strict=False)
    return [_picture(board, side, title if moves else "", before, after) for title, before, after in steps]


def animation(board: Board, moves: str) -> Iterator[Picture]:
    """Marbles roll a cell a frame, or further where that would take too many frames."""
    states = replay(board, moves)
    side = _side(board, 36)
    titles = _titles(moves)
    yield _picture(board, side, titles[0], states[0], states[0], 2 * PAUSE)
    for title, (before, after) in zip(titles[1:], pairwise(states), strict=True):
        ends = [marble or find(board, "O") for marble in after]
        longest = max(
            abs(end[0] - start[0]) + abs(end[1] - start[1])
            for start, end in zip(before, ends, strict=True)
            if start
        )
        stride = max(-(-longest * len(moves) // MOST_ANIMATION_FRAMES), 1)
        for gone in range(stride, longest, stride):
            red, blue = (start and _toward(start, end, gone) for start, end in zip(before, ends, strict=True))
            yield _picture(board, side, title, before, (red, blue), MILLISECONDS_PER_FRAME)
        yield _picture(board, side, title, before, after, PAUSE if all(after) else LAST_PAUSE)


def _titles(moves: str) -> list[str]:
    return [START, *(f"{number} {MOVE_NAMES[move]}" for number, move in enumerate(moves, 1))]


def _side(board: Board, preferred: int) -> int:
    return min(preferred, max(520 // max(board.size), 10))


def _toward(start: Cell, end: Cell, steps: int) -> Cell:
    row, col = (
        origin + max(-steps, min(steps, goal - origin)) for origin, goal in zip(start, end, strict=True)
    )
    return row, col


def _picture(board: Board, side: int, title: str, before: State, after: State, pause: int = 0) -> Picture:
    hole = find(board, "O")
    shapes: list[Shape] = [Cells(board.rows, COLOURS, side)]
    for start, end, colour, width in zip(before, after, (RED_TRAIL, BLUE_TRAIL), (0.4, 0.18), strict=True):
        if start and start != end:
            shapes.append(Trail([centre_of(start, side), centre_of(end or hole, side)], width * side, colour))
            shapes.append(Disc(centre_of(start, side), (width / 2 + 0.04) * side, colour))
    shapes.append(Disc(centre_of(hole, side), 0.44 * side, HOLE))
    red, blue = after
    shapes.append(Disc(centre_of(red or hole, side), (0.42 if red else 0.24) * side, RED))
    shapes.append(diamond(centre_of(blue or hole, side), (0.52 if blue else 0.2) * side, BLUE))
    for marble, letter in zip(after, "RB", strict=True):
        if marble and side >= 16:
            shapes.append(Label(centre_of(marble, side), letter, 0.52 * side, PAPER))
    return Picture(title, board.size[1] * side, board.size[0] * side, shapes, pause)


DRAWING = Drawing(TILES, text_frames, pictures, animation)
