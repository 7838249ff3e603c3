import zlib
from collections import Counter

import numpy as np
import pytest

from fastbfs import InputError, tilt, walk
from fastbfs.model.generating.options import GENERATOR_VERSION

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize(
    ("kind", "options", "checksum"),
    [
        (tilt, {}, "f55179cb"),
        (tilt, {"size": (4, 7), "walls": 0.5, "seed": 2**70, "start": 2**62}, "76a7e7d2"),
        (tilt, {"size": (13, 64), "seed": -1}, "bdf11682"),
        (walk, {}, "dcc88a7e"),
        (walk, {"size": (1, 70), "k": 3, "walls": 0.3, "seed": 5, "start": 10**12}, "b9307181"),
    ],
)
def test_a_seed_gives_the_same_plain_puzzles_in_every_release(kind, options, checksum):
    assert f"{zlib.crc32(kind.generate(50, **options).to_text().encode()):08x}" == checksum


ORDERS = [
    (tilt, {}),
    (tilt, {"size": (12, 20)}),
    (tilt, {"answer": "8..12"}),
    (tilt, {"size": (11, 6), "answer": 4}),
    (walk, {"size": (9, 14)}),
    (walk, {"size": (9, 14), "answer": (3, 9)}),
    *((walk, {"size": (9, 14), "shape": shape}) for shape in ("maze", "corridor", "loop", "tight")),
]


def test_puzzles_made_to_order_change_only_with_the_generator_version():
    text = "".join(kind.generate(10, **options).to_text() for kind, options in ORDERS)
    assert (GENERATOR_VERSION, f"{zlib.crc32(text.encode()):08x}") == (1, "9a396f2b")


@pytest.mark.parametrize(("kind", "options"), ORDERS)
def test_a_puzzle_depends_only_on_its_seed_and_index(kind, options):
    whole = kind.generate(600, seed=3, threads=1, **options)
    assert kind.generate(600, seed=3, threads=4, **options) == whole
    assert kind.generate(7, seed=3, start=593, **options) == whole[593:]
    assert kind.generate(7, seed=4, start=593, **options) != whole[593:]
    assert kind.parse(whole.to_text()) == whole


@pytest.mark.parametrize("size", [(10, 10), (12, 12)])
@pytest.mark.parametrize("walls", [0, 0.2, 0.75, 1])
def test_walls_come_at_their_chance_and_pieces_anywhere(size, walls):
    inside = tilt.generate(40_000, size=size, walls=walls).to_array()[:, 1:-1, 1:-1]
    cells = inside[0].size
    assert (inside == ord("#")).mean(axis=0) * cells / (cells - 3) == pytest.approx(
        round(walls * 256) / 256, abs=0.012
    )
    for piece in b"RBO":
        assert (inside == piece).mean(axis=0) * cells == pytest.approx(1, abs=0.22)


def test_hazards_are_even():
    counts = Counter(walk.generate(50, walls=0.25).to_text())
    assert counts["X"] / 500_000 == pytest.approx(0.25, abs=0.005)
    assert [counts[digit] / 500_000 for digit in "0123456789"] == pytest.approx([0.075] * 10, abs=0.003)


@pytest.mark.parametrize(
    ("size", "answer"),
    [((10, 10), a) for a in (1, 10, 11, 40, -1)]
    + [((5, 5), 7), ((3, 5), -1), ((12, 12), 24), ((20, 11), -1)],
)
def test_boards_have_the_answer_ordered(size, answer):
    boards = tilt.generate(12, size=size, answer=answer)
    assert {tilt.reference.solve(board, limit=None) for board in boards} == {answer}


@pytest.mark.parametrize("answer", [10, -1])
def test_ordered_boards_have_layouts_of_their_own(answer):
    cells = tilt.generate(5000, answer=answer).to_array()
    assert len({(board == ord("#")).tobytes() for board in cells}) >= 4995


def test_two_difficulties_are_unrelated():
    first, second = (tilt.generate(200, answer=answer).to_array() == ord("#") for answer in (2, 3))
    assert not (first == second).all(axis=(1, 2)).any()


@pytest.mark.parametrize("answer", ["8..12", (8, 12), range(8, 13)])
def test_a_range_cycles_by_index(answer):
    assert tilt.solve(tilt.generate(7, answer=answer, start=3), limit=None).tolist() == [
        11,
        12,
        8,
        9,
        10,
        11,
        12,
    ]
    assert walk.solve(walk.generate(7, answer=answer, start=3)).tolist() == [11, 12, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        *((answer, {}) for answer in (1, 2, 15, 60, 110, -1)),
        (-1, {"k": 27, "walls": 0}),
        (-1, {"size": (1, 3), "walls": 0, "k": 27}),
        (25, {"k": 0}),
        (25, {"walls": 1}),
        *((14, {"shape": shape}) for shape in ("maze", "corridor", "loop", "tight")),
    ],
)
def test_grids_have_the_answer_ordered(answer, options):
    grids = walk.generate(15, **{"size": (15, 15), "answer": answer, **options})
    assert {walk.reference.solve(grid) for grid in grids} == {answer}


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        (tilt, {"size": (5, 5), "answer": 30}, "5x5 puzzle with the answer 30"),
        (tilt, {"size": (3, 11), "answer": 5}, "3x11 puzzle with the answer 5"),
        (tilt, {"answer": 10**6}, "that many states"),
        (walk, {"size": (5, 5), "answer": 60}, "the answer 60"),
        (walk, {"size": (1, 2), "answer": -1}, "no solution"),
        (walk, {"shape": "maze", "answer": -1}, "always has one"),
        (walk, {"shape": "loop", "size": (1, 50)}, "cannot exist"),
        (walk, {"shape": "loop", "size": (3, 4)}, "at least"),
        *((walk, {"shape": "loop", "k": k}, "cannot exist") for k in (0, 27)),
        *((walk, {"shape": "tight", "k": k}, "cannot exist") for k in (0, 28)),
        (walk, {"shape": "tight", "size": (2, 2), "k": 10}, "too few cells"),
    ],
)
def test_an_order_that_cannot_be_filled_says_so(kind, options, words):
    with pytest.raises(InputError, match=words):
        kind.generate(3, **options)


SIZES = [(1, 2), (2, 1), (2, 2), (1, 9), (2, 7), (3, 3), (6, 5), (8, 8), (9, 21)]


def floor_of(grid):
    return walk.Grids([grid]).to_array()[0] != ord("X")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("k", [0, 5, 40])
def test_a_maze_is_a_tree_that_can_be_walked(size, k):
    for grid in walk.generate(8, size=size, k=k, shape="maze"):
        floor = floor_of(grid)
        assert (floor[1:] & floor[:-1]).sum() + (floor[:, 1:] & floor[:, :-1]).sum() == floor.sum() - 1
        assert np.array_equal(walk.distances(grid) >= 0, floor)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("k", [0, 5, 40])
def test_a_corridor_is_one_way_through_half_of_the_cells(size, k):
    for grid in walk.generate(4, size=size, k=k, shape="corridor"):
        assert walk.reference.solve(grid) + 1 == floor_of(grid).sum() > size[0] * size[1] / 2


def has_walk_with_no_cell_twice(grid, state, visited):
    if grid.rows[state[1][0]][state[1][1]] == "H":
        return True
    onward = (walk.reference.step(grid, state, move) for move in "UDLR")
    return any(
        has_walk_with_no_cell_twice(grid, after, visited | {after[1]})
        for after in onward
        if after and after[1] not in visited
    )


@pytest.mark.parametrize("size", [(4, 4), (3, 5), (5, 3), (3, 9), (4, 7), (6, 6)])
def test_a_loop_needs_a_cell_twice(size):
    for k in range(1, 27):
        for grid in walk.generate(6, size=size, k=k, shape="loop"):
            (start,) = walk.reference.replay(grid, "")
            assert walk.reference.solve(grid) > 0
            assert not has_walk_with_no_cell_twice(grid, (None, start), {start})


@pytest.mark.parametrize("size", [(1, 5), (5, 1), (2, 4), (3, 3), (9, 14)])
def test_a_tight_grid_changes_one_below_k(size):
    for k in range(1, 28):
        for grid in walk.generate(6, size=size, k=k, shape="tight"):
            assert 0 < walk.reference.solve(grid) != walk.reference.solve(walk.Grid(grid.rows, k - 1))


@pytest.mark.parametrize("shape", ["loop", "tight"])
def test_large_shapes_can_be_solved(shape):
    assert walk.solve(walk.generate(40, size=(150, 200), shape=shape, k=7, walls=0.5)).min() > 0
