"""Saying why a line of moves is wrong."""

from fastbfs.core.checks import NO_LIMIT
from fastbfs.model.puzzle import Puzzle
from fastbfs.problems import kind_of
from fastbfs.tools.engines import shortest


def counted(puzzle: Puzzle, moves: int) -> str:
    name = kind_of(puzzle).MOVES_NAME
    return f"{moves} {name[:-1] if moves == 1 else name}"


def where_wrong(puzzle: Puzzle, moves: str) -> tuple[int, str | None]:
    """How many of the moves can be played, and what goes wrong; None for a shortest win. They are "UDLR"."""
    kind, best = kind_of(puzzle), shortest(puzzle, NO_LIMIT)
    if illegal := kind.illegal_move(puzzle, moves):
        at, what, is_made = illegal
        return at + is_made, f"move {at + 1} ({moves[at]}) {what}"
    wins = kind.is_solution(puzzle, moves)
    if best is None:
        return len(moves), "no moves can win here" if moves else None
    if wins and len(moves) == len(best):
        return len(moves), None
    from fastbfs.tools.score.batches import score_batch

    at = int(score_batch(kind.batch_type([puzzle]), [moves]).first_mistakes[0])
    result = f"this wins, but {len(best)} would do" if wins else "this stops before the win"
    return len(moves), result + (
        f": move {at + 1} ({moves[at]}) is on no shortest solution" if at >= 0 else ""
    )
