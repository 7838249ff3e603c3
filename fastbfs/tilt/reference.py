"""The rules of tilt in plain Python: the oracle. It shares no logic with the kernels.

cell     (row, column)
marble   a cell, or None once it has dropped out
state    (red, blue)
moves    a string of U, D, L and R
"""

from collections import deque

from fastbfs.core.checks import Limit, solving_limit
from fastbfs.model.puzzle import check_type, find, limit_for
from fastbfs.tilt.board import Board

Cell = tuple[int, int]
State = tuple[Cell | None, Cell | None]

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

__all__ = ["is_solution", "path", "replay", "solve"]


def start_of(board: Board) -> State:
    check_type(board, Board)
    return find(board, "R"), find(board, "B")


def nudge(board: Board, marble: Cell | None, other: Cell | None, move: str) -> Cell | None:
    """The marble one cell further on, if nothing is in its way."""
    if marble is None:
        return None
    row, col = marble[0] + STEPS[move][0], marble[1] + STEPS[move][1]
    if board.rows[row][col] == "#" or (row, col) == other:
        return marble
    return None if board.rows[row][col] == "O" else (row, col)


def tilt(board: Board, state: State, move: str) -> State:
    """Both marbles roll until nothing moves."""
    while True:
        red = nudge(board, state[0], state[1], move)
        blue = nudge(board, state[1], red, move)
        if (red, blue) == state:
            return state
        state = red, blue


def path(board: Board, *, limit: Limit = "auto") -> str | None:
    """A shortest winning sequence of at most `limit` moves, or None."""
    start = start_of(board)
    most = limit_for(board, solving_limit(limit))
    queue = deque([(start, "")])
    seen = {start}
    while queue and len(queue[0][1]) < most:
        state, moves = queue.popleft()
        for move in STEPS:
            after = tilt(board, state, move)
            red, blue = after
            if blue is not None and after not in seen:
                if red is None:
                    return moves + move
                seen.add(after)
                queue.append((after, moves + move))
    return None


def solve(board: Board, *, limit: Limit = "auto") -> int:
    """The least number of tilts, or -1."""
    moves = path(board, limit=limit)
    return -1 if moves is None else len(moves)


def replay(board: Board, moves: str) -> list[State]:
    """The start, and the state after each move until the game ends."""
    states = [start_of(board)]
    for move in moves:
        if None in states[-1] or move not in STEPS:
            break
        states.append(tilt(board, states[-1], move))
    return states


def is_solution(board: Board, moves: str) -> bool:
    """Whether the last move, and none before it, wins."""
    states = replay(board, moves)
    red, blue = states[-1]
    return len(states) == len(moves) + 1 and red is None and blue is not None
