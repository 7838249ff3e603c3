"""Each search of each puzzle, forced, against the reference."""

import functools

import numpy as np
import pytest
from support import every_board

from fastbfs import tilt, walk
from fastbfs.core.checks import NO_LIMIT
from fastbfs.model.batch import inner
from fastbfs.problems import KINDS
from fastbfs.tilt.search import routes
from fastbfs.tilt.search.hopeless import drop_hopeless
from fastbfs.tilt.search.runs.wide import search_wide_runs, wide_runs_space
from fastbfs.tilt.search.undecided import undecided_space
from fastbfs.walk.search.dispatch import search as search_walks

pytestmark = pytest.mark.kernels

BOARD_SIZES = [(3, 5), (5, 3), (3, 10), (10, 3), (4, 4), (6, 6), (7, 9), (10, 10), (10, 11), (15, 4), (3, 64)]
GRID_SIZES = [
    (1, 2),
    (2, 1),
    (3, 3),
    (1, 16),
    (16, 1),
    (7, 9),
    (15, 16),
    (16, 15),
    (16, 16),
    (17, 5),
    (5, 17),
]
GRID_SIZES += [(31, 32), (32, 32), (33, 9), (9, 33), (1, 64), (64, 1), (63, 7), (9, 64), (65, 3), (4, 70)]


@functools.cache
def cases(name):
    """Puzzles, and their answers by the reference with no limit."""
    if name == "tilt":
        parts = [
            tilt.generate(25, size=size, walls=walls) for size in BOARD_SIZES for walls in (0, 0.2, 0.45)
        ]
        batch = tilt.concatenate([*parts, tilt.generate(140, answer="1..14"), tilt.generate(3, answer=30)])
        return batch, np.array([tilt.reference.solve(board, limit=None) for board in batch])
    options = [
        {"k": 27, "walls": 0.02},
        {"k": 12},
        {"k": 15},
        {"k": 6},
        {"shape": "maze"},
        {"shape": "corridor"},
    ]
    parts = [walk.generate(4, size=size, **one) for size in GRID_SIZES for one in options]
    parts += [walk.generate(8, size=(side, side), shape="loop") for side in (5, 16, 20)]
    batch = walk.concatenate(
        [*parts, walk.generate(3, size=(64, 64), k=13), walk.generate(200, size=(3, 4), k=7)]
    )
    return batch, np.array([walk.reference.solve(grid) for grid in batch])


@pytest.mark.parametrize(
    ("name", "search"), [(name, one) for name in KINDS for one in KINDS[name].solving.searches]
)
def test_a_forced_search_agrees_with_the_reference(name, search):
    kind, (batch, answers) = KINDS[name], cases(name)
    chosen = np.random.default_rng(0).permutation(
        np.flatnonzero(kind.solving.searches[search].accepts(inner(batch)))
    )
    batch, answers = batch[chosen], answers[chosen]
    assert len(batch) > 200
    for limit in (NO_LIMIT, *(range(13) if kind.has_limit else ())):
        expected = np.where(answers <= limit, answers, -1).tolist()
        assert kind.solving.answers(batch, limit, 1, search).tolist() == expected
        paths = list(kind.solving.paths(batch, limit, 1, search))
        assert [len(path) if path else -1 for path in paths] == expected
        assert all(kind.is_solution(one, path) for one, path in zip(batch, paths, strict=True) if path)


@pytest.mark.parametrize("search", ["runs", "wide-runs", "tree"])
def test_a_search_of_the_first_tilts_on_more_boards_than_one_call_takes(search):
    for boards in (every_board(5, 5), tilt.generate(20_000), tilt.generate(3000, walls=0.05)):
        for limit in (10, NO_LIMIT):
            expected = KINDS["tilt"].solving.answers(boards, limit, 1, "waves")
            assert np.array_equal(KINDS["tilt"].solving.answers(boards, limit, 1, search), expected)
            assert np.array_equal(tilt.solve(boards, limit=limit), expected)


@pytest.mark.parametrize("size", [(5, 5), (7, 7), (10, 10)])
def test_each_depth_of_the_first_tilts_at_each_limit(size):
    boards = tilt.generate(1500, size=size, walls=0.1)
    for limit in (*range(13), NO_LIMIT):
        expected = KINDS["tilt"].solving.answers(boards, limit, 1, "waves")
        assert np.array_equal(KINDS["tilt"].solving.answers(boards, limit, 1), expected)


def runs_in(cells):
    """Along the rows."""
    floor = ~np.isin(cells, list(b"#O"))
    return (floor[:, :, 1:] & ~floor[:, :, :-1]).sum(axis=(1, 2))


@pytest.mark.parametrize("search", ["runs", "wide-runs"])
def test_chequered_boards_with_about_as_many_runs_as_fit_a_table(search):
    """Each row has four runs, and the gaps in the pattern let the marbles move."""
    rng, cells = np.random.default_rng(0), tilt.generate(6000, walls=0).to_array()
    rows, cols = np.indices((10, 10))
    gap = rng.integers(1, 9, (len(cells), 10, 1))
    is_wall = ((cols + (cols > gap) + rows * rng.integers(0, 2, gap.shape)) % 2 == 0) & (
        rng.random(cells.shape) < 0.95
    )
    cells[is_wall & (cells == ord("."))] = ord("#")
    cells = np.concatenate([cells[runs_in(cells) == runs][:100] for runs in (29, 30, 31, 32)])
    assert set(runs_in(cells).tolist()) == {29, 30, 31, 32}
    boards = tilt.from_array(np.concatenate([cells, cells.transpose(0, 2, 1)]))
    answers = np.array([tilt.reference.solve(board, limit=None) for board in boards])
    assert answers.max() > 5
    check_every_limit(boards, answers, search)


def check_every_limit(boards, answers, search):
    solving = KINDS["tilt"].solving
    for limit in (*range(14), NO_LIMIT):
        assert np.array_equal(
            solving.answers(boards, limit, 1, search), np.where(answers <= limit, answers, -1)
        )
        assert list(solving.paths(boards, limit, 1, search)) == list(solving.paths(boards, limit, 1, "waves"))


@pytest.mark.parametrize("search", ["tree", "runs", "wide-runs"])
def test_a_hole_in_every_cell_of_the_edge(search):
    cells = tilt.generate(4000, walls=0.15, seed=3).to_array()
    edge = [place for place in np.ndindex(9, 9) if min(place) >= 1 and {1, 8} & set(place)]
    boards = tilt.from_array(
        np.concatenate([cells[cells[:, row, col] == ord("O")][:12] for row, col in edge])
    )
    assert len(boards) == 12 * 28
    answers = np.array([tilt.reference.solve(board, limit=None) for board in boards])
    assert answers.max() > 10
    check_every_limit(boards, answers, search)


def test_the_backward_sweep_alone_answers_every_board():
    """It is told that ten tilts have been tried, so it also gets the boards that fewer would win."""
    batch, answers = cases("tilt")
    is_small = inner(batch).extents() == 0
    records, answers = inner(batch).records[is_small], answers[is_small]
    for limit in (11, 12, 29, 30, NO_LIMIT):
        left, found = undecided_space(), np.full(len(records), 99, np.int32)
        left.records[: len(records)], left.places[: len(records)] = records, range(len(records))
        assert search_wide_runs(left, len(records), 10, limit, 0, 0, found, wide_runs_space()) == 0
        assert np.array_equal(found, np.where(answers <= limit, answers, -1))


def hopeful_among(boards):
    left = undecided_space()
    left.records[: len(boards)], left.places[: len(boards)] = inner(boards).records, range(len(boards))
    count = drop_hopeless(left, len(boards))
    assert np.array_equal(left.records[:count], inner(boards).records[left.places[:count]])
    return left.places[:count].tolist()


@pytest.mark.parametrize("size", [(3, 10), (10, 3), (7, 9), (10, 10)])
def test_no_board_that_can_be_won_is_dropped_as_hopeless(size):
    boards = tilt.concatenate(tilt.generate(101, size=size, walls=walls) for walls in (0, 0.2, 0.45))
    winnable = {at for at, board in enumerate(boards) if tilt.reference.solve(board, limit=None) > 0}
    assert winnable <= set(hopeful_among(boards)) < set(range(len(boards)))


def test_red_may_stop_one_cell_short_but_not_two():
    above, below = ["#########", "#R.....B#", "#.......#", "#.......#"], ["#.......#"] * 3 + ["#########"]
    boards = [tilt.Board([*above, row, *below]) for row in ("#.....O.#", "#....O..#", "#...O...#")]
    assert hopeful_among(tilt.Boards(boards)) == [0]


def test_the_waves_take_over_from_a_trial_that_decides_little():
    """The runs hand on a board with so few of them, on any CPU."""
    records = inner(tilt.generate(40_000, size=(6, 6), walls=0.1, answer="-1,6,7,2")).records
    for count, last_handed_on in ((3000, slice(routes.TRIAL_BOARDS)), (40_000, slice(20_000, None))):
        answers = np.zeros(count, np.int32)
        with routes.SPACES.borrow() as space:
            routes.answer_small(records[:count], NO_LIMIT, routes.ROUTED, 0, answers, space)
            assert (records[last_handed_on] == space.left.records[0]).all(axis=1).any()
            assert space.left.places[0] < routes.TRIAL_BOARDS
        assert answers.tolist() == [-1, 6, 7, 2] * (count // 4)


@pytest.mark.parametrize(
    ("name", "size", "search"),
    [("walk", (17, 2), "whole-16"), ("tilt", (11, 4), "tree"), ("tilt", (5, 5), "large-waves")],
)
def test_no_search_is_forced_on_a_puzzle_that_it_has_no_room_for(name, size, search):
    with pytest.raises(ValueError, match="cannot take"):
        KINDS[name].solving.answers(KINDS[name].generator.generate(1, size=size), 10, 1, search)


@pytest.mark.parametrize("size", [(16, 16), (9, 32), (23, 19), (32, 32), (33, 64), (64, 40), (70, 70)])
@pytest.mark.parametrize("k", [9, 12, 14])
def test_every_search_of_walk_agrees_on_many_grids(size, k):
    grids, kind = walk.generate(600, size=size, k=k, walls=0.07), KINDS["walk"]
    expected = kind.solving.answers(grids, NO_LIMIT, 1, "plain")
    for search in [None, *(name for name, one in kind.solving.searches.items() if max(size) in one.sides)]:
        paths = kind.solving.paths(grids, NO_LIMIT, 1, search)
        assert np.array_equal(paths.answers, expected), search
        assert not walk.score(grids, list(paths)).verdicts.any(), search


@pytest.mark.parametrize("size", [(1, 12), (4, 4), (16, 16), (25, 32), (34, 66)])
def test_every_search_of_walk_keeps_to_the_first_moves_that_it_is_given(size):
    """Such a walk may have to come back through the start."""
    grids, kind = walk.generate(1000, size=size, k=15), KINDS["walk"]
    allowed = np.random.default_rng(0).integers(0, 16, len(grids), np.int8)
    expected, _ = search_walks(inner(grids), allowed, False, 1, "plain")
    assert 0 < np.mean(expected == walk.solve(grids)) < 1
    for search in [None, *(name for name, one in kind.solving.searches.items() if max(size) in one.sides)]:
        assert np.array_equal(search_walks(inner(grids), allowed, False, 1, search)[0], expected), search


@pytest.mark.parametrize(
    ("search", "size", "starts"),
    [
        ("whole-16", (16, 16), [(0, 0), (15, 0), (7, 15)]),
        ("whole-32", (32, 32), [(7, 31), (8, 0), (31, 31)]),
        ("tiles", (33, 65), [(15, 31), (16, 32), (15, 32), (32, 64)]),
    ],
)
def test_walks_from_both_ends_meet_wherever_home_is(search, size, starts):
    """The starts lie on the edges of blocks."""
    ground = np.random.default_rng(1).integers(ord("0"), ord("9"), size, np.uint8)
    for start in starts:
        homes = [place for place in np.ndindex(size) if place != start]
        cells = np.tile(ground, (len(homes), 1, 1))
        cells[:, start[0], start[1]], cells[(range(len(homes)), *zip(*homes, strict=True))] = b"SH"
        grids = walk.from_array(cells, k=12)
        paths = KINDS["walk"].solving.paths(grids, NO_LIMIT, 1, search)
        assert np.array_equal(paths.answers, KINDS["walk"].solving.answers(grids, NO_LIMIT, 1, "plain"))
        assert paths.answers[::97].tolist() == [walk.reference.solve(grid) for grid in grids[::97]]
        assert not walk.score(grids, list(paths)).verdicts.any()


@pytest.mark.parametrize("size", [(10, 10), (7, 9), (5, 5)])
@pytest.mark.parametrize("limit", [3, 7, 10, NO_LIMIT])
def test_every_search_of_tilt_finds_the_same_moves(size, limit):
    boards = tilt.concatenate(tilt.generate(4000, size=size, walls=walls) for walls in (0.05, 0.2, 0.35))
    routed, *forced = (
        list(KINDS["tilt"].solving.paths(boards, limit, 1, one))
        for one in (None, "tree", "runs", "wide-runs", "waves")
    )
    assert forced == [routed] * 4
