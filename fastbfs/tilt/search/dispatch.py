"""Running the searches that routes.py chooses, on threads. Arguments here have been checked."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT, NO_LIMIT
from fastbfs.jit.arrays import Bytes, Ints, Spares, Table, Text, Words, Workspace, scratch
from fastbfs.jit.ascii import TEXT_SLACK
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import run_one, shares
from fastbfs.model.batch import inner
from fastbfs.model.moves import PackedPaths, joined_letters, letters_from
from fastbfs.model.packed import Packed
from fastbfs.model.parts import Solving
from fastbfs.model.puzzle import limit_of
from fastbfs.model.searches import check_forced
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.board import Board
from fastbfs.tilt.packed import METADATA, SMALL_SIDE, WALLS, is_small, size_of
from fastbfs.tilt.search import routes, spelling
from fastbfs.tilt.search.retrograde.large import backward_for, search_backward
from fastbfs.tilt.search.retrograde.small import ANALYSES, write_distances
from fastbfs.tilt.search.routes import WEIGHT_PER_TASK
from fastbfs.tilt.search.waves.search import search_large, search_small
from fastbfs.tilt.search.waves.states import FIRST_CAPACITY, WAVE_SPACES, Waves, waves_for
from fastbfs.tilt.text import scan_small

# Above this area, the states of one layout can take long enough to keep Ctrl-C waiting.
SLOW_AREA = 400
NO_POOL = np.empty(0, np.int64)


def answers(boards: Boards, limit: int, threads: int | None, forced: str | None = None) -> Ints:
    return search(inner(boards), limit, False, threads, forced)[0]


def paths(boards: Boards, limit: int, threads: int | None, forced: str | None = None) -> PackedPaths:
    return PackedPaths(*search(inner(boards), limit, True, threads, forced))


def search(
    boards: Packed, limit: int, tracing: bool, threads: int | None, forced: str | None = None
) -> tuple[Ints, Bytes]:
    """The answers, and the letters of the moves if `tracing`."""
    if forced:
        check_forced(routes.SEARCHES, forced, boards)
    found = np.empty(len(boards), np.int32)
    limit = boards.limit if limit == BY_SIZE else limit
    small_limit, large_limit = (JUDGE_LIMIT, NO_LIMIT) if limit == BY_SIZE else (limit, limit)
    if not boards.has_pool():
        large_in = dict.fromkeys(shares(len(boards), threads, *routes.BOARDS_PER_TASK), 0)
    else:
        plans = np.empty((len(boards), 3), np.int64)
        tasks = plans[: plan_tasks(boards.records, plans)].tolist()
        large_in = {(start, stop): large for start, stop, large in tasks}

    def run(are_large: bool, records: Table, answers: Ints) -> list[Bytes]:
        if are_large:
            return _in_waves(search_large, records, boards.pool, large_limit, tracing, answers)
        first = list(routes.SEARCHES).index(forced) if forced else routes.ROUTED
        if first == routes.WAVES or (not forced and routes.suits_the_waves(len(records))):
            return _in_waves(search_small, records, NO_POOL, small_limit, tracing, answers)
        with routes.SPACES.borrow() as space:
            routes.answer_small(records, small_limit, first, tracing, answers, space)
            return _letters_of(records, small_limit, answers, space) if tracing else []

    def work(start: int, stop: int, _: Bytes) -> list[Bytes]:
        if large_in[start, stop] in (0, stop - start):
            return run(large_in[start, stop] > 0, boards.records[start:stop], found[start:stop])
        small_first = start + np.argsort(boards[start:stop].extents() > 0, kind="stable")
        records = boards.records[small_first]
        answers = np.empty(stop - start, np.int32)
        small = stop - start - large_in[start, stop]
        letters = run(False, records[:small], answers[:small]) + run(True, records[small:], answers[small:])
        found[small_first] = answers
        if not tracing:
            return []
        return [PackedPaths(answers, np.concatenate(letters))[np.argsort(small_first)].letters]

    return found, letters_from(work, list(large_in), threads)


def _letters_of(records: Table, limit: int, answers: Ints, space: routes.Searches) -> list[Bytes]:
    """Finish answers that are `spelled`."""
    letters, spelt = [], space.spelling
    while len(records):
        done = spelling.write_letters(records, limit, answers, space.left, space.waves, spelt)
        letters.append(joined_letters([spelt.letters[: spelt.letters_used[0]]]))
        records = records[done:]
        answers = answers[done:]
    return letters


def _in_waves(
    waves: Callable[..., int], records: Table, pool: Words, limit: int, tracing: bool, answers: Ints
) -> list[Bytes]:
    letters = []
    with WAVE_SPACES.borrow() as space:
        while len(records):
            done = waves(records, pool, limit, tracing, answers, space)
            if tracing:
                letters.append(space.letters[: space.letters_used[0]].copy())
            if not done:
                space = waves_for(4 * len(space.queue))
            records = records[done:]
            answers = answers[done:]
    return letters


def solve_one(board: Board, limit: int, tracing: bool) -> tuple[int, str | None]:
    """One board's answer and moves. Making a batch of a small one would take far longer than its search."""
    rows, cols = len(board.rows), len(board.rows[0])
    if rows > SMALL_SIDE or cols > SMALL_SIDE:
        found, letters = search(inner(Boards([board])), limit, tracing, 1)
        return int(found[0]), letters.tobytes().decode() or None
    if limit == BY_SIZE:  # as `limit_for` does, in less time
        own = limit_of(board)
        limit = JUDGE_LIMIT if own == BY_SIZE else own
    with SINGLES.borrow() as space:
        answer = search_text(text_of(board), rows, cols, limit, tracing, space)
        if tracing and answer > 0:
            return answer, space.waves.letters[:answer].tobytes().decode()
        return answer, None


def text_of(board: Board) -> bytes:
    return "\n".join(board.rows).ljust(TEXT_SLACK, "\n").encode()


def distances(board: Board) -> Ints:
    rows, cols = board.size
    if is_small(rows, cols):
        found = np.empty((rows * cols) ** 2, np.int32)
        found.fill(-1)
        with ANALYSES.borrow() as space:
            write_distances(text_of(board), rows, cols, found, space)
    else:
        packed = inner(Boards([board]))
        backward = backward_for(rows, cols)
        work = functools.partial(search_backward, packed.records[0], packed.pool, backward)
        run_one(work, slow=rows * cols > SLOW_AREA)
        found = backward.distances
    return found.reshape(rows, cols, rows, cols)


@kernel
def plan_tasks(records: Table, plans: Table) -> int:
    """Each plan is a start, a stop and the number of large boards between. Returns how many there are."""
    count = start = weight = large = 0
    for index in range(len(records)):
        rows, cols = size_of(records[index, METADATA])
        weight, large = weight + rows * cols * min(rows, cols), large + (not is_small(rows, cols))
        if weight >= WEIGHT_PER_TASK or index == len(records) - 1:
            plans[count, 0], plans[count, 1], plans[count, 2] = start, index + 1, large
            count, start, weight, large = count + 1, index + 1, 0, 0
    return count


@dataclass(frozen=True)
class Single(Workspace):
    """Room to search one small board straight from its rows."""

    record: Table
    answer: Ints
    waves: Waves


SINGLES = Spares(lambda: Single(scratch((1, 2), np.int64), scratch(1, np.int32), waves_for(FIRST_CAPACITY)))


@kernel
def search_text(text: Text, rows: int, cols: int, limit: int, tracing: int, space: Single) -> int:
    space.record[0, WALLS], space.record[0, METADATA] = scan_small(text, 0, rows, cols, 1)
    no_pool = space.waves.lines
    search_small(space.record, no_pool, limit, tracing, space.answer, space.waves)
    return space.answer[0]


FIRST_KERNELS = routes.answer_small, search_small
SOLVING = Solving(Board, Boards, routes.SEARCHES, answers, paths, solve_one, FIRST_KERNELS)
