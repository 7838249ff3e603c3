"""The mistakes that people make: to pick boards that expose them, and to name them afterwards."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from fastbfs.core.checks import NO_LIMIT
from fastbfs.tilt import reference
from fastbfs.tilt.board import Board

GIVES_UP = "gives up the whole search when blue drops"
MISSES_BLUE = "misses that blue falls in after red"
VISITED_EITHER = "counts a state as visited if either marble has been there"
VISITED_BOTH = "keeps a separate visited table for each marble"
VISITED_RED = "marks states as visited by red alone"
SKIPS_STILL_RED = "skips tilts that leave red still"
SKIPS_STILL_BLUE = "skips tilts that leave blue still"
RED_FIRST = "always rolls red first"
BLUE_FIRST = "always rolls blue first"
PASS_THROUGH = "lets the marbles pass through each other"
PLAYS_ON = "plays on after blue drops"
SHORT_QUEUE = "has room for only 100 states in its queue"
MISTAKES = (
    GIVES_UP,
    MISSES_BLUE,
    VISITED_EITHER,
    VISITED_BOTH,
    VISITED_RED,
    SKIPS_STILL_RED,
    SKIPS_STILL_BLUE,
    RED_FIRST,
    BLUE_FIRST,
    PASS_THROUGH,
    PLAYS_ON,
    SHORT_QUEUE,
)
DEPENDS_ON_ORDER = {GIVES_UP, VISITED_EITHER, VISITED_BOTH, VISITED_RED, SHORT_QUEUE}  # of the four tilts


def mistaken_solvers(limit: int) -> Iterator[tuple[str, Callable[[Board], int]]]:
    def solver(limit: int, mistake: str = "", order: Sequence[int] = range(4)) -> Callable[[Board], int]:
        return lambda board: search(board, limit, mistake, order)[0]

    if limit == NO_LIMIT:
        yield "stops at 10 tilts, which this problem does not", solver(10)
    else:
        yield f"allows more than {limit} tilts", solver(NO_LIMIT)
        yield f"allows more than {limit} tilts", solver(limit + 1)
        yield f"stops before tilt {limit}", solver(limit - 1)
    for mistake in MISTAKES:
        for order in permutations(range(4)) if mistake in DEPENDS_ON_ORDER else [range(4)]:
            yield mistake, solver(limit, mistake, order)


def illegal_move(board: Board, moves: str) -> tuple[int, str, bool] | None:
    states = reference.replay(board, moves)
    made, (red, blue) = len(states) - 1, states[-1]
    if blue is None:
        return made - 1, "drops blue into the hole" + (", with red" if red is None else ""), True
    return (made, "comes after the win", False) if made < len(moves) else None


def search(board: Board, limit: int, mistake: str = "", order: Sequence[int] = range(4)) -> tuple[int, int]:
    """The answer that the mistake leads to, and how many states were met."""
    cells, width = "".join(board.rows), len(board.rows[0])
    red, blue, hole = (cells.index(piece) for piece in "RBO")

    def roll(marble: int, other: int, step: int) -> int:
        blocks = other != hole and mistake != PASS_THROUGH
        while marble != hole and cells[marble + step] != "#" and not (blocks and marble + step == other):
            marble += step
        return marble

    queue, seen, reds, blues = deque([(red, blue, 1)]), {(red, blue)}, {red}, {blue}
    while queue and queue[0][2] <= limit:
        red_from, blue_from, depth = queue.popleft()
        for step in ((-width, width, -1, 1)[direction] for direction in order):
            red_leads = (red_from > blue_from) == (step > 0)
            if mistake == RED_FIRST or (red_leads and mistake != BLUE_FIRST):
                red = roll(red_from, blue_from, step)
                blue = roll(blue_from, red, step)
            else:
                blue = roll(blue_from, red_from, step)
                red = roll(red_from, blue, step)
            missed = mistake == MISSES_BLUE and red_leads
            if red == hole and (blue != hole or missed or (blue_from == hole)):
                return depth, len(seen)
            if blue == hole and mistake == GIVES_UP:
                return -1, len(seen)
            skipped = {
                VISITED_EITHER: red in reds or blue in blues,
                VISITED_BOTH: red in reds and blue in blues,
                VISITED_RED: red in reds,
                SHORT_QUEUE: len(seen) >= 100,
                SKIPS_STILL_RED: red == red_from,
                SKIPS_STILL_BLUE: blue == blue_from,
            }.get(mistake, False)
            lost = red == hole or (blue == hole and mistake != PLAYS_ON)
            if not (skipped or lost or (red, blue) in seen):
                seen.add((red, blue))
                reds.add(red)
                blues.add(blue)
                queue.append((red, blue, depth + 1))
    return -1, len(seen)
