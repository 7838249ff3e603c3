import dataclasses
import os
import sys

import numpy as np
import pytest
from support import orientations, python

import fastbfs
from fastbfs import walk
from fastbfs.jit.arrays import Spares
from fastbfs.model.puzzle import find
from fastbfs.racing import patterns
from fastbfs.walk import reference
from fastbfs.walk.search import chain, dispatch, routes
from fastbfs.walk.search.plain.search import plain_for

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize(
    ("rows", "k", "answer"),
    [
        (["SH"], 0, 1),
        (["S", "1", "H"], 0, -1),
        (["S456H"], 15, 4),  # exactly K is safe
        (["S456H"], 14, -1),
        (["S999H"], 27, 4),
        (["S999H"], 2**31 - 1, 4),
        (["SXH"], 2**31 - 1, -1),  # no K opens a wall
        (["S909H", "XX0XX"], 9, -1),  # only a step straight back would do
        (["S9X00", "X0000", "H9XXX"], 9, 12),  # round the ring, and through the same cells again
        (["H000", "0XX0", "XXX0", "S000"], 0, 9),  # the corridor runs on past home
        (["27X13H87429", "2608XX48851", "13617SX1284"], 15, 8),  # a longer walk joins a straight stretch
    ],
)
def test_grids_worked_out_on_paper(rows, k, answer):
    for turned in orientations(rows):
        for padding in (0, 70):  # a wide grid gets another search
            grid = walk.Grid([row + "X" * padding for row in turned], k)
            assert reference.solve(grid) == walk.solve(grid) == answer
            assert fastbfs.verify(grid).ok


@pytest.mark.parametrize("k", [0, 3, 9, 12, 14, 16, 20, 27, 28, 1000])
def test_random_grids_agree_with_the_reference(k):
    sizes = [(1, 2), (1, 9), (9, 1), (2, 2), (3, 7), (8, 8), (17, 13)]
    grids = walk.concatenate(walk.generate(25, size=size, k=k, walls=w) for size in sizes for w in (0, 0.25))
    assert fastbfs.verify(grids[np.random.default_rng(k).permutation(len(grids))]).ok


@pytest.mark.parametrize("width", [7, 8, 9, 31, 32, 33, 62, 63, 64, 65, 66, 127, 128, 129, 192, 193])
def test_widths_on_both_sides_of_every_word_edge(width):
    grids = [
        walk.generate(8, size=(rows, width), k=k, walls=w)
        for rows, k, w in ((1, 25, 0), (4, 18, 0.05), (7, 15, 0.1))
    ]
    grids += [
        walk.generate(3, size=(5, width), shape=shape) for shape in ("maze", "corridor", "loop", "tight")
    ]
    assert fastbfs.verify(walk.concatenate(grids)).ok


@pytest.mark.parametrize("home", [0, 62, 63, 64, 65, 127, 128, 129])
@pytest.mark.parametrize("start", [1, 61, 66, 126])
def test_a_corridor_that_passes_homes_column(start, home):
    rows = [list("0" * 130), list("X" * 130), list("0" * 130)]
    rows[0][start], rows[2][home] = "SH"
    for gap in (0, 129):
        grid = [*rows[:1], ["0" if col == gap else "X" for col in range(130)], *rows[2:]]
        assert fastbfs.verify(walk.Grid(map("".join, grid), 0)).ok


@pytest.mark.parametrize(("k", "walls", "shape"), [(12, 0, "random"), (27, 0.4, "random"), (16, 0, "maze")])
def test_large_grids_agree_with_the_plain_queue(k, walls, shape):
    check_against_the_plain_queue(walk.generate(12, size=(250, 330), k=k, walls=walls, shape=shape))


@pytest.mark.parametrize("k", [11, 12, 13])
def test_tiles_goes_on_from_the_start_alone_in_a_large_grid(k):
    side = 32 * 26
    assert side**2 > 2 * 512 * routes.BLOCKS_FOR_BOTH_ENDS
    grids = walk.concatenate(
        patterns.drawn(pattern, 3, (side, side), k + 2)
        for pattern in (patterns.halves, patterns.corner_to_corner)
    )
    grids = walk.concatenate([grids, walk.generate(6, size=(side, side), k=k, walls=0)])
    paths = dispatch.paths(grids, 0, 1, "tiles")
    assert np.array_equal(paths.answers, dispatch.answers(grids, 0, 1, "plain"))
    assert paths.answers.max() > side
    assert all(reference.is_solution(grid, path) for grid, path in zip(grids, paths, strict=True) if path)


@pytest.mark.parametrize("size", [(999, 1000), (1000, 999)])
def test_half_a_million_steps(size):
    (grid,) = walk.generate(1, size=size, shape="corridor")
    path = walk.paths(grid)
    assert walk.solve(grid) == len(path) == 500_498
    assert reference.is_solution(grid, path)


def test_distances_agree_with_the_references_steps():
    for grid in walk.concatenate(walk.generate(10, size=(6, 9), k=k) for k in (0, 11, 14, 30)):
        expected = np.full(grid.size, -1, np.int32)
        level, steps = {(None, reference.replay(grid, "")[0])}, 0
        seen = set(level)
        while level:
            for _, cell in level:
                expected[cell] = steps if expected[cell] < 0 else expected[cell]
            level = {reference.step(grid, state, move) for state in level for move in "UDLR"} - seen - {None}
            seen |= level
            steps += 1
        assert np.array_equal(walk.distances(grid), expected)


def test_any_number_of_threads_gives_the_same():
    grids = walk.generate(9000, size=(12, 12))
    answers, paths = walk.solve(grids, threads=1), walk.paths(grids, threads=1)
    for threads in (2, 5):
        assert np.array_equal(walk.solve(grids, threads=threads), answers)
        assert walk.paths(grids, threads=threads) == paths


def test_an_empty_batch():
    assert (walk.solve(walk.parse("")).tolist(), list(walk.paths(walk.generate(0)))) == ([], [])


@pytest.mark.skipif(
    sys.platform != "linux" or "TEST_PYTHON" in os.environ, reason="it reads Linux's own count"
)
def test_a_search_of_every_state_takes_under_16_bytes_a_cell():
    program = """
import re
from fastbfs import walk
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
walk.paths(walk.generate(1, shape="maze"))
before = peak()
grids = walk.generate(1, size=(3163, 3163), shape="corridor")
assert len(walk.paths(grids)[0]) > 5_000_000
print((peak() - before) / 3163**2)
"""
    python(program)  # compiling raises the peak, so it is done first
    assert 1 < float(python(program)) <= 16


def check_against_the_plain_queue(grids):
    for grid, answer, path in zip(grids, walk.solve(grids), walk.paths(grids), strict=True):
        assert answer == walk.distances(grid)[find(grid, "H")] == walk.solve(grid)
        assert path == walk.paths(grid)
        assert path is None if answer < 0 else len(path) == answer and reference.is_solution(grid, path)


@pytest.mark.parametrize("name", ["walled_in", "baffles", "halves", "columns", "combs", "spiral", "stairs"])
@pytest.mark.parametrize("size", [(26, 31), (45, 130)])
def test_every_pattern_in_every_orientation(name, size):
    for k in (15, 27):
        (grid,) = patterns.drawn(getattr(patterns, name), 1, size, k)
        check_against_the_plain_queue(walk.Grids(walk.Grid(rows, k) for rows in orientations(grid.rows)))


@pytest.mark.parametrize("size", [(63, 2), (64, 3), (65, 5), (129, 23), (200, 6), (11, 11), (70, 70)])
def test_tall_and_middling_grids(size):
    options = [{"k": 27, "walls": 0.02}, {"k": 19, "walls": 0.03}, {"k": 11}, {"shape": "maze"}]
    check_against_the_plain_queue(walk.concatenate(walk.generate(15, size=size, **one) for one in options))


def test_a_level_that_outgrows_the_plain_searchs_queue(monkeypatch):
    grids = patterns.drawn(patterns.combs, 2, (100, 100), 27)
    check_against_the_plain_queue(grids)  # so that every search is ready
    with chain.SPACES.borrow() as space:
        cramped, capacities = dataclasses.replace(space, plain=plain_for(2**15, 3080)), []
    monkeypatch.setattr(chain, "SPACES", Spares(lambda: cramped))
    monkeypatch.setattr(chain, "plain_for", lambda *args: capacities.append(args[1]) or plain_for(*args))
    check_against_the_plain_queue(grids)
    assert set(capacities) == {4 * 3080}


@pytest.mark.parametrize("size", [(4, 11), (8, 8), (20, 20), (3, 70)])
def test_rare_events_in_many_grids(size):
    """Too many for the reference, so a kernel replays each walk, and each grid is also solved backward."""
    grids = walk.generate(30_000, size=size, k=17, walls=0.15)
    scores, cells = walk.score(grids, walk.paths(grids)), grids.to_array()
    assert not scores.verdicts.any()
    starts, homes = cells == ord("S"), cells == ord("H")
    cells[starts], cells[homes] = b"HS"
    assert np.array_equal(walk.solve(walk.from_array(cells, k=17)), scores.answers)
