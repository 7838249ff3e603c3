"""A contestant's program: `walk_solver.py PROBLEM [MISTAKE]`."""

import sys

MISTAKES = ["less-than-k", "steps-back", "visited-by-cell", "window-of-two"]


def answer(text, _problem, mistake=""):
    _, _, k, *rows = text.split()
    most = int(k) - (mistake == "less-than-k")
    width = len(rows[0]) + 1
    cells = "X" * width + "X".join(rows) + "X" * (width + 1)
    hazards = [int(c) if c.isdigit() else 99 * (c == "X") for c in cells]
    start = cells.index("S")
    queue, seen = [(start, start, 0)], set()
    for before, here, steps in queue:
        if cells[here] == "H":
            return str(steps)
        for there in (here - 1, here + 1, here - width, here + width):
            danger = hazards[before] * (mistake != "window-of-two") + hazards[here] + hazards[there]
            key = there if mistake == "visited-by-cell" else (here, there)
            if danger <= most and (there != before or mistake == "steps-back") and key not in seen:
                seen.add(key)
                queue.append((here, there, steps + 1))
    return "-1"


if __name__ == "__main__":
    print(answer(sys.stdin.read(), int(sys.argv[1]), *sys.argv[2:]))
