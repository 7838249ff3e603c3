"""From bytes as people save them to tidy lines of text."""

from __future__ import annotations

import codecs
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from fastbfs.core.forks import no_fork

SAMPLE_BYTES = 4096
WIDE_ENCODINGS = {  # UTF-32 first: its little-endian mark starts with that of UTF-16
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
# Tabs, page breaks and the Ctrl-Z that ends a DOS file.
ASCII_BLANKS = bytes.maketrans(b"\t\v\f\x1a\x1c\x1d\x1e\x1f", b" " * 8)
# The ideographic space in the Korean and Chinese code pages, and in Shift JIS.
LEGACY_BLANKS = (b"\xa1\xa1", b"\x81\x40")
# Hangul fillers and the braille blank, which Unicode does not count as spaces.
OTHER_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
# What editors type in place of dots, signs and quotes.
TYPOGRAPHY = {"\u2026": "...", "\u00d7": "x", "\u2212": "-", "\u2013": "-", "\u201c": '"', "\u201d": '"'}
FULL_WIDTH = range(0xFF01, 0xFF5F)


def without_wide_encoding(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same stream, with UTF-16 or UTF-32 turned into UTF-8. In all else, ASCII stands for itself."""
    rest = iter(chunks)
    head = b""
    for chunk in rest:
        head += chunk
        if len(head) >= SAMPLE_BYTES:
            break
    with no_fork():  # the first use of a codec imports it
        encoding = wide_encoding(head)
        codecs.lookup(encoding or "utf-8")
    if encoding is None:
        return chain([head], rest)
    return (text.encode() for text in codecs.iterdecode(chain([head], rest), encoding, "replace"))


def wide_encoding(head: bytes) -> str | None:
    sample = head[:SAMPLE_BYTES]
    for encoding, mark in WIDE_ENCODINGS.items():
        if sample.startswith(mark):
            return encoding
    if b"\0" not in sample:
        return None
    for encoding in WIDE_ENCODINGS:
        text = sample.decode(encoding, "replace")
        if "\0" not in text and 4 * sum(character.isascii() for character in text) > len(text):
            return encoding
    return None


def tidy(line: bytes) -> str:
    """`line` with every kind of blank a space, none at the ends, and nothing invisible."""
    line = line.translate(ASCII_BLANKS)
    if line.isascii():
        return line.decode().strip(" ")
    try:
        text = line.decode()
    except UnicodeDecodeError:
        # Some code page. Which one matters only to notes, and those are skipped.
        for blank in LEGACY_BLANKS:
            line = line.replace(blank, b" ")
        text = line.decode("cp1252", "replace")
    return text.translate({ord(character): _plainly(character) for character in set(text)}).strip(" ")


def _plainly(character: str) -> str:
    if character.isspace() or character in OTHER_BLANKS:
        return " "
    if unicodedata.category(character) == "Cf":  # byte order marks, zero-width spaces, direction marks
        return ""
    if ord(character) in FULL_WIDTH:
        return unicodedata.normalize("NFKC", character)
    return TYPOGRAPHY.get(character, character)
