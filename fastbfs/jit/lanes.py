"""Picking some of a vector's lanes, by a table: few CPUs have an instruction for it."""

import numpy as np

from fastbfs.jit.arrays import Ints
from fastbfs.jit.bits import count_bits
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, load, permute, resize, store

LANES = 8
# Row m lists the set bits of m first: the order that moves the chosen lanes of a vector to its front.
CHOSEN_FIRST = np.argsort(~np.arange(256)[:, None] >> np.arange(LANES) & 1, kind="stable").astype(np.int8)


@inline
def append(array: Ints, length: int, values: Vector, chosen: int) -> int:
    """Add those of eight lanes whose bits are set in `chosen` to `array[:length]`. Returns the new length."""
    store(array, length, permute(values, resize(load(CHOSEN_FIRST, chosen * LANES, LANES), 32)))
    return length + count_bits(chosen)
