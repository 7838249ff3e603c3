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
    first, _, last = map(json.loads, done.stdout.splitlines())
    assert "answer" in first and "answer" in last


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
