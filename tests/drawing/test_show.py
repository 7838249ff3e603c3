from xml.etree import ElementTree

import pytest
from PIL import Image
from support import BOARD, GRID, HOPELESS, ONE_MOVE, output_of, python, refusal

from fastbfs import tilt, walk
from fastbfs.cli.main import main
from fastbfs.walk.drawing import ROUTE

SVG = "{http://www.w3.org/2000/svg}"


def test_frames_stand_side_by_side():
    assert output_of("show", stdin="3 5\n#####\n#ROB#\n#####\n") == (
        "1 tilt: R\n\nstart     1 right\n#####     #####\n#ROB#     #.OB#\n#####     #####\n"
    )


def test_a_walk_is_drawn_beside_its_grid():
    assert output_of("show", stdin="2 3 8\nS9X\n10H\n").endswith("S9X     S.X\n10H     >>H\n")


@pytest.mark.parametrize("text", [BOARD, "1 90 0\nS" + "0" * 88 + "H\n"])
def test_frames_wrap_to_the_terminal(text):
    assert max(map(len, output_of("show", stdin=text, env={"COLUMNS": "30"}).splitlines())) <= 30


def test_an_unsolved_board_is_drawn_and_says_why():
    assert "unsolvable\n\nstart\n#####\n#ORB#" in output_of("show", stdin=HOPELESS)
    assert "limit of 6: it takes 7 tilts" in output_of("show", "--limit", 6, stdin=BOARD)


def test_an_index_picks_one_puzzle():
    assert output_of("show", "--index", 1, stdin=BOARD + GRID) == output_of("show", stdin=GRID)
    assert "index 2" in refusal("show", "--index", 2, stdin=BOARD + GRID)


def test_the_strip_has_a_frame_a_move_with_trails_and_two_shapes(tmp_path):
    output_of("show", "-o", tmp_path / "a.svg", stdin=BOARD)
    frames = ElementTree.parse(tmp_path / "a.svg").getroot().findall(f"{SVG}g")
    assert [frame.find(f"{SVG}polyline") is not None for frame in frames] == [False] + [True] * 7
    assert all(frame.find(f"{SVG}polygon") is not None for frame in frames)


@pytest.mark.parametrize(
    ("text", "moving"), [(BOARD, True), (GRID, True), (HOPELESS, False), ("1 3 0\nSXH\n", False)]
)
def test_pictures_open(text, moving, tmp_path):
    for name in ("a.png", "a.GIF", "a.svg"):
        output_of("show", "-o", tmp_path / name, stdin=text)
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.GIF") as film:
        assert (picture.format, film.n_frames > 5) == ("PNG", moving)


def test_the_route_shows_on_the_judges_largest_grid(tmp_path):
    text = walk.generate(1, size=(1000, 1000), answer=900).to_text()
    output_of("show", "-o", tmp_path / "a.png", stdin=text)
    with Image.open(tmp_path / "a.png") as picture:
        counts = {colour: count for count, colour in picture.getcolors(2**16)}
    assert counts[tuple(bytes.fromhex(ROUTE[1:]))] > 900 * 4


def test_puzzles_draw_themselves_in_a_notebook():
    for batch in (tilt.parse(BOARD), walk.parse(GRID), walk.generate(1, size=(200, 200))):
        assert ElementTree.fromstring(batch[0]._repr_svg_()).tag == f"{SVG}svg"
        assert batch[0]._repr_svg_() in batch._repr_html_()


@pytest.mark.parametrize(
    ("module", "words", "extra"),
    [
        ("PIL", "show -o a.png", "pictures"),
        ("pyarrow", "dataset tilt -n 1 --seed 1 -o a", "datasets"),
        ("distributed", "census 4x4 --scheduler tcp://127.0.0.1:9", "cluster"),
    ],
)
def test_a_missing_extra_is_named(module, words, extra, tmp_path):
    program = f"""
import sys
sys.modules["{module}"], sys.stderr = None, sys.stdout
from fastbfs.cli.main import main
assert main({words.split()}) == 2
"""
    assert f"extra '{extra}'" in python(program, input=BOARD, cwd=tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "moves", "words"),
    [
        (HOPELESS, "l", "move 1 (L) drops blue into the hole, with red"),
        (HOPELESS, "R", "no moves can win here"),
        (ONE_MOVE, "R", "a shortest solution"),
        (ONE_MOVE, "r,u", "move 2 (U) comes after the win"),
        (ONE_MOVE, "UR", "this wins, but 1 would do: move 1 (U) is on no shortest solution"),
        (GRID, "D", "this stops before the win"),
        (GRID, "U", "move 1 (U) leaves the grid"),
        (GRID, "RD", "move 2 (D) walks into a wall"),
        (GRID, "DU", "move 2 (U) steps straight back"),
        (GRID.replace("12", "9"), "RR", "move 2 (R) makes the hazards 0 + 1 + 9, which is more than K = 9"),
        ("1 3 0\nSH0\n", "RR", "move 2 (R) comes after the win"),
    ],
)
def test_given_moves_are_replayed_and_explained(text, moves, words, tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    (tmp_path / "in").write_text(text)
    for flags in ([], ["-o", str(tmp_path / "a.gif")]):
        assert main(["show", str(tmp_path / "in"), "--moves", moves, *flags]) == 0
    assert words in capfd.readouterr().out


def test_a_puzzle_alone_gives_nothing_away(tmp_path):
    assert output_of("show", "--puzzle-only", stdin=BOARD).split() == BOARD.split()[2:]
    assert output_of("show", "--puzzle-only", stdin=HOPELESS) == HOPELESS[4:]
    assert output_of("show", "--puzzle-only", stdin=GRID).split() == ["K", "=", *GRID.split()[2:]]
    output_of("show", "--puzzle-only", "-o", tmp_path / "a.svg", stdin=BOARD)
    assert "tilt" not in (tmp_path / "a.svg").read_text()
    output_of("show", "--puzzle-only", "-o", f"{tmp_path}/all/", stdin=BOARD + GRID + HOPELESS)
    assert sorted(path.name for path in (tmp_path / "all").iterdir()) == [f"00000{n}.png" for n in range(3)]


def test_a_problem_sets_the_puzzle_and_the_limit():
    deep = output_of("generate", "tilt", "--answer", 12, "--seed", 1)
    assert output_of("show", "--problem", 15653, stdin=deep).startswith("12 tilts")
    assert "not a walk grid" in refusal("show", "--problem", 27453, stdin=deep)
    assert "no puzzle with the index" in refusal("show", "--index", "9" * 20, stdin=deep)
