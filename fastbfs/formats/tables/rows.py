"""The one reader of tables: Parquet, JSON Lines, a JSON array and CSV, as blocks of columns.

A name such as `doc.puzzle` is a column within a column, unless a column has that very name.
A row that cannot be read has its InputError in place of each cell, so that the rows round it are not lost.
"""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from fastbfs.core.checks import BY_SIZE, move_limit
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import load
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import Segment, Wanted
from fastbfs.formats.tables import parquet
from fastbfs.formats.tables.cells import as_python, segments_of
from fastbfs.formats.tables.shards import Job
from fastbfs.formats.tables.telling import (
    LONGEST_TEXT,
    MOST_TITLE_LINES,
    csv_rows,
    heading_place,
    is_no_row,
    names_in,
)

CHARACTERS_AT_ONCE = 2**22
ABSENT = object()
CLOSING_FENCE = "```"

Row = tuple[int, list[Any]]  # its length in characters, and its cells


class Block(NamedTuple):
    file: str
    first_row: int  # in its file, counted from 0
    columns: dict[str, Any]  # a list or an Arrow array each
    job: Job | None = None

    @property
    def limit(self) -> int:
        return move_limit(self.job["limit"]) if self.job else BY_SIZE

    def values(self, name: str) -> list[Any]:
        return values_of(self.columns[name])

    def segments(self, name: str, wanted: Wanted) -> Iterator[Segment]:
        """The puzzles in a column."""
        return segments_of(self.columns[name], self.first_row, wanted, self.file, self.limit)

    def taken(self, name: str, rows: list[int]) -> Any:
        """Those `rows` of a column. They hold every row at least once, in order. Arrow's types are kept."""
        column = self.columns[name]
        if isinstance(column, list):
            return values_of([column[row] for row in rows])
        return column if len(rows) == len(column) else column.take(rows)


def values_of(column: Any) -> list[Any]:
    """The values as Python objects, with None for a null or a NaN."""
    return [None if type(cell) is float and cell != cell else cell for cell in as_python(column)]


def blocks_of_parquet(place: str, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Block]:
    for file in parquet.files_in(place):
        if optional:  # a shard must have those too
            parquet.check_columns(file)
        partition = {name: value for name, value in file.partition.items() if name not in file.columns}
        wanted = [*names, *(name for name in optional if name in (*file.columns, *partition))]
        stored = (name for name in wanted if name not in partition)
        paths = {name: [name] if name in file.columns else name.split(".") for name in stored}
        for name, path in paths.items():
            if file.columns.count(path[0]) != 1:
                raise _missing(name, [*file.columns, *partition], file.place)
        first_row = 0
        for batch in parquet.batches_in(file, [path[0] for path in paths.values()]):
            columns = {name: batch[path[0]] for name, path in paths.items()}
            columns |= {name: load("pyarrow").repeat(partition[name], len(batch)) for name in partition}
            for name, path in paths.items():
                for step in path[1:]:
                    is_nested = hasattr(columns[name], "field")
                    fields = [field.name for field in columns[name].type] if is_nested else []
                    if step not in fields:
                        raise _missing(name, fields, file.place)
                    columns[name] = columns[name].flatten()[fields.index(step)]
            yield Block(file.place, first_row, columns, file.job)
            first_row += len(batch)


def blocks_of_text(
    file: str, chunks: Iterable[bytes], names: Sequence[str], optional: Sequence[str]
) -> Iterator[Block]:
    """The first character tells the format. A JSON object may leave a column out, if some row has it."""
    stream = chain.from_iterable(io.StringIO(text, newline="") for text in _whole_lines(as_utf8(chunks)))
    numbered = ((number, line) for number, line in enumerate(stream, 1) if not is_no_row(line))
    first_number, first = next(numbered, (0, ""))
    if first.lstrip().startswith("["):
        rows = _json_rows(_json_array(chain([first], stream)), names, optional)
    elif first.lstrip().startswith("{"):
        rows = _json_rows(_json_lines(chain([(first_number, first)], numbered)), names, optional)
    else:
        rows = _csv_rows(chain([first], stream), names, optional) if first else iter(())
    first_row = 0
    while cells := _some(rows):
        columns = {
            name: [None if cell is ABSENT else cell for cell in column]
            for name, column in zip([*names, *optional], zip(*cells, strict=True), strict=True)
            if name in names or any(cell is not ABSENT for cell in column)
        }
        yield Block(file, first_row, columns)
        first_row += len(cells)


def _some(rows: Iterator[Row]) -> list[list[Any]]:
    some, room = [], CHARACTERS_AT_ONCE
    for size, cells in rows:
        some.append(cells)
        room -= size
        if room <= 0:
            break
    return some


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """The text in parts that each end with a line. Checking them is far quicker than checking each line."""
    open_line: list[bytes] = []
    for number, chunk in enumerate(chunks):
        if number == 0 and b"\0" in chunk:
            raise InputError("a NUL byte: this is a binary file, not a table")
        # The last CR may be the first half of a CRLF.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        rest_of_the_line = chunk.find(b"\n") + 1 or end or len(chunk)
        if sum(map(len, open_line)) + rest_of_the_line > LONGEST_TEXT:
            raise InputError(f"a line is longer than the limit of {LONGEST_TEXT >> 20} MB")
        if end:
            yield b"".join([*open_line, chunk[:end]]).decode(errors="replace")
            open_line = []
        open_line.append(chunk[end:])
    yield b"".join(open_line).decode(errors="replace")


def _json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, object]]:
    decode = json.JSONDecoder().decode
    for number, line in lines:
        try:
            yield len(line), decode(line)
        except (ValueError, RecursionError) as error:
            cause = f"this line of JSON was cut short, or is not one whole record ({_reason(error)})"
            yield len(line), InputError(cause, number)


def _json_array(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    whole = io.StringIO()
    for line in lines:
        whole.write(line)
        if whole.tell() > LONGEST_TEXT:
            raise InputError(
                f"a JSON array is longer than the limit of {LONGEST_TEXT >> 20} MB: use JSON Lines"
            )
    text = whole.getvalue()
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "this is not one JSON array, and each line must otherwise be one JSON object"
        raise InputError(f"{cause} ({_reason(error)})") from None
    return ((len(text) // len(records), record) for record in records)


def _reason(error: Exception) -> object:
    return getattr(error, "msg", error)


def _json_rows(
    records: Iterable[tuple[int, object]], names: Sequence[str], optional: Sequence[str]
) -> Iterator[Row]:
    unseen = set(names)
    first_keys = list[str]()
    for number, (size, record) in enumerate(records, 1):
        if not isinstance(record, dict):
            is_unread = isinstance(record, InputError)
            fault = record if is_unread else InputError(f"row {number}: each row must be one JSON object")
            yield size, [fault] * (len(names) + len(optional))
            continue
        cells = [record[name] if name in record else _nested(record, name) for name in names]
        if cells[0] is ABSENT:
            cells[0] = _missing(names[0], record, where=f"row {number}: ")
        if unseen:
            unseen -= {name for name, cell in zip(names, cells, strict=True) if cell is not ABSENT}
            first_keys = first_keys or list(record)
        for name in optional:
            cells.append(record.get(name, ABSENT))
        yield size, cells
    if first_keys and unseen:
        raise _missing(min(unseen), first_keys, where="row 1: ")


def _nested(record: Any, name: str) -> Any:
    for step in name.split("."):
        record = record.get(step, ABSENT) if isinstance(record, dict) else ABSENT
    return record


def _csv_rows(lines: Iterator[str], names: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    top = list(islice(lines, MOST_TITLE_LINES))
    at = heading_place(top, names[0]) or 0
    heading = names_in(top[at])
    by_name = {name.lower(): place for place, name in enumerate(heading)}
    by_name |= {name: place for place, name in enumerate(heading)}
    places = [by_name.get(name, by_name.get(name.lower(), -1)) for name in [*names, *optional]]
    if -1 in places[: len(names)]:
        raise _missing(names[places.index(-1)], heading, where="the heading: ")
    fewest_cells = max(places) + 1
    reader = csv_rows(chain(top[at + 1 :], lines), top[at], strict=True)
    for number, row in enumerate(_filled_rows(reader), 1):
        if isinstance(row, csv.Error):
            fault = f"this is not CSV, or it was cut short ({row})"
        elif len(row) < fewest_cells or any(row[len(heading) :]):
            fault = f"it has {len(row)} cells, and the heading has {len(heading)}"
        else:
            yield sum(map(len, row)), [row[place] if place >= 0 else ABSENT for place in places]
            continue
        yield len(fault), [InputError(f"row {number}: {fault}")] * len(places)


def _filled_rows(reader: Iterator[list[str]]) -> Iterator[list[str] | csv.Error]:
    while True:
        try:
            yield from (row for row in reader if "".join(row).strip() not in ("", CLOSING_FENCE))
            return
        except csv.Error as error:  # the reader goes on at the next line
            yield error


def _missing(name: str, others: Iterable[str], file: str | None = None, where: str = "") -> InputError:
    others = list(others)
    only = ", ".join(repr(other[:40]) for other in others[:12]) or "none"
    if name in others:
        return InputError(f"{where}two columns are named {name!r}", file=file)
    return InputError(f"{where}there is no column {name!r}, only {only}", file=file)
