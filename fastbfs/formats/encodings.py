"""From bytes as people save them to UTF-8."""

import codecs
import json
from collections.abc import Iterable, Iterator
from itertools import chain

from fastbfs.core.forks import no_fork

TELLING_BYTES = 4


def is_utf8(head: bytes) -> bool:
    return json.detect_encoding(head).startswith("utf-8")


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same stream, with UTF-16 or UTF-32 turned into UTF-8. In all else, ASCII stands for itself."""
    rest = iter(chunks)
    head = b""
    while len(head) < TELLING_BYTES and (chunk := next(rest, None)) is not None:
        head += chunk
    if is_utf8(head):
        return chain([head.removeprefix(codecs.BOM_UTF8)], rest)
    with no_fork():  # the first use of a codec imports it
        encoding = codecs.lookup(json.detect_encoding(head)).name
    return (text.encode() for text in codecs.iterdecode(chain([head], rest), encoding, "replace"))
