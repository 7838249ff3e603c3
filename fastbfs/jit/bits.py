"""A word as 64 bits, for kernels.

A word is an int64, for which numba's `>>` copies the sign and overflow is undefined. These operations
treat bit 63 like any other. Those with no body are single instructions, given in jit/lowering.py.
"""

from fastbfs.jit.kernel import Bytes, inline


def word(pattern: int) -> int:
    """The int64 with the low 64 bits of `pattern`; for constants and arguments, outside kernels."""
    return (pattern + 2**63) % 2**64 - 2**63


def shift_down(bits: int, places: int) -> int:
    """`bits >> places` with zeros coming in, for `places` up to 63."""


def wrapping_add(a: int, b: int) -> int:
    """`a + b` modulo 2**64."""


def wrapping_multiply(a: int, b: int) -> int:
    """`a * b` modulo 2**64."""


def folded_multiply(a: int, b: int) -> int:
    """The two halves of the unsigned 128-bit product, XORed together."""


def count_bits(bits: int) -> int:
    """How many bits are set."""


def lowest_bit(bits: int) -> int:
    """The number of the lowest set bit, or 64 where there is none."""


def reverse_bits(bits: int) -> int:
    """Bit 0 swapped with bit 63, and so on inward."""


def reverse_bytes(bits: int) -> int:
    """Byte 0 swapped with byte 7, and so on inward."""


def is_raised(flag: Bytes) -> bool:
    """Whether `flag[0]` is set, read afresh each time: another thread sets it."""


def prefetch(array: Bytes, at: int) -> None:
    """Ask for `array[at]` to be brought into the cache. Harmless where there is no such element."""


@inline
def has_bit(bits: int, number: int) -> int:
    """1 or 0."""
    return bits >> number & 1


@inline
def low_bits(count: int) -> int:
    """A word with its lowest `count` bits set; none below 0, and all from 64 on."""
    return -1 if count >= 64 else ~(-1 << max(count, 0))


@inline
def without_lowest(bits: int) -> int:
    return bits & wrapping_add(bits, -1)


@inline
def nth_bit(bits: int, n: int) -> int:
    """The number of the set bit that has `n` set bits below it."""
    for _ in range(n):
        bits = without_lowest(bits)
    return lowest_bit(bits)
