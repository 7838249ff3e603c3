"""A short cut: searching only a *box* round the start and home, so that a tally need not make the rest.

A walk that leaves the box goes out and comes back, so it has a least length. An answer in the box that is no
larger is the answer of the whole grid.
"""

from fastbfs.core.checks import NO_LIMIT
from fastbfs.jit.inline import inline

Span = tuple[int, int]  # along one axis: the box's first line, and the one after its last


@inline
def span_of(start: int, home: int, margin: int, side: int) -> Span:
    return max(min(start, home) - margin, 0), min(max(start, home) + margin + 1, side)


@inline
def least_to_leave(start: int, home: int, span: Span, side: int) -> int:
    """The extra steps of a walk that goes past this span, beyond the straight distance."""
    before = min(start, home) - span[0] + 1 if span[0] > 0 else NO_LIMIT
    after = span[1] - max(start, home) if span[1] < side else NO_LIMIT
    return 2 * min(before, after)


@inline
def surest(
    start: tuple[int, int], home: tuple[int, int], rows: Span, cols: Span, size: tuple[int, int]
) -> int:
    """The largest answer in the box that holds for the whole grid."""
    extra = min(
        least_to_leave(start[0], home[0], rows, size[0]), least_to_leave(start[1], home[1], cols, size[1])
    )
    return abs(start[0] - home[0]) + abs(start[1] - home[1]) + extra
