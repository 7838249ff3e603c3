"""A search that makes one of the mistakes that people make, so that boards which expose it can be picked."""

from collections import deque

from fastbfs.tilt.board import Board

MISTAKES = (
    "gives up when blue drops",
    "misses blue dropping after red",
    "visited if either marble has been there",
    "visited if both marbles have been there",
    "visited by red alone",
    "skips tilts that leave red still",
    "skips tilts that leave blue still",
    "red always first",
    "blue always first",
    "marbles pass through each other",
    "plays on after blue drops",
)


def search(board: Board, limit: int, mistake: str = "") -> tuple[int, int]:
    """The answer that the mistake leads to, and how many states were met."""
    cells, width = "".join(board.rows), len(board.rows[0])
    red, blue, hole = (cells.index(piece) for piece in "RBO")

    def roll(marble: int, other: int, step: int) -> int:
        blocks = other != hole and mistake != "marbles pass through each other"
        while marble != hole and cells[marble + step] != "#" and not (blocks and marble + step == other):
            marble += step
        return marble

    queue, seen, reds, blues = deque([(red, blue, 1)]), {(red, blue)}, {red}, {blue}
    while queue and queue[0][2] <= limit:
        red_from, blue_from, depth = queue.popleft()
        for step in (-width, width, -1, 1):
            red_leads = (red_from > blue_from) == (step > 0)
            if mistake == "red always first" or (red_leads and mistake != "blue always first"):
                red = roll(red_from, blue_from, step)
                blue = roll(blue_from, red, step)
            else:
                blue = roll(blue_from, red_from, step)
                red = roll(red_from, blue, step)
            missed = mistake == "misses blue dropping after red" and red_leads
            if red == hole and (blue != hole or missed or (blue_from == hole)):
                return depth, len(seen)
            if blue == hole and mistake == "gives up when blue drops":
                return -1, len(seen)
            skipped = {
                "visited if either marble has been there": red in reds or blue in blues,
                "visited if both marbles have been there": red in reds and blue in blues,
                "visited by red alone": red in reds,
                "skips tilts that leave red still": red == red_from,
                "skips tilts that leave blue still": blue == blue_from,
            }.get(mistake, False)
            lost = red == hole or (blue == hole and mistake != "plays on after blue drops")
            if not (skipped or lost or (red, blue) in seen):
                seen.add((red, blue))
                reds.add(red)
                blues.add(blue)
                queue.append((red, blue, depth + 1))
    return -1, len(seen)
