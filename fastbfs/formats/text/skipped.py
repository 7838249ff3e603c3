"""The rule that makes reading safe: text that is skipped must not show a puzzle.

Every board has a marble between two walls, and every grid has its home beside another cell, or under a header
that says it has one column. That is so whatever stands before the rows, round them or between their cells.
"""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from fastbfs.core.errors import InputError
from fastbfs.model.puzzle import PUZZLE_TYPES
from fastbfs.model.syntax import Syntax

# Long text is looked at in parts. What is carried over is longer than any one puzzle's telling part.
MOST_HELD, CARRIED = 2**22, 2**20
MARKUP = re.compile(r"</?[A-Z]{2,}+(?: [^<>]*+)?>|&#?\w++;")
ONE_WIDE = re.compile(r"(?<!\d)(?:1(?:\W++|X)\d++|\d++(?:\W++|X)1)(?:\W++|X)\d")
CAUSE = "this looks like part of a {}, in an unknown form: give a header, then a row on each line"


class Skipped:
    """All that has been skipped since the last puzzle began."""

    def __init__(self) -> None:
        self._notes: list[tuple[int, str]] = []
        self._size = 0

    def add(self, line: int, text: str) -> None:
        self._notes.append((line, text))
        self._size += len(text) + 1

    def is_full(self) -> bool:
        return self._size > MOST_HELD

    def errors(self, goes_on: bool = False) -> list[InputError]:
        """One for each puzzle that it shows. Then it is forgotten."""
        if not self._notes:
            return []
        notes, self._notes, self._size = self._notes, [], 0
        text = "\n".join(note for _, note in notes).replace("_", " ")
        bare = MARKUP.sub(lambda tag: " " * len(tag[0]), text)
        found = _shown_in(bare) or (_shown_in(text) if bare != text else [])
        if not found and not goes_on:
            return []
        starts = list(accumulate((len(note) + 1 for _, note in notes), initial=0))
        if not found:
            for note in notes[bisect_right(starts, len(text) - CARRIED) - 1 :]:
                self.add(*note)
        return [InputError(cause, notes[bisect_right(starts, at) - 1][0]) for at, cause in found]


def _shown_in(text: str) -> list[tuple[int, str]]:
    """Where each puzzle shows, and the error for it; or else the same for a row that stands alone."""
    puzzles = [(at, CAUSE.format(one.noun)) for one in PUZZLE_TYPES for at in _puzzles_in(text, one)]
    rows = (
        (row.start(), f"a row that belongs to no {one.noun}: is the header '{one.header}' missing or wrong?")
        for one in PUZZLE_TYPES
        if not puzzles and (row := _patterns(one)[1].search(text))
    )
    return sorted(puzzles or rows)


def _puzzles_in(text: str, syntax: Syntax) -> Iterator[int]:
    mark, met = list(syntax.pieces)[-1], set(syntax.pieces)
    if syntax.border:
        for found in _patterns(syntax)[0].finditer(text):
            pieces = set(found[0]) & set(syntax.pieces)
            if "\n" in found[0] and max(map(found[0].count, pieces)) > 1:
                continue  # a comment such as `# Bob`, above another
            if pieces & met:  # a piece for the second time
                met = set()
                yield found.start(1)
            met |= pieces
    elif mark in text:
        header = ONE_WIDE.search(text)
        for found in _patterns(syntax)[0].finditer(text):
            if mark in found[0] and (len(found[0]) > 1 or (header and header.start() < found.start())):
                yield text.index(mark, found.start())


@functools.cache
def _patterns(syntax: Syntax) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For cells with any signs between them, and for a line that is one row."""
    cell = f"[{re.escape(syntax.cells)}]"
    if syntax.border:
        wall, pieces = re.escape(syntax.border), "".join(syntax.pieces)
        run = rf"{wall}[^\w{wall}]*+([{pieces}])(?:[^\w{wall}]|[{pieces}])*+(?={wall})"
        row = rf"[^\w\n\"{wall}]*+(?:{wall} )?(?=[^\n{wall}]*+{wall}){cell}{{3,}}+"
    else:
        run = rf"(?<![A-Z]\.)\b{cell}++\b(?:\W++{cell}++\b)*+"  # not the end of a name such as `stdio.h`
        row = rf"[^\w\n\"]*+(?!\d++$){cell}{{3,}}+"  # not a number
    return re.compile(run), re.compile(f"^{row}$", re.MULTILINE)
