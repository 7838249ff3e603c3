"""Copying text without its blanks, lower case and plain notes, for the kernels that read clean text.

It knows no grammar, and decides nothing about a puzzle: if the copy is not clean, it is not used. It drops a
line only between two puzzles, and only if its characters prove that it is no part of one.
"""

import functools
import string
from collections.abc import Sequence

import numpy as np

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.ascii import NEWLINE, RETURN, SPACE, TEXT_SLACK, line_end_size, read_next_number, read_number
from fastbfs.jit.bits import lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, select, store, to_bits
from fastbfs.model.syntax import Syntax

TAB, HASH, SMALL_A, CASE_STEP = *b"\t#a", ord("a") - ord("A")
KIND, START, LINES_BEFORE = range(3)  # a row of `found`; a kind is how many numbers follow the size
LONGEST_LINE, LANES = 2**14, 32

# No header or row has a PROSE letter. TITLE may follow `# `, as no board has it. HOME is in every grid.
DIGIT, LETTER, PROSE, TITLE, HOME, UNSAFE = (1 << bit for bit in range(6))


@functools.cache
def classes_for(known: Sequence[Syntax]) -> Bytes:
    """What each byte may be in a note. `known` is every puzzle that has been defined."""
    classes = np.full(256, UNSAFE, np.int8)
    classes[SPACE:0x7F] = classes[TAB] = 0
    classes[0x80:0xC0] = classes[0xE4:0xEE] = 0  # Chinese and Korean in UTF-8, which hold no look-alike
    classes[list(string.digits.encode())] = DIGIT
    classes[list(b"#\"'`\\")] = UNSAFE
    in_boards = "".join(syntax.cells for syntax in known if syntax.border)
    in_grids = "".join(syntax.cells for syntax in known if not syntax.border)
    homes = [list(syntax.pieces)[-1] for syntax in known if not syntax.border]
    for letter in string.ascii_uppercase:
        flags = {PROSE: letter not in in_grids + "REM", TITLE: letter not in in_boards, HOME: letter in homes}
        classes[[ord(letter), ord(letter.lower())]] = LETTER | sum(flag for flag in flags if flags[flag])
    return classes


@kernel
def tidy(text: Bytes, stop: int, classes: Bytes, clean: Bytes, ends: Words, found: Table) -> int:
    """Copy puzzles, up to the first that starts after `stop`. Returns how many were begun, as `found` tells.

    Each kind has a part of `clean` to itself, which it has filled up to `ends[kind]`.
    """
    count = after = lines = kind = cols = rows_due = 0
    while True:
        at = after
        first, last, after = trimmed_line(text, at)
        lines += 1
        if after < 0:
            return count
        if first == last:
            continue
        if rows_due > 0:
            rows_due -= 1
        else:
            if count == len(found) or (count and found[count - 1, START] > stop):
                return count
            rows, end = read_number(text, first)
            width, end = read_next_number(text, end)
            extra, end = read_next_number(text, end) if end < last else (-1, end)
            if min(rows, width) <= 0 or end != last:
                if is_surely_a_note(text, first, last, cols, classes):
                    continue
                return count
            kind, rows_due, cols = int(extra >= 0), rows, width
            found[count, KIND], found[count, START], found[count, LINES_BEFORE] = kind, at, lines - 1
            count += 1
        for done in range(0, last - first, LANES):
            cells = load(text, first + done, LANES)
            store(clean, ends[kind] + done, select(cells - SMALL_A < 26, cells - CASE_STEP, cells))
        clean[unsigned(ends[kind] + last - first)] = NEWLINE
        ends[kind] += last - first + 1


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
def is_surely_a_note(text: Bytes, first: int, last: int, cols_above: int, classes: Bytes) -> bool:
    title = first
    while text[title] == HASH:
        title += 1
    if text[title] == SPACE and classes[text[title + 1] & 255] & TITLE:
        first = title
    seen = before = numbers = digits = 0
    for at in range(first, last):
        flags = classes[text[unsigned(at)] & 255]
        if flags & HOME and not (before | classes[text[at + 1] & 255]) & PROSE:
            return False
        numbers, digits = numbers + (flags & ~before & DIGIT), digits + (flags & DIGIT)
        seen, before = seen | flags, flags
    # With no word, it might be a header, or a row too many for the grid above.
    is_one_number = not seen & LETTER and numbers < 2 and digits != cols_above
    return not seen & UNSAFE and (seen & PROSE != 0 or is_one_number)
