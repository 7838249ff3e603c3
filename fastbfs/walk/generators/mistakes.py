"""The mistakes that people make, to name them when a program or a walk goes wrong."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations, product

from fastbfs.model.puzzle import find
from fastbfs.walk import reference
from fastbfs.walk.grid import Grid

UNDER_K = "takes a sum of exactly K as unsafe"
STEPS_BACK = "allows a step straight back"
VISITED_BY_CELL = "marks cells as visited, whatever the direction of arrival"
TWO_CELLS = "adds up only the last two cells"
NO_HAZARDS = "never tests the hazards"
OVER_K = "allows a sum of K + 1"
ONE_CELL = "tests each cell's hazard alone"
FOUR_CELLS = "adds up the last four cells"
ALL_CELLS = "adds up the hazards of the whole walk"
VISITED_BY_AXIS = "marks cells as visited by the axis of arrival, and not by its direction"
VISITED_BY_HAZARD = "marks cells as visited by the hazard before them, and not by the direction of arrival"
THROUGH_WALLS = "walks through walls"
WRAPS = "lets the index -1 wrap round to the other side of the grid"
NO_FIRST_LINES = "never steps into the first row or column"
DIAGONAL = "also steps diagonally"
DEPTH_FIRST = "takes states from the end of its queue, as from a stack"
CELLS_ADDED = {ONE_CELL: 1, TWO_CELLS: 2, FOUR_CELLS: 4, ALL_CELLS: 2**31}
DEPENDS_ON_ORDER = (VISITED_BY_CELL, VISITED_BY_AXIS, VISITED_BY_HAZARD, FOUR_CELLS, ALL_CELLS, DEPTH_FIRST)
OTHERS = (UNDER_K, OVER_K, STEPS_BACK, ONE_CELL, TWO_CELLS, NO_HAZARDS, THROUGH_WALLS, WRAPS, NO_FIRST_LINES)

Step = tuple[int, int]


def mistaken_solvers(_limit: int) -> Iterator[tuple[str, Callable[[Grid], int]]]:
    steps = list(reference.STEPS.values())
    for mistake in OTHERS:
        yield mistake, partial(search, mistake, steps)
    for mistake, order in product(DEPENDS_ON_ORDER, permutations(steps)):
        yield mistake, partial(search, mistake, order)
    yield DIAGONAL, partial(search, "", [*steps, *product((-1, 1), (-1, 1))])
    for missing, name in zip(steps, ("up", "down", "left", "right"), strict=True):
        yield f"never steps {name}", partial(search, "", [step for step in steps if step != missing])


def search(mistake: str, steps: Sequence[Step], grid: Grid) -> int:
    """The answer that the mistake leads to."""
    rows, cols = grid.size
    added = CELLS_ADDED.get(mistake, 3)
    most = {UNDER_K: grid.k - 1, OVER_K: grid.k + 1, NO_HAZARDS: 2**31}.get(mistake, grid.k)
    least_row, least_col = {WRAPS: (-rows, -cols), NO_FIRST_LINES: (1, 1)}.get(mistake, (0, 0))
    queue = deque([(find(grid, "S"), (0, 0), tuple[int, ...](), 0)])
    seen = set()
    while queue:
        (row, col), last, hazards, length = queue.pop() if mistake == DEPTH_FIRST else queue.popleft()
        if grid.rows[row][col] == "H":
            return length
        for down, across in steps:
            there = row + down, col + across
            if not (least_row <= there[0] < rows and least_col <= there[1] < cols):
                continue
            cell = grid.rows[there[0]][there[1]]
            recent = (*hazards, int(cell) if cell.isdigit() else 0)[-added:]
            if (cell == "X" and mistake != THROUGH_WALLS) or sum(recent) > most:
                continue
            if (-down, -across) == last and mistake != STEPS_BACK:
                continue
            arrivals = {VISITED_BY_CELL: 0, VISITED_BY_AXIS: abs(down), VISITED_BY_HAZARD: sum(hazards[-1:])}
            if (state := (there, arrivals.get(mistake, (down, across)))) not in seen:
                seen.add(state)
                queue.append((there, (down, across), recent, length + 1))
    return -1


def illegal_move(grid: Grid, moves: str) -> tuple[int, str, bool] | None:
    cells = reference.replay(grid, moves)
    home = find(grid, "H")
    if home in cells[: len(moves)]:
        return cells.index(home), "comes after the win", False
    if (made := len(cells) - 1) == len(moves):
        return None
    down, across = reference.STEPS[moves[made]]
    row, col = cells[-1][0] + down, cells[-1][1] + across
    there = row, col
    if not (0 <= row < grid.size[0] and 0 <= col < grid.size[1]):
        return made, "leaves the grid", False
    if grid.rows[row][col] == "X":
        return made, "walks into a wall", False
    if there in cells[-2:]:
        return made, "steps straight back", False
    hazards = " + ".join(str(reference.hazard(grid, cell)) for cell in [*cells[-2:], there])
    return made, f"makes the hazards {hazards}, which is more than K = {grid.k}", False
