"""The search: a wave of boards (states.py) at once, a level at a time, with no branch on any board.

Only the two tilts along a state's axis are tried, which is across the tilt that led to it. The same tilt
again moves nothing, and the opposite one ends where it would have from the state before. For that reason
too, one `seen` set serves both axes.

A level is four passes. `mark_seen` takes one state at a time, and the others eight.

    expand           tilt each state both ways, and note the wins
    pick_undecided   list the results on boards that have no answer yet
    mark_seen        find which of them are new
    queue_fresh      make those the next level
"""

from collections.abc import Callable

import numpy as np

from fastbfs.jit.arrays import Ints, Table, Words
from fastbfs.jit.bits import choose, low_bits, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.lanes import append
from fastbfs.jit.vectors import Mask, Vector, interleave, load, select, store, to_bits
from fastbfs.model.moves import LEFT, LETTERS, UP
from fastbfs.tilt.search.waves.rolls import DROPS, look_up_large, look_up_small, set_up_large, set_up_small
from fastbfs.tilt.search.waves.seen import begin_set, end_set, mark_seen
from fastbfs.tilt.search.waves.states import (
    BLUE,
    BOTH,
    LANES,
    SPARE_LETTERS,
    VERTICAL,
    Waves,
    WaveShape,
    board_of,
)

LANE_NUMBERS = np.arange(LANES, dtype=np.int32)

SetUp = Callable[[Table, int, Words, Waves], tuple[int, WaveShape, bool]]
LookUp = Callable[[Waves, Vector, Vector, Vector, WaveShape, bool], tuple[Vector, Vector]]


@kernel
def search_small(records: Table, pool: Words, limit: int, tracing: int, answers: Ints, space: Waves) -> int:
    return search(records, pool, limit, tracing, answers, space, set_up_small, look_up_small)


@kernel
def search_large(records: Table, pool: Words, limit: int, tracing: int, answers: Ints, space: Waves) -> int:
    return search(records, pool, limit, tracing, answers, space, set_up_large, look_up_large)


@inline
def search(
    records: Table,
    pool: Words,
    limit: int,
    tracing: int,
    answers: Ints,
    space: Waves,
    set_up: SetUp,
    look_up: LookUp,
) -> int:
    """Answer the boards and, if `tracing`, write their moves. Returns how many there was room for."""
    first = letters = 0
    while first < len(records) and letters <= SPARE_LETTERS:
        boards, shape, narrow = set_up(records, first, pool, space)
        seen_mark = begin_set(space, boards, shape)
        own_answers = answers[first : first + boards]
        for board in range(boards):
            own_answers[board] = -1
        head, tail, depth, decided, fits = 0, 2 * boards, 1, 0, True
        while head < tail and depth <= limit and fits:
            wins = expand(space, head, tail, shape, narrow, look_up)
            decided |= note_wins(space, wins, shape, depth, own_answers)
            picks = pick_undecided(space, head, tail, shape, decided, tracing) if depth < limit else 0
            # The next level must fit in the queue, and its tilts in `found`.
            fits = max(tail + picks, 2 * picks) + 2 * LANES <= len(space.queue)
            if fits:
                mark_seen(space, picks, shape, seen_mark)
                head, tail = tail, queue_fresh(space, picks, tail, seen_mark, tracing)
            depth += 1
        end_set(space, tail, shape)
        if not fits:
            break
        if tracing:
            letters = write_moves(space, own_answers, letters)
        first += boards
    space.letters_used[0] = letters
    return first


@inline
def expand(space: Waves, head: int, tail: int, shape: WaveShape, narrow: bool, look_up: LookUp) -> int:
    """Fill `found` and `wins` from one level of the queue. Returns the number of wins."""
    lanes, wins = load(LANE_NUMBERS, 0, LANES), 0
    store(space.queue, tail, lanes & 0)
    for at in range(head, tail, LANES):
        state = load(space.queue, at, LANES)
        vertical = state & VERTICAL != 0
        rows, cols = state >> shape[1] & low_bits(shape[0]) * BOTH, state & low_bits(shape[1]) * BOTH
        lines, places = select(vertical, cols, rows), select(vertical, rows, cols)
        back, forth = look_up(
            space, board_of(state, shape) << 1 | (state & VERTICAL) >> 15, lines, places, shape, narrow
        )
        stride = select(vertical, shape[1], lanes & 0)  # as a shift
        after_back, wins_back = tilt(state, back, stride, -1, shape)
        after_forth, wins_forth = tilt(state, forth, stride, 1, shape)
        store(space.found, 2 * (at - head), interleave(after_back, after_forth))
        link = (at + lanes) << 1
        wins = append(space.wins, wins, select(wins_forth, link | 1, link), to_bits(wins_back | wins_forth))
    return wins


@inline
def tilt(state: Vector, rolls: Vector, stride: Vector, sign: int, shape: WaveShape) -> tuple[Vector, Mask]:
    """The state after one tilt, or 0 if that ends the game or moves nothing; and whether it wins."""
    drops, distances = select(state == 0, BOTH, rolls & DROPS * BOTH), rolls >> 1 & 63 * BOTH
    alone = moved(state, distances << stride, sign)
    # Marbles that would end on one cell share a run. The one from further away stops a cell short.
    collide = (alone ^ alone >> BLUE) & low_bits(shape[0] + shape[1]) == 0
    distances -= select(collide, select(distances & 63 > distances >> BLUE, 1, distances & 0 | 1 << BLUE), 0)
    after = moved(state, distances << stride, sign) ^ VERTICAL
    return select((drops == 0) & (distances != 0), after, 0), drops == DROPS


@inline
def moved(state: Vector, cells: Vector, sign: int) -> Vector:
    return state + cells if sign > 0 else state - cells


@inline
def note_wins(space: Waves, wins: int, shape: WaveShape, depth: int, answers: Ints) -> int:
    """Returns a bit for each board that was won. The earliest win is written last, and so stays."""
    won = 0
    for at in range(wins - 1, -1, -1):
        link = space.wins[unsigned(at)]
        board = board_of(space.queue[unsigned(link >> 1)], shape)
        answers[unsigned(board)], space.last_links[unsigned(board)] = depth, link
        won |= 1 << board
    return won


@inline
def pick_undecided(space: Waves, head: int, tail: int, shape: WaveShape, decided: int, tracing: int) -> int:
    picks = 0
    for at in range(0, 2 * (tail - head), LANES):
        state = load(space.found, at, LANES)
        chosen = to_bits((state != 0) & (decided >> board_of(state, shape) & 1 == 0))
        if tracing:
            append(space.picks, picks, 2 * head + at + load(LANE_NUMBERS, 0, LANES), chosen)
        picks = append(space.picked, picks, state, chosen)
    return picks


@inline
def queue_fresh(space: Waves, picks: int, tail: int, seen_mark: int, tracing: int) -> int:
    """Returns the queue's new length."""
    store(space.marks, picks, load(space.marks, 0, LANES) & 0 | seen_mark)
    for at in range(0, picks, LANES):
        chosen = to_bits(load(space.marks, at, LANES) != seen_mark)
        if tracing:
            append(space.links, tail, load(space.picks, at, LANES), chosen)
        tail = append(space.queue, tail, load(space.picked, at, LANES), chosen)
    return tail


@inline
def write_moves(space: Waves, answers: Ints, length: int) -> int:
    """Add to `space.letters[:length]`. Returns the new length.

    As a kernel of its own it would compile sooner, but the call made large boards a sixth slower on AVX-512.
    """
    for board in range(len(answers)):
        link, moves = space.last_links[board], max(answers[board], 0)
        length += moves
        for back in range(moves):
            parent = unsigned(link >> 1)
            direction = choose(space.queue[parent] & VERTICAL != 0, UP, LEFT) + (link & 1)
            space.letters[unsigned(length - 1 - back)] = LETTERS[unsigned(direction)]
            link = space.links[parent]
    return length
