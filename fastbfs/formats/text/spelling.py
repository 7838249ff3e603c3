"""How one header or one row may be spelled. The text is in capitals, with single blanks."""

import re
from typing import NamedTuple

from fastbfs.model.puzzle import PUZZLE_TYPES

OPENERS, CLOSERS = " [({|", " ])}|,;+\\*/"  # what stands round a row in a list or a comment
HEADER = re.compile(
    r"(?P<prefix>REM |\W*+)(?P<numbers>[0-9]++(?:(?:[ ,;]++| ?[X*] ?)-?[0-9]++){1,2})(?P<closers>[ \])},;]*+)"
)
PREFIX = re.compile(r"REM |#{1,2} (?=#\S\S)|[^\w#.]*+")  # `#` is a wall too, so only as in `# #R.O#`
MOST_DIGITS = 24  # far past every limit, and Python refuses to read thousands


class Header(NamedTuple):
    prefix: str
    numbers: list[int]
    is_bare: bool  # not as in `(1, 2)`


def header_in(text: str) -> Header | None:
    if not (found := HEADER.fullmatch(text)):
        return None
    words = re.findall("(-?)0*([0-9]+)", found["numbers"])
    numbers = [int(sign + digits[:MOST_DIGITS]) for sign, digits in words]
    return Header(found["prefix"].strip(), numbers, not found["closers"])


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
            words = re.split("[ ,]+", body, maxsplit=min(self.width, len(body)))
            cells, rest = "".join(words[: self.width]), "".join(words[self.width :])
            if len(cells) != len(words[: self.width]):
                return "", ""
        else:
            cells, _, rest = body.partition(" ")
        if not rest or _is_remark(rest, cells):
            return cells, rest
        return (cells + re.sub("[ ,]", "", rest) if self.is_spaced else body), ""

    def fits(self, text: str) -> bool:
        return len(cells := self.split(text)[0]) == self.width and is_row(cells)


def style_of(first_row: str, prefix: str, width: int) -> Style:
    """With the header's `prefix`, or else the row's own. For a bad row, the style that makes most of it."""
    if (usual := Style(prefix, False, width)).fits(first_row):
        return usual
    prefixes = prefix, "", prefix_of(first_row)
    styles = [Style(one, is_spaced, width) for one in prefixes for is_spaced in (False, True)]
    return max(styles, key=lambda one: (one.fits(first_row), _merit(one.split(first_row)[0])))


def wall_style(text: str) -> Style | None:
    """The style of the board whose top wall this may be."""
    prefix = prefix_of(text)
    wall = re.match(r"#{3,}+|#(?:[ ,]++#){2,}+", text.removeprefix(prefix).lstrip(OPENERS))
    style = wall and Style(prefix, "##" not in wall[0], wall[0].count("#"))
    return style if style and style.fits(text) else None


def prefix_of(text: str) -> str:
    return PREFIX.match(text)[0].strip(OPENERS)  # type: ignore[index]


def is_row(cells: str) -> bool:
    return any(syntax.is_row(cells) for syntax in PUZZLE_TYPES)


def resembles_row(text: str) -> bool:
    """Whether, where a row is due, this is more likely a damaged row than a note."""
    return bool(cells := re.sub(r"[^\w#.]+", "", text)) and _merit(cells) >= 0


def _merit(cells: str) -> int:
    """By how many the valid cells outnumber the others."""
    return len(cells) - 2 * min(syntax.invalid_cells(cells) for syntax in PUZZLE_TYPES)


def _is_remark(rest: str, cells: str) -> bool:
    """Not so for more cells, or in a note such as `10 boards` or `### Title`."""
    is_prose = rest[0].isalnum() and (cells.isdigit() or cells.isalpha() or not cells.strip("#"))
    together = cells + re.sub("[ ,]", "", rest)
    return is_row(cells) and not is_prose and _merit(together) < len(together)
