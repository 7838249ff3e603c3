"""The public functions of tilt: each checks its arguments, and then calls the code that does the work."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from fastbfs.core.checks import Limit, gpu_number, solving_limit
from fastbfs.core.files import PathLike
from fastbfs.core.forks import no_fork
from fastbfs.formats import load
from fastbfs.jit.arrays import Bytes, Ints
from fastbfs.learning.labels import SharedApi
from fastbfs.learning.scoring import Proposals, Scores
from fastbfs.model import arrays
from fastbfs.model.difficulty import Difficulty
from fastbfs.model.generating.options import Answer, Options
from fastbfs.model.moves import DIRECTIONS, Paths, directions_of
from fastbfs.model.packed import Fingerprints, Pixels
from fastbfs.model.puzzle import check_type
from fastbfs.tilt import drawing
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import RULES_IN_WORDS, Board
from fastbfs.tilt.generators.generator import GENERATOR
from fastbfs.tilt.search import dispatch

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_shared = SharedApi(dispatch.SOLVING, drawing.DRAWING, RULES_IN_WORDS)


def parse(text: str | bytes | Iterable[Any], *, strict: bool = False) -> Boards:
    """The boards in judge text, clean or as people save it; or one from each item of a list or a column.

    `strict` takes only judge text, and skips nothing.
    """
    return load.parse(Boards, text, strict)


def read(path: PathLike, *, strict: bool = False) -> Boards:
    """The boards in a text file or a data set, at a path or a URL."""
    return load.read(Boards, path, strict)


def from_array(cells: ArrayLike) -> Boards:
    """Boards from (count, rows, columns) ASCII codes."""
    return arrays.from_array(Boards, cells)


def from_planes(planes: ArrayLike) -> Boards:
    """Boards from (count, 4, rows, columns) masks of the walls, the hole, red and blue."""
    legend = {"the walls": ".#", "the hole": ".O", "red": ".R", "blue": ".B"}
    cells = arrays.cells_of_planes(arrays.checked_planes(planes, len(legend)), legend)
    return arrays.from_array(Boards, cells, are_planes=True)


def concatenate(batches: Iterable[Boards | Board]) -> Boards:
    """One batch of all the boards, in order."""
    return load.concatenate(Boards, batches)


def generate(
    count: int,
    *,
    size: tuple[int, int] | str = (10, 10),
    walls: float = 0.2,
    exact_walls: bool = False,
    answer: Answer = None,
    split: str | None = None,
    seed: int = 0,
    start: int = 0,
    threads: int | None = None,
) -> Boards:
    """Boards number `start` to `start + count - 1` of a seed.

    `walls` is each inner cell's chance of being one, or with `exact_walls` their share on every board.
    `answer` is the least number of tilts with no limit: a number, -1 for never, or a range or a list
    (`"8..12"`, `"5,10,20"`), which cycles by index. `split` is "train", "validation" or "test".
    """
    options: Options = {"size": size, "walls": walls, "exact_walls": exact_walls, "answer": answer}
    options |= {"split": split, "seed": seed, "start": start}
    return GENERATOR.generate(count, threads, **options)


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
    if device == "cpu" or (number := gpu_number(device)) is None:
        return _shared.solve(boards, solving_limit(limit), threads)
    with no_fork():
        from fastbfs.tilt.gpu import jobs
    answers = jobs.answers(number, load.as_batch(Boards, boards), solving_limit(limit), threads)
    return int(answers[0]) if isinstance(boards, Board) else answers


@overload
def paths(boards: Board, *, limit: Limit = "auto", threads: int | None = None) -> str | None: ...
@overload
def paths(boards: Iterable[Board], *, limit: Limit = "auto", threads: int | None = None) -> Paths: ...
def paths(
    boards: Board | Iterable[Board], *, limit: Limit = "auto", threads: int | None = None
) -> str | Paths | None:
    """A shortest sequence of moves for each board, or None where there is no win within `limit`."""
    return _shared.paths(boards, solving_limit(limit), threads)


@overload
def step(boards: Board, moves: str | int) -> tuple[Board, int]: ...
@overload
def step(boards: Iterable[Board], moves: ArrayLike) -> tuple[Boards, Bytes]: ...
def step(boards: Board | Iterable[Board], moves: ArrayLike) -> tuple[Board, int] | tuple[Boards, Bytes]:
    """Each board after one tilt, and the outcomes: 1 won, -1 lost, 0 play goes on.

    `moves` has one of "UDLR", or its number in that, for each board; or one for all. A board whose game ends
    is unchanged.
    """
    if isinstance(boards, Board):
        known = DIRECTIONS.get(moves) if type(moves) in (str, int) else None
        return dispatch.step_one(boards, int(directions_of(moves, 1)[0]) if known is None else known)
    batch = load.as_batch(Boards, boards)
    return dispatch.step(batch, directions_of(moves, len(batch)))


def distances(board: Board) -> Ints:
    """The least tilts from every start on this board's walls and hole, with no limit.

    Indexed [red row, red column, blue row, blue column]; -1 where there is no win or no such start.
    """
    check_type(board, Board)
    return dispatch.distances(board)


def fingerprints(
    boards: Board | Iterable[Board], *, by: str = "puzzle", threads: int | None = None
) -> Fingerprints:
    """A uint64 for each board, equal for its rotations and mirror images, and the same in every release.

    `by="layout"` leaves out the marbles.
    """
    return _shared.fingerprints(boards, by, threads)


def move_costs(boards: Board | Iterable[Board], *, threads: int | None = None) -> Ints:
    """For each of "UDLR", the least moves in all if it is made first, or -1 if no win follows."""
    return _shared.move_costs(boards, threads)


def difficulty(boards: Board | Iterable[Board], *, threads: int | None = None) -> Difficulty:
    """With no limit: the `answers`, how many shortest `solutions` there are, and the `states` in reach."""
    return _shared.difficulty(boards, threads)


@overload
def prompts(boards: Board, *, spaced: bool = False) -> str: ...
@overload
def prompts(boards: Iterable[Board], *, spaced: bool = False) -> list[str]: ...
def prompts(boards: Board | Iterable[Board], *, spaced: bool = False) -> str | list[str]:
    """The rules, the puzzle and how to answer, worded alike in every release. `spaced` parts the cells."""
    return _shared.prompts(boards, spaced)


def score(
    boards: Board | Iterable[Board],
    moves: Proposals | Iterable[Any],
    *,
    extract: bool = False,
    starts_in_reasoning: bool = False,
    threads: int | None = None,
) -> Scores:
    """Judge a string of moves for each board, with no limit. None or "" says that there is no solution.

    With `extract`, each is a model's reply instead: text, chat messages, or a list of several samples.
    `starts_in_reasoning` says that the prompt opened the reasoning, so a reply must close it to answer.
    """
    return _shared.score(boards, moves, extract, starts_in_reasoning, threads)


def render(boards: Board | Iterable[Board], *, cell: int = 16, threads: int | None = None) -> Pixels:
    """Pictures of boards of one size, as uint8 [count, height, width, 3], with `cell` pixels to a cell."""
    return _shared.render(boards, cell, threads)
