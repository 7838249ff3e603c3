import csv
import io
import json
import os
import subprocess

import pytest
from support import BOARD, FASTBFS, HOPELESS, ONE_MOVE, cli, output_of, python, refusal, started

from fastbfs import tilt, walk
from fastbfs.cli.main import COMMANDS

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


def test_bench():
    (result,) = json.loads(output_of("bench", "small", "--json"))
    assert result["checksum"] in output_of("bench", "small")
    assert min(result["per_second"], result["per_second_all_threads"], result["speedup"]) > 0


def test_census():
    done = cli("census", "5x5")
    assert done.stdout == "-1 12576\n1 12288\n2 5156\n3 1420\n4 632\n5 112\n6 56\n7 16\n"
    assert tilt.reference.solve(tilt.parse(done.stderr)[0]) == 7


def test_a_census_of_days_says_so_before_it_starts():
    with started([*FASTBFS, "census", "8x8"], stderr=subprocess.PIPE, text=True) as process:
        line = process.stderr.readline()
        process.kill()
    assert "days" in line


def test_hardest_finds_the_proven_record_of_a_small_size():
    done = cli("hardest", "--size", "5x5", "--seconds", 0.3, "--seed", 1)
    assert (tilt.reference.solve(tilt.parse(done.stdout)[0]), done.stderr) == (
        7,
        "fastbfs: this board needs 7 tilts\n",
    )
