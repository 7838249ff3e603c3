"""The census: every board of one size, solved.

A layout's floor is numbered by its bits. Only the smallest of each floor's mirror images and rotations is
searched, with every hole and start, and it counts once for each different image.
"""

import functools
import json
from collections import Counter
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, TypedDict

import numpy as np

from fastbfs.core import cluster
from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike
from fastbfs.core.progress import Progress
from fastbfs.formats.storage import jobs, places
from fastbfs.jit.arrays import Words
from fastbfs.jit.bits import (
    count_bits,
    low_bits,
    lowest_bit,
    shift_down,
    without_lowest,
    word,
    wrapping_add,
    wrapping_multiply,
)
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.batch import wrap
from fastbfs.model.generating.options import UNSOLVABLE
from fastbfs.tilt import reference
from fastbfs.tilt.batch import Boards, PackedBoards
from fastbfs.tilt.board import Board
from fastbfs.tilt.features import small_image
from fastbfs.tilt.packed import METADATA, WALLS
from fastbfs.tilt.search.retrograde.small import (
    ANALYSES,
    MOST_LEVELS,
    UNREACHED,
    Analysis,
    analyse,
    count_starts,
    lanes_for,
    nth_start,
    small_size,
)

# Stored ranges depend on how floors are numbered and shared out to tasks.
FORMAT_VERSION = 1
SCRAMBLER = word(0x9E3779B97F4A7C15)
FLOORS_PER_CALL = 2**10
MOST_FLOORS_PER_TASK = 2**22
FEWEST_TASKS = 256
SECONDS_PER_LAYOUT_AND_ROW = 3e-7
DEPTH = 2  # the word after the record of the hardest board


class Census(NamedTuple):
    """`counts` maps each answer to its number of boards, -1 first and then rising."""

    counts: dict[int, int]
    hardest: Board


class RangeResult(TypedDict):
    """The result of one task. Its file has the job too."""

    counts: list[tuple[int, int]]  # each answer, and its number of boards
    tilts: int
    hardest: list[str]


def census(
    size: tuple[int, int], *, folder: PathLike | None = None, executor: Executor | None = None
) -> Census:
    """Solve every board of a size, with no limit. A `folder` keeps finished ranges, to resume from."""
    rows, cols = small_size(size)
    cluster.check_executor(executor)
    job = {"format_version": FORMAT_VERSION, "census": [rows, cols]}
    floors, per_task = _floors_and_task(rows, cols)
    tasks = floors // per_task
    path = None if folder is None else places.place_of(folder)
    counts: Counter[int] = Counter()
    hardest: tuple[int, list[str]] = (0, [])

    def add(result: RangeResult) -> None:
        nonlocal hardest
        counts.update(dict(result["counts"]))
        hardest = max(hardest, (result["tilts"], result["hardest"]))  # whatever order the results come in

    def job_in(file: str) -> jobs.Description:
        return _load(file)["job"]

    def read_through(file: str, number: int) -> None:
        stored = _load(file)
        _check_range(file, stored, rows, cols, number)
        add(stored)

    owning: AbstractContextManager[set[int]] = nullcontext(set())
    if path is not None:
        owning = jobs.resuming(path, job, tasks, _name_of, job_in, read_through)
    with owning as finished:
        missing = (number for number in range(tasks) if number not in finished)
        task = functools.partial(count_range, rows, cols)
        with Progress(floors - len(finished) * per_task, " floors") as progress:
            for number, result in cluster.run_tasks(task, missing, executor):
                if path is not None:
                    with places.writing(places.within(path, _name_of(number))) as file:
                        file.write(json.dumps({"job": job, **result}).encode())
                add(result)
                progress.advance(per_task)
    return Census(dict(sorted(counts.items())), Board(hardest[1], limit=None))


def core_seconds(size: tuple[int, int]) -> float:
    """A rough guess at the time that a census takes on one core."""
    rows, cols = small_size(size)
    cells = (rows - 2) * (cols - 2)
    return 2**cells * cells / 2 / (8 if rows == cols else 4) * (rows - 2) * SECONDS_PER_LAYOUT_AND_ROW


def count_range(rows: int, cols: int, number: int) -> tuple[int, RangeResult]:
    """One task, on one thread. Returns its number and its result."""
    _, per_task = _floors_and_task(rows, cols)
    counts = np.zeros(MOST_LEVELS, np.int64)
    hardest = np.zeros(3, np.int64)
    with ANALYSES.borrow() as space:
        for first in range(number * per_task, (number + 1) * per_task, FLOORS_PER_CALL):
            count_floors(rows, cols, word(first), min(FLOORS_PER_CALL, per_task), counts, hardest, space)
    return number, {
        "counts": [(int(level) or UNSOLVABLE, int(counts[level])) for level in np.flatnonzero(counts)],
        "tilts": int(hardest[DEPTH]),
        "hardest": list(wrap(Boards, PackedBoards(hardest[None, :DEPTH]))[0].rows) if hardest[DEPTH] else [],
    }


@kernel
def count_floors(
    rows: int, cols: int, first: int, count: int, counts: Words, hardest: Words, space: Analysis
) -> int:
    """Add to `counts`, by level, and keep the deepest board in `hardest`."""
    height, width, lanes = rows - 2, cols - 2, lanes_for(rows)
    for index in range(count):
        floor = floor_at(wrapping_add(first, index), height, width)
        weight = images_if_smallest(floor, height, width)
        holes = floor if weight and count_bits(floor) >= 3 else 0
        while holes:
            hole, holes = lowest_bit(holes), without_lowest(holes)
            depth = analyse(~floor, hole, lanes, MOST_LEVELS, space)
            for level in range(UNREACHED, depth + 1):
                counts[level] += weight * count_starts(space.levels, level, lanes)
            if depth > hardest[DEPTH]:
                hardest[WALLS] = ~floor
                hardest[METADATA] = nth_start(space.levels, depth, 0, rows, cols, hole)
                hardest[DEPTH] = depth
    return 0


@kernel
def count_boards(rows: int, cols: int, first: int, count: int) -> int:
    """What the counts of these floors must add up to."""
    boards = 0
    for index in range(count):
        floor = floor_at(wrapping_add(first, index), rows - 2, cols - 2)
        cells = count_bits(floor)
        boards += images_if_smallest(floor, rows - 2, cols - 2) * cells * (cells - 1) * (cells - 2)
    return boards


@inline
def floor_at(place: int, height: int, width: int) -> int:
    """An odd multiplier permutes the numbers, and spreads the smallest images evenly over the tasks."""
    number, floor = wrapping_multiply(place, SCRAMBLER), 0
    for row in range(height):
        floor |= (shift_down(number, row * width) & low_bits(width)) << 8 * row
    return floor


@inline
def images_if_smallest(floor: int, height: int, width: int) -> int:
    """How many different images the floor has, or 0 if one of them is smaller."""
    images, same = 8 if height == width else 4, 0
    for image in range(images):
        other = small_image(floor, height, width, image)
        if other < floor:
            return 0
        same += other == floor
    return images // same


def _floors_and_task(rows: int, cols: int) -> tuple[int, int]:
    floors = 1 << (rows - 2) * (cols - 2)
    return floors, min(max(floors // FEWEST_TASKS, FLOORS_PER_CALL), MOST_FLOORS_PER_TASK, floors)


def _name_of(number: int) -> str:
    return f"range-{number:05}.json"


def _load(path: str) -> Any:
    with places.reading(path) as file:
        try:
            stored = json.load(file)
            jobs.check_version(stored["job"], FORMAT_VERSION, path)
            return {name: stored[name] for name in ("job", "counts", "tilts", "hardest")}
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise InputError("this is not a finished range of a census", file=path) from None


def _check_range(path: str, stored: RangeResult, rows: int, cols: int, number: int) -> None:
    per_task = _floors_and_task(rows, cols)[1]
    due = count_boards(rows, cols, word(number * per_task), per_task)
    try:
        counts = dict(stored["counts"])
        tilts = stored["tilts"]
        are_counts = all(type(count) is int and count > 0 for count in counts.values())
        are_answers = all(type(one) is int and (one == UNSOLVABLE or one > 0) for one in counts)
        adds_up = sum(counts.values()) == due and max([0, *counts]) == tilts
        is_sound = are_counts and are_answers and adds_up
        if is_sound and tilts:
            hardest = Board(stored["hardest"], limit=None)
            is_sound = hardest.size == (rows, cols) and reference.solve(hardest) == tilts
    except (ValueError, TypeError):
        is_sound = False
    if not is_sound:
        cause = f"this is not the result for its {due:,} boards: remove it, and run the census again"
        raise InputError(cause, file=path)
