"""How one line may spell a header or a row.

A *prefix* is a comment sign such as `//` or `#`, with its blanks left out. A *style* is the prefix and the
spacing that all rows of one puzzle share.
"""

from __future__ import annotations

import functools
import re

from fastbfs.model.syntax import Syntax

HEADER = re.compile(
    r"(\W*?|rem +)(-?\d+)(?:[ ,;]++| *+[x*] *+)(-?\d+)(?:(?:[ ,;]++| *+x *+)(-?\d+))?", re.I | re.A
)
# What stands round a row in source code, a table or a block comment.
OPENERS = " \"'`[({|"
CLOSERS = " \"'`])}|,;+\\"
LONG_CLOSERS = ("*/", "-->", "\\n")
MOST_DIGITS = 24
MARK = re.compile(r"[!-/:-@[-`{-~]")  # punctuation, which sets a remark off from a row

# The reader asks about each line several times in a row.
_remembered = functools.lru_cache(maxsize=4)


class Header:
    def __init__(self, text: str, prefix: str, numbers: list[int]) -> None:
        self.prefix = prefix
        self.numbers = numbers
        self.rows, self.cols = numbers[:2]
        self.is_bare = text[-1].isdigit()  # not as in `(1, 2)`


class Style:
    """With a `width`, a row of that many cells may have a remark after it."""

    def __init__(self, syntax: Syntax, prefix: str = "", spaced: bool = False, width: int = 0) -> None:
        self.syntax, self.prefix, self.spaced, self.width = syntax, prefix, spaced, width

    def cells(self, text: str) -> str | None:
        """The row's characters in upper case, or None where the line is not in this style."""
        body = _after_prefix(unwrap(text), self.prefix)
        if body is not None and self.width and " " in body:
            body = self._before_remark(body) or body
        if body is not None and self.spaced:
            body = _close_up(body)
        return body.upper() if body and body.isascii() else body

    def without_remarks(self) -> Style:
        return Style(self.syntax, self.prefix, self.spaced)

    def _before_remark(self, body: str) -> str | None:
        *words, rest = re.split(" +", body, maxsplit=self.width if self.spaced else 1)
        row, remark = "".join(words).replace(",", ""), re.sub("[ ,]", "", rest)
        is_row = len(row) == self.width and not self.syntax.invalid_cells(row.upper())
        is_row = is_row and (not self.syntax.border or row[0] == row[-1] == self.syntax.border)
        # "10 boards" and "### Title" are notes.
        is_plain = row.isdigit() or row.isalpha() or not row.strip(self.syntax.border)
        is_prose = is_plain and not MARK.match(remark)
        has_remark = is_row and self.syntax.invalid_cells(remark.upper()) and not is_prose
        return " ".join(words) if has_remark else None

    def fits(self, text: str, width: int | None = None) -> bool:
        cells = self.cells(text)
        return bool(cells and width in (None, len(cells)) and not self.syntax.invalid_cells(cells))


@_remembered
def unwrap(text: str) -> str:
    text = text.lstrip(OPENERS).rstrip(CLOSERS)
    for closer in LONG_CLOSERS:
        if text.endswith(closer):
            return text.removesuffix(closer).rstrip(CLOSERS)
    return text


def header_in(text: str) -> Header | None:
    match = HEADER.fullmatch(unwrap(text))
    if not match or any(character.isalnum() for character in match[1] if not character.isascii()):
        return None
    prefix, *words = match.groups()
    if prefix.endswith("-") and words[0].startswith("-"):  # `--3 4` is a comment, not a negative size
        prefix, words[0] = prefix + "-", words[0][1:]
    return Header(text, prefix.replace(" ", ""), [_number(word) for word in words if word])


@_remembered
def style_of(text: str, syntax: Syntax, header: Header | None = None) -> Style:
    """The style of a puzzle's first row: with the header's prefix or its own, whichever gives the width."""
    text = unwrap(text)
    prefixes = [_own_prefix(text, syntax)]
    if header and _after_prefix(text, header.prefix) is not None:
        prefixes.insert(0 if header.prefix else 1, header.prefix)
    width = header.cols if header else _width_before_remark(_after_prefix(text, prefixes[0]) or "", syntax)
    styles = [Style(syntax, one, _is_spaced(_after_prefix(text, one) or ""), width) for one in prefixes]
    styles += [Style(syntax, prefix, True, width) for prefix in prefixes]  # a remark hides the spacing
    return next((style for style in styles if header and style.fits(text, header.cols)), styles[0])


def _width_before_remark(body: str, syntax: Syntax) -> int:
    """With no header, the width is unknown. So a remark is found only after a row with both its borders."""
    row = body.partition(" ")[0]
    return len(row) if len(row) >= syntax.sides[0] and row[0] == row[-1] == syntax.border else 0


def after_own_prefix(text: str, syntax: Syntax) -> str:
    """The line without its prefix, blanks and commas."""
    cells = Style(syntax, _own_prefix(unwrap(text), syntax)).cells(text) or ""
    return cells.replace(" ", "").replace(",", "")


def _own_prefix(text: str, syntax: Syntax) -> str:
    """The signs before the first cell. `#` is a cell too, so it is a prefix only as in `# #R.O#`."""
    at = 4 if text[:4].lower() == "rem " else 0
    last_word = text.rfind(" ") + 1
    if len(text) - last_word >= 3 and not any(character.isalnum() for character in text[at:last_word]):
        before = text[at:last_word]
        at = last_word if "." not in before and before.count("#") <= 2 else at
    while at < len(text) and not text[at].isalnum() and text[at] not in syntax.cells:
        at += 1
    return text[:at].replace(" ", "")


def _after_prefix(text: str, prefix: str) -> str | None:
    at = 0
    for character in prefix:
        while text.startswith(" ", at):
            at += 1
        if not text.startswith(character, at):
            return None
        at += 1
    return text[at:].lstrip(OPENERS)


def _close_up(body: str) -> str | None:
    """`a b c` or `a,b,c` as `abc`; None where two cells stand together."""
    words = body.replace(",", " ").split()
    cells = "".join(words)
    return cells if len(cells) == len(words) else None


def _is_spaced(body: str) -> bool:
    return len(_close_up(body) or "") > 1


def _number(word: str) -> int:
    """The number, cut short where it is far past every limit: Python refuses to read thousands of digits."""
    size = int(word.lstrip("-0")[:MOST_DIGITS] or 0)
    return -size if word.startswith("-") else size
