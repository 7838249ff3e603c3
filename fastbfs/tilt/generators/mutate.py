"""Making a small layout harder, one change at a time. In integers, so that all machines agree."""

from fastbfs.jit.bits import count_bits, has_bit, lowest_bit, nth_bit, without_lowest
from fastbfs.jit.inline import inline
from fastbfs.model.generating.rng import below, chance_bits, draw, is_chosen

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
        near = beside(cell, stream)
        walls ^= has_bit(inside, near) << near
    if kind >= 13:
        walls ^= 1 << nth_bit(inside, below(draw(stream, 3), cells))
    return walls & ~(1 << hole), hole


@inline
def exact_layout(inside: int, wall_count: int, stream: int) -> tuple[int, int]:
    """As `fresh_layout`, with exactly that many walls."""
    hole = nth_bit(inside, below(draw(stream, 0), count_bits(inside)))
    walls, cells = 0, inside & ~(1 << hole)
    while cells:
        left = count_bits(cells)
        walls |= is_chosen(stream, -left, wall_count - count_bits(walls), left) << lowest_bit(cells)
        cells = without_lowest(cells)
    return walls | ~inside, hole


@inline
def vary_exactly(walls: int, hole: int, inside: int, stream: int) -> tuple[int, int]:
    """As `vary`, with as many walls as before: the hole or one wall is moved to the floor."""
    floor, movable, kind = ~walls & ~(1 << hole), walls & inside, below(draw(stream, 0), 16)
    target = nth_bit(floor, below(draw(stream, 1), count_bits(floor)))
    if kind == 0 or not movable:
        return walls, target
    source = nth_bit(movable, below(draw(stream, 3), count_bits(movable)))
    near = beside(source, stream)
    return walls ^ 1 << source ^ 1 << (near if kind >= 6 and has_bit(floor, near) else target), hole


@inline
def beside(cell: int, stream: int) -> int:
    return cell + (-9, -8, -7, -1, 1, 7, 8, 9)[below(draw(stream, 2), 8)] & 63


@inline
def is_kept(tilts_lost: int, heat: int, stream: int) -> bool:
    """Whether to keep a change. For each `heat` points that it loses, that is half as likely."""
    bits = draw(stream, 4)
    return tilts_lost * POINTS_PER_TILT <= heat * lowest_bit(bits) + below(bits, heat)
