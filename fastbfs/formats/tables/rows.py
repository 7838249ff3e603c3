"""The one reader of tables: Parquet, JSON Lines, a JSON array and CSV, as blocks of columns.

A name such as `doc.puzzle` is a column within a column, unless a column has that very name.
"""

import csv
import functools
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, filterfalse, islice
from typing import Any, NamedTuple, NoReturn, TextIO

from fastbfs.core.checks import BY_SIZE, move_limit
from fastbfs.core.errors import InputError
from fastbfs.core.lazy import load
from fastbfs.formats.encodings import as_utf8
from fastbfs.formats.segments import Segment, Wanted
from fastbfs.formats.tables import parquet
from fastbfs.formats.tables.cells import segments_of
from fastbfs.formats.tables.shards import Job

LONGEST_TEXT = 2**27  # characters in a line, a cell of CSV or a JSON array: the largest grid fits
CHARACTERS_AT_ONCE = 2**22
DELIMITERS, MOST_TITLE_LINES = ",;\t", 8
ABSENT = object()
REMARKS = ("```", "//", "# ")  # how a code fence or a comment begins, above a table or among JSON Lines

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
        found = segments_of(self.columns[name], self.first_row, wanted, self.file)
        return (segment._replace(limit=self.limit) for segment in found)

    def taken(self, name: str, rows: list[int]) -> Any:
        """Those `rows` of a column. They hold every row at least once, in order. Arrow's types are kept."""
        column = self.columns[name]
        if isinstance(column, list):
            return values_of([column[row] for row in rows])
        return column if len(rows) == len(column) else column.take(rows)


def values_of(column: Any) -> list[Any]:
    """The values as Python objects, with None for a null or a NaN."""
    cells = column if isinstance(column, list) else column.to_pylist()
    return [None if type(cell) is float and cell != cell else cell for cell in cells]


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
                _missing(name, [*file.columns, *partition], file.place)
        first_row = 0
        for batch in parquet.batches_in(file, [path[0] for path in paths.values()]):
            columns = {name: batch[path[0]] for name, path in paths.items()}
            columns |= {name: load("pyarrow").repeat(partition[name], len(batch)) for name in partition}
            for name, path in paths.items():
                for step in path[1:]:
                    is_nested = hasattr(columns[name], "field")
                    fields = [field.name for field in columns[name].type] if is_nested else []
                    if step not in fields:
                        _missing(name, fields, file.place)
                    columns[name] = columns[name].flatten()[fields.index(step)]
            yield Block(file.place, first_row, columns, file.job)
            first_row += len(batch)


def has_answers(head: bytes) -> bool:
    """Whether text that begins so is a table with answers. In JSON Lines, they may come in later rows."""
    lines = b"".join(as_utf8([head])).decode(errors="replace").splitlines(keepends=True)
    text = "".join(dropwhile(_is_no_row, lines))
    if text.lstrip().startswith(("{", "[")):
        keys = set(re.findall(r'"(puzzle|answer|moves)"\s*:', text))
        return "puzzle" in keys and (
            len(keys) > 1 or bool(re.match(r'\s*\{".*\}\s*\n.|\s*[\[{].{60000}', text))
        )
    lines = text.lower().splitlines()[:MOST_TITLE_LINES]
    headings = ({name.strip(' "') for name in line.split(_delimiter_in(line))} for line in lines)
    return any("puzzle" in names and not names.isdisjoint(("answer", "moves")) for names in headings)


def blocks_of_text(
    file: str, chunks: Iterable[bytes], names: Sequence[str], optional: Sequence[str]
) -> Iterator[Block]:
    """The first character tells the format. A JSON object may leave a column out, if some row has it."""
    stream = io.TextIOWrapper(io.BufferedReader(_Chunks(as_utf8(chunks))), "utf-8", "replace", newline="")
    if b"\0" in stream.buffer.peek(1):
        raise InputError("a NUL byte: this is a binary file, not a table")
    lines = iter(functools.partial(_line_of, stream), "")
    first = next((line for line in lines if not _is_no_row(line)), "")
    if first.lstrip().startswith("["):
        rows = _json_rows(_json_array(first + stream.read(LONGEST_TEXT + 1 - len(first))), names, optional)
    elif first.lstrip().startswith("{"):
        rows = _json_rows(_json_lines(chain([first], lines)), names, optional)
    else:
        rows = _csv_rows(chain([first], lines), names, optional) if first else iter(())
    first_row = 0
    while cells := list(_some(rows)):
        columns = {
            name: [None if cell is ABSENT else cell for cell in column]
            for name, column in zip([*names, *optional], zip(*cells, strict=True), strict=True)
            if name in names or any(cell is not ABSENT for cell in column)
        }
        yield Block(file, first_row, columns)
        first_row += len(cells)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = filter(None, chunks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._current.readinto(buffer)) and (chunk := next(self._chunks, None)):
            self._current = io.BytesIO(chunk)
        return size


def _is_no_row(line: str) -> bool:
    return not line.strip() or line.startswith(REMARKS)


def _some(rows: Iterator[Row]) -> Iterator[list[Any]]:
    room = CHARACTERS_AT_ONCE
    while room > 0 and (row := next(rows, None)):
        room -= row[0]
        yield row[1]


def _line_of(stream: TextIO) -> str:
    if len(line := stream.readline(LONGEST_TEXT + 1)) > LONGEST_TEXT:
        raise InputError(f"a line is longer than the limit of {LONGEST_TEXT >> 20} MB")
    return line


def _json_lines(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(filterfalse(_is_no_row, lines), 1):
        yield len(line), _loaded(line, f"row {number}: this is not one line of JSON")


def _json_array(text: str) -> Iterator[tuple[int, object]]:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"a JSON array is longer than the limit of {LONGEST_TEXT >> 20} MB: use JSON Lines")
    records = _loaded(text, "this is not one JSON array, and each line must otherwise be one JSON object")
    return ((len(text) // len(records), record) for record in records)


def _loaded(text: str, fault: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{fault} ({getattr(error, 'msg', error)})") from None


def _json_rows(
    records: Iterable[tuple[int, object]], names: Sequence[str], optional: Sequence[str]
) -> Iterator[Row]:
    unseen, first_keys = set(names), list[str]()
    for number, (size, record) in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"row {number}: each row must be one JSON object")
        cells = [record[name] if name in record else _nested(record, name) for name in names]
        if cells[0] is ABSENT:
            _missing(names[0], record, where=f"row {number}: ")
        if unseen:
            unseen -= {name for name, cell in zip(names, cells, strict=True) if cell is not ABSENT}
            first_keys = first_keys or list(record)
        yield size, cells + [record.get(name, ABSENT) for name in optional]
    if first_keys and unseen:
        _missing(min(unseen), first_keys, where="row 1: ")


def _nested(record: Any, name: str) -> Any:
    for step in name.split("."):
        record = record.get(step, ABSENT) if isinstance(record, dict) else ABSENT
    return record


def _csv_rows(lines: Iterator[str], names: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    """The heading is the first line that names the puzzle's column. A title may stand above it."""
    top, number = list(islice(lines, MOST_TITLE_LINES)), 0
    csv.field_size_limit(LONGEST_TEXT)
    at = next((at for at, line in enumerate(top) if names[0].lower() in _names_in(line.lower())), 0)
    reader = csv.reader(chain(top[at + 1 :], lines), delimiter=_delimiter_in(top[at]), strict=True)
    rows, heading = (row for row in reader if "".join(row).strip()), _names_in(top[at])
    by_name = {name.lower(): place for place, name in enumerate(heading)}
    by_name |= {name: place for place, name in enumerate(heading)}
    places = [by_name.get(name, by_name.get(name.lower(), -1)) for name in [*names, *optional]]
    if -1 in places[: len(names)]:
        _missing(names[places.index(-1)], heading, where="the heading: ")
    try:
        for number, row in enumerate(rows, 1):
            if len(row) <= max(places) or any(row[len(heading) :]):
                raise InputError(f"row {number}: it has {len(row)} cells, and the heading has {len(heading)}")
            yield sum(map(len, row)), [row[place] if place >= 0 else ABSENT for place in places]
    except csv.Error as error:
        raise InputError(f"row {number + 1}: this is not CSV ({error})") from None


def _names_in(heading: str) -> list[str]:
    (names,) = csv.reader([heading.rstrip("\r\n")], delimiter=_delimiter_in(heading), skipinitialspace=True)
    return [name.strip() for name in names]


def _delimiter_in(heading: str) -> str:
    return max(DELIMITERS, key=heading.count)


def _missing(name: str, others: Iterable[str], file: str | None = None, where: str = "") -> NoReturn:
    others = list(others)
    only = ", ".join(repr(other[:40]) for other in others[:12]) or "none"
    if name in others:
        raise InputError(f"{where}two columns are named {name!r}", file=file)
    raise InputError(f"{where}there is no column {name!r}, only {only}", file=file)
