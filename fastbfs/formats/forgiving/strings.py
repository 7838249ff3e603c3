"""Puzzles inside source code and JSON.

A quoted string is text, with its escapes undone. A list of one-character strings is a row. The code round
them is dropped, unless it could itself be part of a puzzle, as at either end of a string of many lines.
"""

import json
import re
from collections.abc import Callable, Iterator

from fastbfs.core.errors import InputError
from fastbfs.formats.encodings import tidy
from fastbfs.formats.forgiving.line import Line
from fastbfs.formats.forgiving.styles import unwrap
from fastbfs.model.puzzle import PUZZLE_TYPES

QUOTING = re.compile(r"""["'`\\]""")
# A whole string, or else a lone quote. The apostrophe in "don't" is neither.
STRING = re.compile(
    r"""(?<!\\)(?!(?<=[A-Za-z])'[a-z])"""
    r"""(?:("{3}|'{3})(.*?)\1|"{3}|'{3}|(["'`])((?:\\.|(?!\3).)*+)\3|["'`])"""
)
ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt\\/"'`]))""")
LINE_ESCAPE = re.compile(r"\\[nr]")
STRING_PREFIX = re.compile(r"[br]{1,2}", re.I)
CELL_STRINGS = re.compile(r"""(?:(["'])[^"'\\]\1 *(?:, *|$))++""")
COMMENT_SIGNS = {"", "#", "##", "rem", "REM"}
DEEPEST_STRING = 16
JSON_ENDS = {"{": "{}", "[": "[]", '"': '""'}
GAP = ""  # as an empty line, it parts two puzzles that have no header


def lines_within(text: str, depth: int = 1) -> list[str] | None:
    """The lines that the strings in a line hold, or None where it is to be read as it stands."""
    if not QUOTING.search(text) or not QUOTING.search(unwrap(text)) or _is_row_with_remark(text):
        return None
    if not STRING.search(text) and not LINE_ESCAPE.search(text):
        return None
    if depth > DEEPEST_STRING:
        raise InputError(f"strings lie within strings more than {DEEPEST_STRING} deep, which is the limit")
    lines = []
    for line, is_string in _lines(text):
        inner = lines_within(line, depth + 1) if is_string else None
        lines += [line] if inner is None else inner
    is_statement = len(lines) > 1 and re.match(r"""[^"'`]*\w[^"'`]*[(\[=:]""", text)
    return [GAP, *lines] if is_statement else lines


def listed_cells(text: str) -> str | None:
    """The characters of a line such as `"#", ".",`, which is part of a list that spans lines."""
    return "".join(found[4] for found in STRING.finditer(text)) if CELL_STRINGS.fullmatch(text) else None


def is_cut_short(text: str, above: str, is_last: Callable[[], bool]) -> bool:
    """Whether a line is a record of JSON that has a beginning and no end. `above` is the line before it."""
    # A lone quote may also end a string of many lines, and a bracket may begin a note.
    follows_record = above[:1] + above[-1:] == JSON_ENDS.get(text[:1]) and text != '"'
    if not follows_record and not (text.startswith(("{", "[")) and '"' in text):
        return False
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        rest = text[error.pos :]
        if error.msg.startswith("Unterminated string"):
            # In source code a string may go on in the next line. Such a string has no `\n` in it.
            return follows_record or ("\\n" in rest and not rest.endswith("\\")) or is_last()
        return error.msg != "Extra data" and bool(re.fullmatch(r"[\w.+\\-]*", rest)) and is_last()
    except (ValueError, RecursionError):  # a huge number, or very deep lists
        pass
    return False


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is from a string, which may hold strings of its own."""
    cells, at = "", 0
    for found in [*STRING.finditer(text), None]:
        code = text[at : found.start() if found else None]
        at, string = (found.end(), found[2] or found[4]) if found else (at, None)
        is_cell = string is not None and len(string) == 1
        # A list of rows ends at one closing bracket, and a list of lists of cells at two.
        ends_list = len(re.findall(r"[\]}]", code)) > bool(cells)
        if cells and (not is_cell or code.strip(" ,")):
            yield cells, False
            cells = ""
        bare = _unescaped(code) if code.strip(" ,") not in COMMENT_SIGNS else []
        if any(map(_could_be_puzzle_text, bare)):
            yield from ((line, False) for line in bare)
        elif ends_list and found:
            yield GAP, False
        if string and is_cell:
            cells += string
        elif string:
            yield from ((line, True) for line in _unescaped(string))


def _unescaped(string: str) -> list[str]:
    def undone(escape: re.Match[str]) -> str:
        if escape[3]:
            return {"n": "\n", "r": "\r", "t": " "}.get(escape[3], escape[3])
        return chr(int(escape[1] or escape[2], 16))

    return [tidy(line) for line in ESCAPE.sub(undone, string).encode(errors="replace").splitlines()]


def _could_be_puzzle_text(code: str) -> bool:
    return not STRING_PREFIX.fullmatch(code) and Line(code).could_be_puzzle_text()


def _is_row_with_remark(text: str) -> bool:
    word, _, rest = text.partition(" ")
    is_row = len(word) > 1 and any(not syntax.invalid_cells(word.upper()) for syntax in PUZZLE_TYPES)
    # A remark may quote a word, but not more of a puzzle.
    return is_row and not any(len(line) > 2 and _could_be_puzzle_text(line) for line, _ in _lines(rest))
