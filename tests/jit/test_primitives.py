"""Each primitive in machine code, against a plain statement of what it does."""

import inspect
import operator
import random

import numpy as np
import pytest

from fastbfs.jit import bits, vectors
from fastbfs.jit.arrays import Bytes, Ints, Table, Words
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import load, store

pytestmark = pytest.mark.kernels

RNG = random.Random(0)
EDGES = [0, 1, -1, 2**63 - 1, -(2**63), 2**53 - 1, 2**54 - 1, 2**24 - 1, 2**25 - 1, 2**32 - 1, 2**32]
WORDS = EDGES + [bits.word(RNG.getrandbits(64) >> RNG.randrange(60) << RNG.randrange(30)) for _ in range(501)]


@kernel
def on_words(a: int, b: int, flag: Bytes, out: Words) -> int:
    bits.prefetch(flag, b)
    out[0], out[1], out[2] = bits.shift_down(a, b & 63), bits.wrapping_add(a, b), bits.wrapping_multiply(a, b)
    out[3], out[4], out[5] = bits.folded_multiply(a, b), bits.count_bits(a), bits.lowest_bit(a)
    out[6], out[7], out[8] = bits.bit_length(a), bits.reverse_bits(a), bits.reverse_bytes(a)
    out[9], out[10], out[11] = bits.choose(a < b, a, b), bits.is_raised(flag), out[bits.unsigned(a & 7)]
    out[12], out[13], out[14] = bits.low_bits(b % 70 - 3), bits.without_lowest(a), bits.transposed(a)
    return 0


def test_scalar_primitives_do_what_their_python_bodies_do():
    for a, b in [*zip(WORDS, WORDS[::-1], strict=True), *((a, b) for a in EDGES for b in EDGES)]:
        flag, compiled, plain = np.array([a & 1], np.int8), np.zeros(15, np.int64), [0] * 15
        on_words(a, b, flag, compiled)
        on_words.function(a, b, flag, plain)
        assert compiled.tolist() == list(map(bits.word, plain))


def test_helpers_run_at_the_prompt():
    assert (bits.count_bits(7), bits.lowest_bit(8), bits.nth_bit(0b10110, 2), bits.transposed(2)) == (
        3,
        3,
        4,
        256,
    )


@pytest.mark.parametrize(
    "function",
    [f for name, f in inspect.getmembers(vectors, inspect.isfunction) if not name.startswith("__")],
)
def test_a_vector_primitive_raises_in_python_and_is_tested_here(function):
    with pytest.raises(TypeError, match="only inside a kernel"):
        function(*[0] * len(inspect.signature(function).parameters))
    assert f"{function.__name__}(" in inspect.getsource(on_vectors.function)


@kernel
def on_vectors(text: Bytes, ints: Ints, words: Words, at: int, out: Table) -> int:
    row, a, b, wide = load(text, at, 64), load(ints, at, 8), load(ints, at + 8, 8), load(words, at, 8)
    store(out[0], 0, vectors.load_rows(text, at, 11))
    store(out[1], 0, vectors.gather(ints, a & 127))
    store(out[2], 0, vectors.gather(text, a & 127))
    store(out[3], 0, vectors.gather(words, wide & 127))
    store(out[4], 0, vectors.permute(a, b & 7))
    store(out[5], 0, vectors.select(a < b, a, 5))
    store(out[6], 0, vectors.select(vectors.from_bits(words[at], 64), row, 0))
    store(out[7], 0, vectors.resize(vectors.reinterpret(vectors.reinterpret(a, 16) + 1, 32), 64))
    store(out[8], 0, vectors.resize(wide, 32))
    store(out[9], 0, vectors.highest_bits(a | 1))
    store(out[10], 0, vectors.highest_bits(wide | 1))
    store(out[11], 0, vectors.interleave(a, b))
    store(out[12], 0, vectors.max_before(row, 8))
    store(out[13], 0, vectors.min_after(row, 1))
    out[14, 0], out[14, 1], out[14, 2] = (
        vectors.to_bits(row > 99),
        vectors.union(a),
        vectors.count_all_bits(wide),
    )
    store(out[15], 0, vectors.interleave(a + b, a - b))
    store(out[16], 0, vectors.interleave(a & ~b, a | b))
    store(out[17], 0, vectors.interleave(a << (b & 31), a >> (b & 31)))
    store(out[18], 0, vectors.interleave(a ^ b, 7 - a))
    out[19, 0], out[19, 1], out[19, 2] = (
        vectors.to_bits(a == b),
        vectors.to_bits(a != b),
        vectors.to_bits(a < b),
    )
    out[19, 3], out[19, 4], out[19, 5] = (
        vectors.to_bits(a <= b),
        vectors.to_bits(a > b),
        vectors.to_bits(a >= b),
    )
    store(out[20], 0, vectors.interleave(vectors.slide_up(a, b), vectors.slide_down(a, b)))
    indices = load(text, at, 32)
    store(out[21], 0, vectors.look_up(indices & 15, load(text, at + 64, indices)))
    store(out[22], 0, vectors.look_up(indices & 31, load(text, at + 64, 32), load(text, at + 96, 32)))
    store(out[23], 0, vectors.load_widest(text, at))
    store(out[24], 0, vectors.concatenate(a * b, a))
    store(out[25], 0, words[at])
    store(out[26], 0, vectors.look_up_wide(row, load(text, at + 64, 64)))
    store(out[27], 0, vectors.look_up_wide(row, load(text, at + 64, 64), load(text, at + 128, 64)))
    store(out[28], 0, vectors.compress(row, words[at]))
    store(out[29], 0, vectors.turn_bits(wide))
    store(out[30], 0, vectors.count_lane_bits(row))
    store(out[31], 0, vectors.count_lane_bits(wide))
    store(out[32], 0, vectors.concatenate(vectors.every_other(row, 0), vectors.every_other(row, 1)))
    return vectors.widest() | vectors.has_quick_look_up() | vectors.has_wide_look_up()


def as_word(mask):
    return sum(int(bit) << lane for lane, bit in enumerate(mask))


def interleaved(even, odd):
    return np.stack([even, odd], axis=1).ravel()


@pytest.mark.parametrize("at", [0, 1, 4, 8, 15, 33, 100, 257])
def test_vector_primitives(at):
    words = np.array(WORDS, np.int64)
    text, ints = words.view(np.uint8), words.astype(np.uint32)
    ints[at + 10] = ints[at + 2]
    out = np.zeros((33, 8), np.int64)
    widest = on_vectors(text.view(np.int8), ints.view(np.int32), words, at, out) & ~1
    assert widest in (32, 64)
    halves = np.arange(32) & 16
    row, a, b, wide = (
        text[at : at + 64],
        ints[at : at + 8],
        ints[at + 8 : at + 16],
        words[at : at + 8].view(np.uint64),
    )
    comparisons = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge
    expected = [
        text[at + 11 * np.arange(8)[:, None] + np.arange(8)],
        ints[a & 127],
        text[(a & 127)[:, None] + np.arange(4)],
        words[wide & 127],
        a[b & 7],
        np.where(a < b, a, np.uint32(5)),
        row * np.array([WORDS[at] >> lane & 1 for lane in range(64)], np.uint8),
        (a.view(np.uint16) + 1).view(np.uint32).astype(np.uint64),
        wide.astype(np.uint32),
        np.array([int(lane | 1).bit_length() - 1 for lane in a], np.uint32),
        np.array([int(lane | 1).bit_length() - 1 for lane in wide], np.uint64),
        interleaved(a, b),
        np.array([row[lane % 8 : lane + 1 : 8].max() for lane in range(64)]),
        np.array([row[lane : lane + 8].min() for lane in range(64)]),
        np.array([as_word(row > 99), np.bitwise_or.reduce(a), np.bitwise_count(wide).sum()], np.uint64),
        interleaved(a + b, a - b),
        interleaved(a & ~b, a | b),
        interleaved(a << (b & 31), a >> (b & 31)),
        interleaved(a ^ b, 7 - a),
        np.array([as_word(compare(a, b)) for compare in comparisons]),
        interleaved(np.r_[a[1:], b[:1]], np.r_[b[-1:], a[:-1]]),
        text[at + 64 :][halves + (row[:32] & 15)],
        text[at + 64 :][halves + (row[:32] & 15) + 2 * (row[:32] & 16)],
        row[:widest],
        np.concatenate([a * b, a]),
        words[at],
        text[at + 64 :][row & 63],
        text[at + 64 :][row & 127],
        row[[lane for lane in range(64) if WORDS[at] >> lane & 1]],
        np.packbits(np.unpackbits(wide.view(np.uint8), bitorder="little").reshape(8, 8, 8).swapaxes(1, 2)),
        np.bitwise_count(row),
        np.bitwise_count(wide).astype(np.uint64),
        np.concatenate([row[::2], row[1::2]]),
    ]
    assert [got.tobytes() for got in out] == [want.tobytes().ljust(64, b"\0") for want in expected]
