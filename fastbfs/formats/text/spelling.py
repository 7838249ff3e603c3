"""How one header or one row may be spelled. The text is in capitals, with single blanks."""

import re
from typing import NamedTuple

from fastbfs.model.puzzle import PUZZLE_TYPES

WALL = "#"
OPENERS, CLOSERS = " [({|", " ])}|,;+\\*/"  # what stands round a row in a list or a comment
HEADER = re.compile(
    r"(?P<prefix>REM |\W*+)"
    r"(?!0X)"  # a hexadecimal number
    r"(?P<numbers>[0-9]++(?:(?:[ ,;]++| ?[X*] ?)-?[0-9]++){1,2})"  # as `5 7` or `5X7` or `3, 4, 12`
    r"(?P<closers>[ \])},;]*+)"
)
PREFIX = re.compile(r"REM |#{1,2} (?=#\S\S)|[^\w#.]*+")  # `#` is a wall too, so only as in `# #R.O#`
TOP_WALL = re.compile(r"#{3,}+|#(?:[ ,]++#){2,}+")
MOST_DIGITS = 24  # far past every limit, and Python refuses to read thousands
ASCII_CAPITALS = {code: code - ord("a") + ord("A") for code in range(ord("a"), ord("z") + 1)}


class Header(NamedTuple):
    prefix: str
    height: int
    width: int
    extras: list[int]
    is_bare: bool  # as `1 2` is, and `(1, 2)` is not


def header_in(text: str) -> Header | None:
    found = HEADER.fullmatch(text)
    if not found:
        return None
    signs_and_digits = re.findall("(-?)0*([0-9]+)", found["numbers"])
    height, width, *extras = [int(sign + digits[:MOST_DIGITS]) for sign, digits in signs_and_digits]
    return Header(found["prefix"].strip(), height, width, extras, is_bare=not found["closers"])


class Style(NamedTuple):
    """What all rows of one puzzle have in common."""

    prefix: str
    is_spaced: bool
    width: int

    def split(self, text: str) -> tuple[str, str]:
        """The cells, which may not be valid, and the remark. Both are empty for a line in another style."""
        if not text.startswith(self.prefix):
            return "", ""
        body = text.removeprefix(self.prefix).lstrip(OPENERS).rstrip(CLOSERS)
        if self.is_spaced:
            return self._split_spaced(body)
        cells, _, rest = body.partition(" ")
        if rest and not _is_remark(rest, cells):
            return body, ""
        return cells, rest

    def _split_spaced(self, body: str) -> tuple[str, str]:
        words = re.split("[ ,]+", body, maxsplit=min(self.width, len(body)))
        cell_words = words[: self.width]
        other_words = words[self.width :]
        cells = "".join(cell_words)
        rest = "".join(other_words)
        if len(cells) != len(cell_words):
            return "", ""
        if rest and not _is_remark(rest, cells):
            return cells + _without_spacing(rest), ""
        return cells, rest

    def cells_in(self, text: str) -> str:
        return self.split(text)[0]

    def fits(self, text: str) -> bool:
        cells = self.cells_in(text)
        return len(cells) == self.width and is_row(cells)


def style_of(first_row: str, header: Header) -> Style:
    """With the header's prefix, or else the row's own. For a bad row, the style that makes most of it."""
    usual = Style(header.prefix, False, header.width)
    if usual.fits(first_row):
        return usual

    def fitness(style: Style) -> tuple[bool, int]:
        return style.fits(first_row), _merit(style.cells_in(first_row))

    prefixes = header.prefix, "", prefix_of(first_row)
    styles = [Style(prefix, is_spaced, header.width) for prefix in prefixes for is_spaced in (False, True)]
    return max(styles, key=fitness)


def wall_style(text: str) -> Style | None:
    """The style of the board whose top wall this may be."""
    prefix = prefix_of(text)
    wall = TOP_WALL.match(text.removeprefix(prefix).lstrip(OPENERS))
    if not wall:
        return None
    style = Style(prefix, is_spaced="##" not in wall[0], width=wall[0].count(WALL))
    return style if style.fits(text) else None


def prefix_of(text: str) -> str:
    found = PREFIX.match(text)
    return found[0].strip(OPENERS) if found else ""


def is_row(cells: str) -> bool:
    return any(syntax.is_row(cells) for syntax in PUZZLE_TYPES)


def is_all_wall(cells: str) -> bool:
    return set(cells) == {WALL}


def has_walls_at_its_ends(cells: str) -> bool:
    return cells.startswith(WALL) and cells.endswith(WALL)


def pieces_in(cells: str) -> set[str]:
    """The marbles and the hole in a row of a board."""
    return set(filter(str.isalpha, cells))


def resembles_row(text: str) -> bool:
    """Whether, where a row is due, this is more likely a damaged row than a note."""
    cells = re.sub(r"[^\w#.]+", "", text)
    return bool(cells) and _merit(cells) >= 0


def in_capitals(text: str) -> str:
    """Each character keeps its place. With `upper`, a German sharp s would become two."""
    return text.upper() if text.isascii() else text.translate(ASCII_CAPITALS)


def _merit(cells: str) -> int:
    """By how many the valid cells outnumber the others."""
    invalid = min(syntax.invalid_cells(cells) for syntax in PUZZLE_TYPES)
    return len(cells) - 2 * invalid


def _without_spacing(text: str) -> str:
    return re.sub("[ ,]", "", text)


def _is_remark(rest: str, cells: str) -> bool:
    """Whether `rest`, which follows `cells` after a blank, is a remark on that row."""
    could_be_a_word = cells.isdigit() or cells.isalpha() or is_all_wall(cells)
    is_prose = could_be_a_word and rest[0].isalnum()  # as `10 boards` or `### Title`
    together = cells + _without_spacing(rest)
    is_more_cells = _merit(together) == len(together)
    return is_row(cells) and not is_prose and not is_more_cells
