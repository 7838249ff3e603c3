"""Text in which a puzzle could go missing: notes that hide one, strict reading, terminals, and limits."""

import json
import os
import select
import subprocess

import pytest
from support import BOARD, DATA, FASTBFS, GRID, ONE_MOVE, cli, output_of, refusal

from fastbfs import InputError, tilt, walk


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("path", sorted((DATA / "never-skipped").glob("*.in")), ids=lambda path: path.stem)
def test_whatever_looks_like_a_puzzle_gets_a_record(path, engine):
    done = cli("solve", path, "--keep-going", "--format", "jsonl", "--engine", engine)
    first, second, last = map(json.loads, done.stdout.splitlines())
    assert (type(first["answer"]), type(last["answer"])) == (int, int)
    assert (second["answer"] is None) == ("error" in second) == (done.returncode == 2)


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("path", sorted((DATA / "never-silent").glob("*.in")), ids=lambda path: path.stem)
def test_a_grid_that_is_taken_for_a_note_is_reported(path, engine):
    (line,) = cli("solve", path, "--engine", engine).stderr.splitlines()
    assert "first on line 6 of" in line and "--strict" in line


@pytest.mark.parametrize("copies", [1, 50_000])
def test_notes_are_counted_once_by_every_command(copies, tmp_path):
    (path := tmp_path / "a.in").write_text(f"{BOARD}\n-----\n=> seven\n" * copies)
    (tmp_path / "a.out").write_text("7\n" * copies)
    said = f"skipped notes on {2 * copies:,} lines, first on line 8 of {path}"
    assert said in cli("solve", path).stderr
    done = cli("verify", path, *["--no-reference"] * (copies > 1))
    assert (said in done.stdout, done.stderr) == (True, "")
    if copies == 1:
        assert said in cli("show", path).stderr
        assert said in cli("check", "--problem", 13460, path, tmp_path / "a.out").stderr
    assert cli("solve", stdin=f"{BOARD}\r\n" * copies).stderr == ""


def test_a_note_in_a_cell_of_a_table_is_reported():
    rows = (json.dumps({"puzzle": text, "moves": "R"}) for text in (ONE_MOVE, f"title\n{ONE_MOVE}"))
    assert "first on line 1 of row 2 of <stdin>" in cli("score", "-", stdin="\n".join(rows)).stderr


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
    with subprocess.Popen([*FASTBFS, "solve"], stdin=terminal, stdout=subprocess.PIPE) as run:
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


def test_strings_past_the_limits_are_refused():
    assert "limit" in refusal("solve", stdin=json.dumps(["#"] * 100_000, indent=1))
    assert output_of("solve", stdin=json.dumps(json.dumps(json.dumps(ONE_MOVE)))) == "1\n"
    deep = ONE_MOVE
    for _ in range(17):
        deep = '"' + deep.replace("\\", "\\x5c").replace('"', "\\x22").replace("\n", "\\n") + '"'
    assert "limit" in refusal("solve", stdin=deep)
