"""Puzzles that are typed or pasted. Each is passed on at its last row, not at the end of the input."""

from collections.abc import Iterator
from itertools import chain

from fastbfs.formats.segments import NO_PUZZLE, Segment, Wanted, split
from fastbfs.formats.text.pieces import plain
from fastbfs.formats.text.spelling import header_in
from fastbfs.formats.windows import windows_of


def typed(typed_lines: Iterator[bytes], wanted: Wanted) -> Iterator[Segment]:
    done, lines, owed, has_header = 0, [], 0, False
    for line in chain(typed_lines, [b""]):
        lines.append(line)
        if line:
            if not (text := plain(line)):
                continue
            header = None if owed else header_in(text)
            owed, has_header = header.numbers[0] if header else max(owed - 1, 0), has_header or bool(header)
            if owed:
                continue
        window = windows_of([b"\n" * done + b"".join(lines)])  # the empty lines keep the line numbers right
        found = [one for one in split(window, wanted) if not one.error or one.error.cause != NO_PUZZLE]
        # A board with no header is an error until its last row is typed.
        if found and (not line or has_header or not found[-1].error):
            yield from found
            done, lines, has_header = done + len(lines), [], False
