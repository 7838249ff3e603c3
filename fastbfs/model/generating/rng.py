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
from fastbfs.jit.vectors import Vector, reinterpret

# The constants of wyrand (Wang Yi), which costs one multiplication a draw.
INCREMENT, SECRET = word(0xA0761D6478BD642F), word(0xE7037ED1A0B428DB)

CERTAIN = 256  # chances are in 256ths
DRAWS_FOR_CHANCE = 8
LOW_HALF = 2**32 - 1
EIGHT_DRAWS_APART = np.array([word(counter * INCREMENT) for counter in range(0, 64, 8)], np.int64)


def key_of(*parts: int | str) -> int:
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@inline
def draw(stream: int, counter: int) -> int:
    """64 random bits. A draw serves as a stream in turn."""
    state = wrapping_add(stream, wrapping_multiply(counter, INCREMENT))
    return folded_multiply(state, state ^ SECRET)


@inline
def state_at(stream: int, counter: int) -> int:
    return wrapping_add(stream, wrapping_multiply(counter, INCREMENT))


@inline
def small_draws(states: Vector, bound: int) -> tuple[Vector, Vector]:
    """Eight draws from each lane's `state_at` on, as bytes: `below(bits, bound)`, and `bits & 255`."""
    numbers = low_bytes = states & 0
    for byte in range(4):  # a draw for each half of a lane, so that one shift puts two in place
        top, bottom = halves_of_draws(states + wrapping_multiply(byte, INCREMENT))
        later_top, later_bottom = halves_of_draws(states + wrapping_multiply(byte + 4, INCREMENT))
        numbers |= ((top & LOW_HALF) * bound >> 32 | (later_top & LOW_HALF) * bound & ~LOW_HALF) << 8 * byte
        low_bytes |= ((bottom & LOW_HALF | later_bottom << 32) & (255 << 32 | 255)) << 8 * byte
    return reinterpret(numbers, 8), reinterpret(low_bytes, 8)


@inline
def draws(streams: Vector, counters: Vector) -> Vector:
    """`draw` in each lane of 64 bits. `streams` may be one number for all lanes."""
    top, bottom = halves_of_draws(streams + counters * INCREMENT)
    return top << 32 | bottom & LOW_HALF


@inline
def halves_of_draws(a: Vector) -> tuple[Vector, Vector]:
    """The top and bottom halves, each in the low 32 bits of a lane. Lanes multiply 32 bits at a time."""
    a_low, a_high, b_low, b_high = a & LOW_HALF, a >> 32, (a ^ SECRET) & LOW_HALF, (a ^ SECRET) >> 32
    lowest = a_low * b_low
    one_middle = a_high * b_low + (lowest >> 32)
    both_middles = a_low * b_high + (one_middle & LOW_HALF)
    high = a_high * b_high + (one_middle >> 32) + (both_middles >> 32)
    return high >> 32 ^ both_middles, high ^ lowest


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
def chance_lanes(streams: Vector, counter: int, chance: int) -> Vector:
    """`chance_bits` in each lane."""
    bits = streams & 0
    for digit in range(DRAWS_FOR_CHANCE):
        fair = draws(streams, streams & 0 | counter + digit)
        bits = bits & fair | (bits | fair) & -has_bit(chance, digit)
    return bits | -(chance == CERTAIN)


@inline
def is_chosen(stream: int, counter: int, wanted: int, left: int) -> bool:
    """Whether to take the next of `left` things, so that any `wanted` of them are equally likely."""
    return below(draw(stream, counter), left) < wanted


@inline
def mix(digest: int, value: int) -> int:
    """One step of a hash. Fingerprints depend on it."""
    return draw(digest ^ draw(INCREMENT, value), 1)
