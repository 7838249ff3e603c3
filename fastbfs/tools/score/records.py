"""Writing records as JSON Lines, CSV or Parquet."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.files import output
from fastbfs.core.lazy import require
from fastbfs.tools.solve.formats import csv_cell

Columns = dict[str, list[Any]]


@contextlib.contextmanager
def writer(path: str, types: dict[str, str | None]) -> Iterator[Callable[[Columns], object]]:
    """A function that adds rows to a file, in the format that its name ends with; by default JSON Lines.

    A column with no type gets that of its first values.
    """
    suffix = os.path.splitext(path)[1].lower()
    with output(path) as out, contextlib.ExitStack() as stack:
        files: list[Any] = []

        def add_parquet(columns: Columns) -> None:
            pa, parquet = require("pyarrow", "datasets"), require("pyarrow.parquet", "datasets")
            try:
                if not files:
                    found = {name: kind or pa.array(columns[name]).type for name, kind in types.items()}
                    schema = pa.schema(
                        {name: "string" if kind == pa.null() else kind for name, kind in found.items()}
                    )
                    files.append(stack.enter_context(parquet.ParquetWriter(out, schema)))
                files[0].write_table(pa.table(columns).cast(files[0].schema))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise InputError(f"a kept column has no one type for Parquet ({error})", file=path) from None

        def add_lines(columns: Columns) -> None:
            rows = zip(*columns.values(), strict=True)
            if suffix == ".csv":
                lines = (",".join(map(_as_csv, row)) for row in rows)
            else:
                lines = (json.dumps(dict(zip(types, row, strict=True)), default=str) for row in rows)
            out.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))

        if suffix == ".csv":
            add_lines({name: [name] for name in types})
        yield add_parquet if suffix == ".parquet" else add_lines


def _as_csv(cell: object) -> str:
    if cell is None or isinstance(cell, int | float):
        return "" if cell is None else str(cell)
    return csv_cell(cell if isinstance(cell, str) else json.dumps(cell, default=str))
