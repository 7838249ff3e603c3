import os
from xml.etree import ElementTree

import pytest
from support import BOARD, GRID, HOPELESS, ONE_MOVE, cli, output_of, refusal

from fastbfs import tilt

FORCED = "8 9\n#########\n#B####.O#\n#####..##\n####..###\n###..####\n##..#####\n#R.######\n#########\n"


@pytest.mark.parametrize(
    ("problem", "printed", "code"),
    [
        (13460, "7\n", 0),
        (13460, "\ufeff 7\r\n\r\n", 0),
        (13460, "8", 1),
        (13460, "", 2),
        (13460, "seven", 2),
        (13460, "07", 2),
        (13460, "7 7", 2),
        (13459, "1", 0),
        (13459, "7", 1),
        (15644, "7\nPATH\n", 0),
        (15644, "7\nUUUUUUU", 1),
        (15644, "7\nPATHU", 1),
        (15644, "-1", 1),
        (15644, "7", 2),
        (15644, "7\nxyz", 2),
    ],
)
def test_check_judges_an_output(problem, printed, code, tmp_path):
    (tmp_path / "in").write_text(BOARD)
    (tmp_path / "out").write_text(printed.replace("PATH", tilt.reference.path(tilt.parse(BOARD)[0])))
    (tmp_path / "jury").write_text(output_of("solve", "--problem", problem, stdin=BOARD))
    done = cli("check", "--problem", problem, "in", "out", "jury", "report", cwd=tmp_path)
    prefix = ("", "wrong answer: ", "wrong output format: ")[code]
    assert (done.returncode, done.stderr) == (code, f"fastbfs: {prefix}{(tmp_path / 'report').read_text()}")


def test_check_accepts_any_shortest_moves(tmp_path):
    (tmp_path / "in").write_text("5 6\n######\n#R.#B#\n#..###\n#.O###\n######\n")
    for name in ("RD", "DR"):
        (tmp_path / name).write_text(f"2\n{name}\n")
    output_of("check", "--problem", 15644, "in", "RD", "DR", cwd=tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "in",
        "--problem 1 in",
        "--problem 13460 none",
        "--problem 27453 in",
        "--problem 13460 in right wrong",
        "--problem 13460 in right none",
    ],
)
def test_checks_own_failures_are_3(words, tmp_path):
    for name, text in (("in", BOARD), ("right", "7"), ("wrong", "8")):
        (tmp_path / name).write_text(text)
    refusal("check", *words.split(), code=3, cwd=tmp_path)


@pytest.mark.parametrize(
    ("problem", "text", "code"),
    [
        (13460, BOARD, 0),
        (27453, GRID, 0),
        *(
            (13460, text, 3)
            for text in (
                BOARD[:-1],
                BOARD + "\n",
                BOARD.lower(),
                BOARD.replace("\n", "\r\n"),
                BOARD * 2,
                "0" + BOARD,
                "",
            )
        ),
        (13460, "3 11\n###########\n#R..#.O..B#\n###########\n", 3),
        (27453, GRID.replace("12", "28"), 3),
        (27453, "1 2 0\nSH\n", 3),
    ],
)
def test_check_validates_strictly(problem, text, code):
    assert cli("check", "--problem", problem, "-", stdin=text).returncode == code


@pytest.mark.parametrize(
    ("problem", "text", "printed", "words"),
    [
        (13460, FORCED, "11", "it takes 11 tilts, and the limit is 10"),
        (15644, ONE_MOVE, "1 L", "move 1 (L) drops blue"),
        (13459, HOPELESS, "1", "expected 0, got 1\n"),  # one case cannot tell a mistake from a coincidence
        (27453, "2 3 9\nS9H\nXXX\n", "-1", "expected 2, got -1\n"),
    ],
)
def test_a_failure_is_explained(problem, text, printed, words, tmp_path):
    (tmp_path / "out").write_text(printed)
    assert words in refusal("check", "--problem", problem, "-", tmp_path / "out", stdin=text, code=1)


def test_the_rest_of_testlibs_manners(tmp_path):
    for name, text in (("in", BOARD), ("right", "7"), ("wrong", "<8>")):
        (tmp_path / name).write_text(text)
    output_of("check", "--problem", 13460, "--testset", "tests", "--group", 1, stdin=BOARD)
    output_of("check", "--problem", 13460, "--testOverviewLogFileName", tmp_path / "log", stdin=BOARD)
    words = ["check", "--problem", "13460", "in", "wrong", "right"]
    assert cli(*words, "report", "-appes", cwd=tmp_path).returncode == 2
    result = ElementTree.parse(tmp_path / "report").getroot()
    assert (result.get("outcome"), result.text) == ("presentation-error", "expected a number, found '<8>'")
    theirs, ours = os.pipe()
    os.close(theirs)
    assert cli(*words, "/dev/stdout", cwd=tmp_path, stdout=ours).returncode == 2
    os.close(ours)


@pytest.mark.parametrize("printed", ["\u22121", "-\uff11", "\u20131", "-1\u200b", "-1\xa0"], ids=ascii)
def test_only_ascii_numbers_are_answers(printed, tmp_path):
    (tmp_path / "in").write_text(HOPELESS)
    for text, is_right in (("-1", True), (printed, False)):
        (tmp_path / "out").write_text(text + "\n", "utf-8")
        assert (
            cli("check", "--problem", 13460, tmp_path / "in", tmp_path / "out").returncode == 0
        ) == is_right
        assert (cli("verify", tmp_path / "in", "--answers", tmp_path / "out").returncode == 0) == is_right
