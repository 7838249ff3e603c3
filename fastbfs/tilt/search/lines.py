"""Every live line of play of a small board, a byte a marble, with no set of seen states.

A cell is 0 to 63, so "where does a marble end from here" is one vector of 64 bytes for each direction, and
one `look_up` tilts 64 marbles. A line of play alternates between the axes (waves.py says why). It is dropped
when it loses or moves nothing. Within ten tilts, repeated states then cost less than finding them would.

    a level     every red of a block of boards, and ROOM further on, every blue
    a red       vertical:1  0:1  cell:6        `vertical` is the axis to tilt along next
    the lanes   32 lines of play, each twice: to tilt back (left or up), and forth

A win is seen a level early, from a table of the directions in which a marble alone would fall.
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Spares, Table, Workspace, scratch
from fastbfs.jit.bits import count_bits, shift_down, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Mask, Vector, compress, from_bits, load, look_up, select, store, to_bits
from fastbfs.tilt.packed import METADATA, WALLS, pieces_of
from fastbfs.tilt.search.routes import DEEPEST, LINES
from fastbfs.tilt.search.slides import STEPS, stops_of
from fastbfs.tilt.search.undecided import Undecided, hand_on

BLOCK, LANES, AT_ONCE = 32, 64, 32  # the boards of a block take turns, so that their work overlaps in the CPU
ROOM = (BLOCK << DEEPEST[LINES]) + 2 * LANES
VERTICAL = 128
ALONG_ROWS, ALONG_COLUMNS, FALLS, TABLE_BYTES = 0, 2 * LANES, 4 * LANES, 5 * LANES  # a board's tables
BOARD, FIRST, COUNT = range(3)  # a row of `playing`

CELLS = np.arange(LANES, dtype=np.int8)
EACH_TWICE, FORTH = CELLS >> 1, (CELLS & 1) * np.int8(LANES)
ROW_STEPS, COLUMN_STEPS = (np.array(steps * AT_ONCE, np.int8) for steps in (STEPS[:2], STEPS[2:]))


@dataclass(frozen=True)
class Lines(Workspace):
    tables: Bytes
    levels: Bytes  # two, which take turns
    playing: Table  # the boards with no answer yet, and where their lines of play are


LINE_SPACES = Spares(
    lambda: Lines(
        scratch(BLOCK * TABLE_BYTES, np.int8), scratch(4 * ROOM, np.int8), scratch((BLOCK, 3), np.int64)
    )
)


@kernel
def search_lines(records: Table, limit: int, depth: int, answers: Ints, left: Undecided, space: Lines) -> int:
    """Returns how many boards are `left` after `depth` tilts."""
    count = 0
    for first in range(0, len(records), BLOCK):
        block, own_answers = records[first : first + BLOCK], answers[first : first + BLOCK]
        playing = begin(block, limit > 0, own_answers, space)
        for tilts in range(2, min(limit, depth) + 1):
            playing = advance(block, tilts, playing, own_answers, space)
        for at in range(playing if limit > depth else 0):
            hand_on(records, first + space.playing[at, BOARD], left, count)
            count += 1
    return count


@inline
def begin(records: Table, may_tilt: bool, answers: Ints, space: Lines) -> int:
    """Answer the boards that one tilt wins, and queue the others. Returns how many those are."""
    for board in range(len(records)):
        write_tables(space.tables, board * TABLE_BYTES, records[board, WALLS], hole_of(records, board))
    playing, levels = 0, space.levels
    for board in range(len(records)):
        (red, blue, _), falls = pieces_of(records[board, METADATA]), board * TABLE_BYTES + FALLS
        wins = may_tilt & (space.tables[unsigned(falls + red)] & ~space.tables[unsigned(falls + blue)] != 0)
        answers[board] = 2 * wins - 1
        levels[unsigned(2 * board)], levels[unsigned(2 * board + 1)] = red, red | VERTICAL
        levels[unsigned(ROOM + 2 * board)] = levels[unsigned(ROOM + 2 * board + 1)] = blue
        note(space.playing, playing, board, 2 * board, 2)
        playing += not wins
    return playing


@inline
def write_tables(tables: Bytes, at: int, walls: int, hole: int) -> None:
    """Where one step leads from each cell; looked up in itself, where two do, then four, then eight."""
    cells, stops = load(CELLS, 0, LANES), stops_of(walls)
    falls = cells & 0
    for direction in range(4):
        ends = select(from_bits(stops[direction] | 1 << hole, LANES), cells, cells + STEPS[direction])
        for _ in range(3):
            ends = look_up(ends, ends)
        store(tables, at + direction * LANES, ends)
        falls = select(ends == hole, falls + (1 << direction), falls)
    store(tables, at + FALLS, falls)


@inline
def advance(records: Table, tilts: int, playing: int, answers: Ints, space: Lines) -> int:
    """Answer the boards that need this many tilts. Returns how many are still playing."""
    source, target = (tilts & 1) * 2 * ROOM, (~tilts & 1) * 2 * ROOM
    still_playing = length = 0
    for at in range(playing):
        board, line, lines = space.playing[at, BOARD], space.playing[at, FIRST], space.playing[at, COUNT]
        first, wins = length, 0
        while True:
            live, more_wins = tilt(
                space, board, hole_of(records, board), source + line, lines, target + length
            )
            length, wins, line, lines = length + live, wins | more_wins, line + AT_ONCE, lines - AT_ONCE
            if lines <= 0:
                break
        answers[unsigned(board)] = (wins != 0) * (tilts + 1) - 1
        note(space.playing, still_playing, board, first, length - first)
        still_playing += (wins == 0) & (length > first)
    return still_playing


@inline
def tilt(space: Lines, board: int, hole: int, source: int, lines: int, target: int) -> tuple[int, int]:
    """Tilt up to 32 lines both ways. Returns how many live on, and a bit for each that one more tilt wins."""
    tables, at, twice = space.tables, board * TABLE_BYTES, load(EACH_TWICE, 0, LANES)
    marked_red = look_up(load(space.levels, source, LANES), twice)
    red, blue = marked_red & 63, look_up(load(space.levels, source + ROOM, LANES), twice)
    vertical = marked_red >= VERTICAL
    step = select(vertical, load(COLUMN_STEPS, 0, LANES), load(ROW_STEPS, 0, LANES))
    red_end, blue_end = ends_of(tables, at, red, vertical), ends_of(tables, at, blue, vertical)
    # Red cannot fall alone here: that was seen a level ago.
    live = from_bits(shift_down(-1, 64 - 2 * min(lines, AT_ONCE)), LANES) & (blue_end != hole)
    # Marbles that would end on one cell share a run, and the one behind stops a cell short.
    red_is_behind, shortfall = (red - blue) ^ step >= 128, select(red_end == blue_end, step, 0)
    red_end = select(red_is_behind, red_end - shortfall, red_end)
    blue_end = select(red_is_behind, blue_end, blue_end - shortfall)
    live &= (red ^ red_end) | (blue ^ blue_end) != 0
    store(space.levels, target, compress(red_end | ~marked_red & VERTICAL, live))
    store(space.levels, target + ROOM, compress(blue_end, live))
    falls = load(tables, at + FALLS, LANES)
    return count_bits(to_bits(live)), to_bits(
        live & (look_up(falls, red_end) & ~look_up(falls, blue_end) != 0)
    )


@inline
def ends_of(tables: Bytes, at: int, cells: Vector, vertical: Mask) -> Vector:
    entries = cells | load(FORTH, 0, LANES)
    return select(
        vertical,
        look_up(load(tables, at + ALONG_COLUMNS, 128), entries),
        look_up(load(tables, at + ALONG_ROWS, 128), entries),
    )


@inline
def hole_of(records: Table, board: int) -> int:
    return pieces_of(records[unsigned(board), METADATA])[2]


@inline
def note(playing: Table, at: int, board: int, first: int, count: int) -> None:
    playing[unsigned(at), BOARD], playing[unsigned(at), FIRST], playing[unsigned(at), COUNT] = (
        board,
        first,
        count,
    )
