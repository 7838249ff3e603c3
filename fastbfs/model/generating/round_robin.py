"""Adversarial cases come in families, each an endless iterator, and are dealt one from each in turn."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import TypeVar

T = TypeVar("T")


def round_robin(families: Sequence[Iterator[T]]) -> Iterator[T]:
    """A family that ends is passed over; at least one must be endless."""
    for family in cycle(families):
        case = next(family, None)
        if case is not None:
            yield case
