"""A contestant's program: `tilt_solver.py PROBLEM [MISTAKE]`."""

import sys

STEPS = {"L": (0, -1), "R": (0, 1), "U": (-1, 0), "D": (1, 0)}
MISTAKES = [
    "limit-9",
    "limit-11",
    "tests-limit-late",
    "gives-up",
    "misses-blue",
    "visited-either",
    "visited-both",
    "skips-still-red",
    "red-first",
]


def solve(text, problem, mistake):
    rows = text.split()[2:]
    red, blue, hole = (next((y, row.index(c)) for y, row in enumerate(rows) if c in row) for c in "RBO")
    limit = {"limit-9": 9, "limit-11": 11, "tests-limit-late": 10}.get(
        mistake, 9999 if problem == 15653 else 10
    )

    def roll(cell, step, other=None):
        distance = 0
        while cell != hole:
            ahead = cell[0] + step[0], cell[1] + step[1]
            if rows[ahead[0]][ahead[1]] == "#" or ahead == other != hole:
                break
            cell, distance = ahead, distance + 1
        return cell, distance

    queue, seen, reds, blues = [(red, blue, "")], {(red, blue)}, {red}, {blue}
    for red_from, blue_from, moves in queue:
        for move, step in STEPS.items() if len(moves) < limit + (mistake == "tests-limit-late") else ():
            red, red_way = roll(red_from, step, blue_from if mistake == "red-first" else None)
            blue, blue_way = roll(blue_from, step, red if mistake == "red-first" else None)
            if red == hole and (blue != hole or (mistake == "misses-blue" and red_way < blue_way)):
                return moves + move
            if blue == hole and mistake == "gives-up":
                return None
            if red == blue and red_way > blue_way:
                red = red[0] - step[0], red[1] - step[1]
            elif red == blue != hole:
                blue = blue[0] - step[0], blue[1] - step[1]
            skip = {
                "visited-either": red in reds or blue in blues,
                "visited-both": red in reds and blue in blues,
                "skips-still-red": red == red_from,
            }.get(mistake)
            if blue != hole and not skip and (red, blue) not in seen:
                seen.add((red, blue))
                reds.add(red)
                blues.add(blue)
                queue.append((red, blue, moves + move))
        if len(moves) == limit:
            break
    return None


def answer(text, problem, mistake=""):
    moves = solve(text, problem, mistake)
    if problem == 13459:
        return str(int(bool(moves)))
    return "-1" if not moves else f"{len(moves)}\n{moves}" if problem == 15644 else str(len(moves))


if __name__ == "__main__":
    print(answer(sys.stdin.read(), int(sys.argv[1]), *sys.argv[2:]))
