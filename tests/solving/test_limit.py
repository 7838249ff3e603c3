"""A puzzle that fastbfs made keeps the limit that it was made under. Text cannot, so it may be refused."""

import pickle

import pytest
from support import GRID, cli, output_of, refusal

import fastbfs
from fastbfs import InputError, tilt

DEEP = tilt.generate(9, answer=15)
SHALLOW = tilt.generate(9, answer=3)


def test_the_judges_rule_stays_for_text_and_arrays():
    plain = [
        tilt.parse(DEEP.to_text()),
        tilt.from_array(DEEP.to_array()),
        tilt.from_planes(DEEP.to_planes()),
        tilt.Boards(tilt.Board(board.rows) for board in DEEP),
    ]
    for boards in plain:
        assert (boards.limit, boards[0].limit, set(tilt.solve(boards))) == ("auto", "auto", {-1})
    assert (SHALLOW.limit, tilt.generate(5).limit, tilt.generate(1, answer=10).limit) == ("auto",) * 3


def test_every_solver_uses_the_limit_that_a_board_carries():
    assert tilt.solve(DEEP).tolist() == tilt.solve(list(DEEP)).tolist() == [15] * 9
    assert list(map(len, tilt.paths(DEEP))) == [15] * 9
    board = DEEP[0]
    found = (
        tilt.solve(board),
        tilt.reference.solve(board),
        len(tilt.paths(board)),
        len(tilt.reference.path(board)),
    )
    assert found == (15,) * 4
    assert (tilt.solve(board, limit=10), set(tilt.solve(DEEP, limit=14))) == (-1, {-1})
    assert fastbfs.verify(DEEP, lambda _: 15).limit is None
    assert fastbfs.verify(DEEP, lambda _: 15).ok and not fastbfs.verify(DEEP, lambda _: -1).ok
    assert fastbfs.bench(DEEP, against={"mine": lambda one: tilt.solve(one, limit=None)}, seconds=0.05).ok


def test_it_survives_all_that_keeps_the_boards():
    kept = [DEEP[1], DEEP[2:5], DEEP[[1, 3]], next(iter(DEEP)), tilt.Boards(DEEP)]
    kept += [tilt.step(DEEP, "U")[0], tilt.step(DEEP[0], "U")[0]]
    kept += [pickle.loads(pickle.dumps(one)) for one in (DEEP, DEEP[0])]
    assert [one.limit for one in kept] == [None] * len(kept)


def test_it_shows_in_repr_and_is_no_part_of_what_a_board_is():
    plain = tilt.parse(DEEP.to_text())
    assert (plain, plain[0], hash(plain[0]), str(plain[0])) == (DEEP, DEEP[0], hash(DEEP[0]), str(DEEP[0]))
    assert (
        "limit=None" in repr(DEEP[0])
        and "limit" in repr(DEEP)
        and "limit" not in repr(plain) + repr(plain[0])
    )
    assert eval(repr(DEEP[0]), {"Board": tilt.Board}).limit is None


@pytest.mark.parametrize(
    ("limits", "loosest"),
    [((3, 7), 7), ((3, "auto"), "auto"), ((12, "auto"), 12), ((12, None), None), (("auto", None), None)],
)
def test_a_mixture_keeps_the_loosest(limits, loosest):
    boards = [tilt.Board(DEEP[0].rows, limit=limit) for limit in limits]
    assert tilt.concatenate(boards).limit == tilt.Boards(boards).limit == loosest


def test_a_large_board_with_no_limit_gets_none_from_a_mixture():
    large = tilt.parse(tilt.generate(1, size=(11, 11), answer=15).to_text())
    assert tilt.solve([large[0], tilt.Board(DEEP[0].rows, limit=12)])[0] == 15


@pytest.mark.parametrize("limit", [None, 4, 12])
def test_the_puzzles_of_a_job_have_its_limit(limit, tmp_path):
    fastbfs.write_dataset(tmp_path, "tilt", 3000, limit=limit)
    stored = list(map(int, output_of("solve", tmp_path).split()))
    assert (tilt.read(tmp_path).limit, tilt.solve(tilt.read(tmp_path)).tolist()) == (limit, stored)
    for boards, answers in fastbfs.batches("tilt", 3000, limit=limit):
        assert (boards.limit, tilt.solve(boards).tolist()) == (limit, answers.tolist())
    hardest = fastbfs.tally("tilt", 3000, limit=limit, hardest=5).hardest
    assert (hardest.puzzles.limit, tilt.solve(hardest.puzzles).tolist()) == (limit, hardest.answers.tolist())


def test_so_have_those_of_a_census_and_of_a_workload():
    counts, hardest = tilt.census((6, 6))
    assert tilt.solve(hardest) == max(counts) > 10
    for name in ("small", "medium"):
        puzzles, answers, limit = fastbfs.workload(name)
        assert (puzzles.limit, tilt.solve(puzzles).tolist()) == (limit, answers.tolist())


def text_of(cut_off, others):
    return DEEP[[0] * cut_off].to_text() + SHALLOW[[0] * others].to_text()


@pytest.mark.parametrize("engine", ["auto", "native"])
@pytest.mark.parametrize(
    ("cut_off", "others", "is_refused"), [(7, 0, False), (8, 0, True), (8, 12, True), (8, 13, False)]
)
def test_text_that_the_default_would_cut_off_is_refused(cut_off, others, is_refused, engine):
    done = cli("solve", "--engine", engine, "--format", "csv", stdin=GRID + text_of(cut_off, others))
    assert (done.returncode, done.stdout == "") == (2 * is_refused, is_refused)
    assert ("--limit" in done.stderr and "--problem" in done.stderr) == is_refused


def test_a_large_file_is_judged_by_its_first_thousand_boards(tmp_path):
    path = tmp_path / "boards.txt"
    path.write_text(text_of(400, 600) + text_of(0, 50_000))
    assert "400 of the first 1,000" in refusal("solve", path, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists() and cli("solve", path).stdout == ""
    for flags in (["--limit", 10], ["--limit", "none"], ["--problem", 13460]):
        assert len(output_of("solve", path, *flags).split()) == 51_000
    path.write_text(text_of(399, 601) + text_of(50_000, 0))
    assert len(output_of("solve", path).split()) == 51_000


def test_many_files_count_together(tmp_path):
    for number, board in enumerate(DEEP):
        (tmp_path / f"{number}.in").write_text(str(board))
        (tmp_path / f"{number}.out").write_text("-1")
    assert "9 of the first 9" in refusal("solve", *tmp_path.glob("*.in"))
    assert "9 of the first 9" in refusal("verify", tmp_path)
    with pytest.raises(InputError, match="9 of the first 9"):
        fastbfs.verify(tilt.parse(DEEP.to_text()), answers=[-1] * 9)


@pytest.mark.parametrize("flags", [["-n", 1000], ["-n", 20, "--walls", 0.3], ["--suite"]])
def test_ordinary_boards_are_never_refused(flags):
    for seed in range(3):
        output_of("solve", stdin=output_of("generate", "tilt", *flags, "--seed", seed))
