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
# The boards of `generate --suite` expose each of these, so users' seeds depend on them.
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
BOTH_WIN = "takes it as a win when both marbles drop"
WRONG_BEHIND = "moves the wrong marble back when both end on one cell"
ONE_CELL = "moves each marble by one cell, and does not let it roll"
RED_OVER_HOLE = "lets red roll over the hole"
BLUE_OVER_HOLE = "lets blue roll over the hole"
NO_BLUE = "leaves out the blue marble"
BREAKS = "skips the remaining tilts of a state when blue drops"
VISITED_SWAPPED = "counts a state as visited if the marbles were there the other way round"
DEPTH_FIRST = "takes states from the end of its queue, as from a stack"
FURTHER_MISTAKES = (
    BOTH_WIN,
    WRONG_BEHIND,
    ONE_CELL,
    RED_OVER_HOLE,
    BLUE_OVER_HOLE,
    NO_BLUE,
    BREAKS,
    VISITED_SWAPPED,
    DEPTH_FIRST,
)
DEPENDS_ON_ORDER = {GIVES_UP, VISITED_EITHER, VISITED_BOTH, VISITED_RED, SHORT_QUEUE}  # of the four tilts
DEPENDS_ON_ORDER |= {BREAKS, VISITED_SWAPPED, DEPTH_FIRST}


def mistaken_solvers(limit: int) -> Iterator[tuple[str, Callable[[Board], int]]]:
    def solver(limit: int, mistake: str = "", order: Sequence[int] = range(4)) -> Callable[[Board], int]:
        return lambda board: search(board, limit, mistake, order)[0]

    if limit == NO_LIMIT:
        yield "stops at 10 tilts, which this problem does not", solver(10)
    else:
        yield f"allows more than {limit} tilts", solver(NO_LIMIT)
        yield f"allows more than {limit} tilts", solver(limit + 1)
        yield f"stops before tilt {limit}", solver(limit - 1)
    for missing, name in enumerate(("up", "down", "left", "right")):
        yield f"never tilts {name}", solver(limit, "", [way for way in range(4) if way != missing])
    for mistake in MISTAKES + FURTHER_MISTAKES:
        for order in permutations(range(4)) if mistake in DEPENDS_ON_ORDER else [range(4)]:
            yield mistake, solver(limit, mistake, order)


def illegal_move(board: Board, moves: str) -> tuple[int, str, bool] | None:
    states = reference.replay(board, moves)
    made = len(states) - 1
    red, blue = states[-1]
    if blue is None:
        return made - 1, "drops blue into the hole" + (", with red" if red is None else ""), True
    if made < len(moves):
        return made, "comes after the win", False
    return None


def search(board: Board, limit: int, mistake: str = "", order: Sequence[int] = range(4)) -> tuple[int, int]:
    """The answer that the mistake leads to, and how many states were met."""
    cells = "".join(board.rows)
    width = len(board.rows[0])
    red, blue, hole = (cells.index(piece) for piece in "RBO")

    def roll(marble: int, other: int, step: int, falls: bool) -> int:
        blocks = other != hole and mistake not in (PASS_THROUGH, NO_BLUE)
        while cells[marble + step] != "#" and not (falls and marble == hole):
            if blocks and marble + step == other:
                break
            marble += step
            if mistake == ONE_CELL:
                break
        return marble

    red_falls = mistake != RED_OVER_HOLE
    blue_falls = mistake != BLUE_OVER_HOLE
    queue = deque([(red, blue, 1)])
    seen = {(red, blue)}
    reds = {red}
    blues = {blue}
    while queue:
        red_from, blue_from, depth = queue.pop() if mistake == DEPTH_FIRST else queue.popleft()
        for step in ((-width, width, -1, 1)[direction] for direction in order if depth <= limit):
            red_leads = (red_from > blue_from) == (step > 0)
            if mistake == RED_FIRST or (red_leads and mistake != BLUE_FIRST):
                red = roll(red_from, blue_from, step, red_falls)
                blue = roll(blue_from, red, step, blue_falls)
            else:
                blue = roll(blue_from, red_from, step, blue_falls)
                red = roll(red_from, blue, step, red_falls)
            front = red if red_leads else blue
            if mistake == WRONG_BEHIND and abs(red - blue) == abs(step) and front != hole:
                red, blue = blue, red
            if mistake == NO_BLUE:
                blue = blue_from
            overlooks_blue = mistake == BOTH_WIN or (mistake == MISSES_BLUE and red_leads)
            has_blue_just_fallen = blue == hole and blue_from != hole
            if red == hole and (overlooks_blue or not has_blue_just_fallen):
                return depth, len(seen)
            if blue == hole and mistake == GIVES_UP:
                return -1, len(seen)
            if blue == hole and mistake == BREAKS:
                break
            skipped = {
                VISITED_EITHER: red in reds or blue in blues,
                VISITED_BOTH: red in reds and blue in blues,
                VISITED_RED: red in reds,
                VISITED_SWAPPED: (blue, red) in seen,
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
