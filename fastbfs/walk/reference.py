"""The rules of the walk in plain Python: the oracle. It shares no logic with the kernels.

cell     (row, column)
state    (the cell just left, or None at the start; the cell stood on)
moves    a string of U, D, L and R
"""

from collections import deque

from fastbfs.model.puzzle import check_type, find
from fastbfs.walk.grid import Grid

Cell = tuple[int, int]
State = tuple[Cell | None, Cell]

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

__all__ = ["is_solution", "path", "replay", "solve"]


def start_of(grid: Grid) -> State:
    check_type(grid, Grid)
    return None, find(grid, "S")


def hazard(grid: Grid, cell: Cell | None) -> int:
    character = "0" if cell is None else grid.rows[cell[0]][cell[1]]
    return 0 if character in "SH" else int(character)


def step(grid: Grid, state: State, move: str) -> State | None:
    """The state after a move, or None where the rules forbid it."""
    before, here = state
    row, col = here[0] + STEPS[move][0], here[1] + STEPS[move][1]
    there = row, col
    on_grid = 0 <= row < len(grid.rows) and 0 <= col < len(grid.rows[0])
    if not on_grid or grid.rows[row][col] == "X" or there == before:
        return None
    is_safe = hazard(grid, before) + hazard(grid, here) + hazard(grid, there) <= grid.k
    return (here, there) if is_safe else None


def path(grid: Grid) -> str | None:
    """A shortest sequence of moves from the start to home, or None."""
    start = start_of(grid)
    home = find(grid, "H")
    queue = deque([start])
    came_by: dict[State, tuple[State, str]] = {}
    while queue and queue[0][1] != home:
        state = queue.popleft()
        for move in STEPS:
            after = step(grid, state, move)
            if after is not None and after not in came_by:
                came_by[after] = state, move
                queue.append(after)
    if not queue:
        return None
    state = queue[0]
    moves = []
    while state != start:
        state, move = came_by[state]
        moves.append(move)
    return "".join(reversed(moves))


def solve(grid: Grid) -> int:
    """The least number of steps, or -1."""
    moves = path(grid)
    return -1 if moves is None else len(moves)


def replay(grid: Grid, moves: str) -> list[Cell]:
    """The start, and the cell after each move, up to the first that is forbidden."""
    state = start_of(grid)
    cells = [state[1]]
    for move in moves:
        if move not in STEPS or (after := step(grid, state, move)) is None:
            break
        state = after
        cells.append(state[1])
    return cells


def is_solution(grid: Grid, moves: str) -> bool:
    """Whether every move is allowed, and the last one reaches home."""
    cells = replay(grid, moves)
    return len(cells) == len(moves) + 1 and cells[-1] == find(grid, "H")
