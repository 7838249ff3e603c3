"""Reading two columns of a JSON Lines, CSV or Parquet file, and writing records in the same formats."""

import codecs
import contextlib
import csv
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NoReturn

from fastbfs.core.errors import InputError
from fastbfs.core.files import local_path, output
from fastbfs.core.lazy import require
from fastbfs.formats import parquet
from fastbfs.formats.encodings import without_wide_encoding
from fastbfs.formats.sources import is_dataset, opened
from fastbfs.tools.solve.formats import csv_cell

DELIMITERS = ",;\t"
LONGEST_CELL, MOST_TITLE_LINES = 2**31 - 1, 8
Columns = dict[str, list[Any]]


def rows_in(path: str | None, names: Sequence[str]) -> Iterator[Sequence[object]]:
    """The cells of those columns, a row at a time. The file's contents tell its format."""
    if path is not None and is_dataset(local_path(path)):
        yield from parquet.cells_in(path, list(names))
        return
    with opened(path) as source:
        lines = _lines(source.chunks)
        first = next((line for line in lines if line.strip()), "")
        read = _json_rows if first.lstrip().startswith(("{", "[")) else _csv_rows
        yield from read(chain([first], lines), names) if first else ()


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    rest = ""
    for text in codecs.iterdecode(without_wide_encoding(chunks), "utf-8-sig", "replace"):
        *lines, rest = io.StringIO(rest + text, newline="").readlines()
        yield from lines
    yield from [rest] if rest else []


def _json_rows(lines: Iterable[str], names: Sequence[str]) -> Iterator[list[object]]:
    for number, line in enumerate(filter(str.strip, lines), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"row {number}: this is not one line of JSON ({getattr(error, 'msg', error)})"
            ) from None
        if not isinstance(record, dict):
            raise InputError(f"row {number}: each line must be one JSON object")
        yield [record[name] if name in record else _missing(name, f"row {number}", record) for name in names]


def _csv_rows(lines: Iterator[str], names: Sequence[str]) -> Iterator[list[str]]:
    """The heading is the first line that names the puzzle's column. A title may stand above it."""
    top, number = list(islice(lines, MOST_TITLE_LINES)), 0
    at = next((at for at, line in enumerate(top) if names[0].lower() in _names_in(line.lower())), 0)
    csv.field_size_limit(LONGEST_CELL)
    reader = csv.reader(
        chain(top[at + 1 :], lines), delimiter=max(DELIMITERS, key=top[at].count), strict=True
    )
    rows, heading = (row for row in reader if "".join(row).strip()), _names_in(top[at])
    by_name = {name.lower(): place for place, name in enumerate(heading)} | {
        n: place for place, n in enumerate(heading)
    }
    places = [by_name.get(name, by_name.get(name.lower(), -1)) for name in names]
    if -1 in places:
        _missing(names[places.index(-1)], "the heading", heading)
    try:
        for number, row in enumerate(rows, 1):
            if len(row) <= max(places) or any(row[len(heading) :]):
                raise InputError(f"row {number}: it has {len(row)} cells, and the heading has {len(heading)}")
            yield [row[place] for place in places]
    except csv.Error as error:
        raise InputError(f"row {number + 1}: this is not CSV ({error})") from None


def _names_in(heading: str) -> list[str]:
    (names,) = csv.reader(
        [heading.rstrip("\r\n")], delimiter=max(DELIMITERS, key=heading.count), skipinitialspace=True
    )
    return [name.strip() for name in names]


def _missing(name: str, where: str, others: Iterable[str]) -> NoReturn:
    raise InputError(
        f"{where}: there is no column {name!r}, only {', '.join(map(repr, others))[:200] or 'none'}"
    )


@contextlib.contextmanager
def writer(path: str, types: dict[str, str]) -> Iterator[Callable[[Columns], object]]:
    """A function that adds rows to a file, in the format that its name ends with; by default JSON Lines."""
    suffix = os.path.splitext(path)[1].lower()
    with output(path) as out:
        if suffix == ".parquet":
            pa = require("pyarrow", "datasets")
            with require("pyarrow.parquet", "datasets").ParquetWriter(
                out, schema := pa.schema(types)
            ) as file:
                yield lambda columns: file.write_table(pa.table(columns, schema))
            return

        def line(cells: Sequence[object]) -> str:
            if suffix != ".csv":
                return json.dumps(dict(zip(types, cells, strict=True))) + "\n"
            return (
                ",".join(
                    csv_cell(cell) if isinstance(cell, str) else "" if cell is None else str(cell)
                    for cell in cells
                )
                + "\n"
            )

        out.write(line(list(types)).encode() if suffix == ".csv" else b"")
        yield lambda columns: out.write("".join(map(line, zip(*columns.values(), strict=True))).encode())
