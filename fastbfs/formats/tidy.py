"""Copying text without its blanks, lower case and plain notes, for the kernels that read clean text.

It decides nothing about a puzzle: if the copy is not clean, it is not used. It drops a line only between two
puzzles, and only if the characters there prove that the Python reader would skip it too. A board with no
header gets one.
"""

import functools
import string
from collections.abc import Sequence

import numpy as np

from fastbfs.jit.arrays import Bytes, Shorts, Table, Words
from fastbfs.jit.ascii import (
    NEWLINE,
    RETURN,
    SPACE,
    TEXT_SLACK,
    ZERO,
    line_end_size,
    read_next_number,
    read_number,
)
from fastbfs.jit.bits import count_bits, low_bits, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, select, store, to_bits
from fastbfs.model.syntax import Syntax

TAB, HASH, PERCENT, BIG_A, SMALL_A = b"\t#%Aa"
CASE_STEP = SMALL_A - BIG_A
KIND, START, LINES_BEFORE = range(3)  # a row of `found`; a kind is how many numbers follow the size
LONGEST_LINE, LANES = 2**14, 32
HEADER_BYTES = len("05 07\n")  # of a header that is added

# The classes of bytes. No header or row has a PROSE letter, and no board has a TITLE letter.
DIGIT, LETTER, PROSE, TITLE, BEGINNING, ENDING, PIECE, UNSAFE = (1 << bit for bit in range(8))
SHIELDS = 8  # this far up, a class lists the neighbours that it makes part of a word
# What the notes between two puzzles have shown (text/signs.py): BEGINNING and ENDING for a grid's start and
# home, a PIECE of a board, something UNSAFE, a WALL, and a BANNER of walls.
WALL, BANNER = 1 << 8, 1 << 9


@functools.cache
def classes_for(known: Sequence[Syntax]) -> Shorts:
    """What each byte may be in a note. `known` is every puzzle that has been defined."""
    classes = np.full(256, UNSAFE, np.int16)
    classes[SPACE:0x7F] = classes[TAB] = 0
    classes[0x80:0xC0] = classes[0xE4:0xEE] = 0  # Chinese and Korean in UTF-8, which hold no look-alike
    classes[list(string.digits.encode())] = DIGIT
    classes[list(b"#%\"'`\\")] = UNSAFE
    boards = [syntax for syntax in known if syntax.border]
    grids = [syntax for syntax in known if not syntax.border]
    for letter in string.ascii_uppercase:
        is_in_class = {
            LETTER: True,
            PROSE: letter not in "REM" and all(letter not in grid.cells for grid in grids),
            TITLE: all(letter not in board.cells for board in boards),
            BEGINNING: any(letter in list(grid.pieces)[:-1] for grid in grids),
            ENDING: any(letter in list(grid.pieces)[-1:] for grid in grids),
            PIECE: any(letter in board.pieces for board in boards),
        }
        classes[[ord(letter), ord(letter.lower())]] = sum(
            flag for flag, is_in in is_in_class.items() if is_in
        )
    classes[classes & PROSE != 0] |= (BEGINNING | ENDING) << SHIELDS
    classes[classes & TITLE != 0] |= PIECE << SHIELDS
    return classes


@kernel
def tidy(text: Bytes, stop: int, classes: Shorts, clean: Bytes, ends: Words, found: Table) -> int:
    """Copy puzzles, up to the first that starts after `stop`. Returns how many were begun, as `found` tells.

    Each kind has a part of `clean` to itself, which it has filled up to `ends[kind]`.
    """
    count = after = lines = shown = 0
    width, grid_width, has_header = -1, -1, False  # of the last puzzle
    while after >= 0 and count < len(found) and not (count and found[count - 1, START] > stop):
        at = after
        first, last, after = trimmed_line(text, at)
        lines += 1
        if first == last:
            continue
        rows, cols, kind = header_in(text, first, last)
        is_wall = (
            text[unsigned(first)] == HASH
            and last - first > 2
            and census(text, first, last)[0] == last - first
        )
        is_top = is_wall and is_row_of(text, after, last - first)
        if rows == 0 and not is_top:
            # A banner might be a row: of a board with no header, or one too many of a board that is as wide.
            is_banner = is_wall and has_header and last - first != width
            shown |= WALL | BANNER if is_banner else shown_by(text, first, last, grid_width, classes)
            if may_show_a_puzzle(shown):
                return count
            continue
        if is_top and shown & BANNER:
            return count
        found[count, KIND], found[count, START], found[count, LINES_BEFORE] = kind, at, lines - 1
        count, shown = count + 1, 0
        width, grid_width, has_header = cols, cols if kind else -1, not is_top
        if is_top:
            after, more_lines = copy_between_walls(text, at, last - first, clean, ends)
        else:
            after, more_lines = copy_lines(text, at, 1 + rows, clean, ends, kind)
        lines += more_lines - 1
    return count


@inline
def header_in(text: Bytes, first: int, last: int) -> tuple[int, int, int]:
    """The rows, the columns and the kind; or zeros."""
    rows, end = read_number(text, first)
    cols, end = read_next_number(text, end)
    extra, end = read_next_number(text, end) if end < last else (-1, end)
    return (rows, cols, int(extra >= 0)) if min(rows, cols) > 0 and end == last else (0, 0, 0)


@inline
def copy_lines(text: Bytes, at: int, due: int, clean: Bytes, ends: Words, kind: int) -> tuple[int, int]:
    """Copy that many lines that are not empty. Returns where the next starts, and how many were passed."""
    lines, end = 0, ends[kind]
    while due and at >= 0:
        first, last, at = trimmed_line(text, at)
        lines += 1
        if first < last:
            end = copy_line(text, first, last, clean, end)
            due -= 1
    ends[kind] = end
    return at, lines


@inline
def copy_between_walls(text: Bytes, at: int, cols: int, clean: Bytes, ends: Words) -> tuple[int, int]:
    """As `copy_lines`, for a board with no header. Its rows must touch.

    It ends at a row of walls that no row touches; or, once it has its three pieces, at two rows of walls.
    """
    header, rows, pieces, was_wall = ends[0], 0, 0, False
    store(clean, header, 0)  # no header at all, unless the board comes to its end
    ends[0] += HEADER_BYTES
    while is_row_of(text, at, cols):
        first, last, after = trimmed_line(text, at)
        walls, letters = census(text, first, last)
        if was_wall and walls == cols and pieces >= 3:
            break
        ends[0] = copy_line(text, first, last, clean, ends[0])
        at, rows, pieces, was_wall = after, rows + 1, pieces + letters, walls == cols
    if not was_wall or max(rows, cols) > 99:
        return -1, rows
    write_two_digits(clean, header, rows, SPACE)
    write_two_digits(clean, header + 3, cols, NEWLINE)
    return at, rows


@inline
def write_two_digits(clean: Bytes, at: int, number: int, closer: int) -> None:
    clean[at], clean[at + 1], clean[at + 2] = ZERO + number // 10, ZERO + number % 10, closer


@inline
def is_row_of(text: Bytes, at: int, cols: int) -> bool:
    """Whether the line at `at` is that wide, and begins with a wall."""
    first, last, _ = trimmed_line(text, at)
    return last - first == cols and text[unsigned(first)] == HASH


@inline
def census(text: Bytes, first: int, last: int) -> tuple[int, int]:
    """How many walls there are, and how many letters."""
    walls = letters = 0
    for at in range(first, last, LANES):
        cells, wanted = load(text, at, LANES), low_bits(last - at)
        walls += count_bits(to_bits(cells == HASH) & wanted)
        letters += count_bits(to_bits(cells >= BIG_A) & wanted)
    return walls, letters


@inline
def copy_line(text: Bytes, first: int, last: int, clean: Bytes, end: int) -> int:
    for done in range(0, last - first, LANES):
        cells = load(text, first + done, LANES)
        store(clean, end + done, select(cells - SMALL_A < 26, cells - CASE_STEP, cells))
    clean[unsigned(end + last - first)] = NEWLINE
    return end + last - first + 1


@inline
def trimmed_line(text: Bytes, at: int) -> tuple[int, int, int]:
    """Where the line starts and ends without its blanks, and where the next starts; or -1 for that."""
    last, line_ends = at - LANES, 0
    while not line_ends:
        last += LANES
        if last + TEXT_SLACK > len(text) or last - at > LONGEST_LINE:
            return 0, 0, -1
        line_ends = to_bits((load(text, last, LANES) == NEWLINE) | (load(text, last, LANES) == RETURN))
    last += lowest_bit(line_ends)
    is_doubled = text[last] == RETURN and line_end_size(text, last + 1) == 2  # as in the cursor's LINE_END
    after = last + (3 if is_doubled else max(line_end_size(text, last), 1))
    while last > at and (text[unsigned(last - 1)] == SPACE or text[unsigned(last - 1)] == TAB):
        last -= 1
    while at < last and (text[unsigned(at)] == SPACE or text[unsigned(at)] == TAB):
        at += 1
    return at, last, after


@inline
def shown_by(text: Bytes, first: int, last: int, grid_width: int, classes: Shorts) -> int:
    """What a line may show, if it is a note. Unless it surely is one, that is UNSAFE."""
    shown, title = 0, first
    while text[title] == HASH:
        title += 1
    if title > first and text[title] == SPACE and class_at(text, title + 1, classes) & TITLE:
        shown, first = WALL, title
    seen = before = 0
    flags = class_at(text, first, classes)
    for at in range(first + 1, last + 1):
        following = class_at(text, at, classes)
        # A letter shows something only if it is not part of a word.
        in_a_word = (before | following) >> SHIELDS & (BEGINNING | ENDING | PIECE)
        shown |= flags & (BEGINNING | ENDING | PIECE) & ~in_a_word
        seen, before, flags = seen | flags, flags, following
    if seen & UNSAFE and not has_only_harmless_signs(text, first, last, classes):
        return UNSAFE
    # With no word, it might be a header, or a row too many for the grid above.
    is_a_note = seen & PROSE or (not seen & LETTER and is_one_number(text, first, last, grid_width))
    return shown if is_a_note else UNSAFE


@inline
def class_at(text: Bytes, at: int, classes: Shorts) -> int:
    return classes[unsigned(text[unsigned(at)] & 255)]


@inline
def is_one_number(text: Bytes, first: int, last: int, refused_length: int) -> bool:
    """Whether the line has one number at most, whose digits are not that many."""
    numbers = digits = 0
    was_digit = False
    for at in range(first, last):
        is_digit = 0 <= text[unsigned(at)] - ZERO <= 9
        numbers, digits, was_digit = numbers + (is_digit and not was_digit), digits + is_digit, is_digit
    return numbers < 2 and digits != refused_length


@inline
def has_only_harmless_signs(text: Bytes, first: int, last: int, classes: Shorts) -> bool:
    """`Case #1` has no wall, and `50%` spells no line end as `%n` does."""
    for at in range(first, last):
        if class_at(text, at, classes) & UNSAFE:
            sign, following = text[unsigned(at)], class_at(text, at + 1, classes)
            if not ((sign == HASH and following & DIGIT) or (sign == PERCENT and not following & LETTER)):
                return False
    return True


@inline
def may_show_a_puzzle(shown: int) -> bool:
    may_show_a_grid = shown & BEGINNING != 0 and shown & ENDING != 0
    may_show_a_board = shown & WALL != 0 and shown & PIECE != 0
    return shown & UNSAFE != 0 or may_show_a_grid or may_show_a_board
