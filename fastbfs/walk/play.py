"""Making given moves on grids. The walker is the record's START, and so may stand on a hazard."""

from fastbfs.jit.arrays import Bytes, Ints, Table
from fastbfs.jit.bits import has_bit, unsigned
from fastbfs.jit.kernel import kernel
from fastbfs.model.packed import Packed
from fastbfs.model.play import FORBIDDEN, PLAYS_ON, WON, Moves, Rules
from fastbfs.walk.features import PLANE_MAXIMA, mark_last_steps
from fastbfs.walk.packed import COLS, HOME, OFFSET, START, hazard_limit, safe_steps, step_of
from fastbfs.walk.search.counting import COUNTER
from fastbfs.walk.search.dispatch import search


@kernel
def play(records: Table, pool: Bytes, allowed: Bytes, moves: Moves) -> int:
    """A forbidden step is not made. `allowed` is all that the rules need to know of the cell just left."""
    for index in range(len(records)):
        record = records[index]
        offset, pitch, k = record[OFFSET], record[COLS] + 1, hazard_limit(record)
        here, made = offset + record[START], 0
        ways = allowed[index] & safe_steps(pool, here, pitch, k)
        while made < moves.counts[index] and here != offset + record[HOME]:
            direction = moves.directions[unsigned(moves.starts[index] + made)]
            if not has_bit(ways, direction):
                break
            left, here, made = here, here + step_of(direction, pitch), made + 1
            room = k - pool[unsigned(left)] - pool[unsigned(here)]
            ways = safe_steps(pool, here, pitch, room) & ~(1 << (direction ^ 1))
        record[START], allowed[index], moves.made[index] = here - offset, ways, made
        is_home = record[START] == record[HOME]
        moves.outcomes[index] = WON if is_home else FORBIDDEN if made < moves.counts[index] else PLAYS_ON
    return 0


def _distances_left(grids: Packed, allowed: Bytes, threads: int | None) -> Ints:
    return search(grids, allowed, False, threads)[0]


RULES = Rules(play, _distances_left, COUNTER, PLANE_MAXIMA, mark_last_steps)
