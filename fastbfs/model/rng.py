"""Counter-based random numbers: any draw of any puzzle, with no state to carry.

    key = a hash of the seed and the options
    stream = draw(key, the puzzle's index)
    bits = draw(stream, a counter)

Users' seeds depend on every constant here.
"""

import hashlib

import numpy as np

from fastbfs.jit.bits import folded_multiply, has_bit, shift_down, word, wrapping_add, wrapping_multiply
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, load

# The constants of wyrand (Wang Yi), which costs one multiplication a draw.
INCREMENT, SECRET = word(0xA0761D6478BD642F), word(0xE7037ED1A0B428DB)

CERTAIN = 256  # chances are in 256ths
DRAWS_FOR_CHANCE = 8
DRAWS_AT_ONCE, LOW_HALF = 16, 2**32 - 1
INCREMENTS = np.array([word(lane * INCREMENT) for lane in range(DRAWS_AT_ONCE)], np.int64)


def key_of(*parts: int | str) -> int:
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@inline
def draw(stream: int, counter: int) -> int:
    """64 random bits. A draw serves as a stream in turn."""
    state = wrapping_add(stream, wrapping_multiply(counter, INCREMENT))
    return folded_multiply(state, state ^ SECRET)


@inline
def draws(stream: int, counter: int) -> Vector:
    """DRAWS_AT_ONCE draws, from that counter on. By long multiplication: lanes multiply only 32 bits."""
    a = load(INCREMENTS, 0, DRAWS_AT_ONCE) + wrapping_add(stream, wrapping_multiply(counter, INCREMENT))
    a_low, a_high, b_low, b_high = a & LOW_HALF, a >> 32, (a ^ SECRET) & LOW_HALF, (a ^ SECRET) >> 32
    lowest = a_low * b_low
    one_middle = a_high * b_low + (lowest >> 32)
    both_middles = a_low * b_high + (one_middle & LOW_HALF)
    high = a_high * b_high + (one_middle >> 32) + (both_middles >> 32)
    return high ^ (both_middles << 32 | lowest & LOW_HALF)


@inline
def below(bits: int, bound: int) -> int:
    """A number under `bound`, which is under 2**31, from the top half of a draw."""
    return shift_down(bits, 32) * bound >> 32


@inline
def chance_bits(stream: int, counter: int, chance: int) -> int:
    """A word with each bit set at that chance, from DRAWS_FOR_CHANCE draws.

    An OR with a fair bit takes a chance p to (1 + p) / 2 and an AND to p / 2: each shifts in a binary digit.
    """
    bits = 0
    for digit in range(DRAWS_FOR_CHANCE):
        fair = draw(stream, counter + digit)
        bits = bits | fair if has_bit(chance, digit) else bits & fair
    return -1 if chance == CERTAIN else bits


@inline
def is_chosen(stream: int, counter: int, wanted: int, left: int) -> bool:
    """Whether to take the next of `left` things, so that any `wanted` of them are equally likely."""
    return below(draw(stream, counter), left) < wanted


@inline
def mix(digest: int, value: int) -> int:
    """One step of a hash. Fingerprints depend on it."""
    return draw(digest ^ draw(INCREMENT, value), 1)
