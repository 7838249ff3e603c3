"""The signs by which text *shows* a puzzle, whatever stands before its rows, round them or between its cells.

They must be right both ways: no puzzle may lack them, and prose and source code must seldom have them. A lone
`H` or `# R` is common, so each sign needs two different pieces.

    a board   two of its pieces, each with a wall on both sides and no word between
    a grid    its start and its home, in capitals among other cells, or under a header with room for both

Each function here takes time in step with the length of the text, and returns places in it.
"""

import functools
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from fastbfs.formats.text.spelling import in_capitals
from fastbfs.model.puzzle import PUZZLE_TYPES
from fastbfs.model.syntax import Syntax

DECORATION = re.compile(
    r"</?[A-Za-z]\w*+(?: [^<>]*+)?>"  # a tag of HTML
    r"|&#?\w++;"  # an entity of HTML
    r"|\x1b\[[\d;]*+m"  # a terminal's colour
    r"|[`%][nrt](?![a-z]++[.(])"  # a line end or a tab, as PowerShell and Java spell them; but not `np.
)
NAME = re.compile(r"\b[A-Z]*+[a-z][A-Za-z_]*+\b")
FEWEST_WRAPPINGS = 3  # of a word that wraps cell after cell, as `np.str_` does

# The three numbers of a grid's header, as in `3 4 12`, `3X4X12` or `N=3, M=4, K=12`. Matches may overlap.
BETWEEN_NUMBERS = r"(?:X|\W++(?:[A-Z]=)?)"
HEADER = re.compile(rf"\b(?=([1-9]\d{{0,4}}){BETWEEN_NUMBERS}([1-9]\d{{0,4}}){BETWEEN_NUMBERS}(\d++)\b)")
# The room of a grid allows for signs between its cells, and for a label before each row.
CHARACTERS_PER_CELL = 8
CHARACTERS_PER_LABEL = 40
DIGITS_PER_LABEL = 8
WORDS_PER_LABEL = 5

COMMENT = re.compile(r"# [A-Z, ]++\n")  # as `# R` above another comment


class Sighting(NamedTuple):
    """A piece, and where it stands."""

    piece: str
    place: int


class Ends(NamedTuple):
    """Where a grid's start and home stand beside other cells."""

    places: dict[str, int]
    has_digit: bool  # among those cells


class Patterns(NamedTuple):
    word: re.Pattern[str]  # a word that has only cells
    stretch: re.Pattern[str]  # cells with no other word between them
    row: re.Pattern[str]  # a line that is one row


def undecorated(line: str) -> str:
    """Without markup, colours and spelled line ends, and without words that wrap cell after cell."""
    line = DECORATION.sub(" ", line)
    counts = Counter(NAME.findall(line))
    wrappers = {word for word, count in counts.items() if count >= FEWEST_WRAPPINGS and not _is_cells(word)}
    if wrappers:
        line = NAME.sub(lambda word: " " if word[0] in wrappers else word[0], line)
    return line


def puzzles_in(text: str, syntax: Syntax) -> list[int]:
    """Where each puzzle of that kind first shows."""
    if syntax.border:
        return list(_boards_in(in_capitals(text), syntax))
    grids = {*_grids_in_capitals(text, syntax), *_grids_under_headers(in_capitals(text), syntax)}
    return list(_one_for_each(sorted(grids)))


def lone_row_in(text: str, syntax: Syntax) -> int | None:
    """Where a line is a row and nothing else. A banner, a number and a word such as `XXX` are no rows."""
    row = _patterns(syntax).row.search(in_capitals(text) if syntax.border else text)
    return row.start() if row else None


def ends_in_capitals(text: str, syntax: Syntax) -> Iterator[Ends]:
    """For each stretch of cells that has a start, a home or both."""
    for stretch in _patterns(syntax).stretch.finditer(text):
        cells = re.sub(r"\W", "", stretch[0])
        pieces = [piece for piece in syntax.pieces if piece in cells]
        if pieces and len(cells) > 1 and all(cells.count(piece) == 1 for piece in pieces):
            places = {piece: text.index(piece, stretch.start()) for piece in pieces}
            yield Ends(places, has_digit=any(map(str.isdigit, cells)))


def _boards_in(capitals: str, syntax: Syntax) -> Iterator[int]:
    """A piece that comes for the second time begins another board."""
    board: dict[str, int] = {}  # the place of each of its pieces
    for piece, place in _pieces_between_walls(capitals, syntax):
        if piece in board:
            board = {}
        board[piece] = place
        if len(board) == 2:
            yield min(board.values())


def _pieces_between_walls(capitals: str, syntax: Syntax) -> Iterator[Sighting]:
    for stretch in _patterns(syntax).stretch.finditer(capitals):
        is_comment = COMMENT.match(stretch[0]) is not None
        is_a_word = any(stretch[0].count(piece) > 1 for piece in syntax.pieces)  # as `#BOB#`
        if is_comment or is_a_word:
            continue
        for piece in syntax.pieces:
            if piece in stretch[0]:
                yield Sighting(piece, capitals.index(piece, stretch.start()))


def _grids_in_capitals(text: str, syntax: Syntax) -> Iterator[tuple[int, int]]:
    """The places of the two ends of each. Capitals among digits are rare enough to count with no header."""
    places: dict[str, int] = {}
    is_among_digits: dict[str, bool] = {}
    for ends in ends_in_capitals(text, syntax):
        places |= ends.places
        is_among_digits |= dict.fromkeys(ends.places, ends.has_digit)
        if len(places) == len(syntax.pieces) and any(is_among_digits.values()):
            yield min(places.values()), max(places.values())
            places, is_among_digits = {}, {}


def _grids_under_headers(capitals: str, syntax: Syntax) -> Iterator[tuple[int, int]]:
    """The places of the two ends of each. They are the first two after a header, and lie in its room."""
    words = list(_patterns(syntax).word.finditer(capitals))
    ends = [end for word in words for end in _ends_in(word, syntax)]
    if len({end.piece for end in ends}) < 2:
        return
    word_places = [word.start() for word in words]
    end_places = [end.place for end in ends]
    cells_before = list(accumulate((len(word[0]) for word in words), initial=0))
    all_word_places = [word.start() for word in re.finditer(r"\w+", capitals)]

    def other_words_between(start: int, stop: int) -> int:
        return _count_between(all_word_places, start, stop) - _count_between(word_places, start, stop)

    def cells_between(start: int, stop: int) -> int:
        """In the words that begin there."""
        return cells_before[bisect_left(word_places, stop)] - cells_before[bisect_left(word_places, start)]

    for header in HEADER.finditer(capitals):
        rows = int(header[1])
        cols = int(header[2])
        start = header.end(3)
        number = bisect_left(end_places, start)
        if number + 1 >= len(ends):
            return
        first = ends[number]
        second = ends[number + 1]
        stop = start + rows * (cols * CHARACTERS_PER_CELL + CHARACTERS_PER_LABEL)
        cells_up_to_both = cells_between(start, second.place + 1)
        are_both_inside = second.place < stop and cells_up_to_both <= rows * (cols + DIGITS_PER_LABEL)
        is_filled = 1 < rows * cols <= cells_between(start, stop)
        is_prose = other_words_between(start, second.place) > rows * WORDS_PER_LABEL
        if first.piece != second.piece and are_both_inside and is_filled and not is_prose:
            yield first.place, second.place


def _count_between(places: list[int], start: int, stop: int) -> int:
    return bisect_left(places, stop) - bisect_left(places, start)


def _ends_in(word: re.Match[str], syntax: Syntax) -> Iterator[Sighting]:
    if any(piece in word[0] for piece in syntax.pieces):
        for place, cell in enumerate(word[0], word.start()):
            if cell in syntax.pieces:
                yield Sighting(cell, place)


def _one_for_each(spans: list[tuple[int, int]]) -> Iterator[int]:
    """The start of each span, but not of one that overlaps the one before it."""
    reached = -1
    for start, stop in spans:
        if start > reached:
            yield start
            reached = stop


def _is_cells(word: str) -> bool:
    return any(not syntax.invalid_cells(word.upper()) for syntax in PUZZLE_TYPES)


@functools.cache
def _patterns(syntax: Syntax) -> Patterns:
    cell = f"[{re.escape(syntax.cells)}]"
    word = rf"(?<![A-Za-z]\.)(?<!%)\b{cell}++\b"  # but not as in `stdio.h` or `%H`
    if syntax.border:
        wall = re.escape(syntax.border)
        piece = f"[{''.join(syntax.pieces)}]"
        sign = rf"[^\w{wall}]"
        stretch = rf"{wall}{sign}*+{piece}(?:{sign}|{piece})*+(?={wall})"
        prefix = rf"[^\w\n\"'`{wall}]*+(?:{wall} )?"
        is_no_banner = rf"(?={wall}++{cell})"
        row = rf"{prefix}{is_no_banner}{cell}{{3,}}+"
    else:
        stretch = rf"{word}(?:\W++{word})*+"
        prefix = r"[^\w\n\"'`]*+"
        has_digit_and_letter = r"(?!0X\d)(?=[A-Z]*+\d)(?=\d*+[A-Z])"  # and is not hexadecimal
        row = rf"{prefix}{has_digit_and_letter}{cell}{{3,}}+"
    return Patterns(re.compile(word), re.compile(stretch), re.compile(f"^{row}$", re.MULTILINE))
