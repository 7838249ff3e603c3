"""A puzzle that the package has never heard of, with tilt's header and tilt's border."""

import types

import pytest
from support import BOARD, GRID

from fastbfs import InputError, problems, tilt, walk
from fastbfs.cli.main import main
from fastbfs.model.puzzle import PUZZLE_TYPES, Puzzle, find
from fastbfs.model.syntax import Syntax

POND = "3 6\n######\n#F~~L#\n######\n"


@pytest.fixture
def hop(monkeypatch):
    """A frog hops right, to a leaf."""
    syntax = Syntax(
        name="hop",
        noun="pond",
        sides=range(3, 10),
        extras={},
        cells="#~FL",
        pieces={"F": "frog", "L": "leaf"},
        border="#",
        typos={},
    )
    monkeypatch.setitem(PUZZLE_TYPES, syntax, type("Pond", (Puzzle,), {}))
    PUZZLE_TYPES[syntax]._syntax = syntax
    plugin = types.SimpleNamespace(
        syntax=syntax,
        has_limit=False,
        reference_path=lambda pond, limit: "R" * (find(pond, "L")[1] - find(pond, "F")[1]),
        reference_seconds=lambda pond: 0,
    )
    monkeypatch.setitem(problems.KINDS, "hop", plugin)


@pytest.mark.parametrize("pond", [POND, "\n" + POND.partition("\n")[2], POND.lower()])
def test_a_command_tells_three_puzzles_apart(hop, pond, tmp_path, capfd):
    (tmp_path / "all").write_text(BOARD + pond + GRID + pond + BOARD)
    assert main(["solve", str(tmp_path / "all")]) == 0
    assert capfd.readouterr().out == "7\n3\n5\n3\n7\n"


def test_its_errors_are_in_its_own_words(hop, tmp_path, capfd):
    (tmp_path / "bad").write_text(POND.replace("L", "~"))
    assert main(["solve", str(tmp_path / "bad")]) == 2
    assert "the pond has no leaf" in capfd.readouterr().err


@pytest.mark.parametrize(("kind", "text"), [(tilt, BOARD), (walk, GRID)])
def test_the_other_puzzles_never_skip_its_rows(hop, kind, text):
    with pytest.raises(InputError):
        kind.parse(text + "\n#F~~~~L#\n")
