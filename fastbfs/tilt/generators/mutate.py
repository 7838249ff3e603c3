"""Making a small layout harder, one change at a time. In integers, so that all machines agree."""

from fastbfs.jit.bits import count_bits, has_bit, lowest_bit, nth_bit
from fastbfs.jit.inline import inline
from fastbfs.model.rng import below, chance_bits, draw

POINTS_PER_TILT = 16


@inline
def fresh_layout(inside: int, chance: int, stream: int) -> tuple[int, int]:
    """Walls at that chance in 256ths, and the hole on any cell."""
    hole = nth_bit(inside, below(draw(stream, 0), count_bits(inside)))
    return (chance_bits(stream, 8, chance) | ~inside) & ~(1 << hole), hole


@inline
def vary(walls: int, hole: int, inside: int, stream: int) -> tuple[int, int]:
    """A layout nearby: the hole moved, or one to three cells switched between wall and floor."""
    cells, kind = count_bits(inside), below(draw(stream, 0), 16)
    cell = nth_bit(inside, below(draw(stream, 1), cells))
    if kind == 0:
        return walls & ~(1 << cell), cell
    walls ^= 1 << cell
    if kind >= 6:
        # Moving a wall by a step changes fewer runs than two unrelated switches do.
        near = cell + (-9, -8, -7, -1, 1, 7, 8, 9)[below(draw(stream, 2), 8)] & 63
        walls ^= has_bit(inside, near) << near
    if kind >= 13:
        walls ^= 1 << nth_bit(inside, below(draw(stream, 3), cells))
    return walls & ~(1 << hole), hole


@inline
def tolerance(heat: int, stream: int) -> int:
    """How many points a change may lose and still be kept: each `heat` more is half as likely."""
    bits = draw(stream, 4)
    return heat * lowest_bit(bits) + below(bits, heat)
