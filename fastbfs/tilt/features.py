"""Boards as numbers for learning: fingerprints and planes.

A fingerprint is the least hash of a board's eight rotations and mirror images. Users store them, and splits
depend on them, so nothing about them may ever change. Bit 0 of an *image* mirrors left and right, bit 1 top
and bottom, and bit 2 swaps rows with columns before that.
"""

from fastbfs.jit.arrays import Bytes, Table, Words
from fastbfs.jit.bits import has_bit, reverse_bits, reverse_bytes, shift_down, transposed, unsigned
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.jit.vectors import from_bits, resize, store
from fastbfs.model.generating.rng import mix
from fastbfs.tilt.packed import METADATA, WALLS, is_small, pieces_of, place_of, size_of, walls_in_row

PLANES = 4  # walls, the hole, red, blue
LARGEST = 2**63 - 1


@kernel
def write_fingerprints(records: Table, pool: Words, with_starts: int, found: Words, lines: Table) -> int:
    """`lines` has room for the rows of one board, and for its columns."""
    for index in range(len(records)):
        walls, metadata = records[index, WALLS], records[index, METADATA]
        (rows, cols), least = size_of(metadata), LARGEST
        small = is_small(rows, cols)
        if not small:
            write_lines(pool, walls, rows, cols, lines)
        for swapped in range(2):
            height, width = (cols, rows) if swapped else (rows, cols)
            for image in range(4 * swapped, 4 * swapped + 4 * (height <= width)):
                if small:
                    digest = small_image(~walls, height - 2, width - 2, image)
                else:
                    digest = large_image(lines[swapped], height, width, image)
                least = min(least, mix(digest, pieces_in(metadata, height, width, image, with_starts)))
        found[index] = mix(least, with_starts)  # the least of several hashes is small, so it is mixed again
    return 0


@inline
def small_image(floor: int, height: int, width: int, image: int) -> int:
    floor = transposed(floor) if image & 4 else floor
    floor = shift_down(reverse_bytes(floor), 64 - 8 * height) if image & 2 else floor
    return shift_down(reverse_bits(reverse_bytes(floor)), 8 - width) if image & 1 else floor


@inline
def write_lines(pool: Words, first: int, rows: int, cols: int, lines: Table) -> None:
    """The floor of each row, and of each column."""
    for col in range(cols):
        lines[1, col] = 0
    for row in range(rows):
        floor = lines[0, row] = ~pool[first + row]
        for col in range(cols):
            lines[1, col] |= has_bit(floor, col) << row


@inline
def large_image(lines: Words, height: int, width: int, image: int) -> int:
    digest = 0
    for row in range(height):
        line = lines[unsigned(height - 1 - row if image & 2 else row)]
        digest = mix(digest, shift_down(reverse_bits(line), 64 - width) if image & 1 else line)
    return digest


@inline
def pieces_in(metadata: int, height: int, width: int, image: int, with_starts: int) -> int:
    """The size, the hole and perhaps the marbles of an image, in one word."""
    packed = height << 7 | width
    for piece in range(2, -1 if with_starts else 1, -1):
        row, col = place_of(pieces_of(metadata)[piece], is_small(height, width))
        row, col = (col, row) if image & 4 else (row, col)
        packed = (
            packed << 12
            | (height - 1 - row if image & 2 else row) << 6
            | (width - 1 - col if image & 1 else col)
        )
    return packed


@kernel
def write_planes(records: Table, pool: Words, planes: Bytes, count: int) -> int:
    """A row's vector may be too long. What it spills is overwritten, and stays in the board's planes."""
    at = 0
    for index in range(len(records)):
        walls, metadata = records[index, WALLS], records[index, METADATA]
        rows, cols = size_of(metadata)
        for row in range(rows):
            line = walls_in_row(walls, metadata, pool, row)
            for col in range(0, cols, 16):
                store(planes, at + row * cols + col, resize(from_bits(line >> col, 16), 8))
        for cell in range(at + rows * cols, at + count * rows * cols):
            planes[unsigned(cell)] = 0
        red, blue, hole = pieces_of(metadata)
        for plane, cell in ((1, hole), (2, red), (3, blue)):
            row, col = place_of(cell, is_small(rows, cols))
            planes[unsigned(at + (plane * rows + row) * cols + col)] = 1
        at += count * rows * cols
    return at
