"""The mistakes that people make, to name them when a program or a walk goes wrong."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations

from fastbfs.model.puzzle import find
from fastbfs.walk import reference
from fastbfs.walk.grid import Grid

UNDER_K = "takes a sum of exactly K as unsafe"
STEPS_BACK = "allows a step straight back"
VISITED_BY_CELL = "marks cells as visited, whatever the direction of arrival"
TWO_CELLS = "adds up only the last two cells"
NO_HAZARDS = "never tests the hazards"
MISTAKES = (UNDER_K, STEPS_BACK, VISITED_BY_CELL, TWO_CELLS, NO_HAZARDS)


def mistaken_solvers(_limit: int) -> Iterator[tuple[str, Callable[[Grid], int]]]:
    for mistake in MISTAKES:
        for order in permutations(range(4)) if mistake == VISITED_BY_CELL else [range(4)]:
            yield mistake, partial(search, mistake=mistake, order=order)


def search(grid: Grid, mistake: str, order: Sequence[int]) -> int:
    pitch = len(grid.rows[0]) + 1
    cells = "X" * pitch + "X".join(grid.rows) + "X" * (pitch + 1)
    hazards = [int(cell) if cell.isdigit() and mistake != NO_HAZARDS else 0 for cell in cells]
    queue, seen = [(0, cells.index("S"), 0)], set()
    for before, here, steps in queue:
        if cells[here] == "H":
            return steps
        room = grid.k - (mistake == UNDER_K) - hazards[here] - hazards[before] * (mistake != TWO_CELLS)
        for there in (here + (-pitch, pitch, -1, 1)[direction] for direction in order):
            state = 0 if mistake == VISITED_BY_CELL else here, there
            is_open = cells[there] != "X" and (there != before or mistake == STEPS_BACK)
            if is_open and hazards[there] <= room and state not in seen:
                seen.add(state)
                queue.append((here, there, steps + 1))
    return -1


def illegal_move(grid: Grid, moves: str) -> tuple[int, str, bool] | None:
    cells, home = reference.replay(grid, moves), find(grid, "H")
    if home in cells[: len(moves)]:
        return cells.index(home), "comes after the win", False
    if (made := len(cells) - 1) == len(moves):
        return None
    down, across = reference.STEPS[moves[made]]
    row, col = there = cells[-1][0] + down, cells[-1][1] + across
    if not (0 <= row < grid.size[0] and 0 <= col < grid.size[1]):
        return made, "leaves the grid", False
    if grid.rows[row][col] == "X":
        return made, "walks into a wall", False
    if there in cells[-2:]:
        return made, "steps straight back", False
    hazards = " + ".join(str(reference.hazard(grid, cell)) for cell in [*cells[-2:], there])
    return made, f"makes the hazards {hazards}, which is more than K = {grid.k}", False
