r"""A stream of text as *pieces*: its lines, or where a line has strings, the parts between quotes and `\n`.

    send("3 5\n#####");     has the pieces `3 5` and `#####`, and the *code* `SEND(` and `);`

Code may stand between the rows of a puzzle. An empty comment or a line of brackets counts as code.
"""

import re
import unicodedata
from collections import deque
from typing import NamedTuple

from fastbfs.formats.cursor import Cursor
from fastbfs.formats.text.spelling import HEADER

CUT_SHORT, MUCH_CODE = "\0", "|"  # in place of a piece's text; no line holds a NUL
MOST_HELD = 2**16  # characters of code, or of a list of cells, that wait for their end

# Ctrl-Z, bytes that could not be decoded, Hangul fillers and the braille blank count as blanks.
PLAINLY = dict.fromkeys("\x1a\ufffd\u115f\u1160\u2800\u3164\uffa0", " ")
PLAINLY |= {"\u00d7": "x", "\u2212": "-", "\u2013": "-", "\u201c": '"', "\u201d": '"'}
CHARACTER_ESCAPE = re.compile(r"(?<!\\)\\++(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|t)")
LINE_ESCAPE = re.compile(r"(?<!\\)\\++(?:R\\++N|[NR])")
QUOTE = re.compile(r"""(?<!\\)\\*+["'`]""")
SIGN_OF_CODE = re.compile(r"""["'`\\\[{]""")
CELL_STRINGS = r"""(?:["'][^"' ]["'][ ,]*+)++"""
LIST_OF_CELLS = re.compile(rf"[\[{{(] ?({CELL_STRINGS})[\]}})]")
ROW_WITH_REMARK = re.compile(r"""[^\w#"'`]*+[#.RBOSXH0-9]{3,}+ (?![ ,]*+["'`]|#)[^\\]*""")
ROW_IN_A_STRING = re.compile(r"#.+#\)?|[0-9SXH]++(?:[ ,]++[0-9SXH])*+\)?")  # `)` ends R"(...)"
# The language of a shell's code fence would show a start and a home.
FILLER = re.compile(r"[^\w#.]*+|#{1,2}|REM|\W*(?:```|~~~) ?SH")


class Piece(NamedTuple):
    text: str  # empty at the end of the stream
    line: int
    offset: int  # of its line, in bytes
    is_quoted: bool
    gap: int  # how far it is from the last piece: empty lines, words of code and brackets count
    code: list[tuple[int, str]]  # what stands between the two, with the line numbers


class Pieces:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._ahead = cursor, deque[Piece]()
        self._code: list[tuple[int, str]] = []
        self._gap = self._code_size = self._line = self._offset = 0
        self._listed: str | None = None  # the strings so far, where the line above has opened a list
        self.has_text = False

    def peek(self, ahead: int = 0) -> Piece:
        while len(self._ahead) <= ahead:
            self._read_line()
        return self._ahead[ahead]

    def take(self) -> Piece:
        """The piece that `peek()` has just shown."""
        return self._ahead.popleft()

    def give_back(self) -> bool:
        """If possible, move the cursor back to the piece that `peek()` has shown."""
        first = self._ahead[0]
        if first.is_quoted or not self._cursor.go_back(first.offset, first.line):
            return False
        self._ahead.clear()
        self._code, self._listed = [], None
        return True

    def _read_line(self) -> None:
        line, offset, raw = self._cursor.line, self._cursor.offset, self._cursor.next_line()
        text = plain(raw or b"")
        if self._listed is not None and len(self._listed) < MOST_HELD and re.fullmatch(CELL_STRINGS, text):
            self._listed += text
            return
        if self._listed:
            self._cut(f"[{self._listed}]")
        self._line, self._offset, self._listed = line, offset, "" if text.endswith(("[", "{")) else None
        self.has_text |= bool(text)
        if raw is None:
            self._add("")
        elif not text:
            self._gap += 1 + self._cursor.skip_empty_lines()
        elif not SIGN_OF_CODE.search(text) and not FILLER.fullmatch(text):
            self._add(text)  # the usual case, without the cost of the patterns below
        elif self._is_cut_short(text):
            self._add(CUT_SHORT, is_quoted=True)
        elif QUOTE.search(text) and ROW_WITH_REMARK.fullmatch(text):
            self._add(text)
        else:
            self._cut(text)

    def _is_cut_short(self, text: str) -> bool:
        """Whether it begins as a record of JSON does, and stops in a string of lines or ends the stream."""
        if not re.match(r'[\[{]++ ?(?:"(?!"")|$)|"[\d#]', text):
            return False
        in_a_string = (text.count('"') - text.count('\\"')) % 2 == 1
        is_open = text[0] in "[{" and text.count(text[0]) > text.count("]" if text[0] == "[" else "}")
        if in_a_string and "\\N" in text.rpartition('"')[2] and not text.endswith("\\"):
            return True
        return (in_a_string or is_open) and self._cursor.is_at_end()

    def _cut(self, text: str) -> None:
        text = LIST_OF_CELLS.sub(lambda found: f'"{"".join(re.findall(".(.).[ ,]*", found[1]))}"', text)
        for line in (lines := LINE_ESCAPE.split(text.rstrip("\\"))):
            if FILLER.fullmatch(line := line.strip()):
                self._add_code(line, 1)
            elif len(parts := QUOTE.split(line)) == 1:
                self._add(line, is_quoted=len(lines) > 1)
            else:
                for part in filter(None, map(str.strip, parts)):
                    if ROW_IN_A_STRING.fullmatch(part) or HEADER.fullmatch(part):
                        self._add(part, is_quoted=True)
                    else:
                        self._add_code(part, 1 if re.search(r"[\w\]}]", part) else 0)

    def _add(self, text: str, is_quoted: bool = False) -> None:
        self._ahead.append(Piece(text, self._line, self._offset, is_quoted, self._gap, self._code))
        self._code, self._code_size, self._gap = [], 0, 0

    def _add_code(self, text: str, gap: int) -> None:
        if text and not text.endswith(("`SH", "~SH", "` SH", "~ SH")):
            self._code.append((self._line, text))
        self._gap, self._code_size = self._gap + gap, self._code_size + len(text)
        if self._code_size > MOST_HELD:
            self._add(MUCH_CODE, is_quoted=True)


def plain(line: bytes) -> str:
    """The line in capitals, with single blanks, nothing invisible, and ASCII for look-alikes."""
    text = line.decode(errors="replace")
    if "\\" in text:
        text = CHARACTER_ESCAPE.sub(lambda found: chr(int(found[1] or found[2] or "20", 16)), text)
    if not text.isascii() or not text.isprintable():
        text = text.translate({ord(character): _plainly(character) for character in set(text)})
    return " ".join(text.upper().split())


def _plainly(character: str) -> str:
    if unicodedata.category(character) == "Cf" or character == CUT_SHORT:  # as a byte order mark is
        return ""
    return PLAINLY.get(character) or unicodedata.normalize("NFKC", character)
