"""Splits, fingerprints, exact walls, move costs, scores, planes and pictures."""

import random
from collections import Counter

import numpy as np
import pytest
from support import BOARD, GRID, HOPELESS, every_board, orientations

from fastbfs import InputError, Verdict, tilt, walk

pytestmark = pytest.mark.kernels

SIZES = {
    tilt: [(3, 5), (6, 3), (5, 5), (7, 9), (10, 10), (11, 11), (4, 13), (64, 3), (17, 20)],
    walk: [(1, 2), (3, 1), (2, 2), (3, 3), (5, 8), (9, 9), (4, 17), (30, 5), (20, 20)],
}
UNLIMITED = {tilt: {"limit": None}, walk: {}}


@pytest.fixture(params=[tilt, walk], ids=["tilt", "walk"])
def kind(request):
    return request.param


def varied(kind, count):
    return kind.concatenate(
        kind.generate(count, size=size, walls=walls) for size in SIZES[kind] for walls in (0, 0.25)
    )


def turned(puzzle):
    return [type(puzzle)(rows, *puzzle._extras) for rows in orientations(puzzle.rows)]


def canonical(puzzle, by):
    blank = str.maketrans("RBSH", "..00") if by == "layout" else {}
    least = min(orientations([row.translate(blank) for row in puzzle.rows]))
    return *least, *(puzzle._extras if by == "puzzle" else ())


@pytest.mark.parametrize("by", ["puzzle", "layout"])
def test_fingerprints_are_equal_just_where_puzzles_are_up_to_symmetry(kind, by):
    puzzles = [image for puzzle in varied(kind, 8) for image in turned(puzzle)]
    if kind is tilt:
        puzzles += list(every_board(4, 5)) + list(tilt.generate(500, size=(3, 11), walls=0.02))
    else:
        cells = walk.generate(900, size=(3, 3), walls=0.5).to_array()
        cells[(cells > ord("0")) & (cells <= ord("9"))] = ord("0")  # many of these are symmetric
        puzzles += list(walk.from_array(cells, k=np.arange(900) % 2))
    found = kind.fingerprints(puzzles, by=by)
    pairs = set(zip(found.tolist(), (canonical(puzzle, by) for puzzle in puzzles), strict=True))
    assert found.dtype == np.uint64
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
    assert kind.fingerprints(puzzles[0], by=by) == found[0]


def test_fingerprints_and_new_options_never_change():
    found = []
    for kind in (tilt, walk):
        for size in ((7, 9), (13, 12)):
            batch = kind.generate(1, size=size, seed=1, split="test", exact_walls=True)
            found += [f"{kind.fingerprints(batch, by=by)[0]:016x}" for by in ("puzzle", "layout")]
    assert found == [
        "0677b8926375090f",
        "9b68482d81be990b",
        "f241942af8056dde",
        "eea3b56f218cc993",
        "d4e21b35c5019e6a",
        "c8f5e709bf7720cf",
        "c0ab301d0c70ac54",
        "f3ae250719d45ebb",
    ]


def test_the_24_boards_of_6x6_that_need_15_tilts_are_3_up_to_symmetry():
    boards = tilt.generate(500, size=(6, 6), answer=15)
    assert (len(set(boards)), len(np.unique(tilt.fingerprints(boards)))) == (24, 3)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (tilt, {"size": (6, 6)}),
        (tilt, {"size": (6, 6), "answer": "1,3..4,-1", "exact_walls": True}),
        (tilt, {"size": (3, 12), "answer": 1}),
        (tilt, {"size": (11, 12)}),
        (walk, {"size": (2, 2)}),
        (walk, {"size": (4, 4), "answer": [2, 5]}),
        (walk, {"size": (5, 5), "shape": "maze"}),
    ],
)
def test_the_layout_alone_decides_the_split(kind, options):
    for seed, (split, digits) in enumerate({"train": range(8), "validation": [8], "test": [9]}.items()):
        batch = kind.generate(120, split=split, seed=seed, **options)
        assert set((kind.fingerprints(batch, by="layout") % 10).tolist()) == set(digits)
        assert kind.generate(30, split=split, seed=seed, start=90, threads=1, **options) == batch[90:]
        if "answer" in options:
            assert len(set(Counter(kind.solve(batch, **UNLIMITED[kind]).tolist()).values())) == 1


def test_splits_hold_eight_one_and_one_tenths(kind):
    digits = kind.fingerprints(kind.generate(100_000, size=(9, 9)), by="layout") % 10
    assert np.allclose(np.bincount(digits.astype(int)), 10_000, rtol=0.04)


def test_a_split_with_no_such_layout_is_an_error():
    made = []
    for split in ("train", "validation", "test"):
        try:
            made.append(tilt.generate(10**6, size=(4, 4), walls=0, split=split))
        except InputError as error:
            assert f"split {split!r}" in str(error)
    assert len(made) == 1  # that size has one layout with no walls


@pytest.mark.parametrize(
    ("kind", "size", "answers"),
    [
        (tilt, (10, 10), [None, [1, 10, 30, -1]]),
        (tilt, (11, 6), [None, [3, 19]]),
        (walk, (9, 9), [None, [1, 17, -1]]),
    ],
)
@pytest.mark.parametrize("walls", [0.2, 0.27])
def test_exact_walls(kind, size, answers, walls):
    for answer in answers:
        batch = kind.generate(12 if answer else 4000, size=size, walls=walls, exact_walls=True, answer=answer)
        is_wall = (
            batch.to_array()[:, 1:-1, 1:-1] == ord("#") if kind is tilt else batch.to_array() == ord("X")
        )
        assert set(is_wall.sum(axis=(1, 2)).tolist()) == {round(walls * is_wall[0].size)}
        assert kind.parse(batch.to_text()) == batch
        if answer:
            assert kind.solve(batch, **UNLIMITED[kind]).tolist() == answer * (12 // len(answer))
        else:
            assert np.allclose(is_wall.mean(axis=0), is_wall.mean(), atol=0.035)


def test_lists_of_answers(kind):
    batch = kind.generate(10, size=(10, 10), answer="5, 10,12..14", start=1)
    assert kind.solve(batch, **UNLIMITED[kind]).tolist() == [10, 12, 13, 14, 5] * 2
    assert batch == kind.generate(10, size=(10, 10), answer=np.array([5, 10, 12, 13, 14]), start=1)
    assert kind.generate(5, answer="1,2,3") == kind.generate(5, answer="1..3")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tilt.generate(1, split="dev"), "train, validation, test"),
        (lambda: tilt.generate(1, answer="5,,6"), "list such as"),
        (lambda: tilt.generate(1, answer=[]), "empty"),
        (lambda: tilt.generate(1, walls=1, exact_walls=True), "no room"),
        (lambda: walk.generate(1, shape="maze", exact_walls=True), "shape random"),
        (lambda: walk.generate(1, size=(4, 4), k=27, walls=0, exact_walls=True, answer=-1), "cannot make"),
        (lambda: tilt.fingerprints(tilt.parse(BOARD), by="walls"), "layout"),
        (lambda: tilt.score(tilt.parse(BOARD * 2), "UD"), "2 strings"),
        (lambda: tilt.render(tilt.parse(BOARD), cell=0), "cell"),
        (lambda: tilt.render(tilt.parse(BOARD + HOPELESS)), "one size"),
        (lambda: tilt.parse(BOARD + HOPELESS).to_planes(), "one size"),
        (lambda: tilt.parse(BOARD).to_planes(np.empty((1, 4, 7, 5), np.uint8)), "shape"),
        (lambda: tilt.step(tilt.parse(BOARD), [4]), "not one of"),
        (lambda: tilt.step(tilt.parse(BOARD)[0], "\0"), "not one of"),
    ],
)
def test_a_bad_value_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def distance_after(kind, puzzle, moves):
    """By the reference's own steps: the least further moves, or None. 0 only if the last move wins."""
    rules = kind.reference
    if kind is tilt:
        has_won, after = lambda state: state[0] is None, rules.tilt
    else:
        has_won, after = lambda state: puzzle.rows[state[1][0]][state[1][1]] == "H", rules.step

    def successors(states, letters):
        found = (after(puzzle, state, move) for state in states if not has_won(state) for move in letters)
        return {state for state in found if state and state[1]}

    level = {rules.start_of(puzzle)}
    for move in moves:
        level = successors(level, move)
    seen, steps = set(level), 0
    if not level:
        return "illegal"
    while level and not any(map(has_won, level)):
        level = successors(level, "UDLR") - seen
        seen, steps = seen | level, steps + 1
    return steps if level else None


def test_move_costs_agree_with_the_reference(kind):
    batch = varied(kind, 8)
    left = [[distance_after(kind, puzzle, move) for move in "UDLR"] for puzzle in batch]
    costs = kind.move_costs(batch)
    assert costs.dtype == np.int32
    assert costs.tolist() == [[n + 1 if isinstance(n, int) else -1 for n in row] for row in left]
    assert kind.move_costs(batch[-1]).tolist() == costs[-1].tolist()


def expected_score(kind, puzzle, moves):
    answer, left = distance_after(kind, puzzle, ""), distance_after(kind, puzzle, moves)
    on_track = (
        answer and distance_after(kind, puzzle, moves[:n]) == answer - n for n in range(1, len(moves) + 1)
    )
    mistake = next((at for at, holds in enumerate(on_track) if not holds), -1)
    if left == "illegal":
        verdict = Verdict.ILLEGAL
    elif left == 0:
        verdict = Verdict.OPTIMAL if len(moves) == answer else Verdict.LONGER
    else:
        verdict = Verdict.UNFINISHED if moves or answer else Verdict.OPTIMAL
    return verdict, answer or -1, len(moves), mistake


def test_scores_agree_with_the_reference(kind):
    rng, batch = random.Random(1), varied(kind, 5)
    batch = batch[np.arange(len(batch)).repeat(4)]
    proposals = []
    for path in kind.paths(batch, **UNLIMITED[kind]):
        at, extra = rng.randint(0, len(path or "")), rng.choice(["", "U", "D", "L", "R", "ULDR", "RDLU"])
        proposals.append((path or "")[:at] + extra + (path or "")[at:] * rng.randint(0, 1))
    scores = kind.score(batch, proposals)
    assert [field.dtype for field in scores] == [np.int8, np.int32, np.int32, np.int32]
    assert list(zip(*scores, strict=True)) == [
        expected_score(kind, *pair) for pair in zip(batch, proposals, strict=True)
    ]
    assert set(scores.verdicts.tolist()) == set(Verdict) - {Verdict.UNREADABLE}
    assert not kind.score(batch, kind.paths(batch, **UNLIMITED[kind])).verdicts.any()


def test_the_ways_to_spell_a_proposal():
    proposals = ["d, d\tr r\nR", "DDRR.", "\u017f", None, float("nan"), " ,"]
    grids = walk.parse("3 4 27\nS190\n1X21\n119H\n" * 6)
    assert walk.score(grids, np.array(proposals, object)).verdicts.tolist() == [0, 4, 4, 2, 2, 2]
    assert tilt.score(tilt.parse(HOPELESS)[0], None) == (Verdict.OPTIMAL, -1, 0, -1)
    with pytest.raises(TypeError):
        walk.score(grids, [1] * 6)


def test_directions_by_number():
    boards = tilt.generate(8)
    after, outcomes = tilt.step(boards, np.arange(8, dtype=np.uint8) % 4)
    assert after == tilt.step(boards, "UDLR" * 2)[0]
    assert [tilt.step(board, at % 4) for at, board in enumerate(boards)] == list(
        zip(after, outcomes, strict=True)
    )


def test_planes(kind):
    for size in SIZES[kind]:
        batch = kind.generate(5, size=size, **({"k": 99} if kind is walk else {}))
        cells = batch.to_array()
        expected = [cells == ord(cell) for cell in ("#ORB" if kind is tilt else "XSH")]
        if kind is walk:
            expected[1:1] = [np.where(cells <= ord("9"), cells - ord("0"), 0)]
            expected.append(np.full_like(cells, 27))
        planes = batch.to_planes()
        assert planes.dtype == np.uint8
        assert np.array_equal(planes, np.stack(expected, axis=1))
        guarded = np.full((7, *planes.shape[1:]), 200, np.uint8)
        for out in (guarded[1:6], np.asfortranarray(guarded[1:6])):
            assert batch.to_planes(out=out) is out
            assert np.array_equal(out, planes)
        assert (guarded[[0, 6]] == 200).all()


def test_k_survives_an_array():
    grids = walk.parse(GRID + GRID.replace("12", "99"))
    assert walk.from_array(grids.to_array(), k=grids.k) == grids
    grids.k[0] = 0
    assert grids.k.tolist() == [12, 99]


@pytest.mark.parametrize("cell", [1, 5, 16])
def test_each_kind_of_cell_has_one_look_of_its_own(kind, cell):
    batch = kind.generate(20, size=(5, 7))
    pixels = kind.render(batch, cell=cell)
    assert (pixels.shape, pixels.dtype) == ((20, 5 * cell, 7 * cell, 3), np.uint8)
    tiles = pixels.reshape(20, 5, cell, 7, cell, 3).swapaxes(2, 3).reshape(700, -1)
    pairs = set(zip(batch.to_array().ravel().tolist(), map(bytes, tiles), strict=True))
    assert len(pairs) == len({code for code, _ in pairs}) == len({tile for _, tile in pairs})
    assert np.array_equal(kind.render(batch[3], cell=cell), pixels[3])


def test_empty_batches(kind):
    none = kind.generate(0, split="test")
    results = (
        kind.fingerprints(none),
        kind.move_costs(none),
        kind.render(none),
        none.to_planes(),
        *kind.score(none, []),
    )
    assert {len(result) for result in results} == {0}
