"""`tilt.solve`. It is here, and not with the rest of tilt, because it lets its user pick an engine."""

from collections.abc import Iterable
from typing import overload

from fastbfs.core.checks import Limit, solving_limit
from fastbfs.jit.arrays import Ints
from fastbfs.solving.engines import engine_on
from fastbfs.tilt.board import Board
from fastbfs.tilt.search.dispatch import SOLVING


@overload
def solve(
    boards: Board, *, limit: Limit = "auto", threads: int | None = None, device: str = "cpu"
) -> int: ...
@overload
def solve(
    boards: Iterable[Board], *, limit: Limit = "auto", threads: int | None = None, device: str = "cpu"
) -> Ints: ...
def solve(
    boards: Board | Iterable[Board],
    *,
    limit: Limit = "auto",
    threads: int | None = None,
    device: str = "cpu",
) -> int | Ints:
    """The least number of tilts for each board, or -1 where there is no win within `limit`.

    None is no limit. "auto" is the boards' own `limit`. Unless fastbfs made them under another, that is the
    judge's 10 for a board of up to 10x10, and none for a larger one.
    `device` is "cpu", "cuda" or "cuda:N".
    """
    return engine_on(device).solve(SOLVING, boards, solving_limit(limit), threads)
