"""Filling a batch with the puzzles of a request, each drawn again until its layout is in the wanted split."""

import dataclasses
from collections.abc import Callable

import numpy as np

from fastbfs.jit.arrays import Words
from fastbfs.model.generating.options import SPLITS, Request
from fastbfs.model.generating.rng import key_of
from fastbfs.model.packed import Packed

# Makes the puzzles with these indices, in the places that the records of a batch give in its pool.
Fill = Callable[[Request, Words, Packed, int | None], None]

MOST_DRAWS = 500  # if a tenth of all layouts will do, the chance that all of these fail is 10**-23
SCOUTS = 8  # these puzzles are made first, so that an impossible request fails soon


def fill_all(request: Request, blank: Packed, fill: Fill, threads: int | None) -> None:
    indices = np.arange(request.start, request.start + request.count, dtype=np.int64)
    if request.split is None:
        fill(request, indices, blank, threads)
        return
    digits, scouts = SPLITS[request.split], max(SCOUTS, len(request.answers))
    for pending in np.split(np.arange(request.count), [scouts]):
        for attempt in range(MOST_DRAWS):
            if not len(pending):
                break
            drawn, again = blank[pending], dataclasses.replace(request, key=key_of(request.key, attempt))
            fill(again, indices[pending], drawn, threads)
            blank.records[pending] = drawn.records
            last_digits = drawn.fingerprints(False, threads) % np.uint64(10)
            pending = pending[(last_digits < digits.start) | (last_digits >= digits.stop)]
        if len(pending):
            answer = int(request.answers.at(indices[pending[:1]])[0])
            raise request.unmet(answer, f"none of {MOST_DRAWS} had a layout in the split {request.split!r}")
