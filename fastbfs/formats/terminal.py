"""Puzzles that are typed or pasted. Each is passed on at its last row, not at the end of the input."""

from collections.abc import Iterator
from itertools import chain

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import tidy
from fastbfs.formats.forgiving.styles import header_in
from fastbfs.formats.notes import counting_notes, skipped
from fastbfs.formats.segments import NO_PUZZLE, Loose, Segment, Wanted, split
from fastbfs.formats.windows import windows_of


def typed(typed_lines: Iterator[bytes], name: str, wanted: Wanted) -> Iterator[Segment]:
    done, lines, owed = 0, [], 0
    for line in chain(typed_lines, [b""]):
        lines.append(line)
        if line and not (text := tidy(line.rstrip(b"\r\n"))):
            continue
        header = header_in(text) if line and not owed else None
        owed = header.rows if header else max(owed - 1, 0)
        if owed and line:
            continue
        window = windows_of([b"\n" * done + b"".join(lines)])  # the empty lines keep the line numbers right
        with counting_notes() as notes:  # these count only once it is sure that the lines are not read again
            items = [item for segment in split(window, wanted) for item in segment]
        has_header = any(header_in(tidy(one.rstrip(b"\r\n"))) for one in lines)
        if not line or (_is_more_than_notes(items) and (has_header or not isinstance(items[-1], InputError))):
            skipped(name, notes.first_line, notes.count)
            yield from [items] * _is_more_than_notes(items)
            done, lines = done + len(lines), []


def _is_more_than_notes(items: Loose) -> bool:
    return any(not isinstance(item, InputError) or item.cause != NO_PUZZLE for item in items)
