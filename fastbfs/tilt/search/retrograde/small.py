"""Every start of a small layout at once, by retrograde analysis: a search backward from the wins.

A *layout* is walls and a hole. A set of states is 64 words: word `red` has bit `blue` set. So a vector is
a row of red's cells, and blue moves by shifts within each lane.

A tilt ends with each marble on a *stop*, or just behind the other in the *second* cell of its run. The
starts that it takes into a set, for one cell of red, are therefore:

    blue elsewhere   the runs behind the stops in  set[red's stop]
    blue behind      if set[red's stop]   has blue on red's second
    blue ahead       if set[red's second] has blue on red's stop

`levels` gets the set of starts that need 1 tilt at index 64, 2 tilts at 128, and so on. Its first set is
the starts not reached yet, which in the end are the unsolvable ones.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Ints, Spares, Text, Words, Workspace, scratch
from fastbfs.jit.bits import count_bits, has_bit, nth_bit, shift_down
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, count_all_bits, from_bits, gather, load, resize, select, store, union
from fastbfs.model.generating.options import check_size
from fastbfs.tilt.board import SYNTAX
from fastbfs.tilt.packed import SMALL_SIDE, is_small, pack_metadata, pieces_of
from fastbfs.tilt.search.retrograde.slides import STEPS, stops_of, write_slides
from fastbfs.tilt.text import scan_small

UNREACHED = 0
MOST_LEVELS = 64 * 64
# For each direction and cell of red, the plan holds these four words.
STOP, SECOND, AHEAD, BEHIND = range(0, 256, 64)
CELL_BITS = np.left_shift(1, np.arange(64, dtype=np.int64))
NO_TILTS = np.zeros(64, np.int16)


def small_size(size: tuple[int, int]) -> tuple[int, int]:
    rows, cols = check_size(SYNTAX, size)
    if not is_small(rows, cols):
        raise InputError(f"this searches boards of up to {SMALL_SIDE}x{SMALL_SIDE}, not {rows}x{cols}")
    return rows, cols


@dataclass(frozen=True)
class Analysis(Workspace):
    slides: Ints
    plan: Words
    levels: Words


ANALYSES = Spares(
    lambda: Analysis(scratch(64, np.int32), scratch(4 * 256, np.int64), scratch(64 * MOST_LEVELS, np.int64))
)


@inline
def analyse(walls: int, hole: int, lanes: int, limit: int, space: Analysis) -> int:
    """Fill the first `lanes` words of each level, up to `limit`. Returns the last level that has starts."""
    slides, plan, levels = space.slides, space.plan, space.levels
    floor = ~walls & ~(1 << hole)
    write_slides(slides, 0, walls, hole)
    reached = begin(walls, hole, lanes, slides, plan, levels)
    stops = stops_of(walls)
    depth = 0
    while reached and depth + 1 < limit:
        depth += 1
        fresh = load(CELL_BITS, 0, 8) & 0
        for at in range(0, lanes, 8):
            starts = fresh & 0
            for direction in range(4):
                passable = floor & ~stops[direction]
                starts |= step_back(
                    levels, depth, plan, direction * 256 + at, stops[direction], passable, direction
                )
            fresh |= add_level(levels, depth + 1, at, starts)
        reached = union(fresh)
    return depth + (reached != 0)


@inline
def begin(walls: int, hole: int, lanes: int, slides: Ints, plan: Words, levels: Words) -> int:
    """Write the plan and level 1. Returns 0 if no start wins at once."""
    floor, stops = ~walls & ~(1 << hole), stops_of(walls)
    fresh = nothing = load(CELL_BITS, 0, 8) & 0
    for at in range(0, lanes, 8):
        red, wins = load(CELL_BITS, at, 8), nothing
        for direction in range(4):
            passable, entry = floor & ~stops[direction], direction * 256 + at
            stop = resize(load(slides, at, 8), 64) >> 8 * direction + 1 & 63
            from_red_back = run_behind(red, passable, direction)
            store(plan, entry + STOP, stop)
            store(plan, entry + SECOND, stop - STEPS[direction] & 63)
            store(plan, entry + AHEAD, run_behind(1 << stop, passable, direction) & ~from_red_back)
            store(plan, entry + BEHIND, from_red_back & ~red)
            wins |= select(stop == hole, ~run_behind(nothing | 1 << hole, passable, direction), 0)
        store(levels, UNREACHED + at, select(red & floor == 0, 0, floor & ~red))
        fresh |= add_level(levels, 1, at, wins)
    return union(fresh)


@inline
def step_back(
    levels: Words, depth: int, plan: Words, entry: int, stops: int, passable: int, direction: int
) -> Vector:
    """For a row of red's cells, the blues from which a tilt ends in level `depth`."""
    stop, second = load(plan, entry + STOP, 8), load(plan, entry + SECOND, 8)
    on_stop, on_second = gather(levels, stop + 64 * depth), gather(levels, second + 64 * depth)
    return (
        run_behind(on_stop & stops, passable, direction)
        | select(on_stop >> second & 1 == 0, 0, load(plan, entry + BEHIND, 8))
        | select(on_second >> stop & 1 == 0, 0, load(plan, entry + AHEAD, 8))
    )


@inline
def run_behind(cells: Vector, passable: int, direction: int) -> Vector:
    """`cells`, and the passable cells from which a marble rolls onto them: a Kogge-Stone fill."""
    reach = abs(STEPS[direction])
    for _ in range(3):
        if STEPS[direction] < 0:
            cells |= cells << reach & passable
            passable &= passable << reach
        else:
            cells |= cells >> reach & passable
            passable &= shift_down(passable, reach)
        reach *= 2
    return cells


@inline
def add_level(levels: Words, depth: int, at: int, starts: Vector) -> Vector:
    """Store and return those of `starts` that no earlier level has."""
    unreached = load(levels, UNREACHED + at, 8)
    store(levels, UNREACHED + at, unreached & ~starts)
    store(levels, 64 * depth + at, unreached & starts)
    return unreached & starts


@inline
def count_starts(levels: Words, depth: int, lanes: int) -> int:
    count = 0
    for at in range(0, lanes, 8):
        count += count_all_bits(load(levels, 64 * depth + at, 8))
    return count


@inline
def nth_start(levels: Words, depth: int, n: int, rows: int, cols: int, hole: int) -> int:
    """The metadata of the board that has a level's start number `n`."""
    red = 0
    while n >= count_bits(levels[64 * depth + red]):
        n -= count_bits(levels[64 * depth + red])
        red += 1
    return pack_metadata(rows, cols, red, nth_bit(levels[64 * depth + red], n), hole)


@inline
def lanes_for(rows: int) -> int:
    """The words of a set that a board of this height uses."""
    return 8 * (rows - 2)


@kernel
def write_distances(text: Text, rows: int, cols: int, distances: Ints, space: Analysis) -> int:
    """Fill `distances`, which holds -1, from the rows of one small board. Returns the largest."""
    slides, levels = space.slides, space.levels
    walls, metadata = scan_small(text, 0, rows, cols, 1)
    deepest = analyse(walls, pieces_of(metadata)[2], lanes_for(rows), MOST_LEVELS, space)
    for red in range(lanes_for(rows)):
        if not has_bit(walls, red):
            tilts = load(NO_TILTS, 0, 64)
            for depth in range(1, deepest + 1):
                tilts = select(from_bits(levels[64 * depth + red], 64), depth, tilts)
            store(slides, 0, select(tilts == 0, -1, resize(tilts, 32)))  # the slides are not needed again
            # Lanes past a narrow board's edge are walls, and put their -1 where later rows will come.
            first = (((red >> 3) + 1) * cols + (red & 7) + 1) * rows * cols + cols + 1
            for row in range(rows - 2):
                store(distances, first + row * cols, load(slides, 8 * row, 8))
    return deepest
