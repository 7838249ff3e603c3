"""Writing records as JSON Lines, CSV or Parquet."""

import contextlib
import json
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.core.lazy import require
from fastbfs.core.tabular import csv_line
from fastbfs.formats.tables.rows import values_of

Columns = dict[str, Any]  # a list or an Arrow array each
Add = Callable[[Columns], object]


@contextlib.contextmanager
def writer(path: str, types: dict[str, str | None]) -> Iterator[Add]:
    """A function that adds rows to a file, in the format that its name ends with; by default JSON Lines.

    A column with no type gets the one that fits all of its values.
    """
    suffix = os.path.splitext(path)[1].lower()

    def add_lines(columns: Columns) -> None:
        rows = zip(*map(values_of, columns.values()), strict=True)
        if suffix == ".csv":
            lines = (csv_line(map(as_cell, row)) for row in rows)
        else:
            lines = (json.dumps(dict(zip(types, row, strict=True)), default=str) + "\n" for row in rows)
        out.write("".join(lines).encode(errors="replace"))

    with output(path) as out:
        if suffix == ".csv":
            add_lines({name: [name] for name in types})
        with _parquet(path, out, types) if suffix == ".parquet" else contextlib.nullcontext(add_lines) as add:
            yield add


@contextlib.contextmanager
def _parquet(path: str, out: BinaryIO, types: dict[str, str | None]) -> Iterator[Add]:
    """Parquet needs the types first, and any block may change one. So the blocks wait in a temporary file."""
    pa = require("pyarrow", "datasets")
    parquet = require("pyarrow.parquet", "datasets")
    schemas = []

    def add(columns: Columns) -> None:
        typed = {name: pa.array(own, types[name]) for name, own in columns.items() if isinstance(own, list)}
        table = pa.table(columns | typed)
        schemas.append(table.schema)
        pickle.dump(table, waiting)

    try:
        with tempfile.TemporaryFile() as waiting:
            yield add
            waiting.seek(0)
            with parquet.ParquetWriter(out, pa.unify_schemas(schemas, promote_options="permissive")) as file:
                for _ in schemas:
                    file.write_table(pickle.load(waiting).cast(file.schema))
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(f"a kept column has no one type for Parquet ({error})", file=path) from None


def as_cell(value: object) -> str | float | None:
    return value if value is None or isinstance(value, str | int | float) else json.dumps(value, default=str)
