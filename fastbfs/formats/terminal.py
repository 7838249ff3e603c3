"""Puzzles that are typed or pasted. Each is passed on at its last row, not at the end of the input."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import tidy
from fastbfs.formats.line_styles import header_in
from fastbfs.formats.segments import NO_PUZZLE, Loose, Segment


def typed(file: BinaryIO, read: Callable[[bytes], Iterator[Segment]]) -> Iterator[Segment]:
    """`read` gives the puzzles and errors in some text. Empty lines stand in for what is done with."""
    done, lines, owed = 0, [], 0
    for line in iter(file.readline, b""):
        lines.append(line)
        if not (text := tidy(line.rstrip(b"\r\n"))):
            continue
        header = None if owed else header_in(text)
        owed = header.rows if header else max(owed - 1, 0)
        if not owed:
            items = [item for segment in read(b"\n" * done + b"".join(lines)) for item in segment]
            has_header = any(header_in(tidy(one.rstrip(b"\r\n"))) for one in lines)
            if _is_more_than_notes(items) and (has_header or not isinstance(items[-1], InputError)):
                yield items
                done, lines = done + len(lines), []
    items = [item for segment in read(b"\n" * done + b"".join(lines)) for item in segment]
    if _is_more_than_notes(items):
        yield items


def _is_more_than_notes(items: Loose) -> bool:
    return any(not isinstance(item, InputError) or item.cause != NO_PUZZLE for item in items)
