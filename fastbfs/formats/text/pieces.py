r"""A stream of text as *pieces*: its lines, or where a line has strings, the parts between quotes and `\n`.

    send("3 5\n#####");     has the pieces `3 5` and `#####`, and the *code* `send(` and `");`

Code may stand between the rows of a puzzle. An empty comment or a line of brackets counts as code.
"""

import re
import unicodedata
from collections import deque
from typing import NamedTuple

from fastbfs.formats.cursor import Cursor
from fastbfs.formats.text.spelling import HEADER, in_capitals

# These stand in place of a piece's text. No line holds a NUL.
CUT_SHORT = "\0"
MUCH_CODE = "|"
MOST_HELD = 2**16  # characters of code, or of a list of cells, that wait for their end

# Ctrl-Z, bytes that could not be decoded, Hangul fillers and the braille blank count as blanks.
LOOK_ALIKES = dict.fromkeys("\x1a\ufffd\u115f\u1160\u2800\u3164\uffa0", " ")
LOOK_ALIKES |= {"\u00d7": "x", "\u2212": "-", "\u2013": "-", "\u201c": '"', "\u201d": '"'}

# A string within a string has more backslashes, so each of these takes any number of them.
CHARACTER_ESCAPE = re.compile(r"(?<!\\)\\++(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|t)")
LINE_ESCAPE = re.compile(r"(?<!\\)\\++(?:r\\++n|[nr])", re.IGNORECASE)
QUOTE = re.compile(r"""(?<!\\)\\*+(["'`])""")

SIGN_OF_CODE = re.compile(r"""["'`\\\[{]""")
FILLER = re.compile(r"[^\w#.]*+|#{1,2}|REM", re.IGNORECASE)  # as `],` or `//` or `#`
CELL_STRINGS = re.compile(r"""(?:["'][^"' ]["'][ ,]*+)++""")  # as `'#', 'R', '.'`
LIST_OF_CELLS = re.compile(rf"[\[{{(] ?({CELL_STRINGS.pattern})[\]}})]")
START_OF_JSON = re.compile(r'[\[{]++ ?(?:"(?!"")|$)|"[\d#]')
# These two are for text in capitals.
ROW_WITH_REMARK = re.compile(r"""[^\w#"'`]*+[#.RBOSXH0-9]{3,}+ (?![ ,]*+["'`]|#)[^\\]*""")  # `#R.B# isn't`
ROW_IN_A_STRING = re.compile(r"#.+#\)?|[0-9SXH]++(?:[ ,]++[0-9SXH])*+\)?")  # `)` ends C++'s R"(...)"


class Note(NamedTuple):
    """Some text that is skipped, in the case in which it was written."""

    line: int
    text: str


class Piece(NamedTuple):
    text: str  # in capitals; empty at the end of the stream
    as_written: str
    line: int
    offset: int  # of its line, in bytes
    is_quoted: bool
    gap: int  # how far it is from the last piece: empty lines, words of code and brackets count
    code: list[Note]  # what stands between the two


class Pieces:
    def __init__(self, cursor: Cursor) -> None:
        self.has_text = False  # whether any line so far was not blank
        self._cursor = cursor
        self._ahead: deque[Piece] = deque()
        # What is known of the piece that will be added next.
        self._line = self._offset = self._gap = 0
        self._code: list[Note] = []
        self._code_size = 0
        self._listed: str | None = None  # the strings so far, where the line above has opened a list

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
        self._code = []
        self._listed = None
        return True

    def _read_line(self) -> None:
        line = self._cursor.line
        offset = self._cursor.offset
        raw = self._cursor.next_line()
        text = plain(raw or b"")
        if self._joins_a_list(text):
            return
        self._line = line
        self._offset = offset
        self._listed = "" if text.endswith(("[", "{")) else None
        if raw is None:
            self._add("")
        elif text:
            self.has_text = True
            self._add_line(text)
        else:
            self._gap += 1 + self._cursor.skip_empty_lines()

    def _joins_a_list(self, text: str) -> bool:
        """JSON may be printed with one cell on each line. Such lines are collected until their list ends."""
        if self._listed is None:
            return False
        if len(self._listed) < MOST_HELD and CELL_STRINGS.fullmatch(text):
            self._listed += text
            return True
        if self._listed:
            self._cut(f"[{self._listed}]")
        return False

    def _add_line(self, text: str) -> None:
        if not SIGN_OF_CODE.search(text) and not FILLER.fullmatch(text):
            self._add(text)  # the usual case, without the cost of the patterns below
        elif self._is_cut_short(text):
            self._add(CUT_SHORT, is_quoted=True)
        elif QUOTE.search(text) and ROW_WITH_REMARK.fullmatch(in_capitals(text)):
            self._add(text)
        else:
            self._cut(text)

    def _is_cut_short(self, text: str) -> bool:
        """Whether it begins as a record of JSON does, and stops in a string of lines or ends the stream."""
        if not START_OF_JSON.match(text):
            return False
        quotes = text.count('"') - text.count('\\"')
        ends_in_a_string = quotes % 2 == 1
        last_string = text.rpartition('"')[2]
        goes_on_below = text.endswith("\\")
        if ends_in_a_string and "\\n" in last_string.lower() and not goes_on_below:
            return True
        closer = {"[": "]", "{": "}"}.get(text[0])
        is_open = closer is not None and text.count(text[0]) > text.count(closer)
        return (ends_in_a_string or is_open) and self._cursor.is_at_end()

    def _cut(self, text: str) -> None:
        text = LIST_OF_CELLS.sub(_as_one_string, text)
        lines = LINE_ESCAPE.split(text.rstrip("\\"))
        for line in map(str.strip, lines):
            if FILLER.fullmatch(line):
                self._add_code(line and f" {line}", gap=1)
            elif QUOTE.search(line):
                self._cut_at_quotes(line)
            else:
                self._add(line, is_quoted=len(lines) > 1)

    def _cut_at_quotes(self, line: str) -> None:
        quotes_and_parts = ["", *QUOTE.split(line)]
        for quote, part in zip(quotes_and_parts[::2], quotes_and_parts[1::2], strict=True):
            capitals = in_capitals(part.strip())
            if ROW_IN_A_STRING.fullmatch(capitals) or HEADER.fullmatch(capitals):
                self._add(part.strip(), is_quoted=True)
            elif capitals:
                is_a_gap = re.search(r"[\w\]}]", part) is not None  # unlike the comma in `"##", "##"`
                self._add_code((quote or " ") + part, gap=int(is_a_gap))

    def _add(self, text: str, is_quoted: bool = False) -> None:
        piece = Piece(in_capitals(text), text, self._line, self._offset, is_quoted, self._gap, self._code)
        self._ahead.append(piece)
        self._code = []
        self._code_size = self._gap = 0

    def _add_code(self, text: str, gap: int) -> None:
        if text:
            self._code.append(Note(self._line, text))
        self._gap += gap
        self._code_size += len(text)
        if self._code_size > MOST_HELD:
            self._add(MUCH_CODE, is_quoted=True)


def _as_one_string(list_of_cells: re.Match[str]) -> str:
    """`['#', 'R', '#']` becomes `"#R#"`."""
    cells = re.findall(".(.).[ ,]*", list_of_cells[1])
    return '"' + "".join(cells) + '"'


def plain(line: bytes) -> str:
    """The line with single blanks, nothing invisible, and ASCII for look-alikes."""
    text = line.decode(errors="replace")
    if "\\" in text:
        text = CHARACTER_ESCAPE.sub(_unescaped, text)
    if not text.isascii() or not text.isprintable():
        text = text.translate({ord(character): _plainly(character) for character in set(text)})
    return " ".join(text.split())


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else "\t"


def _plainly(character: str) -> str:
    is_invisible = unicodedata.category(character) == "Cf"  # as a byte order mark is
    if is_invisible or character == CUT_SHORT:
        return ""
    return LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
