"""Counter-based random numbers: any draw of any puzzle, with no state to carry.

    key = hash of the seed and the options;  stream = mix(key, puzzle's index);  draw = mix(stream, counter)

Users' seeds depend on every constant here.
"""

import hashlib

from fastbfs.core.bits import has_bit, shift_down, word, wrapping_add, wrapping_multiply
from fastbfs.core.kernel import inline

# The increment and the two multipliers of SplitMix64 (Steele, Lea and Flood; Stafford's variant 13).
GOLDEN = word(0x9E3779B97F4A7C15)
FIRST, SECOND = word(0xBF58476D1CE4E5B9), word(0x94D049BB133111EB)

CERTAIN = 256  # chances are in 256ths
DRAWS_FOR_CHANCE = 8


def key_of(*parts: int | str) -> int:
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@inline
def draw(stream: int, counter: int) -> int:
    """64 random bits. A draw serves as a stream in turn."""
    bits = wrapping_add(stream, wrapping_multiply(counter, GOLDEN))
    bits = wrapping_multiply(bits ^ shift_down(bits, 30), FIRST)
    bits = wrapping_multiply(bits ^ shift_down(bits, 27), SECOND)
    return bits ^ shift_down(bits, 31)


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
