"""Telling a table from text, by its start. A table is JSON Lines, a JSON array or CSV with a column `puzzle`.

This runs for every file, so it needs no numpy.
"""

import contextlib
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from fastbfs.core.lazy import load
from fastbfs.formats.text.pieces import Note
from fastbfs.formats.text.skipped import Skipped

PUZZLE = "puzzle"
STORED_ANSWERS = {"answer", "moves"}
DELIMITERS, MOST_TITLE_LINES = ",;\t", 8
REMARKS = ("```", "//", "# ")  # how a code fence or a comment begins, above a table or among JSON Lines
LONGEST_TEXT = 2**27  # characters in a line, a cell of CSV or a JSON array: the largest grid fits

START_OF_JSON = r'\s*+(\[\s*+)?\{\s*+"'
JSON_TOKEN = r'"((?:[^"\\\n]|\\.)*+)"(\s*+:)?|[\[\]{}\n]'


def may_be_a_table(head: str) -> bool:
    """If so, a long first row may hide the puzzle's column, and `is_table` should see more of the text."""
    return "{" in head or PUZZLE in head.lower()


def is_table(head: str) -> bool:
    if PUZZLE not in head.lower():  # the usual case, without the cost of what follows
        return False
    lines = io.StringIO(head, newline="")
    remarks = list(takewhile(is_no_row, lines))
    if _shows_a_puzzle(remarks):
        return False
    text = head[sum(map(len, remarks)) :]
    if start := re.match(START_OF_JSON, text):
        return _is_table_of_json(text, is_array=bool(start[1]))
    return _is_csv(io.StringIO(text, newline=""))


def is_no_row(line: str) -> bool:
    return line.isspace() or line.startswith(REMARKS)


def heading_place(lines: list[str], column: str) -> int | None:
    """The heading of CSV is the first line that names the puzzle's column. A title may stand above it."""
    for place, line in enumerate(lines):
        if column.lower() in names_in(line.lower()):
            return place
    return None


def names_in(heading: str) -> list[str]:
    """The columns of CSV."""
    (names,) = csv_rows(iter([heading.rstrip("\r\n")]), heading, skipinitialspace=True)
    return [name.strip() for name in names]


def csv_rows(lines: Iterator[str], heading: str, **options: bool) -> Iterator[list[str]]:
    csv = load("csv")
    csv.field_size_limit(LONGEST_TEXT)
    rows: Iterator[list[str]] = csv.reader(lines, delimiter=max(DELIMITERS, key=heading.count), **options)
    return rows


def _is_table_of_json(text: str, is_array: bool) -> bool:
    """Whether some row has the column. An object that takes several lines is no row of JSON Lines."""
    depth_of_a_row = 2 if is_array else 1
    depth = 0
    columns = set()
    takes_several_lines = False
    for token in re.finditer(JSON_TOKEN, text):
        if token[0] in "[{":
            depth += 1
        elif token[0] in "]}":
            depth -= 1
        elif token[0] == "\n":
            takes_several_lines |= depth > 0 and not is_array
        elif token[2] and depth == depth_of_a_row:
            columns.add(token[1])
        if PUZZLE in columns and not takes_several_lines:
            return True
    return False


def _is_csv(lines: Iterator[str]) -> bool:
    """`Puzzle` may also be a title above some text. But there no cell under it would hold several lines."""
    top = list(islice(lines, MOST_TITLE_LINES))
    place = heading_place(top, PUZZLE)
    if place is None or _shows_a_puzzle(top[:place]):
        return False
    heading = top[place]
    names = names_in(heading.lower())
    if not STORED_ANSWERS.isdisjoint(names):
        return True
    column = names.index(PUZZLE)
    with contextlib.suppress(load("csv").Error):
        for row in csv_rows(chain(top[place + 1 :], lines), heading):
            if column < len(row) and re.search(r"[\r\n]|\\n", row[column]):
                return True
    return False


def _shows_a_puzzle(lines: list[str]) -> bool:
    skipped = Skipped()
    for number, line in enumerate(lines, 1):
        skipped.add(Note(number, line.strip()))
    return bool(skipped.errors())
