"""A word as 64 bits, for kernels.

A word is an int64, for which numba's `>>` copies the sign and overflow is undefined. These operations
treat bit 63 like any other. Those without `@inline` are *primitives*: the body says what one does, and
in a kernel compiling/lowering.py puts an instruction in its place.
"""

from fastbfs.jit.arrays import Bytes, Integers, Ints
from fastbfs.jit.inline import inline


def word(pattern: int) -> int:
    """The int64 with the low 64 bits of `pattern`; for constants and arguments, outside kernels."""
    return (pattern + 2**63) % 2**64 - 2**63


def shift_down(bits: int, places: int) -> int:
    """`bits >> places` with zeros coming in, for `places` up to 63."""
    return word(bits % 2**64 >> places)


def wrapping_add(a: int, b: int) -> int:
    return word(a + b)


def wrapping_multiply(a: int, b: int) -> int:
    return word(a * b)


def folded_multiply(a: int, b: int) -> int:
    """The two halves of the unsigned 128-bit product, XORed together."""
    product = (a % 2**64) * (b % 2**64)
    return word(product ^ (product >> 64))


def count_bits(bits: int) -> int:
    return (bits % 2**64).bit_count()


def lowest_bit(bits: int) -> int:
    """The number of the lowest set bit, or 64 where there is none."""
    return (bits & -bits).bit_length() - 1 if bits else 64


def bit_length(bits: int) -> int:
    """One more than the number of the highest set bit, or 0 where there is none."""
    return (bits % 2**64).bit_length()


def reverse_bits(bits: int) -> int:
    return word(int(f"{bits % 2**64:064b}"[::-1], 2))


def reverse_bytes(bits: int) -> int:
    return word(int.from_bytes((bits % 2**64).to_bytes(8, "big"), "little"))


def choose(condition: bool, yes: int, no: int) -> int:
    """A choice that is made without a branch, for a condition that the CPU could not guess."""
    return yes if condition else no


def unsigned(index: int) -> int:
    """An index that is not negative. Knowing that, numba leaves out its test for counting from the end."""
    return index


def uint32(number: int) -> int:
    """The low 32 bits."""
    return number % 2**32


def is_raised(flag: Bytes) -> bool:
    """Whether `flag[0]` is set, read afresh each time: another thread sets it."""
    return bool(flag[0])


def add_atomically(counters: Ints, at: int, amount: int) -> int:
    """Add to a counter that other threads add to as well. It wraps round. Returns what it was."""
    before = int(counters[at])
    counters[at] = (before + amount + 2**31) % 2**32 - 2**31
    return before


def prefetch(array: Integers, at: int) -> None:
    """Ask for `array.flat[at]` to be brought into the cache. Harmless where there is no such element."""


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


@inline
def transposed(cells: int) -> int:
    """A word seen as 8x8 bits, mirrored in its diagonal: blocks of one bit swap, then of 2x2, then of 4x4.

    It takes a vector of words too.
    """
    for places, upper_right in ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0)):
        differing = (cells ^ cells >> places) & upper_right
        cells ^= differing | differing << places
    return cells
