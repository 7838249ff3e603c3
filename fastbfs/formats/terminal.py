"""Puzzles that are typed or pasted. Each is passed on at its last row, not at the end of the input."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import tidy
from fastbfs.formats.forgiving.styles import header_in
from fastbfs.formats.notes import counting_notes, skipped
from fastbfs.formats.segments import NO_PUZZLE, Loose, Segment


def typed(file: BinaryIO, name: str, read: Callable[[bytes], Iterator[Segment]]) -> Iterator[Segment]:
    """`read` gives the puzzles and errors in some text. Empty lines keep its line numbers right."""
    done, lines, owed = 0, [], 0
    for line in chain(iter(file.readline, b""), [b""]):
        lines.append(line)
        if line and not (text := tidy(line.rstrip(b"\r\n"))):
            continue
        header = header_in(text) if line and not owed else None
        owed = header.rows if header else max(owed - 1, 0)
        if owed and line:
            continue
        with counting_notes() as notes:  # the same lines may be read again
            items = [item for segment in read(b"\n" * done + b"".join(lines)) for item in segment]
        has_header = any(header_in(tidy(one.rstrip(b"\r\n"))) for one in lines)
        if not line or (_is_more_than_notes(items) and (has_header or not isinstance(items[-1], InputError))):
            skipped(name, notes.first_line, notes.count)
            yield from [items] * _is_more_than_notes(items)
            done, lines = done + len(lines), []


def _is_more_than_notes(items: Loose) -> bool:
    return any(not isinstance(item, InputError) or item.cause != NO_PUZZLE for item in items)
