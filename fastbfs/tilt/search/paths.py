"""The moves that solve each board of a wave, by following its links back from the win."""

from fastbfs.jit.arrays import Ints
from fastbfs.jit.bits import choose, unsigned
from fastbfs.jit.inline import inline
from fastbfs.model.moves import LEFT, LETTERS, UP
from fastbfs.tilt.search.states import VERTICAL, Waves


@inline
def write_moves(space: Waves, answers: Ints, length: int) -> int:
    """Add to `space.letters[:length]`. Returns the new length."""
    for board in range(len(answers)):
        link, moves = space.last_links[board], max(answers[board], 0)
        length += moves
        for back in range(moves):
            parent = unsigned(link >> 1)
            direction = choose(space.queue[parent] & VERTICAL != 0, UP, LEFT) + (link & 1)
            space.letters[unsigned(length - 1 - back)] = LETTERS[unsigned(direction)]
            link = space.links[parent]
    return length
