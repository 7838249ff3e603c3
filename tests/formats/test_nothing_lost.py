"""No puzzle goes missing: it is read, or it is an error."""

import json
import os
import random
import re
import select
import subprocess
import sysconfig
from pathlib import Path

import pytest
from readers import items
from support import BOARD, DATA, FASTBFS, GRID, ONE_MOVE, cli, output_of, refusal, started

from fastbfs import InputError, tilt, walk
from fastbfs.formats.text import ahead, signs, skipped


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("path", sorted((DATA / "never-skipped").glob("*.in")), ids=lambda path: path.stem)
def test_whatever_looks_like_a_puzzle_gets_a_record(path, engine):
    done = cli("solve", path, "--keep-going", "--format", "jsonl", "--engine", engine)
    first, second, last = map(json.loads, done.stdout.splitlines())
    assert (type(first["answer"]), type(last["answer"])) == (int, int)
    assert (second["answer"] is None) == ("error" in second) == (done.returncode == 2)


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("path", sorted((DATA / "never-silent").glob("*.in")), ids=lambda path: path.stem)
def test_a_puzzle_in_an_unknown_form_is_refused_at_its_own_lines(path, engine):
    done, lines = cli("solve", path, "--engine", engine), path.read_text().split("\n")
    line = int(re.search(r"line (\d+): this looks like part of a (grid|board)", done.stderr)[1])
    assert (done.returncode, done.stdout.count("\n")) == (2, 1)
    assert 5 <= line <= len(lines) - 5
    assert cli("solve", path, "--engine", engine, "--keep-going").stdout.split()[1::2] == ["error"]


@pytest.mark.parametrize(
    ("note", "quote"),
    [
        ("see #R.B# here", "'see #R.B# here'"),
        ("x" * 99 + " S12 13H " + "y" * 99, "x S12 13H y"),
        ("\n1XX1", "'1XX1'"),
    ],
)
def test_an_error_quotes_its_cause(note, quote):
    assert quote in refusal("solve", stdin=f"{GRID}{note}\n")


@pytest.mark.parametrize(
    "note",
    [
        "#" * 30,
        "#####\n#####",
        "#######\n# R\n# B\n#######",
        "# R, B, O\n#",
        "1234567",
        "XXX",
        "0x1F",
        "h = 1; s = 2",
    ],
)
@pytest.mark.parametrize("puzzle", [BOARD, BOARD[4:], GRID], ids=["board", "no header", "grid"])
def test_banners_comments_and_numbers_are_notes(note, puzzle):
    whole = BOARD if puzzle.startswith("#") else puzzle
    assert items(f"{note}\n\n{puzzle}\n{note}\n\n{puzzle}\n{note}".encode(), fast=False) == [whole, whole]


def refused_among_library_files():
    """The share of a sample of Python's own files that are refused, each with a board at its end."""
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(path for pattern in ("*.py", "[!t]*/*.py") for path in library.glob(pattern))
    files = [path for path in files if "site-packages" not in path.parts and path.stat().st_size < 40_000]
    sample = random.Random(0).sample(files, 200)
    found = [items(path.read_bytes() + b"\n" + BOARD.encode(), fast=False) for path in sample]
    return sum(one != [BOARD] for one in found) / len(sample)


def test_ordinary_source_files_are_read():
    assert refused_among_library_files() <= 1 / 50


def test_that_property_finds_a_guard_that_asks_only_for_a_home(monkeypatch):
    def homes_in(text, _syntax):
        return [found.start() for found in re.finditer(r"\b[Hh]\d*\b", text)]

    monkeypatch.setattr(signs, "puzzles_in", homes_in)
    assert refused_among_library_files() > 1 / 50


def test_many_headers_do_not_search_the_same_text_again_and_again():
    """Each of them has room for all of the text. Counting its cells for each would take hours."""
    text = "x = [" + "99999, 99999, 7,\n" * 60_000 + "] s or h\n"
    assert signs.puzzles_in(text, walk.Grid._syntax) == []


def test_notes_are_skipped_without_a_word():
    done = cli("solve", stdin=f"title\n{BOARD}\n-----\n=> seven\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "7\n", "")


PREFIXES = [
    "",
    "// ",
    "# ",
    "> ",
    "in: ",
    "{n} ",
    "{n}. ",
    "{n}|",
    "row_{n}=",
    "12:00:0{n} INFO ",
    "- ",
    "\t",
]
SEPARATORS = [
    "",
    "",
    " ",
    ",",
    ", ",
    " | ",
    "\t",
    ";",
    "_",
    "-",
    "\n",
    "&nbsp;",
    "</td><td class='c'>",
    '","',
    "\x1b[0m",
]
WRAPPINGS = [
    "{}",
    "{}",
    "|{}|",
    "[{}]",
    '"{}",',
    "<td>{}</td>",
    "`{}`",
    "**{}**",
    "add({})",
    "{} \\\\",
    "<{}>",
    "\x1b[1;32m{}\x1b[0m",
]
JOINTS = ["\n", "\n", "\n\n", " ", "<br>", "\\n", "/", ", ", "\r", " ; ", "%n", "`n"]
BLOCKS = ["{}", "{}", "<pre>{}</pre>", "```\n{}\n```", 'x = "{}"', "[{}]", "Solve this: {} Thanks."]
SIZES = {tilt: [(3, 5), (5, 3), (4, 4), (6, 7)], walk: [(1, 2), (2, 1), (1, 3), (4, 1), (2, 2), (3, 4)]}


def written_somehow(rng):
    kind = rng.choice([tilt, walk])
    puzzle = str(kind.generate(1, size=rng.choice(SIZES[kind]), walls=0.3, seed=rng.randrange(999))[0])
    header, *rows = puzzle.splitlines()
    prefix, separator, wrapping = rng.choice(PREFIXES), rng.choice(SEPARATORS), rng.choice(WRAPPINGS)
    if prefix == "# " and separator:  # with no header, that is one more column of wall
        prefix = "% "
    has_header = kind is walk or rng.random() < 0.7
    lines = [header.replace(" ", rng.choice([" ", " ", ", ", "x"]))] if has_header else []
    is_wrapped = len(rows[0]) > 2 and separator in (", ", " ") and rng.random() < 0.3
    cell_form = "np.str_('{}')" if is_wrapped else "{}"
    lines += [separator.join(map(cell_form.format, row)) for row in rows]
    lines = [prefix.format(n=n) + wrapping.format(line) for n, line in enumerate(lines)]
    return puzzle, rng.choice([str, str.lower])(rng.choice(BLOCKS).format(rng.choice(JOINTS).join(lines)))


def lost_among(seed, count):
    """The texts that are neither read as all three puzzles nor refused."""
    rng, lost = random.Random(seed), []
    for _ in range(count):
        (puzzle, text), around, gap = written_somehow(rng), rng.choice([BOARD, GRID]), rng.choice(["", "\n"])
        found = items(f"{around}{gap}{text}\n{gap}{around}".encode(), fast=False)
        if found != [around, puzzle, around] and not any(one.startswith("error") for one in found):
            lost.append(text)
    return lost


@pytest.mark.parametrize("seed", range(8))
def test_a_disguised_puzzle_is_read_or_refused(seed):
    assert lost_among(seed, 500) == []


@pytest.mark.parametrize("blind_to", ["_boards_in", "_grids_under_headers", "DECORATION", "NAME"])
def test_that_property_finds_a_planted_loss(blind_to, monkeypatch):
    monkeypatch.setattr(signs, blind_to, re.compile("$^x") if blind_to.isupper() else lambda *_: [])
    assert lost_among(0, 500)


def test_a_puzzle_shows_wherever_long_notes_are_parted(monkeypatch):
    monkeypatch.setattr(skipped, "MOST_HELD", 200)
    monkeypatch.setattr(skipped, "CARRIED", 100)
    for notes in range(60):
        found = items(
            (GRID + "note\n" * notes + "in: 3 1 5\nin: S\nin: 1\nin: H\n" + GRID).encode(), fast=False
        )
        assert [one[:15] for one in found] == [GRID[:15], f"error: line {notes + 6}: t"[:15], GRID[:15]]
    far_apart = "in: S1\n" + "in: 11\n" * 200 + "in: 1H\n"
    assert items((GRID + far_apart).encode(), fast=False)[1].startswith("error: line 5: this looks")


CUT_FORMS = {
    "plain": str,
    "commented": lambda text: "".join(f"// {line}\n" for line in text.splitlines()),
    "spaced": lambda text: (
        "\n".join(line if " " in line else " ".join(line) for line in text.splitlines()) + "\n"
    ),
    "a string": lambda text: f"x = {text!r}\n",
    "JSON": lambda text: json.dumps({"puzzle": text}) + "\n",
}


def cuts_not_refused(form, puzzle):
    """A header's first number cannot be told from an answer. Every later cut can be seen."""
    text = CUT_FORMS[form](puzzle)
    first, last = text.index(puzzle[:3]) + 3, text.rindex(puzzle[-2])
    cuts = (text + text[:cut] for cut in range(first, last + 1))
    return [cut for cut in cuts if not items(cut.encode(), fast=False)[-1].startswith("error")]


@pytest.mark.parametrize("puzzle", [BOARD, GRID, "1 2 0\nSH\n", "3 1 9\nH\nS\n1\n"], ids=repr)
@pytest.mark.parametrize("form", CUT_FORMS)
def test_a_file_that_is_cut_inside_a_puzzle_is_refused(form, puzzle, monkeypatch):
    assert cuts_not_refused(form, puzzle) == []
    if form == "plain":  # a planted loss: a header with no row is taken for a note
        monkeypatch.setattr(ahead.Ahead, "is_header", ahead.Ahead.is_header_with_a_row)
        assert cuts_not_refused(form, puzzle)


@pytest.mark.parametrize("ending", ["", "\r\n\n\n"])
@pytest.mark.parametrize("puzzle", [BOARD, GRID])
@pytest.mark.parametrize(
    "record",
    [lambda text: {"id": -1.5, "puzzle": text, "ok": True}, str.splitlines, str],
    ids=["{", "[", "quote"],
)
def test_json_lines_that_are_cut_short_are_refused_wherever_the_cut_is(record, puzzle, ending):
    line, kind = json.dumps(record(puzzle)), tilt if puzzle == BOARD else walk
    assert len(kind.parse(f"{line}\n{line}{ending}")) == 2
    for cut in range(1 + line.startswith('"'), len(line)):
        with pytest.raises(InputError, match="line 2: this line of JSON was cut short"):
            kind.parse(f"{line}\n{line[:cut]}{ending}")


@pytest.mark.parametrize("kind", [tilt, walk])
def test_strict_reading_takes_judge_text(kind):
    puzzles = kind.concatenate([kind.generate(400, size=(side, 9)) for side in (5, 14)])
    text = "\n".join(map(str, puzzles))
    for form in (text, text.replace("\n", "\r\n"), "\n" + text.rstrip()):
        assert kind.parse(form, strict=True) == puzzles


@pytest.mark.parametrize("before", [1, 2000])
@pytest.mark.parametrize("odd", ["note\n", "7\n", BOARD.lower(), BOARD[4:], " " + BOARD, BOARD[:-8]])
def test_strict_reading_skips_nothing(odd, before):
    text = BOARD * before + odd + BOARD * before
    with pytest.raises(InputError) as caught:
        tilt.parse(text, strict=True)
    assert caught.value.line - 6 * before in (1, 3)
    done = cli("solve", "--strict", stdin=text)
    assert (done.returncode, f"line {caught.value.line}:" in done.stderr) == (2, True)


def test_a_puzzle_at_a_terminal_is_answered_at_its_last_row():
    keyboard, terminal = os.openpty()
    with started([*FASTBFS, "solve"], stdin=terminal, stdout=subprocess.PIPE) as run:
        try:
            for puzzle, answer in [(BOARD, b"7\n"), ("note\n" + GRID, b"5\n")]:
                os.write(keyboard, puzzle.encode())
                assert select.select([run.stdout], [], [], 120)[0]
                assert run.stdout.readline() == answer
            os.write(keyboard, b"\x04")
            assert run.wait(120) == 0
        finally:
            run.kill()
            os.close(keyboard)
            os.close(terminal)


def test_strings_within_strings():
    assert output_of("solve", stdin=json.dumps(json.dumps(json.dumps(ONE_MOVE)))) == "1\n"
    assert "no puzzle" in refusal("solve", stdin=json.dumps(["#"] * 100_000, indent=1))


def test_the_next_header_is_never_taken_for_a_missing_row():
    for below in (BOARD, "1 3 0\nS0H\n"):
        cells = " 0" * (len(below.split("\n")[0].split()) - 2)
        found = items(f"2 {2 + len(cells) // 2} 9\nS H{cells}\n{below}".encode(), fast=False)
        assert found == ["error: line 1: the header promises 2 rows and 1 follow", below]


def test_a_board_with_br_between_its_rows_gets_one_record():
    assert len(items((GRID + BOARD.replace("\n", "<br>") + "\n" + GRID).encode(), fast=False)) == 3
