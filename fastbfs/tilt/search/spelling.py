"""The moves that the tree and the runs find, which fit in a word with their answer.

Tilts alternate between the axes, so the first axis and a *side* for each tilt say all. A side is 0 for left
or up. Every search finds the same solution: of the shortest, it begins vertically if it can, and then has the
sides that make the least number.

    20          17 ......... 8     7 .... 0
    vertical    sides, the last    answer
                in bit 8
"""

from dataclasses import dataclass

import numpy as np

from fastbfs.jit.arrays import Bytes, Ints, Table, Words, Workspace, scratch
from fastbfs.jit.ascii import copy
from fastbfs.jit.bits import unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import store
from fastbfs.model.moves import LETTERS
from fastbfs.tilt.search.undecided import MOST_BOARDS, Undecided, hand_on
from fastbfs.tilt.search.waves.search import search_small
from fastbfs.tilt.search.waves.states import Waves

FOR_THE_WAVES = -2  # in place of an answer
SIDES, VERTICAL = 8, 20
MOST_LETTERS = 2**22  # of one call
# Eight letters as a word, by `vertical << 8 | sides`.
_codes, _tilts = np.arange(512)[:, None], np.arange(8)
EIGHT_LETTERS = LETTERS[2 * ((_codes >> 8) + _tilts & 1) + (_codes >> 7 - _tilts & 1)].view(np.int64).ravel()


@dataclass(frozen=True)
class Spelling(Workspace):
    letters: Bytes
    letters_used: Words


def spelling_space() -> Spelling:
    return Spelling(scratch(MOST_LETTERS, np.int8), np.zeros(1, np.int64))


@inline
def spelled(answer: int, vertical: int, sides: int) -> int:
    return vertical << VERTICAL | sides << SIDES | answer


@kernel
def write_letters(
    records: Table, limit: int, answers: Ints, left: Undecided, waves: Waves, space: Spelling
) -> int:
    """Leave plain answers, with those of the waves in their places. Returns how many there was room for."""
    done = at = 0
    most_of_a_part = len(waves.letters) + 16 * MOST_BOARDS
    while done < len(records) and at + most_of_a_part <= len(space.letters):
        stop, count = min(done + MOST_BOARDS, len(records)), 0
        for index in range(done, stop):
            if answers[unsigned(index)] == FOR_THE_WAVES:
                hand_on(records, index, left, count)
                count += 1
        solved = search_small(left.records[:count], waves.lines, limit, 1, left.answers, waves)
        if solved < count:
            stop = left.places[solved]
        at = spell(answers[done:stop], left.answers, waves.letters, space.letters, at)
        done = stop
    space.letters_used[0] = at
    return done


@inline
def spell(answers: Ints, of_waves: Ints, letters_of_waves: Bytes, letters: Bytes, at: int) -> int:
    taken = taken_letters = 0
    for index in range(len(answers)):
        code = answers[index]
        if code == FOR_THE_WAVES:
            answers[index], length = of_waves[taken], max(of_waves[taken], 0)
            at = copy(letters_of_waves, taken_letters, taken_letters + length, letters, at)
            taken, taken_letters = taken + 1, taken_letters + length
        else:
            length, table = max(code, 0) & 255, (code >> VERTICAL & 1) << 8
            sides = code >> SIDES << 16 - length
            store(letters, at, EIGHT_LETTERS[unsigned(table | sides >> 8 & 255)])
            store(letters, at + 8, EIGHT_LETTERS[unsigned(table | sides & 255)])
            answers[index], at = min(code, length), at + length
    return at
