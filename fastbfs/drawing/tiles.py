"""Batches as arrays of pixels: a small square picture, a *tile*, for each cell. It needs only numpy."""

import numpy as np

from fastbfs.core.checks import check_int
from fastbfs.drawing.picture import DIAMOND, Tile
from fastbfs.jit.arrays import Bytes
from fastbfs.jit.ascii import copy
from fastbfs.jit.kernel import kernel
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.jit.vectors import load, store
from fastbfs.model.packed import Packed, Pixels

LARGEST_CELL = 256
BYTES_PER_TASK = 2**24
LANES = 16
# Three pixels across and five down: an octal digit for each row.
DOTS = "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 65655 65656 34216 55755"
GLYPHS = dict(zip("0123456789RBSH", DOTS.split(), strict=True))
SMALLEST_LETTERED = 8


def render(puzzles: Packed, tiles: dict[str, Tile], cell: int, threads: int | None) -> Pixels:
    side = check_int("cell", cell, 1, LARGEST_CELL)
    atlas = np.zeros((128, side, side, 3), np.uint8)
    for character, tile in tiles.items():
        _draw(atlas[ord(character)], character, tile)
    cells = puzzles.cells()
    count, rows, cols = cells.shape
    pixels = np.empty((count, rows * side, cols * side, 3), np.uint8)
    lines = cells.reshape(count * rows, cols)
    bands = pixels.reshape(count * rows, side * cols * side * 3)

    def work(start: int, stop: int, _: Bytes) -> None:
        flat = (array.reshape(-1).view(np.int8) for array in (lines[start:stop], atlas, bands[start:stop]))
        lay_tiles(cols, side, *flat)

    run_ranges(work, even_ranges(len(bands), max(BYTES_PER_TASK // max(bands.shape[1], 1), 1)), threads)
    return pixels


def _draw(pixels: Pixels, character: str, tile: Tile) -> None:
    side = len(pixels)
    pixels[:] = _rgb(tile.ground)
    if tile.shape:
        away = abs(2 * np.arange(side) + 1 - side) ** tile.shape  # from the middle, in half pixels
        reach = side + 1 if tile.shape == DIAMOND else side - side // 8
        pixels[away[:, None] + away <= reach**tile.shape] = _rgb(tile.colour)
    if tile.ink and side >= SMALLEST_LETTERED:
        scale = max(side // (11 if tile.shape else 8), 1)
        dots = np.array([int(row) for row in GLYPHS[character]])[:, None] >> np.arange(3)[::-1] & 1
        top, left = (side - 5 * scale) // 2, (side - 3 * scale) // 2
        inked = dots.repeat(scale, 0).repeat(scale, 1) == 1
        pixels[top : top + 5 * scale, left : left + 3 * scale][inked] = _rgb(tile.ink)


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


@kernel
def lay_tiles(cols: int, side: int, cells: Bytes, atlas: Bytes, pixels: Bytes) -> int:
    at, width = 0, 3 * side
    for first in range(0, len(cells), cols):
        for line in range(side):
            for col in range(cols):
                start = (cells[first + col] * side + line) * width
                if at + width + LANES <= len(pixels):
                    for offset in range(0, width, LANES):
                        store(pixels, at + offset, load(atlas, start + offset, LANES))
                else:
                    copy(atlas, start, start + width, pixels, at)
                at += width
    return at
