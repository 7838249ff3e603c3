"""Clean judge text to records and back."""

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Text, Words
from fastbfs.jit.ascii import (
    LAST_START,
    LINES_BEFORE_LAST,
    LONGEST_HEADER,
    NEWLINE,
    POOL_USED,
    SPACE,
    TEXT_SLACK,
    line_end_size,
    read_next_number,
    read_number,
    skip_empty_lines,
    write_field,
)
from fastbfs.jit.bits import count_bits, low_bits, lowest_bit, prefetch, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, from_bits, load, load_rows, select, store, to_bits
from fastbfs.tilt.board import SYNTAX
from fastbfs.tilt.packed import (
    METADATA,
    SMALL_SIDE,
    WALLS,
    inside_of,
    is_small,
    pack_metadata,
    pieces_of,
    place_of,
    size_of,
)

WALL, FLOOR, HOLE, RED, BLUE = b"#.ORB"
SHORTEST_SIDE, LONGEST_SIDE = SYNTAX.sides[0], SYNTAX.sides[-1]
SHORTEST_TEXT = len("3 5\n#####\n#ORB#\n#####\n")
NOT_A_BOARD = 0  # in place of metadata
NEEDS_POOL = -1  # in place of a count
ANYTHING = 0
READ_AHEAD = 2048  # the CPU's own prefetching stops at the end of each page
FLOORS, ALL_WALLS = np.full(64, FLOOR, np.int8), np.full(64, WALL, np.int8)
EIGHT_CELLS = (
    np.where(np.arange(256)[:, None] >> np.arange(8) & 1, WALL, FLOOR).astype(np.int8).view(np.int64).ravel()
)


def _frame(rows: int, cols: int, line_end: bytes) -> list[int]:
    """The characters that every board of this size has, with ANYTHING for the inside."""
    edge = b"#" * cols + line_end
    middle = b"#" + bytes(cols - 2) + b"#" + line_end
    return list((edge + middle * (rows - 2) + edge).ljust(TEXT_SLACK, b"\0"))


SMALL_SIDES = range(SHORTEST_SIDE, SMALL_SIDE + 1)
FRAMES = np.array(
    [_frame(rows, cols, end) for end in (b"\n", b"\r\n") for rows in SMALL_SIDES for cols in SMALL_SIDES],
    np.int8,
)


@kernel
def scan(text: Bytes, stop: int, records: Table, pool: Words, report: Words) -> int:
    """Read boards until one is not clean, or starts after `stop`. Returns how many there were."""
    count = at = lines = used = rows = cols = end_size = header_size = known = 0
    while at + LONGEST_HEADER < len(text):
        # While headers repeat, the CPU can guess where the next board starts, and read several at once.
        if not 0 < header_size <= 8 or to_bits(load(text, at, 8) != load(text, known, 8)):
            rows, after = read_number(text, at)
            cols, after = read_next_number(text, after)
            end_size = line_end_size(text, after)
            if not end_size or min(rows, cols) < SHORTEST_SIDE or max(rows, cols) > LONGEST_SIDE:
                break
            known, header_size = at, after + end_size - at
        body = at + header_size
        end = body + rows * (cols + end_size)
        if end + TEXT_SLACK > len(text):
            break
        prefetch(text, at + READ_AHEAD)
        prefetch(text, at + READ_AHEAD + 64)
        if is_small(rows, cols):
            walls, metadata = scan_small(text, body, rows, cols, end_size)
        elif not len(pool):
            return NEEDS_POOL
        else:
            walls, metadata = used, scan_large(text, body, rows, cols, end_size, pool, used)
            used += rows
        if metadata == NOT_A_BOARD:
            break
        records[count, WALLS], records[count, METADATA] = walls, metadata
        report[LAST_START], report[LINES_BEFORE_LAST], report[POOL_USED] = at, lines, used
        count += 1
        if at > stop:
            break
        at, lines = skip_empty_lines(text, end, lines + 1 + rows)
    return count


@inline
def scan_small(text: Text, at: int, rows: int, cols: int, end_size: int) -> tuple[int, int]:
    """Returns walls and metadata. Two vectors check the whole border, and one holds the inside."""
    frame = (((end_size - 1) * 8 + rows - SHORTEST_SIDE) * 8 + cols - SHORTEST_SIDE) * TEXT_SLACK
    faults = 0
    for half in range(0, TEXT_SLACK, 64):
        due = load(FRAMES, frame + half, 64)
        faults |= to_bits((load(text, at + half, 64) != due) & (due != ANYTHING))
    pitch, inside = cols + end_size, inside_of(rows, cols)
    walls, reds, blues, holes, invalid = sort_cells(load_rows(text, at + pitch + 1, pitch), inside)
    if faults | invalid or (count_bits(reds) != 1) | (count_bits(blues) != 1) | (count_bits(holes) != 1):
        return 0, NOT_A_BOARD
    return walls, pack_metadata(rows, cols, lowest_bit(reds), lowest_bit(blues), lowest_bit(holes))


@kernel
def scan_large(text: Bytes, at: int, rows: int, cols: int, end_size: int, pool: Words, first: int) -> int:
    """Returns the metadata, and writes the walls to the pool."""
    red = blue = hole = pieces = 0
    for row in range(rows):
        walls, reds, blues, holes, invalid = sort_cells(load(text, at, 64), low_bits(cols))
        border = -1 if row == 0 or row == rows - 1 else 1 | 1 << (cols - 1)
        if invalid or border & ~walls or line_end_size(text, at + cols) != end_size:
            return NOT_A_BOARD
        pool[first + row] = walls
        red = row * 64 + lowest_bit(reds) if reds else red
        blue = row * 64 + lowest_bit(blues) if blues else blue
        hole = row * 64 + lowest_bit(holes) if holes else hole
        pieces += count_bits(reds | blues | holes)
        at += cols + end_size
    return (
        pack_metadata(rows, cols, red, blue, hole) if red and blue and hole and pieces == 3 else NOT_A_BOARD
    )


@inline
def sort_cells(cells: Vector, wanted: int) -> tuple[int, int, int, int, int]:
    """The lanes that hold walls, red, blue, the hole and anything else. Lanes not `wanted` are walls."""
    walls = to_bits(cells == WALL) | ~wanted
    reds, blues = to_bits(cells == RED) & wanted, to_bits(cells == BLUE) & wanted
    holes = to_bits(cells == HOLE) & wanted
    return walls, reds, blues, holes, ~(walls | reds | blues | holes | to_bits(cells == FLOOR))


@kernel
def write(records: Table, pool: Words, text: Bytes, ends: Words) -> int:
    """Returns the length of the text."""
    at = 0
    for index in range(len(records)):
        walls, metadata = records[index, WALLS], records[index, METADATA]
        rows, cols = size_of(metadata)
        at = write_field(text, write_field(text, at, rows, SPACE), cols, NEWLINE)
        write_rows(walls, metadata, pool, text, at, cols + 1)
        for _ in range(rows):
            text[unsigned(at + cols)] = NEWLINE
            at += cols + 1
        ends[index] = at
    return at


@kernel
def write_cells(records: Table, pool: Words, cells: Bytes) -> int:
    """Returns how many boards were written: it stops at one that differs in size from the first."""
    rows, cols = size_of(records[0, METADATA])
    for index in range(len(records)):
        walls, metadata = records[index, WALLS], records[index, METADATA]
        if size_of(metadata) != (rows, cols):
            return index
        write_rows(walls, metadata, pool, cells, index * rows * cols, cols)
    return len(records)


@inline
def write_rows(walls: int, metadata: int, pool: Words, text: Bytes, at: int, pitch: int) -> None:
    """A store may run past its row. What it spills there is wall, or is overwritten by the next row."""
    rows, cols = size_of(metadata)
    if is_small(rows, cols):
        for half in range(0, TEXT_SLACK, 64):
            store(text, at + half, load(ALL_WALLS, 0, 64))
        for row in range(rows - 2):
            store(text, at + (row + 1) * pitch + 1, EIGHT_CELLS[unsigned(walls >> 8 * row & 255)])
    else:
        for row in range(rows):
            store(text, at + row * pitch, select(from_bits(pool[walls + row], 64), WALL, load(FLOORS, 0, 64)))
    for piece in range(3):
        row, col = place_of(pieces_of(metadata)[piece], is_small(rows, cols))
        text[unsigned(at + row * pitch + col)] = (RED, BLUE, HOLE)[piece]
