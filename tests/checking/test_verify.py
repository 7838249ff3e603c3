import subprocess
import sys
import time

import psutil
import pytest
from support import (
    BOARD,
    DATA,
    GRID,
    HOPELESS,
    ONE_MOVE,
    cli,
    output_of,
    replace_the_waves,
    started,
    wait_until,
)

import fastbfs
from fastbfs import tilt
from fastbfs.checking.verify import audit
from fastbfs.cli.main import main
from fastbfs.tilt.search import dispatch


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
    ("stored", "words"),
    [
        ("1\nR", "found nothing"),
        ("1 R -1 5 U", "'5' follows"),
        ("1 R -1 5", "more follows"),
        ("1 L -1", "do not solve"),
    ],
)
def test_verify_minds_the_number_of_answers_and_the_moves(stored, words, tmp_path):
    (tmp_path / "a.in").write_text(ONE_MOVE + HOPELESS)
    (tmp_path / "a.out").write_text(stored)
    done = cli("verify", tmp_path, "--problem", 15644)
    assert (done.returncode, words in done.stdout) == (1, True)


def test_verify_catches_a_wrong_kernel_on_one_small_board(monkeypatch, tmp_path, capfd):
    right = dispatch.search_small
    replace_the_waves(monkeypatch, lambda records, pool, _, *rest: right(records, pool, 6, *rest))
    (tmp_path / "a.txt").write_text(GRID + BOARD)
    assert main(["verify", str(tmp_path / "a.txt")]) == 1
    assert "puzzle 1: the reference says 7, the kernels -1 (wrong searches: " in (
        printed := capfd.readouterr().out
    )
    assert printed.startswith(f"mismatch: {tmp_path}") and f")\n{BOARD}" in printed


@pytest.mark.parametrize(
    "folder", sorted((DATA / "folders").glob("*/*")), ids=lambda path: f"{path.parent.name}-{path.name}"
)
def test_answers_are_found_however_they_are_named(folder, capfd):
    (case,) = (path for path in folder.iterdir() if path.read_text().startswith("5 7"))
    for path in (folder, case):
        assert main(["verify", str(path)]) == (folder.parent.name == "wrong")
        assert (
            "stored answers right: 1\n" if folder.parent.name == "right" else "got 8"
        ) in capfd.readouterr().out


@pytest.mark.parametrize(
    ("case", "answers"),
    [
        ("in/1.txt", "out/1.txt"),
        ("input/input00.txt", "output/output00.txt"),
        ("A.IN", "A.OUT"),
        ("in.1.in", "in.1.ans"),
    ],
)
def test_more_namings(case, answers, tmp_path):
    for name, text in ((case, BOARD), (answers, "Case #1: 8")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert main(["verify", str(tmp_path)]) == 1


def test_what_was_not_checked_is_said(tmp_path):
    for name, text in {
        "1.in": BOARD,
        "1.out": "7",
        "2.in": BOARD * 2,
        "3.out": "1",
        "main.py": "",
        ".DS_Store": "",
    }.items():
        (tmp_path / name).write_text(text)
    first, *others = output_of("verify", ".", cwd=tmp_path).splitlines()
    assert first.endswith("puzzles: 3; stored answers right: 1; with no stored answer: 2")
    assert others == ["passed over: .DS_Store", "passed over: 3.out", "passed over: main.py"]
    (tmp_path / "2.out").write_text("#1 7\n#3 7\n")
    assert "the label #3 follows #1" in cli("verify", tmp_path).stdout


def test_a_killed_worker_ends_the_run_in_one_line():
    words = ["verify", "--random", "100000000", "--seed", "1"]
    output_of("verify", "--random", 1, "--seed", 1)  # so that the only workers are the reference's
    two_cores = "import os, fastbfs.cli.main as cli; os.sched_getaffinity = lambda _: {0, 1}; cli.run()"
    with started([sys.executable, "-c", two_cores, *words], stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: len(psutil.Process(run.pid).children()) == 2)
        time.sleep(0.3)
        psutil.Process(run.pid).children()[0].kill()
        message = run.communicate(timeout=60)[1]
    assert (run.returncode, message) == (
        2,
        "fastbfs: a worker process was killed, perhaps for lack of memory\n",
    )


def test_a_solver_that_raises_is_told_on_which_puzzle():
    with pytest.raises(ZeroDivisionError) as caught:
        fastbfs.verify(tilt.parse(BOARD + HOPELESS), lambda board: 7 // (board.size[0] - 3))
    assert f"puzzle 1:\n{HOPELESS}" in caught.value.__notes__[0]


def test_every_file_in_a_folder_is_checked_or_named(tmp_path):
    def case(folder, name="a", answer=8):
        folder.mkdir(exist_ok=True)
        (folder / f"{name}.in").write_text(BOARD)
        (folder / f"{name}.out").write_text(f"{answer}\n")
        return folder

    case(tmp_path / "linked", answer=7).joinpath("link").symlink_to(case(tmp_path / "elsewhere"))
    fastbfs.write_dataset(tmp_path / "shards", "tilt", 5)
    case(tmp_path / "old").joinpath("_old.parquet").touch()
    for folder in (tmp_path / "linked", case(tmp_path / "shards"), tmp_path / "old"):
        done = cli("verify", folder)
        assert (done.returncode, "expected 7, got 8" in done.stdout) == (1, True), folder
    (case(tmp_path / "cases", answer=7) / "A.in").write_text(ONE_MOVE)
    (tmp_path / "cases" / "A.out").write_text("1\n")
    (tmp_path / "cases" / "loop").symlink_to(tmp_path / "cases")
    assert "stored answers right: 2" in output_of("verify", tmp_path / "cases")


def test_the_summary_says_what_the_limit_cut_off(tmp_path, monkeypatch):
    path = tmp_path / "hard.txt"
    path.write_text(tilt.generate(30, answer="-1,11,12").to_text())
    assert "limit: 10 and none; " in output_of("verify", path)
    summary, hint = output_of("verify", path, "--limit", 10).splitlines()
    assert "limit: 10; cut off by it: 20; puzzles: 30" in summary and "--limit none" in hint
    assert output_of("verify", path, "--limit", "none").count("\n") == 1
    monkeypatch.setattr(audit, "CUT_OFF_SECONDS", 0.0115)  # enough for twelve boards
    assert "at least 8;" in output_of(
        "verify", path, "--limit", 10, "--answers", "-", "--no-reference", stdin="-1\n" * 30
    )
