"""Numbers and line ends in text, for kernels. Each helper takes a position and returns the one after."""

from fastbfs.jit.arrays import Bytes, Text
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline

NEWLINE, RETURN, SPACE, ZERO = b"\n\r 0"
LONGEST_NUMBER = 10
# Text kernels work whole vectors at a time, so they need this much room past the last character.
TEXT_SLACK = 128
LONGEST_HEADER = 3 * (LONGEST_NUMBER + 1) + 2

# Where a scanning kernel reports what it has read.
LAST_START, LINES_BEFORE_LAST, POOL_USED = range(3)


@inline
def read_number(text: Bytes, at: int) -> tuple[int, int]:
    """The number at `at`, or -1 where there is none, and the position after it."""
    number, end = 0, at
    while end - at < LONGEST_NUMBER and 0 <= text[end] - ZERO <= 9:
        number = number * 10 + text[end] - ZERO
        end += 1
    return (number if end > at else -1), end


@inline
def read_next_number(text: Bytes, at: int) -> tuple[int, int]:
    """Like `read_number`, after exactly one space."""
    return read_number(text, at + 1) if text[at] == SPACE else (-1, at)


@inline
def line_end_size(text: Text, at: int) -> int:
    """1 for LF, 2 for CRLF, 0 for anything else."""
    if text[at] == NEWLINE:
        return 1
    return 2 if text[at] == RETURN and text[at + 1] == NEWLINE else 0


@inline
def skip_empty_lines(text: Bytes, at: int, lines: int) -> tuple[int, int]:
    """The position of the next line with anything on it, and `lines` with the empty ones added."""
    while at + 1 < len(text) and line_end_size(text, at):
        at += line_end_size(text, at)
        lines += 1
    return at, lines


@inline
def write_number(text: Bytes, at: int, number: int) -> int:
    if number < 0:
        text[at] = ord("-")
        at, number = at + 1, -number
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        text[place] = ZERO + number % 10
        number //= 10
    return end


@inline
def write_field(text: Bytes, at: int, number: int, closer: int) -> int:
    """A number and the character after it."""
    at = write_number(text, at, number)
    text[at] = closer
    return at + 1


@inline
def copy(source: Text, start: int, stop: int, text: Bytes, at: int) -> int:
    for offset in range(stop - start):
        text[unsigned(at + offset)] = source[unsigned(start + offset)]
    return at + stop - start
