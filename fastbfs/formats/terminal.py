"""Puzzles that are typed or pasted. Each is passed on at its last row, not at the end of the input."""

from collections.abc import Iterator

from fastbfs.formats.segments import NO_PUZZLE, Segment, Wanted, split
from fastbfs.formats.text.pieces import plain
from fastbfs.formats.text.spelling import header_in, in_capitals
from fastbfs.formats.windows import windows_of


def typed(typed_lines: Iterator[bytes], wanted: Wanted) -> Iterator[Segment]:
    lines: list[bytes] = []  # since the last puzzle
    lines_before = rows_owed = 0
    has_header = False
    for line in typed_lines:
        lines.append(line)
        text = in_capitals(plain(line))
        if not text:
            continue
        if rows_owed:
            rows_owed -= 1
        elif header := header_in(text):
            rows_owed, has_header = header.height, True
        if rows_owed:
            continue
        found = _segments_in(lines, lines_before, wanted)
        # A board with no header is an error until its last row is typed.
        if found and (has_header or not found[-1].error):
            yield from found
            lines_before += len(lines)
            lines, has_header = [], False
    yield from _segments_in(lines, lines_before, wanted)


def _segments_in(lines: list[bytes], lines_before: int, wanted: Wanted) -> list[Segment]:
    text = b"\n" * lines_before + b"".join(lines)  # the empty lines keep the line numbers right
    segments = split(windows_of([text]), wanted)
    return [one for one in segments if not one.error or one.error.cause != NO_PUZZLE]
