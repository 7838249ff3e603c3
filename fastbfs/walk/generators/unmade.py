"""Answering random grids without making them, from the cells of a straight walk (search/straight.py)."""

from fastbfs.jit.arrays import Ints
from fastbfs.jit.bits import low_bits, wrapping_multiply
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import optional_kernel
from fastbfs.jit.lanes import append
from fastbfs.jit.vectors import Vector, load, resize, select, store, to_bits
from fastbfs.model.generating.rng import INCREMENT, LOW_HALF, draws, halves_of_draws
from fastbfs.walk.generators.shapes import FIRST, SECOND
from fastbfs.walk.packed import WALL, WORST_HAZARD
from fastbfs.walk.search.routes import GRIDS_AFTER_A_FAILED_TRIAL, MOST_LEFT_OF_A_TRIAL, TRIAL_GRIDS
from fastbfs.walk.search.straight import LANE_NUMBERS, LANES, UNSETTLED, straight_lengths, way_between

RECIPROCAL_BITS = 40  # enough to divide exactly in any grid of a tally's slot


@optional_kernel
def answer_straight(
    key: int, first: int, rows: int, cols: int, chance: int, k: int, answers: Ints, left: Ints
) -> int:
    """List in `left` the places that get no answer, and return how many. Both arrays have LANES to spare."""
    lanes, total, pitch = load(LANE_NUMBERS, 0, LANES), len(answers) - LANES, cols + 1
    count = tried = before = resumes_at = 0
    for place in range(0, total, LANES):
        lengths = lanes & 0 | UNSETTLED
        if place >= resumes_at:
            streams = draws(key, lanes + place + first)
            start, home = drawn_ends(streams, rows, cols)
            upright = way_between(start[0], home[0], wrapping_multiply(pitch, INCREMENT))
            sideways = way_between(start[1], home[1], INCREMENT)
            states = streams + ((start[0] + 1) * pitch + start[1]) * INCREMENT
            lengths = straight_lengths(drawn_hazards, chance, states, upright, sideways, k)
            before = before if tried else count  # at the start of this trial
            tried += LANES
        store(answers, place, resize(lengths, 32))
        unsettled = to_bits(lengths == UNSETTLED) & low_bits(total - place)
        count = append(left, count, resize(lanes + place, 32), unsettled)
        if tried == TRIAL_GRIDS:
            tried = 0
            if count - before > MOST_LEFT_OF_A_TRIAL:
                resumes_at = place + GRIDS_AFTER_A_FAILED_TRIAL
    return count


@inline
def drawn_ends(streams: Vector, rows: int, cols: int) -> tuple[tuple[Vector, Vector], tuple[Vector, Vector]]:
    """As `shapes.draw_ends`, in each lane, as a row and a column each."""
    start = (draws(streams, streams & 0 | FIRST) >> 32) * (rows * cols & LOW_HALF) >> 32
    home = (draws(streams, streams & 0 | SECOND) >> 32) * (rows * cols - 1 & LOW_HALF) >> 32
    home, reciprocal = select(home >= start, home + 1, home), (1 << RECIPROCAL_BITS) // cols + 1
    start_row, home_row = start * reciprocal >> RECIPROCAL_BITS, home * reciprocal >> RECIPROCAL_BITS
    return (start_row, start - start_row * cols), (home_row, home - home_row * cols)


@inline
def drawn_hazards(chance: int, states: Vector) -> Vector:
    """As `shapes.drawn_cell`, in each lane."""
    top, bottom = halves_of_draws(states)
    return select(bottom & 255 < chance, WALL, (top & LOW_HALF) * (WORST_HAZARD + 1) >> 32)
