import csv
import io
import json
import os
import subprocess

import pytest
from support import BOARD, FASTBFS, GRID, HOPELESS, cli, output_of, python, refusal

from fastbfs import tilt, walk
from fastbfs.cli.main import COMMANDS, main
from fastbfs.tilt.search import waves

ONE_MOVE = "3 5\n#####\n#ROB#\n#####\n"
DEEP = "6 6\n######\n#..#.#\n##.O.#\n#B...#\n#R.###\n######\n"  # 17 tilts
BAD = BOARD.replace("B", ".")


@pytest.mark.parametrize("engine", ["auto", "native", "reference"])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "1\n-1\n-1\n"),
        (["--problem", 13460], "1\n-1\n-1\n"),
        (["--problem", 13459], "1\n0\n0\n"),
        (["--problem", 15644], "1\nR\n-1\n-1\n"),
        (["--problem", 15653], "1\n-1\n17\n"),
        (["--path"], "1\nR\n-1\n-1\n"),
        (["--limit", "none"], "1\n-1\n17\n"),
        (["--limit", 0], "-1\n-1\n-1\n"),
    ],
)
def test_the_judges_formats(engine, flags, expected):
    assert (
        output_of("solve", "--engine", engine, *flags, stdin=(ONE_MOVE + HOPELESS + DEEP) * 40)
        == expected * 40
    )


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_records_line_up_with_bad_puzzles_among_them(engine, tmp_path):
    (tmp_path / "a").write_text(ONE_MOVE * 50 + BAD + HOPELESS * 50)
    (tmp_path / "b").write_text("1 3 5\nS5H\n")
    rows = [("a", index, 1, "R") for index in range(50)] + [("a", 50, None, None)]
    rows += [("a", index, -1, None) for index in range(51, 101)] + [("b", 0, 2, "RR")]
    flags = "solve", "a", "--path", "b", "--keep-going", "--engine", engine
    done = cli(*flags, "--format", "jsonl", cwd=tmp_path)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["file"], r["index"], r["answer"], r.get("moves")) for r in records] == rows
    assert records[50]["error"] == "line 201: the board has no blue marble (B)"
    assert (done.returncode, done.stderr) == (2, f"fastbfs: a: {records[50]['error']}\n")
    table = list(csv.reader(io.StringIO(cli(*flags, "--format", "csv", cwd=tmp_path).stdout)))
    assert table[0] == ["file", "index", "answer", "moves", "error"]
    assert [row[:4] for row in table[1:]] == [
        ["" if cell is None else str(cell) for cell in row] for row in rows
    ]
    assert {len(row) for row in table} == {5}


@pytest.mark.parametrize("count", [1, 20_000])
def test_the_first_bad_puzzle_stops_the_run_after_the_answers_before_it(count):
    done = cli("solve", stdin=BOARD * count + BAD + BOARD)
    assert (done.returncode, done.stdout) == (2, "7\n" * count)
    assert f"<stdin>: line {6 * count + 1}" in done.stderr


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@x", "'@x"),
        ("007", "'007"),
        ('a,"b\nc', 'a,"b\nc'),
        ("\ud55c", "\ud55c"),
        ("\udcff", "\\xff"),
    ],
)
def test_a_file_name_stays_text(name, cell, tmp_path):
    (tmp_path / name).write_text(BOARD)
    assert (
        list(csv.reader(io.StringIO(output_of("solve", name, "--format", "csv", cwd=tmp_path))))[1][0] == cell
    )
    assert json.loads(output_of("solve", name, "--format", "jsonl", cwd=tmp_path))["file"] == cell.lstrip("'")


@pytest.mark.parametrize(
    "words",
    [
        "",
        "solv",
        "solve --problem 27453",
        "solve --problem 13460 --limit 5",
        "solve --problem 13459 --path",
        "solve --problem 1000",
        "solve --limit -1",
        "solve --threads 0",
        "generate tilt --k 3",
        "generate tilt --shape maze",
        "generate tilt --size 10",
        "generate tilt --problem 27453",
        "generate tilt --problem 13460 --size 11x11",
        "generate walk --problem 27453 --k 28",
        "generate tilt --suite --answer 3",
        "generate tilt -o a --cases b",
        "generate tilt --size 5x5 --answer 30 --seed 1",
        "verify --seed 1",
        "bench nothing",
        "census 11x11",
        "hardest --size 3x3 --seed 1",
        "show -o picture.bmp",
        "stress --problem 13460",
    ],
)
def test_bad_usage_is_one_line(words):
    assert refusal(*words.split(), stdin=BOARD).startswith("fastbfs")


@pytest.mark.parametrize("words", [["--help"], ["solve"], *([name, "--help"] for name in COMMANDS)])
def test_help_and_one_board_need_no_numpy(words):
    program = f"""
import sys
from fastbfs.cli.main import main
assert main({words}) == 0
assert not {{"numpy", "numba", "llvmlite", "tqdm"}} & set(sys.modules)
"""
    printed = python(program, input=BOARD)
    assert printed == "7\n" if words == ["solve"] else "examples:\n  fastbfs " in printed


def test_generate_reports_the_seed_that_it_drew():
    done = cli("generate", "walk", "--size", "3x4", "-n", 2)
    assert done.stdout == walk.generate(2, size=(3, 4), seed=int(done.stderr.split()[-1])).to_text()


def test_generate_prints_what_the_function_makes():
    text = output_of("generate", "tilt", "-n", 60_000, "--seed", 1, "--start", 5, "--walls", 0.3)
    assert text == tilt.generate(60_000, seed=1, start=5, walls=0.3).to_text()
    assert (
        output_of("solve", stdin=output_of("generate", "tilt", "-n", 3, "--answer", -1, "--seed", 1))
        == "-1\n" * 3
    )


def test_memory_does_not_grow_with_the_stream():
    output_of("solve", stdin=output_of("generate", "tilt", "-n", 1000, "--seed", 1))  # compile first
    program = f"""
import os, subprocess
make = subprocess.Popen({FASTBFS} + "generate tilt -n 6000000 --seed 1".split(), stdout=subprocess.PIPE)
solve = subprocess.Popen({FASTBFS} + ["solve"], stdin=make.stdout, stdout=subprocess.PIPE)
print(sum(1 for _ in solve.stdout), *(os.wait4(one.pid, 0)[2].ru_maxrss >> 10 for one in (make, solve)))
"""
    lines, *megabytes = map(int, python(program).split())
    assert lines == 6_000_000  # 700 MB of text
    assert max(megabytes) < 400


@pytest.mark.parametrize(("puzzle", "problem"), [("tilt", 13459), ("tilt", 15644), ("walk", 27453)])
def test_cases_are_right_and_never_overwritten(puzzle, problem, tmp_path):
    flags = "generate", puzzle, "--size", "8x8", "--problem", problem, "--cases", tmp_path, "--seed", 1
    output_of(*flags, "-n", 12)
    assert sorted(os.listdir(tmp_path)) == [f"{n:03}.{suffix}" for n in range(12) for suffix in ("in", "out")]
    assert "stored answers right: 12" in output_of("verify", tmp_path, "--problem", problem)
    assert "011." in refusal(*flags, "--start", 11, "-n", 2)
    assert len(os.listdir(tmp_path)) == 24


def test_verify_random():
    assert "puzzles: 1500" in output_of("verify", "--random", 1500, "--seed", 1)


def test_verify_prints_the_first_wrong_board_of_many(tmp_path):
    boards = tilt.generate(300_000)
    answers = tilt.solve(boards)
    answers[[250_000, 290_000]] += 20
    (tmp_path / "many.in").write_text(boards.to_text())
    (tmp_path / "many.out").write_text("\r\n".join(map(str, answers)), encoding="utf-16")
    done = cli("verify", tmp_path / "many.in")
    assert done.returncode == 1
    assert (
        f"puzzle 250000: expected {answers[250_000] - 20}, got {answers[250_000]}\n{boards[250_000]}"
        in done.stdout
    )


@pytest.mark.parametrize(
    ("stored", "words"), [("1\nR", "found nothing"), ("1 R -1 5", "'5' follows"), ("1 L -1", "do not solve")]
)
def test_verify_minds_the_number_of_answers_and_the_moves(stored, words, tmp_path):
    (tmp_path / "a.in").write_text(ONE_MOVE + HOPELESS)
    (tmp_path / "a.out").write_text(stored)
    done = cli("verify", tmp_path, "--problem", 15644)
    assert (done.returncode, words in done.stdout) == (1, True)


def test_verify_catches_a_wrong_kernel_on_one_small_board(monkeypatch, tmp_path, capfd):
    right = waves.search_small
    monkeypatch.setattr(waves, "search_small", lambda records, pool, _, *rest: right(records, pool, 6, *rest))
    (tmp_path / "a.txt").write_text(GRID + BOARD)
    assert main(["verify", str(tmp_path / "a.txt")]) == 1
    assert f"puzzle 1: the reference says 7, the kernels -1\n{BOARD}" in capfd.readouterr().out


def test_bench():
    (result,) = json.loads(output_of("bench", "small", "--json"))
    assert result["checksum"] in output_of("bench", "small")
    assert min(result["per_second"], result["per_second_all_threads"], result["speedup"]) > 0


def test_census():
    done = cli("census", "5x5")
    assert done.stdout == "-1 12576\n1 12288\n2 5156\n3 1420\n4 632\n5 112\n6 56\n7 16\n"
    assert tilt.reference.solve(tilt.parse(done.stderr)[0]) == 7


def test_a_census_of_days_says_so_before_it_starts():
    with subprocess.Popen([*FASTBFS, "census", "8x8"], stderr=subprocess.PIPE, text=True) as process:
        line = process.stderr.readline()
        process.kill()
    assert "days" in line


def test_hardest_finds_the_proven_record_of_a_small_size():
    done = cli("hardest", "--size", "5x5", "--seconds", 0.3, "--seed", 1)
    assert (tilt.reference.solve(tilt.parse(done.stdout)[0]), done.stderr) == (
        7,
        "fastbfs: this board needs 7 tilts\n",
    )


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
    assert cli("check", "--problem", problem, "in", "out", "jury", "report", cwd=tmp_path).returncode == code
    assert (tmp_path / "report").read_text().startswith(("ok", "wrong answer", "wrong output format")[code])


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
