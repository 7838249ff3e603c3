import ast
import random

import pytest
from readers import check_agreement, items
from support import BOARD, DATA, GRID, HOPELESS, cli, output_of, refusal

from fastbfs import InputError, tilt, walk
from fastbfs.formats.text.reader import Reader

pytestmark = pytest.mark.kernels

REFUSED = {
    "rows-missing": "line 1: the header promises 7 rows and 5 follow",
    "row-extra": "line 7: a row that belongs to no board",
    "row-short": "line 4: the row has 6 cells, not 7",
    "header-swapped": "line 1: rows and columns look swapped",
    "zero-for-hole": "line 5: column 6 holds '0': the digit 0 where the letter O",
    "no-blue": "line 1: the board has no blue marble",
    "two-reds": "line 5: a second red marble",
    "open-border": "line 4: a gap in the border",
    "walk-without-k": "line 1: a walk grid needs the header 'N M K', and K is missing",
    "walk-negative-k": "line 1: K is negative",
    "walk-no-home": "line 1: the grid has no home",
    "walk-row-extra": "line 5: a row that belongs to no grid",
    "header-huge": "line 1: the size 2000000000x2000000000 is past the limit of 10000x10000",
    "json-line-cut-short": "line 2: this line of JSON was cut short",
    "empty": "there is no puzzle in the input",
}


@pytest.mark.parametrize("path", sorted((DATA / "same").glob("*.in")), ids=lambda path: path.stem)
def test_files_as_people_save_them(path):
    expected = path.with_suffix(".out").read_text()
    assert output_of("solve", path) == expected
    assert output_of("solve", "--engine", "native", stdin=path.read_bytes()) == expected


@pytest.mark.parametrize("path", sorted((DATA / "refused").glob("*.in")), ids=lambda path: path.stem)
def test_bad_files_are_refused_with_the_cause(path):
    assert f"{path}: {REFUSED[path.stem]}" in refusal("solve", path)
    records = {"row-extra": "error\n2\n", "json-line-cut-short": "5\nerror\n"}.get(path.stem, "error\n")
    assert cli("solve", path, "--keep-going").stdout == records


def some_puzzles(rng, count):
    def one():
        seed = rng.getrandbits(30)
        if rng.random() < 0.5:
            return tilt.generate(1, size=(rng.randint(3, 12), rng.randint(5, 12)), seed=seed)[0]
        return walk.generate(
            1, size=(rng.randint(2, 4), rng.choice((1, 2, 3, 5, 64, 65))), walls=0.3, seed=seed
        )[0]

    return sorted((one() for _ in range(count)), key=lambda puzzle: type(puzzle).__name__ * (count % 2))


NOTES = [
    "ans : 2",
    "=> 4",
    "-----",
    "```",
    "### Sample 2",
    "# Bob",
    "\uc815\ub2f5: 4",
    "(10, 2)",
    "LDRDL",
    "case 3 of 4",
]


def as_saved(rng, puzzles):
    """The puzzles with a random choice of every habit."""
    prefix = rng.choice(
        [
            "",
            "",
            "  ",
            "\t",
            "# ",
            "#",
            "## ",
            "// ",
            "//",
            " * ",
            "-- ",
            "--",
            "> ",
            "; ",
            "% ",
            "REM ",
            "\u3000",
        ]
    )
    suffix = rng.choice(["", "", " ", "\t\xa0", "\u200b", "\u2003"])
    between = rng.choice(["", "", " ", "\t", ", ", "\xa0"])
    separator = rng.choice([" ", "  ", "\t", ", ", ",", " x ", "x", "\u00d7"])
    case = rng.choice([str.upper, str.lower])
    lines = [str(len(puzzles))] * rng.randint(0, 1)
    for puzzle in puzzles:
        lines += [
            str(puzzle).split("\n")[0].replace(" ", separator),
            *(between.join(case(row)) for row in puzzle.rows),
        ]
        lines += rng.choices([*NOTES, ""], k=rng.randint(0, 2))
    end = rng.choice(["\n", "\r\n", "\r", "\r\r\n", "\u2028"]) * rng.choice([1, 1, 2])
    text = end.join(prefix + line + suffix for line in lines) + rng.choice(["", end])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
    if encoding.endswith("e") and not text[:2].isascii():  # with no mark, only ASCII shows the encoding
        text = "\ufeff" + text
    return text.encode(encoding)


@pytest.mark.reader_seeds
@pytest.mark.parametrize("seed", range(300))
def test_every_habit_in_combination(seed):
    rng = random.Random(seed)
    puzzles = some_puzzles(rng, 4)
    assert check_agreement(as_saved(rng, puzzles), rng.randint(1, 90)) == list(map(str, puzzles))


@pytest.mark.reader_seeds
@pytest.mark.parametrize("seed", range(300))
def test_the_two_readers_agree_on_damaged_text(seed, eager):
    rng = random.Random(seed)
    data = bytearray(
        "".join(str(one) + "\n" * rng.randint(0, 1) for one in some_puzzles(rng, 14 + seed % 2)).encode()
    )
    if seed % 3 == 0:
        data = data.replace(b"\n", b"\r\n")
    for _ in range(rng.randint(0, 4)):
        at = rng.randrange(len(data))
        data[at : at + rng.randint(0, 1)] = rng.choice(
            [b"", b"#####\n", b"11\n", *(bytes([c]) for c in b"#.ORBSHX09 \r\n\xff")]
        )
    check_agreement(bytes(data), rng.randint(1, 700))


@pytest.mark.parametrize(
    "text", ["4 5\n#####\n#R.O#\n#.#B#\n#####\n", "3 11\n###########\n#R..#.O..B#\n###########\n", GRID]
)
def test_the_kernels_miss_no_single_wrong_character(text, eager):
    for at in range(len(text)):
        for character in "#.ORBSHX5 \n\r?":
            data = (text + text[:at] + character + text[at + 1 :] + text * 9).encode()
            assert items(data, fast=True) == items(data, fast=False)


def test_what_the_fuzzer_made(eager):
    for line in (DATA / "fuzzed.txt").read_text().splitlines():
        check_agreement(ast.literal_eval(line) + b"\n" + b"-" * 200, 7)


@pytest.mark.parametrize(
    "spoil", [lambda text: text, lambda text: text.replace("\n", "\r\n"), lambda text: text + "\n"]
)
@pytest.mark.parametrize(("kind", "text"), [(tilt, BOARD), (walk, GRID)])
def test_clean_text_goes_round_the_slow_reader(monkeypatch, kind, text, spoil):
    calls, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda self: calls.append(1) or read(self))
    clean = spoil(text) * 5000
    assert len(kind.parse(clean + (text.lower() + "a note\n") * 10 + clean)) == 10_010
    assert len(calls) < 60


def test_a_grid_larger_than_a_chunk_keeps_its_place():
    text = GRID.lower() + walk.generate(1, size=(3000, 3000)).to_text() + GRID
    assert check_agreement(text.encode(), 2**20) == [GRID, text[len(GRID) : -len(GRID)], GRID]


def test_line_numbers_a_million_boards_in():
    with pytest.raises(InputError) as caught:
        tilt.parse((HOPELESS + "\r\n") * 1_000_000 + HOPELESS.replace("R", "?") + HOPELESS * 100)
    assert caught.value.line == 5_000_003


ROWS = BOARD.partition("\n")[2]


@pytest.mark.parametrize(
    "text",
    [
        "10x10 is the judge's limit\n" + BOARD,
        "/* " + BOARD + "*/",
        '"""' + BOARD.rstrip() + '"""',
        "".join(f'    "{line}\\n" +\n' for line in BOARD.splitlines()),
        "".join(f"{list(row)},\n" for row in ROWS.split()).replace("'", ""),
        "".join(f"# {row}\n#\n" for row in ROWS.split()),
        "".join(f"// {' '.join(row)}\n" for row in ROWS.split()),
        "Input: " + BOARD,
        "# 5 7\n" + ROWS,
        BOARD.replace("...", "\u2026"),
        BOARD.replace("#", "\uff03").replace("5 7", "\uff15\u3000\uff17"),
        BOARD.replace("\n", "\xa0\n").encode("cp1252"),
        BOARD.replace("\n", "\u3000\n").encode("cp949"),
        BOARD.replace("\n", "\u3000\n").encode("shift_jis"),
        BOARD + "\x1a",
        "# 2026 12\n" + BOARD + "#1 7\n",
        BOARD + "7\n1234567\n...\n",
        "(1, 2)\n" + BOARD.replace("5 7", "5x7"),
    ],
)
def test_other_ways_to_write_a_board(text):
    assert tilt.parse(text).to_text() == BOARD


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (BOARD + "5 7\n", 7),  # cut short
        (BOARD + "\n#.....#\n", 8),
        (BOARD + "#...\n", 7),  # a comment, or a row cut short
        (BOARD + "note\n// #.....#\n", 8),
        (BOARD + "3 5 ##### #ORB# #####\n", 7),
        (BOARD + "a: #####\nb: #ORB#\nc: #####\n", 8),
        (BOARD.replace("#.#B..#", "// #.#B..#"), 4),
        (BOARD.replace("#.#B..#", "# . # B . . #"), 4),
        (BOARD.replace("#.#B..#\n", "#.#B..#\nhello\n"), 5),
        (ROWS + ROWS.partition("\n")[2], 6),  # one wall between them: a second red
        ("# " + BOARD.replace("\n", "\n# ") + "5 7\n", 7),
        (GRID.partition("\n")[2], 1),
        (GRID + "\n11X1\n", 6),
        (GRID.replace("\n", "\n\n") + "1111\n", 9),
        ("2 3 4\nS 9 H\n1 X 1\n3 3 4\n", 4),
        ("2 3 4\nS9H\n3 3 4\n", 1),
        (GRID.replace("12", "2147483648"), 1),
        (GRID.replace("12", "9" * 5000), 1),
        (GRID.replace("S", "\u0405"), 2),  # Cyrillic
        ("5x7\n" + BOARD, 1),
        ("65 3\n", 1),
        ("0 0\n", 1),
        (BOARD + "x" * (2**20 + 1), 7),
        (BOARD + "\0", 7),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_what_could_be_a_row_is_never_skipped(text, line):
    errors = [item for item in items(text.encode(), fast=True) if item.startswith("error")]
    assert errors[0].startswith(f"error: line {line}: ")


@pytest.mark.parametrize("end", ["\n", "\n\n"])
def test_boards_with_no_header_and_no_gap(end):
    chambers = "#####\n#ORB#\n#####\n#####\n#...#\n#####\n"
    assert tilt.parse((ROWS * 2).replace("\n", end)).to_text() == BOARD * 2
    assert tilt.parse((ROWS + chambers).replace("\n", end)).to_text() == f"{BOARD}6 5\n{chambers}"


@pytest.mark.parametrize("note", ["111", "11111", "\n1111", "=> 1111", "answer\n1111", "-1"])
def test_digits_elsewhere_are_a_note(note):
    assert walk.parse(f"{GRID}{note}\n{GRID}").to_text() == GRID * 2


BAD_PUZZLES = {path.stem: path.read_text() for path in sorted((DATA / "refused").glob("[!e]*.in"))}
BAD_PUZZLES["json-line-cut-short"] = BAD_PUZZLES["json-line-cut-short"].splitlines()[1] + "\n"


@pytest.mark.parametrize("name", BAD_PUZZLES)
@pytest.mark.parametrize("around", [BOARD, GRID, ROWS])
def test_a_bad_puzzle_makes_one_error_in_its_place(name, around):
    gap = b"\n" if around == ROWS else b""
    found = items(around.encode() + gap + BAD_PUZZLES[name].encode() + BOARD.encode(), fast=True)
    assert [item.startswith("error") for item in found] == [
        False,
        True,
        *[False] * (1 + (name == "row-extra")),
    ]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (tilt, GRID),
        (tilt, BOARD + GRID),
        (tilt, BOARD + "\nS1H\n"),
        (walk, BOARD),
        (walk, GRID + "\n" + ROWS),
        (tilt, "hello"),
    ],
)
def test_parse_refuses_the_other_puzzle_and_plain_prose(kind, text):
    with pytest.raises(InputError):
        kind.parse(text)


def test_no_text_is_no_puzzles(tmp_path):
    (tmp_path / "empty").touch()
    assert len(tilt.parse("")) == len(walk.parse(b" \n")) == len(tilt.read(tmp_path / "empty")) == 0


def test_read_names_the_file():
    with pytest.raises(InputError, match=r"no-blue\.in: line 1"):
        tilt.read(DATA / "refused" / "no-blue.in")


TOO_LARGE = {
    "65 rows": "65 3\n###\n#R#\n#B#\n#O#\n" + "###\n" * 61,
    "65 columns": f"3 65\n{'#' * 65}\n#RBO{'#' * 61}\n{'#' * 65}\n",
    "2 rows": "2 5\n#####\n#RBO#\n",
    "10001 rows": "10001 1 5\nS\nH\n" + "0\n" * 9999,
    "10001 columns": f"1 10001 5\nSH{'0' * 9999}\n",
    "K": GRID.replace("12", str(2**31)),
    "K of 11 digits": GRID.replace("12", "10000000012"),
}
BAD_TEXTS = TOO_LARGE | BAD_PUZZLES


@pytest.mark.parametrize("name", BAD_TEXTS)
@pytest.mark.parametrize(
    "around", [BOARD, GRID, BOARD.lower(), BOARD + GRID], ids=["tilt", "walk", "messy", "both"]
)
def test_a_refused_input_is_refused_in_a_long_stream_too(name, around):
    """Short inputs never reach the scanning kernels."""
    found = check_agreement((around * 40 + BAD_TEXTS[name] + around * 40).encode(), 1000)
    assert sum(item.startswith("error") for item in found) == 1


def test_rows_and_columns_look_swapped_only_if_the_count_fits_too():
    with pytest.raises(InputError, match="line 2: the row has 5 cells, not 3"):
        tilt.parse("5 3\n#####\n#R.B#\n#.O.#\n#...#\n#####\n")
