import copy
import pickle

import numpy as np
import pytest
from support import BOARD, GRID, HOPELESS, replace_the_waves

import fastbfs
from fastbfs import InputError, tilt, walk
from fastbfs.racing.measure import checksum
from fastbfs.racing.workloads import WORKLOADS
from fastbfs.tilt.search import dispatch

pytestmark = pytest.mark.kernels


@pytest.fixture(params=[tilt, walk])
def kind(request):
    return request.param


@pytest.fixture
def mixed(kind):
    return kind.concatenate(kind.generate(5, size=size) for size in ((5, 5), (12, 14), (10, 10), (20, 3)))


def test_a_batch_is_a_sequence(kind, mixed):
    plain = list(mixed)
    assert [mixed[0], mixed[-1], mixed[np.int64(7)]] == [plain[0], plain[-1], plain[7]]
    assert list(mixed[3:17:2]) == plain[3:17:2]
    assert list(mixed[::-1]) == plain[::-1]
    assert list(mixed[[7, 7, -1]]) == [plain[7], plain[7], plain[-1]]
    assert list(mixed[np.arange(20) % 3 == 0]) == plain[::3]
    assert len(mixed[[]]) == 0
    assert list(kind.concatenate([mixed[15:], plain[6], mixed[::-4]])) == [
        *plain[15:],
        plain[6],
        *plain[::-4],
    ]
    assert mixed.to_text() == "".join(map(str, plain))
    assert np.array_equal(kind.solve(plain), kind.solve(mixed))
    for index in (20, -21, [20], np.ones(3, bool)):
        with pytest.raises(IndexError):
            mixed[index]
    for index in (1.0, "a", (0, 1), [[0]], None, True):
        with pytest.raises(TypeError):
            mixed[index]


def test_puzzles_are_immutable_values(mixed):
    one = mixed[0]
    assert len({one, mixed[0], mixed[1]}) == 2
    assert eval(repr(one), {"Board": tilt.Board, "Grid": walk.Grid}) == one == copy.deepcopy(one)
    with pytest.raises(AttributeError):
        one.rows = ()


def test_pickles_hold_only_what_was_selected(kind, mixed):
    for thing in (mixed, mixed[::-3], mixed[:0], mixed[6], kind.paths(mixed)):
        assert pickle.loads(pickle.dumps(thing)) == thing
    assert len(pickle.dumps(kind.generate(1000, size=(30, 30))[5:6])) < 2000
    error = pickle.loads(pickle.dumps(InputError("cause", 3, "file")))
    assert (error.line, str(error)) == (3, "file: line 3: cause")


def test_a_small_board_takes_16_bytes():
    assert len(pickle.dumps(tilt.parse(BOARD * 10_000))) < 16 * 10_000 + 1000


def test_arrays_of_any_layout_just_work(kind, tmp_path):
    extras = {"k": 16} if kind is walk else {}
    batch = kind.generate(40, size=(6, 11))
    cells = batch.to_array()
    assert (cells.shape, cells.dtype) == ((40, 6, 11), np.uint8)
    np.save(tmp_path / "cells.npy", cells)
    strided = np.repeat(cells, 2, axis=2)[:, :, ::2]
    mapped = np.load(tmp_path / "cells.npy", mmap_mode="r")
    for array in (
        cells,
        strided,
        mapped,
        np.asfortranarray(cells),
        cells.astype(">i8"),
        cells.view("S1"),
        cells.tolist(),
    ):
        assert kind.from_array(array, **extras) == batch
    assert len(kind.from_array(batch[:0].to_array(), **extras)) == 0


def test_each_grid_may_have_its_own_k():
    cells = walk.generate(2, size=(3, 3)).to_array()
    assert [grid.k for grid in walk.from_array(cells, k=[0, 2**31 - 1])] == [0, 2**31 - 1]


def cells_with(value, place=(1, 1, 2)):
    cells = tilt.parse(BOARD * 2).to_array().astype(np.int32)
    cells[place] = value
    return cells


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tilt.from_array(np.zeros((5, 5), np.uint8)), "shape"),
        (lambda: tilt.from_array(np.zeros((1, 5, 5))), "dtype"),
        (lambda: tilt.from_array([[[1], [1, 2]]]), "ragged"),
        (lambda: tilt.from_array(np.zeros((1, 65, 5), np.uint8)), "limit"),
        (lambda: tilt.from_array(np.zeros((1, 0, 5), np.uint8)), "too small"),
        (lambda: tilt.from_array(cells_with(ord("?"))), r"cells\[1, 1\]: column 3"),
        (lambda: tilt.from_array(cells_with(ord("\n"))), r"cells\[1, 1\]: column 3"),
        (lambda: tilt.from_array(cells_with(256 + ord("."))), "not an ASCII code"),
        (lambda: tilt.from_array(cells_with(ord("R"))), "second red"),
        (lambda: tilt.from_array(cells_with(ord("."), (0, 4, 6))), "border"),
        (lambda: walk.from_array(walk.parse(GRID).to_array(), k=-1), "negative"),
        (lambda: walk.from_array(walk.parse(GRID).to_array(), k=2**31), "limit"),
        (lambda: walk.from_array(walk.parse(GRID).to_array(), k=1.5), "whole number"),
        (lambda: tilt.parse(BOARD + HOPELESS).to_array(), "one size"),
        (lambda: tilt.solve(tilt.parse(BOARD), limit=-1), "limit"),
        (lambda: tilt.solve(tilt.parse(""), threads=0), "threads"),
        (lambda: tilt.step(tilt.parse(BOARD), "UD"), "one move each"),
        (lambda: tilt.step(tilt.parse(BOARD), "X"), "not one of"),
        (lambda: tilt.step(tilt.parse(BOARD), [7]), "not one of"),
        (lambda: tilt.generate(-1), "count"),
        (lambda: tilt.generate(2, start=2**63 - 2), "count"),
        (lambda: tilt.generate(1, size=(3, 4)), "too small"),
        (lambda: tilt.generate(1, size=(10, 65)), "limit"),
        (lambda: tilt.generate(1, size=10), "rows, columns"),
        (lambda: tilt.generate(1, walls=float("nan")), "0 to 1"),
        (lambda: tilt.generate(1, answer=0), "answer"),
        (lambda: tilt.generate(1, answer="12..8"), "rising"),
        (lambda: walk.generate(1, size=(1, 1)), "too small"),
        (lambda: walk.generate(1, size=(10_001, 1)), "limit"),
        (lambda: walk.generate(1, shape="spiral"), "shape"),
        (lambda: tilt.Board(["#####", "#RBO", "#####"]), "4 cells"),
        (lambda: walk.Grid(["S0"], 3), "no home"),
        (lambda: tilt.census((11, 3)), "10x10"),
    ],
)
def test_a_bad_value_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: tilt.solve(walk.parse(GRID)),
        lambda: walk.solve(tilt.parse(BOARD)[0]),
        lambda: tilt.solve(BOARD),
        lambda: tilt.solve(np.zeros((1, 2), np.int64)),
        lambda: tilt.Boards(np.zeros((1, 2), np.int64)),
        lambda: tilt.solve(tilt.parse(BOARD), limit=2.5),
        lambda: tilt.concatenate([tilt.parse(BOARD), walk.parse(GRID)]),
        lambda: tilt.distances(tilt.parse(BOARD)),
        lambda: tilt.parse(None),
        lambda: tilt.Board(BOARD),
        lambda: fastbfs.verify(BOARD),
        lambda: tilt.reference.solve(walk.parse(GRID)[0]),
        lambda: tilt.reference.is_solution(tilt.parse(BOARD), "U"),
        lambda: walk.reference.replay(tilt.parse(BOARD)[0], "U"),
    ],
)
def test_a_wrong_type_never_reaches_a_kernel(call):
    with pytest.raises(TypeError):
        call()


def test_verify_checks_a_users_function():
    boards = tilt.parse(tilt.generate(6, answer=(9, 11)).to_text())
    assert fastbfs.verify(boards, tilt.reference.solve).ok
    report = fastbfs.verify(boards, solver=lambda board: tilt.reference.solve(board, limit=9))
    assert not report.ok
    assert (report.indices.tolist(), report.expected.tolist(), report.got.tolist()) == (
        [1, 4],
        [10, 10],
        [-1, -1],
    )
    assert fastbfs.verify(boards[:1], lambda board: None).got.tolist() == [None]


def test_verify_catches_a_wrong_search(monkeypatch):
    right = dispatch.search_small
    replace_the_waves(monkeypatch, lambda records, pool, limit, *rest: right(records, pool, limit - 1, *rest))
    report = fastbfs.verify(tilt.generate(3, answer=(9, 11)), limit=10)
    assert (report.indices.tolist(), report.expected.tolist(), report.got.tolist()) == ([1], [10], [-1])


def test_verify_catches_wrong_moves(monkeypatch):
    def only_up(*args):
        done = right(*args)
        args[-1].letters.fill(ord("U"))
        return done

    right = dispatch.search_small
    replace_the_waves(monkeypatch, only_up)
    assert fastbfs.verify(tilt.parse(BOARD)).indices.tolist() == [0]


CHECKSUMS = {
    "random": "9061d62c",
    "unlimited": "a9c201e3",
    "mixed": "eb1653a0",
    "small": "7e15bbce",
    "deep": "2e3245fc",
    "unsolvable": "59994a33",
    "large": "45755947",
    "distances": "37c5208d",
    "walk-hazard": "6e5f86b0",
    "walk-walls": "802e1568",
    "walk-open": "6e5f86b0",
    "walk-cut-off": "652d544c",
    "walk-corridor": "0bb80547",
    "walk-maze": "1ad7b415",
    "walk-small": "518c509e",
    "medium": "1be0a923",
    "largest": "5a37cfe9",
    "walk-tiny": "9c6d7cd4",
    "walk-10x10": "15102355",
    "walk-tight": "3205f4e3",
    "walk-narrow": "638872ba",
    "walk-thin": "e94437cc",
    "walk-baffles": "03278d8e",
    "walk-combs": "c170ae48",
    "walk-columns": "996a9596",
    "walk-stairs": "6e5f86b0",
}


@pytest.mark.parametrize("name", WORKLOADS)
def test_workloads_keep_their_answers(name):
    assert checksum(WORKLOADS[name].run(WORKLOADS[name].prepare(), None)) == CHECKSUMS[name]


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int64, np.uint64, ">i2"])
def test_planes_come_in_as_they_go_out(dtype):
    for boards in (tilt.generate(50, size=(5, 7)), tilt.generate(9, size=(30, 12)), tilt.generate(0)):
        planes = boards.to_planes()
        assert tilt.from_planes(planes.astype(dtype, order="F")) == tilt.from_planes(planes > 0) == boards
    grids = walk.concatenate(walk.generate(9, size=(4, 6), k=k) for k in (0, 12, 27))
    planes = grids.to_planes().astype(dtype)
    assert walk.from_planes(planes) == walk.from_planes(planes[:, :4], k=grids.k) == grids
    assert walk.from_planes(planes, k=99).k.tolist() == [99] * 27
    assert len(walk.from_planes(grids[:0].to_planes())) == 0


@pytest.mark.parametrize(
    ("kind", "place", "value", "cause"),
    [
        (tilt, (0, 0, 2), 0, r"\[1\], row 0: a gap in the border"),
        (tilt, (0, 1, 1), 1, r"\[1\], row 1, column 1: the planes of the walls and red overlap"),
        (tilt, (1, 1, 2), 0, r"\[1\]: the board has no hole"),
        (tilt, (3, 1, 4), 1, r"\[1\], row 1: a second blue"),
        (tilt, (2, 1, 1), 257, "the plane of red holds 257"),
        (walk, (1, 0, 1), -1, "the plane of the hazards holds -1"),
        (walk, (1, 0, 0), 3, "the planes of the hazards and the start overlap"),
        (walk, (4, 0, 1), 3, r"\[1\]: the plane of K must have one value"),
    ],
)
def test_bad_planes_name_their_puzzle_and_cause(kind, place, value, cause):
    text = "3 6\n######\n#ROB.#\n######\n" if kind is tilt else "1 3 5\nS1H\n"
    planes = kind.parse(text * 3).to_planes().astype(int)
    planes[1, *place] = value
    with pytest.raises(InputError, match=cause):
        kind.from_planes(planes)
    for wrong, words in ((planes[0], "shape"), (planes[:, :3], "shape"), (planes / 1, "dtype")):
        with pytest.raises(InputError, match=words):
            kind.from_planes(wrong)


def test_k_is_never_guessed():
    grids = walk.generate(3, size=(4, 4), k=9)
    with pytest.raises(TypeError, match="'k'"):
        walk.from_array(grids.to_array())
    with pytest.raises(InputError, match="give k"):
        walk.from_planes(grids.to_planes()[:, :4])


@pytest.mark.parametrize("kind", [tilt, walk])
def test_one_puzzle_becomes_an_array(kind):
    batch = kind.generate(2, size=(5, 7))
    cells = batch[1].to_array()
    assert (cells.dtype, cells.flags.writeable) == (np.uint8, True)
    assert np.array_equal(cells, batch.to_array()[1])
