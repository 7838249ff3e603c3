"""The tables of the runs, for CPUs that can look up 64 bytes at once (AVX-512 VBMI2).

Both axes share one numbering: 1 to 31 along the rows, and 33 to 63 along the columns. So a table is one
vector, and a tilt leads from one half of it to the other. A table is made with a cell in each lane, by
keeping only the cells where a run ends.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes, Words
from fastbfs.jit.bits import transposed, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import (
    Vector,
    compress,
    count_lane_bits,
    from_bits,
    load,
    look_up_wide,
    reinterpret,
    select,
    store,
    to_bits,
)
from fastbfs.tilt.packed import FIRST_COLUMN, LAST_COLUMN, pieces_of
from fastbfs.tilt.search.runs.rules import GROUP, MOST_RUNS, Ends, across, firsts_of, lasts_of
from fastbfs.tilt.search.undecided import Undecided, eight_boards

LANES, HALF = 64, 32
END, SHORT_OF_END, TABLES = 0, 2, 4  # the first vectors of a board: each table, for each side

# The *masks* from which the tables are made. Each is a word for every board of the group.
ENDS, FALLS, BEFORE, AXIS = 0, 2, 4, 5  # those of one axis. There is an ENDS and a FALLS for each side.
START, MASKS = 2 * AXIS, 2 * AXIS + 1  # the start has four bytes for each axis: the parts of the States

LANE_NUMBERS = np.arange(LANES, dtype=np.int8)
LINES_UP_TO = ((2 << (np.arange(LANES) >> 3)) - 1).astype(np.int8)
# From two compressed vectors to one table. The last lane of such a vector is 0.
BOTH_AXES = np.array([63, *range(MOST_RUNS), 63, *range(LANES, LANES + MOST_RUNS)], np.int8)


@inline
def write_masks(left: Undecided, first: int, fewest_runs: int, masks: Words, board: int) -> int:
    """For eight boards at once. Returns a bit for each that has too many runs, or too few."""
    walls, metadata = eight_boards(left, first)
    red, blue, hole = pieces_of(metadata & 0x003F003F003F0000)  # lanes past the last board hold anything
    floor = ~(walls | 1 << hole)
    in_rows, row_start = number_axis(floor, red, blue, hole, masks, board, 0)
    in_columns, column_start = number_axis(
        transposed(floor), across(red), across(blue), across(hole), masks, board + AXIS * GROUP, HALF
    )
    store(masks, START * GROUP + board, column_start << 32 | row_start)
    return to_bits((in_rows | in_columns > MOST_RUNS) | (in_rows + in_columns < fewest_runs))


@inline
def number_axis(
    floor: Vector, red: Vector, blue: Vector, hole: Vector, masks: Words, at: int, base: int
) -> tuple[Vector, Vector]:
    """The runs along the rows of `floor` get the numbers after `base`. Returns their count, and the start."""
    firsts = firsts_of(floor)
    in_each_row = reinterpret(count_lane_bits(reinterpret(firsts, 8)), 64)
    store(masks, at + ENDS * GROUP, firsts)
    store(masks, at + (ENDS + 1) * GROUP, lasts_of(floor))
    store(masks, at + FALLS * GROUP, 2 << hole & ~FIRST_COLUMN)
    store(masks, at + (FALLS + 1) * GROUP, 1 << hole >> 1 & ~LAST_COLUMN)
    store(masks, at + BEFORE * GROUP, (in_each_row << 8 | base) * FIRST_COLUMN)  # sums of the rows above
    red_run = base + count_lane_bits(firsts << 63 - red)
    blue_run = base + count_lane_bits(firsts << 63 - blue)
    return count_lane_bits(firsts), (red - blue & 255) << 16 | blue_run << 8 | red_run


@inline
def write_tables(masks: Words, board: int, vectors: Bytes, at: int) -> None:
    rows, columns, both_axes = board, board + AXIS * GROUP, load(BOTH_AXES, 0, LANES)
    along_rows, along_columns = runs_of_cells(masks, rows), runs_of_cells(masks, columns)
    for side in range(2):
        of_rows = ends_of(masks, rows, along_columns, side)
        of_columns = ends_of(masks, columns, along_rows, side)
        put(vectors, at + END + side, look_up_wide(both_axes, of_rows[0], of_columns[0]))
        put(vectors, at + SHORT_OF_END + side, look_up_wide(both_axes, of_rows[1], of_columns[1]))


@inline
def runs_of_cells(masks: Words, axis: int) -> Vector:
    """The run of each cell along one axis. The cells are in the order of the other axis."""
    firsts_up_to_the_cell = in_all_words(masks, axis + ENDS * GROUP) & load(LINES_UP_TO, 0, LANES)
    return in_all_words(masks, axis + BEFORE * GROUP) + count_lane_bits(firsts_up_to_the_cell)


@inline
def ends_of(masks: Words, axis: int, runs_across: Vector, side: int) -> Ends:
    """For each run: the run across at its end, and one cell before that. Both are 0 where marbles fall."""
    ends = masks[unsigned(axis + (ENDS + side) * GROUP)]
    falls = from_bits(masks[unsigned(axis + (FALLS + side) * GROUP)], LANES)
    before_the_end = look_up_wide(lane_numbers() - 1 if side else lane_numbers() + 1, runs_across)
    return compress(select(falls, 0, runs_across), ends), compress(select(falls, 0, before_the_end), ends)


@inline
def in_all_words(masks: Words, at: int) -> Vector:
    """The eight bytes of that word, eight times."""
    return reinterpret(reinterpret(lane_numbers(), 64) & 0 | masks[unsigned(at)], 8)


@inline
def lane_numbers() -> Vector:
    return load(LANE_NUMBERS, 0, LANES)


@inline
def vector_at(vectors: Bytes, number: int) -> Vector:
    return load(vectors, number * LANES, LANES)


@inline
def put(vectors: Bytes, number: int, vector: Vector) -> None:
    store(vectors, number * LANES, vector)
