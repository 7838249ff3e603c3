"""From bytes as people save them to text. No other module decodes."""

import codecs
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

from fastbfs.core.forks import no_fork

SAMPLE_BYTES = 4096
# Tabs, page breaks and the Ctrl-Z that ends a DOS file.
ASCII_BLANKS = bytes.maketrans(b"\t\v\f\x1a\x1c\x1d\x1e\x1f", b" " * 8)
# The ideographic space in the Korean and Chinese code pages, and in Shift JIS.
LEGACY_BLANKS = (b"\xa1\xa1", b"\x81\x40")
# Hangul fillers and the braille blank, which Unicode does not count as spaces.
OTHER_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
# What editors type in place of dots, signs and quotes.
TYPOGRAPHY = {"\u2026": "...", "\u00d7": "x", "\u2212": "-", "\u2013": "-", "\u201c": '"', "\u201d": '"'}
FULL_WIDTH = range(0xFF01, 0xFF5F)


def encoding_of(head: bytes) -> str:
    head = head[:SAMPLE_BYTES]
    with no_fork():  # the first use of a codec imports it
        if b"\0" in head and json.detect_encoding(head) not in ("utf-16", "utf-32"):
            # With no byte order mark, that function needs the first character to be ASCII.
            for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
                text = head.decode(encoding, "replace")
                if "\0" not in text and 4 * sum(map(str.isascii, text)) > len(text):
                    return encoding
            return "utf-8"
        return codecs.lookup(json.detect_encoding(head).removesuffix("-sig")).name


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same stream, with UTF-16 or UTF-32 turned into UTF-8. In all else, ASCII stands for itself."""
    rest, head = iter(chunks), b""
    while len(head) < SAMPLE_BYTES and (chunk := next(rest, None)) is not None:
        head += chunk
    if (encoding := encoding_of(head)) == "utf-8":
        return chain([head], rest)
    return (text.encode() for text in codecs.iterdecode(chain([head], rest), encoding, "replace"))


def text_stream(chunks: Iterable[bytes]) -> TextIO:
    """The stream as text, for JSON and CSV. Line ends are kept as they are."""
    return io.TextIOWrapper(io.BufferedReader(_Chunks(as_utf8(chunks))), "utf-8-sig", "replace", newline="")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = filter(None, chunks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._current.readinto(buffer)) and (chunk := next(self._chunks, None)):
            self._current = io.BytesIO(chunk)
        return size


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
