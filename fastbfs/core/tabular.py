"""Rows of cells as text: in columns for people, or as CSV."""

import re
from collections.abc import Iterable, Sequence

# A spreadsheet would run a cell that starts like a formula, and convert one that looks like a number or date.
NOT_TEXT_IN_A_SPREADSHEET = r"(?is)\s*[=+\-@].*|[\t\r\n].*|[\d\s.,:/%e+-]+|true|false"


def aligned(rows: Sequence[Sequence[str]], layout: Sequence[str] = ()) -> str:
    """A line for each row. `layout` has "<" or ">" for the first columns, and perhaps a least width: "<12".

    The other columns are aligned on the right.
    """
    specs = []
    for number, column in enumerate(zip(*rows, strict=True)):
        spec = layout[number] if number < len(layout) else ">"
        specs.append(f"{spec[0]}{max(int(spec[1:] or 1), *map(len, column))}")
    return "".join("  ".join(map(format, row, specs)).rstrip() + "\n" for row in rows)


def csv_line(cells: Iterable[str | float | None]) -> str:
    return ",".join(map(csv_cell, cells)) + "\n"


def csv_cell(cell: str | float | None) -> str:
    """Text stays text in a spreadsheet. The module `csv` would not quote a semicolon or a tab."""
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    if re.fullmatch(NOT_TEXT_IN_A_SPREADSHEET, cell):
        cell = "'" + cell
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', cell) else cell
