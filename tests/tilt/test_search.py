import dataclasses
import random

import numpy as np
import pytest
from support import BOARD, every_board, orientations

import fastbfs
from fastbfs import tilt
from fastbfs.jit.arrays import Spares
from fastbfs.tilt import reference
from fastbfs.tilt.search import dispatch
from fastbfs.tilt.search.waves.states import waves_for

pytestmark = pytest.mark.kernels

SIZES = [
    (3, 5),
    (5, 3),
    (3, 10),
    (10, 3),
    (4, 4),
    (7, 9),
    (10, 10),
    (10, 11),
    (11, 10),
    (15, 4),
    (3, 64),
    (64, 3),
]


def board(*inside):
    edge = "#" * (len(inside[0]) + 2)
    return tilt.Board([edge, *(f"#{row}#" for row in inside), edge])


@pytest.mark.parametrize(
    ("inside", "answer"),
    [
        (["R.O.B"], 1),
        (["O.RB"], -1),  # blue follows red in
        (["O.BR"], -1),
        (["R#O", ".#B"], -1),
        (["R.B.", "O..."], 1),
        (["RB.", "#O#"], 2),  # red stops against blue, over the hole
        (["R..#.", ".#B..", "...#O"], 7),
    ],
)
def test_boards_worked_out_on_paper(inside, answer):
    for rows in orientations(inside):
        padded = [row + "#" * 9 for row in rows]  # too wide for the kernel of small boards
        for one in (board(*rows), board(*padded)):
            assert reference.solve(one) == tilt.solve(one) == tilt.solve([one])[0] == answer
            assert fastbfs.verify(one).ok


def test_every_board_of_5x5():
    boards = every_board(5, 5)
    answers = tilt.solve(boards, limit=None)
    assert (len(boards), (answers == -1).sum()) == (32_256, 12_576)
    assert fastbfs.verify(boards, limit=None).ok


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("limit", [0, 1, 4, 10, None])
def test_random_boards_agree_with_the_reference(size, limit):
    boards = tilt.concatenate(tilt.generate(25, size=size, walls=walls, seed=1) for walls in (0, 0.15, 0.4))
    assert fastbfs.verify(boards, limit=limit).ok


def test_the_largest_boards():
    assert fastbfs.verify(tilt.generate(6, size=(64, 64), walls=0.05), limit=7).ok


@pytest.mark.parametrize("size", [(10, 10), (12, 12)])
def test_ten_tilts_are_allowed_and_eleven_are_not(size):
    boards = tilt.generate(20, size=size, answer=(10, 11))
    assert [reference.solve(one, limit=None) for one in boards] == [10, 11] * 10
    assert tilt.solve(boards, limit=10).tolist() == [10, -1] * 10
    assert [path and len(path) for path in tilt.paths(boards, limit=10)] == [10, None] * 10
    assert tilt.solve(boards, limit=10**30).tolist() == [10, 11] * 10


@pytest.mark.parametrize("corner", "#ORB")
def test_the_top_bit(corner):
    cells = tilt.generate(8000, seed=2).to_array()
    boards = tilt.from_array(cells[cells[:, 8, 8] == ord(corner)][:80])
    assert len(boards) == 80
    assert fastbfs.verify(boards, limit=None).ok


@pytest.mark.parametrize("count", [0, 1, 31, 32, 33])
def test_batches_round_the_size_of_a_wave(count):
    boards = tilt.generate(count)
    answers = tilt.solve(boards)
    assert (answers.dtype, answers.tolist()) == (np.int32, [reference.solve(one) for one in boards])
    assert len(tilt.paths(boards)) == count


def test_mixed_sizes_keep_their_order():
    boards = tilt.concatenate(tilt.generate(30, size=size) for size in SIZES)
    assert fastbfs.verify(boards[np.random.default_rng(0).permutation(len(boards))]).ok


def test_any_number_of_threads_gives_the_same():
    boards = tilt.concatenate([tilt.generate(70_000), tilt.generate(400, size=(20, 20))])
    answers, paths = tilt.solve(boards, threads=1), tilt.paths(boards, threads=1)
    for threads in (2, 3, 16):
        assert np.array_equal(tilt.solve(boards, threads=threads), answers)
        assert tilt.paths(boards, threads=threads) == paths


def test_a_step_is_the_references_tilt():
    boards = tilt.concatenate(tilt.generate(60, size=size) for size in SIZES)
    moves = "".join(random.Random(0).choices("UDLR", k=len(boards)))
    after, outcomes = tilt.step(boards, moves)
    assert set(outcomes.tolist()) == {-1, 0, 1}
    for before, move, now, outcome in zip(boards, moves, after, outcomes, strict=True):
        red, blue = reference.replay(before, move)[-1]
        assert outcome == (-1 if blue is None else 1 if red is None else 0)
        assert now == before if outcome else reference.replay(now, "") == [(red, blue)]


def test_the_ways_to_spell_moves():
    boards = tilt.generate(3)
    expected, _ = tilt.step(boards, "DDD")
    for moves in ("D", b"DDD", ["D"] * 3, np.array(list(b"DDD")), np.array([b"D"] * 3)):
        assert tilt.step(boards, moves)[0] == expected
    assert tilt.step(board("R.O.B"), "R") == (board("R.O.B"), 1)


@pytest.mark.parametrize("size", [(3, 5), (3, 10), (10, 3), (6, 8), (10, 10), (11, 6), (3, 64), (12, 12)])
@pytest.mark.parametrize("walls", [0, 0.25])
def test_distances_agree_with_the_forward_search(size, walls):
    for one in tilt.generate(4, size=size, walls=walls):
        empty = tilt.Boards([one]).to_array()[0]
        empty[np.isin(empty, list(b"RB"))] = ord(".")
        floor = np.argwhere(empty == ord("."))
        starts = np.array([(*red, *blue) for red in floor for blue in floor if (red != blue).any()]).T
        cells = np.repeat(empty[None], starts.shape[1], axis=0)
        cells[range(len(cells)), starts[0], starts[1]] = ord("R")
        cells[range(len(cells)), starts[2], starts[3]] = ord("B")
        expected = np.full(size * 2, -1, np.int32)
        expected[tuple(starts)] = tilt.solve(tilt.from_array(cells), limit=None)
        assert np.array_equal(tilt.distances(one), expected)


@pytest.mark.parametrize("size", [(3, 5), (4, 4), (5, 5), (4, 7), (6, 5), (3, 10), (10, 3)])
def test_the_census_counts_every_board(size):
    answers, counts = np.unique(tilt.solve(every_board(*size), limit=None), return_counts=True)
    census = tilt.census(size)
    assert list(census.counts.items()) == list(zip(answers.tolist(), counts.tolist(), strict=True))
    assert reference.solve(census.hardest, limit=None) == answers[-1]


def test_replaying_refuses_what_does_not_win_on_the_last_move():
    (one,) = tilt.parse(BOARD)
    moves = reference.path(one)
    assert reference.is_solution(one, moves)
    assert not any(
        reference.is_solution(one, wrong) for wrong in ("", moves[:-1], moves + "U", moves.lower())
    )
    assert not reference.is_solution(board("O.RB"), "L")


@pytest.mark.parametrize(
    "size", [(11, 3), (18, 19), (19, 34), (32, 33), (35, 6), (6, 35), (40, 64), (64, 35)]
)
def test_sizes_on_both_sides_of_every_power_of_two(size):
    boards = tilt.concatenate(tilt.generate(20, size=size, walls=walls) for walls in (0.05, 0.35))
    assert fastbfs.verify(boards, limit=5).ok
    assert [tilt.paths(one, limit=5) for one in boards[:8]] == list(tilt.paths(boards[:8], limit=5))


@pytest.mark.parametrize("capacity", range(160, 900, 24))
def test_a_wave_that_outgrows_its_queue_writes_nothing_past_it(capacity, monkeypatch):
    boards = tilt.generate(40, size=(18, 18), walls=0.1)
    expected, roomy = tilt.paths(boards, limit=None), waves_for(2**16)
    guarded = {
        name: getattr(roomy, name) for name in ("queue", "links", "found", "picked", "picks", "wins", "marks")
    }
    for array in guarded.values():
        array.fill(99)
    space = dataclasses.replace(roomy, **{name: array[:capacity] for name, array in guarded.items()})
    monkeypatch.setattr(dispatch, "WAVE_SPACES", Spares(lambda: space))
    assert tilt.paths(boards, limit=None) == expected
    assert [name for name, array in guarded.items() if (array[capacity:] != 99).any()] == []


def test_more_moves_than_one_call_has_room_for():
    (one,) = tilt.generate(1, answer=30)
    paths = tilt.paths(tilt.Boards([one])[[0] * 150_000], limit=None, threads=1)
    assert set(paths) == {tilt.paths(one, limit=None)}


def test_the_kernel_for_large_boards_solves_every_board_of_5x5():
    boards = every_board(5, 5)
    for padding in (((0, 6), (0, 0)), ((0, 0), (31, 0))):
        padded = tilt.from_array(np.pad(boards.to_array(), ((0, 0), *padding), constant_values=ord("#")))
        assert np.array_equal(tilt.solve(padded, limit=None), tilt.solve(boards, limit=None))
