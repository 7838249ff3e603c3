"""Drawing one grid of each shape. Users' seeds depend on every draw that `scatter` and `draw_ends` make.

Shapes are drawn on a *canvas*, (origin, down, across, rows, cols): the grid seen flipped or turned, so
that one drawing serves all orientations. Each returns the start and home as indices in the pool.
"""

import numpy as np

from fastbfs.jit.arrays import Bytes
from fastbfs.jit.bits import choose, count_bits, has_bit, is_raised, nth_bit, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.vectors import Vector, load, load_widest, select, store, to_bits
from fastbfs.model.generating.rng import CERTAIN, EIGHT_DRAWS_APART, below, draw, small_draws, state_at
from fastbfs.model.moves import COL_STEPS, ROW_STEPS
from fastbfs.walk.packed import WALL, WORST_HAZARD, cell_at

Canvas = tuple[int, int, int, int, int]

# Counters for the choices about a whole grid. A cell's counter is its index, which is 0 or more.
FIRST, SECOND, THIRD, FOURTH, TURN, ROUTE = range(-1, -7, -1)
EIGHT_WALLS = WALL * 0x0101010101010101
LOOP_SIDE = 4  # the square that holds a loop


@inline
def canvas_of(offset: int, rows: int, cols: int, stream: int, turned: bool) -> Canvas:
    """The grid, flipped at random along each axis. If `turned`, rows and columns are swapped too."""
    pitch, flips = cols + 1, draw(stream, TURN)
    origin = offset + cell_at((flips & 1) * (rows - 1), has_bit(flips, 1) * (cols - 1), pitch)
    down, across = -pitch if flips & 1 else pitch, -1 if flips & 2 else 1
    return (origin, across, down, cols, rows) if turned else (origin, down, across, rows, cols)


@inline
def spot(canvas: Canvas, row: int, col: int) -> int:
    return canvas[0] + row * canvas[1] + col * canvas[2]


@inline
def scatter(pool: Bytes, offset: int, rows: int, cols: int, stream: int, chance: int) -> None:
    """Draw the frame. Each cell in it is a wall with that chance in 256, or else a hazard of 0 to 9."""
    pitch = cols + 1
    cells = pool[offset : offset + (rows + 2) * pitch]
    if len(cells) < 32:
        for cell in range(pitch, (rows + 1) * pitch):
            cells[unsigned(cell)] = drawn_cell(stream, cell, chance)
    elif len(cells) < 128:
        draw_cells(cells, pitch, stream, chance, load(EIGHT_DRAWS_APART, 0, 4))
    else:
        draw_cells(cells, pitch, stream, chance, load_widest(EIGHT_DRAWS_APART, 0))
    draw_frame(cells, rows, pitch)


@inline
def draw_frame(cells: Bytes, rows: int, pitch: int) -> None:
    bottom = (rows + 1) * pitch
    for col in range(0, pitch if pitch >= 8 else 0, 8):  # a loop of bytes would become two calls
        store(cells, min(col, pitch - 8), EIGHT_WALLS)
        store(cells, min(col, pitch - 8) + bottom, EIGHT_WALLS)
    for col in range(pitch if pitch < 8 else 0):
        cells[unsigned(col)] = cells[unsigned(bottom + col)] = WALL
    for row in range(rows):
        cells[unsigned((row + 2) * pitch - 1)] = WALL


@inline
def drawn_cell(stream: int, cell: int, chance: int) -> int:
    bits = draw(stream, cell)
    return choose(bits & 255 < chance, WALL, below(bits, WORST_HAZARD + 1))


@inline
def draw_cells(cells: Bytes, pitch: int, stream: int, chance: int, lanes: Vector) -> None:
    """As `drawn_cell` makes them, eight for each of the `lanes` at a time."""
    at_once = 8 * count_bits(to_bits(lanes == lanes))
    for cell in range(pitch, len(cells) - pitch - 1, at_once):
        first = min(cell, len(cells) - at_once)  # another thread may own what follows
        store(cells, first, drawn_cells(lanes + state_at(stream, first), chance))


@inline
def drawn_cells(states: Vector, chance: int) -> Vector:
    hazards, lots = small_draws(states, WORST_HAZARD + 1)
    return select(lots >= chance, hazards, WALL) if chance < CERTAIN else hazards & 0 | WALL


@inline
def pave(pool: Bytes, at: int, stream: int, k: int, salt: int) -> None:
    """Make a cell floor, with a hazard so low that any three such are safe. `salt` tells the cells apart."""
    pool[at] = below(draw(draw(stream, ROUTE), salt), k // 3 + 1)


@inline
def draw_ends(offset: int, rows: int, cols: int, stream: int) -> tuple[int, int]:
    start, home = below(draw(stream, FIRST), rows * cols), below(draw(stream, SECOND), rows * cols - 1)
    home += home >= start
    first = offset + cols + 1
    return first + start + quotient(start, cols), first + home + quotient(home, cols)


@inline
def quotient(cell: int, cols: int) -> int:
    """With no sign, the division needs no steps to round down."""
    return np.int64(np.uint32(cell) // np.uint32(cols))  # type: ignore[return-value]


@inline
def draw_maze(pool: Bytes, canvas: Canvas, stream: int, k: int, cancel: Bytes) -> tuple[int, int]:
    """In a grid of walls, dig between the rooms at even rows and columns, depth first.

    While a room is being dug from, it holds the direction back, so no stack is needed.
    """
    rows, cols = canvas[3], canvas[4]
    row = col = count = 0
    pool[canvas[0]] = 0
    while not is_raised(cancel):
        here, choices = spot(canvas, row, col), 0
        for direction in range(4):
            to_row, to_col = row + 2 * ROW_STEPS[direction], col + 2 * COL_STEPS[direction]
            if 0 <= to_row < rows and 0 <= to_col < cols and pool[spot(canvas, to_row, to_col)] == WALL:
                choices |= 1 << direction
        count += 1
        if choices:
            direction = nth_bit(choices, below(draw(draw(stream, FIRST), count), count_bits(choices)))
        else:
            direction = pool[here] & 3
            pave(pool, here, stream, k, count)
            if row == 0 and col == 0:
                break
        row, col = row + 2 * ROW_STEPS[direction], col + 2 * COL_STEPS[direction]
        if choices:
            pave(pool, (here + spot(canvas, row, col)) // 2, stream, k, count)
            pool[spot(canvas, row, col)] = direction ^ 1
    if max(rows, cols) <= 2:  # a single room
        return canvas[0], spot(canvas, rows - 1, 2 - rows)
    return canvas[0], spot(canvas, rows - 1 & -2, cols - 1 & -2)


@inline
def corridor_steps(rows: int, cols: int) -> int:
    """The length of a corridor that winds along the rows."""
    return (rows + 1) // 2 * cols + rows // 2 - 1


@inline
def draw_corridor(pool: Bytes, canvas: Canvas, stream: int, k: int) -> tuple[int, int]:
    """In a grid of walls, dig every second row, and join the rows at alternate ends."""
    rows, cols = canvas[3], canvas[4]
    end = 0
    for row in range(rows):
        end = cols - 1 if row & 2 == 0 else 0
        for col in range(end if row & 1 else 0, end + 1 if row & 1 else cols):
            pave(pool, spot(canvas, row, col), stream, k, row * cols + col)
    return canvas[0], spot(canvas, rows - 1, end)


@inline
def draw_loop(pool: Bytes, canvas: Canvas, stream: int, k: int) -> tuple[int, int]:
    """The only way to home is a, c, b, which add up to more than K; the ring of o's puts cells between them.

    X . S . .
    . X a X X                               S a X o o X
    H b c o X     and, on three rows:       X c o o o X
    . X o o X                               H b X X X X
    . X X X X
    """
    rows, cols = canvas[3], canvas[4]
    c = max(k - 2 * WORST_HAZARD + 1, 0)
    c += below(draw(stream, FIRST), min(k - 1, WORST_HAZARD) - c + 1)
    a = b = min(k - c, WORST_HAZARD)
    if rows < LOOP_SIDE:
        row, col = 1, 1 + below(draw(stream, SECOND), cols - LOOP_SIDE)
        for at in range(col + 5):
            if at < cols:
                pool[spot(canvas, 0, at)] = WALL if at == col + 1 or at == col + 4 else 0
                pool[spot(canvas, 1, at)] = WALL if at < col or at == col + 4 else 0
                pool[spot(canvas, 2, at)] = WALL if at > col else 0
        pool[spot(canvas, 0, col)], pool[spot(canvas, 1, col)], pool[spot(canvas, 2, col)] = a, c, b
        return spot(canvas, 0, below(draw(stream, THIRD), col)), spot(
            canvas, 2, below(draw(stream, FOURTH), col)
        )
    row, col = 2 + below(draw(stream, SECOND), rows - 3), 2 + below(draw(stream, SECOND) << 32, cols - 3)
    for at in range(-min(row, col), min(rows - row, cols - col)):
        pool[spot(canvas, row + at, col + at)] = WALL
    for down in range(-1, min(3, rows - row)):
        for across in range(-1, min(3, cols - col)):
            in_ring = 0 <= down <= 1 and 0 <= across <= 1
            pool[spot(canvas, row + down, col + across)] = 0 if in_ring else WALL
    start_row, home_col = below(draw(stream, THIRD), row - 1), below(draw(stream, FOURTH), col - 1)
    for at in range(start_row, row - 1):
        pave(pool, spot(canvas, at, col), stream, k * (at < row - 3), at)
    for at in range(home_col, col - 1):
        pave(pool, spot(canvas, row, at), stream, k * (at < col - 3), rows + at)
    pool[spot(canvas, row - 1, col)], pool[spot(canvas, row, col)], pool[spot(canvas, row, col - 1)] = a, c, b
    return spot(canvas, start_row, col), spot(canvas, row, home_col)


@inline
def draw_tight(pool: Bytes, canvas: Canvas, stream: int, k: int) -> tuple[int, int]:
    """A safe way, right and then down, that ends in a walled tunnel whose hazards add up to exactly K."""
    rows, cols = canvas[3], canvas[4]
    longest, tunnel = rows + cols - 2, (k + WORST_HAZARD - 1) // WORST_HAZARD
    length = tunnel + 1 + below(draw(stream, FIRST), longest - tunnel)
    least = max(length - (rows - 1), 0)
    width = least + below(draw(stream, SECOND), min(length, cols - 1) - least + 1)
    top, left = below(draw(stream, THIRD), rows - (length - width)), below(draw(stream, FOURTH), cols - width)
    for step in range(length - tunnel, length + 1):
        for side in (canvas[1], -canvas[1], canvas[2], -canvas[2]):
            pool[along(canvas, top, left, width, step) + side] = WALL
    for step in range(length + 1):
        to_go = length - step
        pave(pool, along(canvas, top, left, width, step), stream, k * (to_go > tunnel + 2), step)
        if 1 <= to_go <= tunnel:
            pool[along(canvas, top, left, width, step)] = (k + to_go - 1) // tunnel
    return spot(canvas, top, left), along(canvas, top, left, width, length)


@inline
def along(canvas: Canvas, top: int, left: int, width: int, step: int) -> int:
    """The cell `step` steps along a way that goes `width` cells right and then down."""
    return spot(canvas, top + max(step - width, 0), left + min(step, width))
