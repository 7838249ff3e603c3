import json
import random

import numpy as np
import pytest
from messy import WORDS, messy_text
from readers import SYNTAXES, check_agreement, items
from support import BOARD, GRID, HOPELESS, cli, output_of

from fastbfs import InputError, tilt, walk
from fastbfs.formats import scanner
from fastbfs.formats.text.reader import Reader
from fastbfs.formats.windows import Window

pytestmark = pytest.mark.kernels

ROWS, LOST_ROWS = BOARD.split()[2:], HOPELESS.split()[2:]
HABITS = {
    "indents": lambda text: "".join(f"\t  {line}\n" for line in text.splitlines()),
    "blanks and lower case": lambda text: text.lower().replace("\n", "  \n"),
    "double spacing": lambda text: text.replace("\n", "\r\r\n\n"),
    "CR line ends": lambda text: text.replace("\n", "\r"),
    "notes": lambda text: f"// case 12\n### Sample 2\n{text}\uc815\ub2f5: 4\n=> the path is unknown\n\n",
    "cases": lambda text: f"Case #12:\n{text}took 1h 30m, or 5%\n",
    "banners": lambda text: f"{text}{'#' * 20}\n<h2>Next</h2>\n1000000\n",
    "answers": lambda text: f"{text}7\nLDRRU\n-1\n",
    "empty lines": lambda text: text + "\n" * 3000,
}


@pytest.fixture
def slow_reads(monkeypatch):
    calls, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda self: calls.append(1) or read(self))
    return calls


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("texts", [[BOARD], [GRID], [BOARD, GRID, HOPELESS]], ids=["tilt", "walk", "both"])
def test_ordinary_mess_is_read_by_kernels(habit, texts, slow_reads):
    assert items("".join(map(HABITS[habit], texts)).encode() * 2000, fast=True) == texts * 2000
    assert len(slow_reads) < 100


@pytest.mark.parametrize("gap", ["", "\n", "answer: 7\n", "### Sample\n"])
@pytest.mark.parametrize("rows", [ROWS, ["#####", "#####", "#R.B#", "#####", "#.O.#", "#####"]])
def test_many_boards_with_no_header(gap, rows, slow_reads):
    assert list(tilt.parse(("\n".join(rows) + "\n" + gap) * 2000)) == [tilt.Board(rows)] * 2000
    assert len(slow_reads) < 100


@pytest.mark.reader_seeds
@pytest.mark.parametrize("seed", range(40))
def test_the_two_readers_agree_on_where_boards_with_no_header_end(seed, eager):
    rng = random.Random(seed)
    parts = ["#####\n#ORB#\n#####\n", HOPELESS, "####\n#OR#\n#B.#\n####\n", "\n", GRID] * 4
    parts += [
        "#####\n",
        "#...#\n#####\n",
        "#.R.#\n",
        "########\n",
        "# Title\n",
        "s\n",
        "h, a\n",
        "r b, a\n",
        "1 3 4\n",
    ]
    for _ in range(10):
        check_agreement("".join(rng.choices(parts, k=60)).encode(), rng.randint(50, 900))


@pytest.mark.reader_seeds
@pytest.mark.parametrize("seed", range(150))
def test_the_two_readers_agree_on_messy_text(seed, eager):
    rng = random.Random(seed)
    check_agreement(
        messy_text(rng), rng.randint(50, 900), rng.choice([SYNTAXES, SYNTAXES, SYNTAXES[:1], SYNTAXES[1:]])
    )


@pytest.mark.parametrize(
    "above",
    [HOPELESS.lower(), "\n" + "\n".join(LOST_ROWS) + "\n", "1 2 0\nsh\n", "5 3\n###\n#o#\n#r#\n#b#\n###\n"],
)
def test_the_kernel_skips_no_pair_of_words_that_the_reader_would_not(above, eager):
    pairs = random.Random(above).choices(WORDS, k=800)
    notes = [
        "#a#",
        "# a #",
        "#no...#",
        "##### <- a",
        "##### (a)",
        "... a",
        "..... (a)",
        "#.# a",
        "12 (a)",
        *WORDS,
    ] + [gap.join(pair) for pair in zip(pairs[::2], pairs[1::2], strict=True) for gap in ("", " ")]
    data = "".join(f"{above * 2}{note}\n{above.lstrip()}" for note in notes).encode()
    assert items(data, fast=True) == items(data, fast=False)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n", " \t\n", "\r\r\r\n"])
def test_a_long_run_of_empty_lines_is_counted(end):
    lines = 1_500_000 * (1 + (end == "\r\r\r\n"))
    with pytest.raises(InputError) as caught:
        walk.parse(end * 1_500_000 + "1 2 0\nS?\n")
    assert caught.value.line == lines + 2


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"a": 1, "board": ROWS}),
        json.dumps({"board": ROWS}, separators=(",", ":")),
        json.dumps({"board": ROWS, "name": "x"}, indent=2),
        json.dumps([list(row) for row in ROWS]),
        json.dumps({"board": [list(row) for row in ROWS]}, indent=1),
        json.dumps(json.dumps({"input": BOARD})),
        json.dumps(BOARD).replace("#", "\\u0023"),
        f"assert solve({BOARD.encode()!r}) == '7'  # Bob's, isn't it?",
        f'var s = @"{BOARD.rstrip()}";',
        f'auto s = R"({BOARD.rstrip()})";',
        BOARD.replace("\n", "\\n"),
        "".join(f"send(`{line}`);\n" for line in BOARD.splitlines()),
        "".join(f"w.write(b'{line}\\n')\n" for line in BOARD.splitlines()),
        "if c == 'S' or c in \"X\" or c == '#':\n print(\"#####\", 'x', \"1 2\")\ntags = ['p', 'ul']\n"
        + BOARD,
        "5 7\n" + "".join(f"{row} // row {at}, isn't it\n" for at, row in enumerate(ROWS)),
        "".join(f'{row} <- the "B" one\n' for row in ROWS),
        "5 7\n" + "".join(f"{' '.join(row)}  (a row)\n" for row in ROWS),
        "### Sample\n" + BOARD + "### (1)\n",
        "#.# is a corridor\n" + BOARD + "# R alone would be easier\n",
    ],
    ids=lambda text: repr(text[:24]),
)
def test_a_board_in_strings_or_with_remarks(text):
    assert items((HOPELESS + "\n" + text + "\n" + GRID).encode(), fast=True) == [HOPELESS, BOARD, GRID]


@pytest.mark.parametrize(
    "bad",
    [
        repr(BOARD.replace("B", ".")),
        repr(BOARD.replace("#.#B..#\n", "")),
        repr(BOARD.replace("#.#B..#", "oops")),
        f"go({[*ROWS[:2], 'oops', *ROWS[3:]]})",
        f"go({[row.replace('B', '.') for row in ROWS]})",
        f"go({[list(row.replace('O', '0')) for row in ROWS]})",
        json.dumps({"k": 12, "grid": GRID.split()[3:]}),
        json.dumps({"input": GRID.replace(" 12", "")}),
        "3 5 ##### #ORB# #####",
        'x = "3 5 ##### #ORB# #####"',
        BOARD.replace("#R..#.#", "#R..#.# .#").rstrip(),
        BOARD + "#.....# <- one more",
        GRID.replace("S190", "S190 12").rstrip(),
    ],
    ids=lambda text: repr(text[-24:]),
)
def test_what_looks_like_a_puzzle_gets_exactly_one_record(bad):
    found = items(f"{HOPELESS}\n{bad}\n{bad}\ngo({ROWS})\n{GRID}".encode(), fast=True)
    assert [item[:6] for item in found] == [HOPELESS[:6], "error:", "error:", BOARD[:6], GRID[:6]]
    assert 6 <= int(found[1].split()[2].rstrip(":")) <= 6 + bad.count("\n")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("piped", [False, True])
def test_many_windows_keep_their_order_and_their_line_numbers(threads, piped, tmp_path):
    boards, grids = tilt.generate(45_000), walk.generate(12, size=(600, 600))
    few = "".join(f"{board}note\n{GRID}" for board in boards[:3000])
    text = boards.to_text() + boards.to_text().lower() + grids.to_text() + few + boards.to_text()
    (tmp_path / "in").write_text(text + BOARD.replace("B", "?") + BOARD)
    done = cli(
        "solve",
        "--threads",
        threads,
        *([] if piped else [tmp_path / "in"]),
        stdin=(tmp_path / "in").read_bytes(),
        env={},
    )
    answers = tilt.solve(boards).tolist()
    between = [number for answer in answers[:3000] for number in (answer, 5)]
    assert list(map(int, done.stdout.split())) == [*answers, *answers, *walk.solve(grids), *between, *answers]
    assert f"line {text.count(chr(10)) + 4}: column 4" in done.stderr


def test_both_puzzles_in_one_file_get_their_own_moves():
    printed = output_of("solve", "--path", stdin=(BOARD + GRID + HOPELESS) * 3000)
    assert (
        printed == f"7\n{tilt.paths(tilt.parse(BOARD))[0]}\n5\n{walk.paths(walk.parse(GRID))[0]}\n-1\n" * 3000
    )


def test_what_is_a_note_depends_on_the_last_header_even_after_a_run(eager):
    """`# 3 5` is a puzzle cut short only while headers are written so."""
    commented = "".join(f"# {line}\n" for line in HOPELESS.splitlines())
    boards = "".join(f"{HOPELESS}\n" + "\n".join(LOST_ROWS) + "\n\n" for _ in range(20))
    data = (commented + boards + "# 3 5\n" + "a note\n" * 99).encode()
    assert check_agreement(data, 500) == [HOPELESS] * 41


def test_a_clean_file_is_scanned_ahead_wherever_its_windows_begin(monkeypatch):
    monkeypatch.setattr(scanner, "tidy", None)  # and so would never be compiled
    text = BOARD.encode() * 1000
    for offset in range(len(BOARD)):
        window = scanner.Scanner(SYNTAXES, False).scan_ahead(
            Window(offset, 30_000, lambda at=offset: text[at:])
        )
        assert list(window.passages) == [len(BOARD)]


def test_more_headers_than_there_can_be_puzzles(monkeypatch):
    right = scanner.tidy

    def watched(*args):
        guarded = np.full((len(args[-1]) + 9, args[-1].shape[1]), -7, np.int64)
        count = right(*args[:-1], guarded[:-9])
        assert (guarded[-9:] == -7).all()
        args[-1][:] = guarded[:-9]
        return count

    monkeypatch.setattr(scanner, "tidy", watched)
    with pytest.raises(InputError, match="line 5: the size 0x0"):
        tilt.parse(HOPELESS.lower() + "0 0\n" * 50_000)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("after", "by_kernels"),
    [
        ("", True),
        (None, True),
        ("\nnote\n", True),
        (GRID, True),
        ("note\n", False),
        ("0" * 400 + "\n", False),
    ],
    ids=["end", "no last line end", "gap", "header", "note", "row too many"],
)
def test_a_large_grid_is_read_by_kernels_across_windows(after, by_kernels, end, monkeypatch):
    large = str(walk.generate(1, size=(400, 400))[0])
    text = (GRID + large * 2 + (after or "")).replace("\n", end).removesuffix(end * (after is None))
    expected = check_agreement(text.encode(), 50_000)
    assert expected[1] == large
    damaged = text.replace("X", "?", 1 + large.count("X") * 3 // 2).replace(
        "?", "X", large.count("X") * 3 // 2
    )
    assert check_agreement(damaged.encode(), 50_000)[2].startswith("error")
    read, sizes = Reader.read, []
    monkeypatch.setattr(Reader, "read", lambda self: sizes.append(self._peek().text) or read(self))
    assert items(text.encode(), fast=True, chunk=50_000) == expected
    assert sizes.count("400 400 16") == (not by_kernels)
