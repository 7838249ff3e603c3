import csv
import json

import pandas as pd
import pytest
from support import BOARD, GRID, HOPELESS, output_of, refusal

import fastbfs
from fastbfs import tilt

ROWS = [
    (BOARD, tilt.reference.path(tilt.parse(BOARD)[0]).lower(), "optimal", 7, -1),
    (GRID.rstrip(), "U", "illegal", 5, 0),
    (HOPELESS.lower(), None, "optimal", -1, -1),
    (BOARD.partition("\n")[2], "=1+1", "unreadable", 7, -1),
    (BOARD, "", "unfinished", 7, -1),
]
TABLE = pd.DataFrame([row[:2] for row in ROWS], columns=["board", "reply"])
COLUMNS = "--puzzle-column", "board", "--moves-column", "reply"
WRITERS = {
    "jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "csv": lambda path: TABLE.to_csv(path),
    "csv from a spreadsheet": lambda path: TABLE.to_csv(
        path, sep=";", encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "tsv in UTF-16": lambda path: TABLE.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "csv with a title": lambda path: path.write_text(
        "Run 3\n \n" + TABLE.rename(columns=str.upper).to_csv() + " \n"
    ),
    "parquet": lambda path: TABLE.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_verdicts(name, tmp_path):
    WRITERS[name](tmp_path / "in")
    table = output_of("score", tmp_path / "in", *COLUMNS, "-o", tmp_path / "out.jsonl")
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(one["verdict"], one["answer"], one["first_mistake"]) for one in records] == [
        row[2:] for row in ROWS
    ]
    assert [line.split() for line in table.splitlines()[-2:]] == [
        ["7", "3", "33.3%", "0.0%", "33.3%", "0.0%", "33.3%"],
        ["all", "5", "40.0%", "0.0%", "20.0%", "20.0%", "20.0%"],
    ]


def test_text_written_to_csv_stays_text(tmp_path):
    WRITERS["jsonl"](tmp_path / "in")
    for name in ("out.csv", "out.parquet"):
        output_of("score", tmp_path / "in", *COLUMNS, "-o", tmp_path / name)
    assert list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))[3]["moves"] == "'=1+1"
    assert pd.read_parquet(tmp_path / "out.parquet")["moves"][3] == "=1+1"


def test_a_data_set_scores_full_marks(tmp_path):
    fastbfs.write_dataset(tmp_path, "tilt", 90_000, shard_size=50_000)
    assert output_of("score", tmp_path).splitlines()[-1].split()[:3] == ["all", "90000", "100.0%"]


def lines(*puzzles):
    return "".join(json.dumps({"puzzle": puzzle, "moves": "U"}) + "\n" for puzzle in puzzles)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lines(BOARD, BOARD.replace("B", ".")), "row 2: line 1 of its puzzle: the board has no blue"),
        (lines(BOARD, BOARD + "3 5\n#####", "#ORB#\n#####\n" + BOARD), "row 2"),
        (lines(BOARD, BOARD * 2, ""), "row 2: it holds 2 puzzles"),
        (lines(BOARD, None), "row 2: its puzzle is None"),
        (json.dumps({"puzzle": BOARD, "move": "U"}), "row 1: there is no column 'moves'"),
        (lines(BOARD) + json.dumps({"moves": "U"}), "row 2: there is no column 'puzzle'"),
        (lines(BOARD) + "{oops\n", "line 2: this line of JSON was cut short, or is not one whole record"),
        ("board,moves\nx,U\n", "no column 'puzzle'"),
        (f'puzzle,moves\n"{BOARD}",U,D,L\n', "row 1: it has 4 cells"),
        (f'puzzle,moves\n"{BOARD}', "row 1: this is not CSV"),
        ("puzzle,moves\n", "no rows"),
        ("", "no rows"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_row_is_named_and_nothing_is_written(text, words, tmp_path):
    assert words in refusal("score", "-", "-o", tmp_path / "out.csv", stdin=text)
    assert not any(tmp_path.iterdir())
