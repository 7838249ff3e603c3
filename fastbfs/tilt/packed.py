"""How a tilt board lies in memory: a record of two words, WALLS and METADATA.

A *small* board, up to 10x10, has its inside in one word. A cell is its bit number, and whatever lies
beyond a smaller board is wall:

     0  1 ..  7
     8  9 .. 15
    56 57 .. 63

A *large* board has a word per row, border included, in the batch's pool. WALLS is then the index of its
first row there, and a cell is `row * 64 + column`.

METADATA, from the top:   hole:16  blue:16  red:16  columns:8  rows:8
"""

from typing import Any

from fastbfs.jit.arrays import Words
from fastbfs.jit.bits import low_bits, shift_down, word, wrapping_multiply
from fastbfs.jit.inline import inline

WALLS, METADATA = 0, 1
SMALL_SIDE = 10
SPARE_ROWS = 64  # words at the end of the pool, which vector loads may run into

FIRST_COLUMN = 0x0101010101010101
LAST_COLUMN = word(FIRST_COLUMN << 7)
FIRST_ROW = 0xFF
LAST_ROW = word(FIRST_ROW << 56)


@inline
def pack_metadata(rows: int, cols: int, red: int, blue: int, hole: int) -> int:
    return hole << 48 | blue << 32 | red << 16 | cols << 8 | rows


@inline
def size_of(metadata: Any) -> tuple[Any, Any]:
    """Rows and columns. Like `is_small`, it takes numpy arrays too."""
    return metadata & 0xFF, metadata >> 8 & 0xFF


@inline
def pieces_of(metadata: int) -> tuple[int, int, int]:
    """The cells of red, blue and the hole."""
    return metadata >> 16 & 0xFFFF, metadata >> 32 & 0xFFFF, metadata >> 48 & 0xFFFF


@inline
def is_small(rows: Any, cols: Any) -> Any:
    return (rows <= SMALL_SIDE) & (cols <= SMALL_SIDE)


@inline
def inside_of(rows: int, cols: int) -> int:
    """The cells that a small board of this size has."""
    return wrapping_multiply(low_bits(cols - 2), FIRST_COLUMN) & low_bits(8 * (rows - 2))


@inline
def cell_at(row: int, col: int, small: bool) -> int:
    return (row - 1) * 8 + col - 1 if small else row * 64 + col


@inline
def place_of(cell: int, small: bool) -> tuple[int, int]:
    """Row and column, with the border counted."""
    return ((cell >> 3) + 1, (cell & 7) + 1) if small else (cell >> 6, cell & 63)


@inline
def walls_in_row(walls: int, metadata: int, pool: Words, row: int) -> int:
    """A row of any board as a large board stores it."""
    rows, cols = size_of(metadata)
    if not is_small(rows, cols):
        return pool[walls + row]
    if row == 0 or row == rows - 1:
        return -1
    return (shift_down(walls, 8 * (row - 1)) | -256) << 1 | 1
