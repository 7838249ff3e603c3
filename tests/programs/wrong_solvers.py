"""Two textbook solvers, and slips in them: the text, what replaces it, and words that name the slip."""

TILT = """
def solve(board):
    rows = board.rows
    red, blue, hole = (next((y, row.index(c)) for y, row in enumerate(rows) if c in row) for c in "RBO")

    def roll(marble, dy, dx, is_red):
        (y, x), far = marble, 0
        while (y, x) != hole and rows[y + dy][x + dx] != "#":
            y, x, far = y + dy, x + dx, far + 1
        return (y, x), far

    queue, seen = [(red, blue, 1)], {(red, blue)}
    while queue:
        red, blue, tilts = queue.pop(0)
        if tilts > 10:
            continue
        for dy, dx in (0, 1), (1, 0), (0, -1), (-1, 0):
            (r, red_far), (b, blue_far) = roll(red, dy, dx, True), roll(blue, dy, dx, False)
            if b == hole:
                continue
            if r == hole:
                return tilts
            if r == b and red_far > blue_far:
                r = r[0] - dy, r[1] - dx
            elif r == b:
                b = b[0] - dy, b[1] - dx
            if (r, b) not in seen:
                seen.add((r, b))
                queue.append((r, b, tilts + 1))
    return -1
"""
BLUE_DROPS = "if b == hole:\n                continue"
TILT_SLIPS = [
    ("tilts > 10", "tilts >= 10", "stops before tilt 10"),
    ("tilts > 10", "tilts > 11", "allows more than 10"),
    ("return tilts", "return tilts - 1", "one move too few"),
    ("return -1", "return 0", "says 0"),
    ("red_far > blue_far", "red_far < blue_far", "wrong marble"),
    ("r == b", "False", "pass through"),
    ("if b == hole:", "if b == hole != r:", "both marbles drop"),
    (BLUE_DROPS, "if b == hole:\n                break", "remaining tilts"),
    (BLUE_DROPS, "if b == hole:\n                return -1", "gives up"),
    ("pop(0)", "pop()", "as from a stack"),
    (", (-1, 0):", ":", "never tilts up"),
    ("(r, b) not in seen", "r not in {one for one, _ in seen}", "red alone"),
    ("(r, b) not in seen", "(r, b) not in seen and (b, r) not in seen", "other way round"),
    ("(y, x) != hole and", "((y, x) != hole or not is_red) and", "blue roll over"),
    ("(y, x) != hole and", "((y, x) != hole or is_red) and", "no win where there is one"),
    ("return tilts", "return tilts + (tilts > 6)", "too high"),
    ("return tilts", "return tilts if len(rows) >= len(rows[0]) else -1", "more columns than rows"),
]

WALK = """
def solve(grid):
    rows, k = grid.rows, grid.k
    start = next((y, row.index("S")) for y, row in enumerate(rows) if "S" in row)
    queue, seen = deque([(start, None, [0, 0, 0], 0)]), set()
    while queue:
        (y, x), before, hazards, steps = queue.popleft()
        if rows[y][x] == "H":
            return steps
        for dy, dx in (0, 1), (1, 0), (0, -1), (-1, 0):
            ny, nx = y + dy, x + dx
            if not (0 <= ny < len(rows) and 0 <= nx < len(rows[0])) or rows[ny][nx] == "X":
                continue
            hazard = int(rows[ny][nx]) if rows[ny][nx].isdigit() else 0
            key = ny, nx, dy, dx
            if (ny, nx) != before and sum(hazards[-2:]) + hazard <= k and key not in seen:
                seen.add(key)
                queue.append(((ny, nx), (y, x), [*hazards[-2:], hazard], steps + 1))
    return -1
"""
WALK_SLIPS = [
    ("<= k", "< k", "exactly K"),
    ("<= k", "<= k + 1", "K + 1"),
    ("(ny, nx) != before and ", "", "straight back"),
    ("key = ny, nx, dy, dx", "key = ny, nx", "whatever the direction"),
    ("key = ny, nx, dy, dx", "key = ny, nx, abs(dy)", "axis of arrival"),
    ("sum(hazards[-2:])", "hazards[-1]", "last two cells"),
    ("sum(hazards[-2:])", "0", "hazard alone"),
    ("sum(hazards[-2:])", "sum(hazards)", "last four cells"),
    ("[*hazards[-2:], hazard]", "[hazards[-1] + hazard]", "whole walk"),
    (' or rows[ny][nx] == "X"', "", "through walls"),
    ("0 <= ny < len(rows) and 0 <= nx", "0 < ny < len(rows) and 0 < nx", "first row or column"),
    ("return steps", "return steps + 1", "one move too many"),
    ("popleft()", "pop()", "as from a stack"),
    (", (0, -1)", "", "never steps left"),
]


def solver_from(source, old="", new=""):
    assert old in source
    exec("from collections import deque" + source.replace(old, new), names := {})
    return names["solve"]
