"""Ordinary messy text to clean text, by one kernel for every puzzle.

It knows blanks, either case, any ASCII line end, missing headers, and notes. It only copies cells: each
puzzle's own scanning kernel then checks them. And it stops at any line that the forgiving reader *might* take
for something other than a note, so the two never disagree.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Shorts, Table, Words, Workspace
from fastbfs.jit.ascii import NEWLINE, RETURN, SPACE, TEXT_SLACK, ZERO, read_number, write_field
from fastbfs.jit.bits import count_bits, low_bits, lowest_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import Vector, load, select, store, to_bits
from fastbfs.model.syntax import Syntax

TAB, COMMA, APOSTROPHE, CAPITAL_A, SMALL_A = b"\t,'Aa"
KIND, START, LINES_BEFORE, NOTES_BEFORE, LINES_BEFORE_NOTES, FOUND_WORDS = range(6)  # a row of `found`
NONE = -1
MOST_NUMBERS, WIDEST_HEADERLESS, LONGEST_BLANK, LONGEST_NOTE = 4, 63, 2**12, 2**12
SHORTEST_PUZZLE, SHORTEST_BORDER = 8, 3

# What a byte can be in a line. A letter is STRONG if no row or header can hold it, and OPEN if a header or a
# row with no border can. INNER, CAPITAL and SIGN are cells: within a border, upper-case, and not letters.
DIGIT, LETTER, STRONG, OPEN, BORDER, INNER, CAPITAL, SIGN, QUOTE, UNKNOWN = (1 << bit for bit in range(10))
FOLLOWS, LEADS_ONE, LEADS_TWO = (1 << bit for bit in range(10, 13))  # in UTF-8


@dataclass(frozen=True)
class Alphabet(Workspace):
    classes: Shorts
    kinds: Words  # by how many numbers a header has; 0 numbers is no header
    border: int  # of the kind that needs no header
    pieces: int


@functools.cache
def alphabet_for(syntaxes: Sequence[Syntax], known: Sequence[Syntax]) -> Alphabet:
    """`known` is every puzzle that has been defined. A row of any of them is not a note."""
    classes = np.zeros(256, np.int16)

    def mark(characters: str, flag: int) -> None:
        classes[list(characters.encode())] |= flag

    letters = "".join(filter(str.isalpha, map(chr, range(128))))
    # "x" parts the numbers of a header, and "rem" is a prefix.
    open_cells = "XEM" + "".join(syntax.cells for syntax in known if not syntax.border)
    cells = "".join(syntax.cells for syntax in known)
    for letter in letters:
        strength = OPEN if letter.upper() in open_cells else 0 if letter.upper() in cells else STRONG
        mark(letter, LETTER | strength)
    for syntax in (syntax for syntax in known if syntax.border):
        mark(syntax.border, BORDER)
        mark((syntax.cells + syntax.cells.lower()).replace(syntax.border, ""), INNER)
    for cell in cells:
        mark(cell, CAPITAL if cell.isalpha() else SIGN)
    mark("0123456789", DIGIT)
    mark("\"'`", QUOTE)
    # Past ASCII, only scripts with no blanks or invisible characters: Latin, Greek, Cyrillic, CJK.
    classes[:SPACE] = classes[0x7F:] = classes[ord("\\")] = UNKNOWN
    classes[TAB] = 0
    classes[0x80:0xC0] = FOLLOWS
    classes[0xC3:0xD2] = LEADS_ONE
    classes[0xE4:0xEE] = LEADS_TWO
    classes[[0xC4, 0xC5, 0xD0, 0xD1, 0xE5, 0xE6, 0xE7, 0xE8, 0xE9, 0xEB, 0xEC]] |= LETTER | STRONG

    kinds = np.full(MOST_NUMBERS + 1, NONE, np.int64)
    for kind, syntax in reversed(list(enumerate(syntaxes))):
        kinds[2 + len(syntax.extras)] = kind
    headerless = syntaxes[kinds[2]] if kinds[2] != NONE else None
    if headerless is None or not headerless.border:
        return Alphabet(classes, kinds, NONE, 0)
    kinds[0] = kinds[2]
    return Alphabet(classes, kinds, ord(headerless.border), len(headerless.pieces))


def room_to_report(text_bytes: int) -> Table:
    """The argument `found` of `normalise`."""
    return np.empty((text_bytes // SHORTEST_PUZZLE + 1, FOUND_WORDS), np.int64)


@kernel
def normalise(text: Bytes, stop: int, alphabet: Alphabet, clean: Bytes, ends: Words, found: Table) -> int:
    """Copy puzzles, up to the first that starts after `stop`. Returns how many there are in `found`.

    Each kind has a part of `clean` to itself, which it has filled up to `ends[kind]`.
    """
    count = at = lines = cols = notes = lines_before_notes = 0
    apart_from = 0  # a row before this line would be a row too many for the puzzle above
    while True:
        at, lines = skip_blank_lines(text, at, lines)
        first = skip_blanks(text, at)
        if first + TEXT_SLACK >= len(text):
            return count
        kind, rows, width, extra, body = read_header(text, first, alphabet)
        if kind != NONE:
            after, lines_after, out, stride = copy_rows(
                text, body, lines + 1, rows, width, extra, clean, ends[kind]
            )
        elif (
            text[first] == alphabet.border
            and border_width(text, first, alphabet.border)
            and lines >= apart_from
        ):
            kind, width = alphabet.kinds[0], border_width(text, first, alphabet.border)
            after, lines_after, out, stride = copy_headerless(
                text, at, lines, width, alphabet, clean, ends[kind]
            )
        else:
            notes, lines_before_notes = notes + 1, lines_before_notes if notes else lines
            at, lines = after_note(text, first, cols, alphabet.classes), lines + 1
            if at == NONE:
                return count
            continue
        if after == NONE:
            return count
        found[count, KIND], found[count, START], found[count, LINES_BEFORE] = kind, at, lines
        found[count, NOTES_BEFORE], found[count, LINES_BEFORE_NOTES] = notes, lines_before_notes
        count, ends[kind] = count + 1, out
        if at > stop or count == len(found):
            return count
        at, lines, cols, apart_from = after, lines_after, width, lines_after + stride


@inline
def skip_blanks(text: Bytes, at: int) -> int:
    end = min(at + LONGEST_BLANK, len(text) - TEXT_SLACK)
    while at < end and (text[unsigned(at)] == SPACE or text[unsigned(at)] == TAB):
        at += 1
    return at


@inline
def after_line_end(text: Bytes, at: int) -> int:
    """The start of the next line, if this one has only blanks left; or else NONE."""
    at = skip_blanks(text, at)
    if at + TEXT_SLACK >= len(text):
        return NONE
    if text[unsigned(at)] != RETURN:
        return at + 1 if text[unsigned(at)] == NEWLINE else NONE
    if text[at + 1] == NEWLINE:
        return at + 2
    return at + 3 if text[at + 1] == RETURN and text[at + 2] == NEWLINE else at + 1


@inline
def skip_blank_lines(text: Bytes, at: int, lines: int) -> tuple[int, int]:
    while text[unsigned(at)] <= SPACE:
        after = after_line_end(text, at)
        if after == NONE:
            break
        at, lines = after, lines + 1
    return at, lines


@inline
def read_header(text: Bytes, at: int, alphabet: Alphabet) -> tuple[int, int, int, int, int]:
    """The kind or NONE, the rows, the columns, a third number or NONE, and the start of the next line."""
    numbers = rows = cols = 0
    extra = after = NONE
    while numbers < 3 and after == NONE and at + TEXT_SLACK < len(text):
        number, end = read_number(text, at)
        after, at = after_line_end(text, end), skip_blanks(text, end + (text[end] == COMMA))
        if number < 0 or (at == end and after == NONE):
            return NONE, 0, 0, 0, 0
        numbers += 1
        if numbers == 1:
            rows = number
        elif numbers == 2:
            cols = number
        else:
            extra = number
    return (alphabet.kinds[numbers] if numbers and after != NONE else NONE), rows, cols, extra, after


@inline
def upper(letters: Vector) -> Vector:
    return select(letters - SMALL_A < 26, letters - (SMALL_A - CAPITAL_A), letters)


@inline
def copy_rows(
    text: Bytes, at: int, lines: int, rows: int, cols: int, extra: int, clean: Bytes, out: int
) -> tuple[int, int, int, int]:
    """Returns the position or NONE, the lines before it, the end of the copy, and the rows' spacing."""
    out = write_field(clean, write_field(clean, out, rows, SPACE), cols, NEWLINE if extra == NONE else SPACE)
    out = out if extra == NONE else write_field(clean, out, extra, NEWLINE)
    stride, header_line = 1, lines - 1
    for row in range(rows):
        if text[unsigned(at)] <= SPACE:
            at, lines = skip_blank_lines(text, at, lines)
            at = skip_blanks(text, at)
        if at + cols + TEXT_SLACK >= len(text):
            return NONE, 0, 0, 0
        stride = lines - header_line if row == 0 else stride
        for col in range(0, cols, 32):
            store(clean, out + col, upper(load(text, at + col, 32)))
        clean[unsigned(out + cols)] = NEWLINE
        at, lines, out = after_line_end(text, at + cols), lines + 1, out + cols + 1
        if at == NONE:
            break
    return at, lines, out, stride


@inline
def border_width(text: Bytes, at: int, border: int) -> int:
    """The length of a line that is all border, or else 0."""
    width = lowest_bit(to_bits(load(text, at, 64) != border))
    is_border = SHORTEST_BORDER <= width <= WIDEST_HEADERLESS and after_line_end(text, at + width) != NONE
    return width if is_border else 0


@inline
def copy_headerless(
    text: Bytes, at: int, lines: int, cols: int, alphabet: Alphabet, clean: Bytes, out: int
) -> tuple[int, int, int, int]:
    """As `copy_rows`, for rows on consecutive lines. Once they are whole, the next line may begin another."""
    header, out = out, out + len("00 00\n")
    rows = pieces = 0
    is_whole = False
    while rows <= WIDEST_HEADERLESS and not is_whole:
        first = skip_blanks(text, at)
        if first + 2 * TEXT_SLACK >= len(text):
            return NONE, 0, 0, 0
        cells, after = upper(load(text, first, 64)), after_line_end(text, first + cols)
        if text[first] != alphabet.border or after == NONE:
            break
        store(clean, out, cells)
        clean[out + cols] = NEWLINE
        at, rows, out = after, rows + 1, out + cols + 1
        pieces += count_bits(to_bits(cells >= CAPITAL_A) & low_bits(cols))
        is_whole = pieces >= alphabet.pieces and not to_bits(cells != alphabet.border) & low_bits(cols)
    for place, number in ((header, rows), (header + 3, cols)):
        clean[place], clean[place + 1] = ZERO + number // 10, ZERO + number % 10
    clean[header + 2], clean[header + 5] = SPACE, NEWLINE
    return (at if is_whole else NONE), lines + rows, out, 0


@inline
def after_note(text: Bytes, at: int, cols_above: int, classes: Shorts) -> int:
    """The start of the next line, if this one is surely a note; or else NONE."""
    seen = before = last = numbers = cells = owed = borders = opening = 0
    for end in range(at, min(at + LONGEST_NOTE, len(text) - TEXT_SLACK)):
        byte = text[unsigned(end)] & 255
        kind = classes[byte]
        if kind & (UNKNOWN | QUOTE | BORDER | FOLLOWS | LEADS_ONE | LEADS_TWO) or owed or borders:
            if (byte == NEWLINE) | (byte == RETURN):
                # With no strong letter it could still be a header, a row, or a row too many.
                is_plain = numbers < 2 and cells != cols_above and not seen & (BORDER | OPEN)
                is_note = last != BORDER and (seen & STRONG or is_plain)
                return after_line_end(text, end) if is_note and not owed else NONE
            is_apostrophe = byte == APOSTROPHE and SMALL_A <= text[end + 1] < SMALL_A + 26 and before & LETTER
            opening += kind & QUOTE != 0 and end == at + opening  # as in a code fence
            if (kind & QUOTE and end >= at + opening and not is_apostrophe) or is_doubtful(
                text, end, kind, before, owed, borders, classes
            ):
                return NONE
            owed = 2 if kind & LEADS_TWO else 1 if kind & LEADS_ONE else max(owed - 1, 0)
            borders = borders + 1 if kind & BORDER else 0
        if (kind & CAPITAL and before & SIGN) or (kind & SIGN and before & CAPITAL):
            return NONE  # perhaps a row among other words
        if numbers >= 2 and kind & LETTER and kind & (OPEN | INNER) and not before & LETTER:
            return NONE  # perhaps a header, with its rows on the same line
        numbers += kind & ~before & DIGIT
        cells += kind & (DIGIT | INNER) != 0
        last = kind & (LETTER | DIGIT | BORDER) or last
        seen, before = seen | kind, kind
    return NONE


@inline
def is_doubtful(
    text: Bytes, at: int, kind: int, before: int, owed: int, borders: int, classes: Shorts
) -> bool:
    """Whether a byte is not known, breaks UTF-8, or may be in a row that has a remark after it."""
    following = text[at + 1] & 255
    is_times_sign = (text[at] & 255, following) == (0xC3, 0x97)
    is_surrogate = text[at] & 255 == 0xED and following >= 0xA0
    if kind & UNKNOWN or (kind & FOLLOWS != 0) != (owed != 0) or is_times_sign or is_surrogate:
        return True
    if (kind & BORDER and before & INNER) or (kind & INNER and before & BORDER):
        return True
    is_title = text[at] == SPACE and classes[following] & (LETTER | DIGIT | LEADS_ONE | LEADS_TWO) != 0
    return borders >= SHORTEST_BORDER and not kind & BORDER and not is_title
