"""From options to a request, and from a request to its puzzles."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Unpack, cast

import numpy as np

from fastbfs.core.checks import JUDGE_LIMIT, NO_LIMIT
from fastbfs.core.errors import InputError
from fastbfs.jit.arrays import Ints, Words
from fastbfs.model.batch import B, wrap
from fastbfs.model.generating.options import SPLITS, Options
from fastbfs.model.generating.request import COMMON_DEFAULTS, Request, check_request
from fastbfs.model.generating.rng import key_of
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import syntax_of

MOST_DRAWS = 500  # if a tenth of all layouts will do, the chance that all of these fail is 10**-23
SCOUTS = 8  # these puzzles are made first, so that an impossible request fails soon


@dataclass(frozen=True)
class Generator(Generic[B]):
    batch_type: type[B]
    defaults: Options  # of the options that differ between the puzzles
    check_possible: Callable[[Request], None]
    blank: Callable[[Request, int], Packed]  # room for that many puzzles
    fill: Callable[[Request, Words, Packed, int | None], None]  # makes the puzzles with these indices in it
    make_and_solve: Callable[[Request, int], Ints | None]  # the answers within a limit, if one kernel can

    def request(self, count: int, **options: Unpack[Options]) -> Request:
        syntax = syntax_of(self.batch_type)
        defaults = COMMON_DEFAULTS | self.defaults
        if unknown := sorted(options.keys() - defaults.keys()):
            raise InputError(f"{syntax.name} has no option {unknown[0]!r}")
        request = check_request(syntax, count, defaults | options)
        self.check_possible(request)
        return request

    def unusual(self, request: Request) -> Options:
        """Its options that are not at their default, without the seed."""
        defaults = dict(COMMON_DEFAULTS | self.defaults)
        return cast(Options, {name: own for name, own in request.options().items() if own != defaults[name]})

    def generate(self, count: int, threads: int | None = None, **options: Unpack[Options]) -> B:
        return self.make(self.request(count, **options), threads)

    def make(self, request: Request, threads: int | None, indices: Words | None = None) -> B:
        """The puzzles of the request, or only those with these indices."""
        if indices is None:
            indices = np.arange(request.indices.start, request.indices.stop, dtype=np.int64)
        puzzles = self.blank(request, len(indices))
        if request.split is None:
            self.fill(request, indices, puzzles, threads)
        else:
            for places in np.split(np.arange(len(indices)), [max(SCOUTS, len(request.answers))]):
                self._fill_in_split(request, SPLITS[request.split], indices, puzzles, places, threads)
        is_past_the_default = request.answers.largest() > JUDGE_LIMIT
        return wrap(self.batch_type, puzzles.under_limit(NO_LIMIT) if is_past_the_default else puzzles)

    def _fill_in_split(
        self,
        request: Request,
        digits: range,
        indices: Words,
        puzzles: Packed,
        pending: Words,
        threads: int | None,
    ) -> None:
        """Draw the `pending` puzzles again, until their layouts' fingerprints end in `digits`."""
        for attempt in range(MOST_DRAWS):
            if not len(pending):
                return
            drawn = puzzles[pending]
            again = dataclasses.replace(request, key=key_of(request.key, attempt))
            self.fill(again, indices[pending], drawn, threads)
            puzzles.records[pending] = drawn.records
            last_digits = drawn.fingerprints(False, threads) % np.uint64(10)
            pending = pending[(last_digits < digits.start) | (last_digits >= digits.stop)]
        if len(pending):
            answer = int(request.answers.at(indices[pending[:1]])[0])
            raise request.unmet(answer, f"none of {MOST_DRAWS} had a layout in the split {request.split!r}")
