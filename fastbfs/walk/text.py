"""Clean judge text to records and back."""

from dataclasses import dataclass

from fastbfs.jit.arrays import Bytes, Table, Text, Words, Workspace
from fastbfs.jit.ascii import (
    LAST_START,
    LINES_BEFORE_LAST,
    LONGEST_HEADER,
    NEWLINE,
    POOL_USED,
    SPACE,
    TEXT_SLACK,
    ZERO,
    line_end_size,
    read_next_number,
    read_number,
    skip_empty_lines,
    write_field,
)
from fastbfs.jit.bits import count_bits, low_bits, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, load, select, store, to_bits
from fastbfs.walk.grid import SYNTAX
from fastbfs.walk.packed import (
    COLS,
    HOME,
    OFFSET,
    ROWS,
    START,
    WALL,
    WORST_HAZARD,
    K,
    cell_at,
    extent_of,
    place_of,
)

WALL_LETTER, START_LETTER, HOME_LETTER = b"XSH"
LONGEST_SIDE, LARGEST_K = SYNTAX.sides[-1], SYNTAX.extras["K"]
SHORTEST_TEXT = len("1 2 0\nSH\n")


@dataclass(frozen=True)
class OneGrid(Workspace):
    records: Table
    pool: Bytes


@kernel
def scan(text: Bytes, stop: int, records: Table, pool: Bytes, report: Words) -> int:
    """Read grids until one is not clean, or starts after `stop`. Returns how many there were."""
    count = at = lines = used = 0
    while at + LONGEST_HEADER < len(text):
        rows, body = read_number(text, at)
        cols, body = read_next_number(text, body)
        k, body = read_next_number(text, body)
        end_size = line_end_size(text, body)
        if not end_size or min(rows, cols) < 1 or max(rows, cols) > LONGEST_SIDE or not 0 <= k <= LARGEST_K:
            break
        body += end_size
        end = body + rows * (cols + end_size)
        if end + TEXT_SLACK > len(text):
            break
        start, home = scan_cells(text, body, rows, cols, end_size, pool, used)
        if not start or not home:
            break
        record = records[count]
        record[OFFSET], record[ROWS], record[COLS], record[K] = used, rows, cols, k
        record[START], record[HOME] = start, home
        used += extent_of(rows, cols)
        report[LAST_START], report[LINES_BEFORE_LAST], report[POOL_USED] = at, lines, used
        count += 1
        if at > stop:
            break
        at, lines = skip_empty_lines(text, end, lines + 1 + rows)
    return count


@inline
def scan_cells(
    text: Text, at: int, rows: int, cols: int, end_size: int, pool: Bytes, offset: int
) -> tuple[int, int]:
    """Fill the pool, 64 cells at a time. Returns the start and home, of which one is 0 on any fault."""
    pitch = cols + 1
    start = home = pieces = 0
    for col in range(pitch):
        pool[offset + col] = WALL
    for row in range(rows):
        for col in range(0, cols, 64):
            letters, wanted, first = load(text, at + col, 64), low_bits(cols - col), cell_at(row, col, pitch)
            is_digit, is_wall = letters - ZERO <= WORST_HAZARD, letters == WALL_LETTER
            store(pool, offset + first, select(is_wall, WALL, select(is_digit, letters - ZERO, 0)))
            others = ~to_bits(is_digit | is_wall) & wanted
            if others:
                starts = to_bits(letters == START_LETTER) & wanted
                homes = to_bits(letters == HOME_LETTER) & wanted
                start = first + lowest_bit(starts) if starts else start
                home = first + lowest_bit(homes) if homes else home
                pieces += count_bits(others)
        if line_end_size(text, at + cols) != end_size:
            return 0, 0
        pool[offset + cell_at(row, cols, pitch)] = WALL
        at += cols + end_size
    for col in range(pitch):
        pool[offset + cell_at(rows, col, pitch)] = WALL
    return (start, home) if pieces == 2 else (0, 0)


@kernel
def write(records: Table, pool: Bytes, text: Bytes, ends: Words) -> int:
    """Returns the length of the text. Rows have the same pitch here as in the pool."""
    at = 0
    for index in range(len(records)):
        record = records[index]
        rows, cols, pitch = record[ROWS], record[COLS], record[COLS] + 1
        at = write_field(text, write_field(text, at, rows, SPACE), cols, SPACE)
        at = write_field(text, at, record[K], NEWLINE)
        origin = at - pitch
        for cell in range(pitch, pitch + rows * pitch, 64):
            store(text, origin + cell, letters_of(load(pool, record[OFFSET] + cell, 64)))
        for row in range(rows):
            text[origin + cell_at(row, cols, pitch)] = NEWLINE
        text[origin + record[START]], text[origin + record[HOME]] = START_LETTER, HOME_LETTER
        at = ends[index] = at + rows * pitch
    return at


@kernel
def write_cells(records: Table, pool: Bytes, cells: Bytes) -> int:
    """Returns how many grids were written: it stops at one that differs in size from the first."""
    rows, cols, at = records[0, ROWS], records[0, COLS], 0
    for index in range(len(records)):
        record = records[index]
        if record[ROWS] != rows or record[COLS] != cols:
            return index
        for row in range(rows):
            source, target = record[OFFSET] + cell_at(row, 0, cols + 1), at + row * cols
            store(cells, target, letters_of(load(pool, source, 16)))  # all of a short row, with no loop
            for col in range(16, cols, 64):
                store(cells, target + col, letters_of(load(pool, source + col, 64)))
        for cell, letter in ((record[START], START_LETTER), (record[HOME], HOME_LETTER)):
            row, col = place_of(cell, cols + 1)
            cells[unsigned(at + row * cols + col)] = letter
        at += rows * cols
    return len(records)


@inline
def letters_of(hazards: Vector) -> Vector:
    return select(hazards == WALL, WALL_LETTER, hazards + ZERO)


@kernel
def scan_one(text: Text, rows: int, cols: int, k: int, space: OneGrid) -> int:
    """Pack the rows of one valid grid."""
    record = space.records[0]
    record[OFFSET], record[ROWS], record[COLS], record[K] = 0, rows, cols, k
    record[START], record[HOME] = scan_cells(text, 0, rows, cols, 1, space.pool, 0)
    return 0
