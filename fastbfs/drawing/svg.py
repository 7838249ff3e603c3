"""A sheet of pictures as SVG, with no library."""

import base64
import struct
import zlib
from html import escape
from itertools import groupby

from fastbfs.drawing.picture import (
    PAPER,
    Cells,
    Disc,
    Point,
    Polygon,
    Shape,
    Sheet,
    Trail,
    drawing_of,
    lay_out,
)
from fastbfs.model.puzzle import Puzzle

ROUNDED = 'stroke-linecap="round" stroke-linejoin="round"'
MOST_DRAWN_CELLS = 10_000  # more become an embedded bitmap


def as_svg(sheet: Sheet) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{sheet.width}" height="{sheet.height}" '
        f'viewBox="0 0 {sheet.width} {sheet.height}" font-family="sans-serif" text-anchor="middle">',
        f'<rect width="{sheet.width}" height="{sheet.height}" fill="{PAPER}"/>',
        *map(_element, sheet.labels),
    ]
    for (x, y), picture in sheet.placed:
        parts += [f'<g transform="translate({x:g} {y:g})">', *map(_element, picture.shapes), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _element(shape: Shape) -> str:
    if isinstance(shape, Cells):
        return _bitmap(shape) if len(shape.rows) * len(shape.rows[0]) > MOST_DRAWN_CELLS else _squares(shape)
    if isinstance(shape, Polygon):
        return f'<polygon points="{_listed(*shape.points)}" fill="{shape.colour}"/>'
    if isinstance(shape, Trail):
        style = f'stroke="{shape.colour}" stroke-width="{shape.width:g}" {ROUNDED}'
        return f'<polyline points="{_listed(*shape.points)}" fill="none" {style}/>'
    x, y = shape.centre
    if isinstance(shape, Disc):
        return f'<circle cx="{x:g}" cy="{y:g}" r="{shape.radius:g}" fill="{shape.colour}"/>'
    place = f'x="{x:g}" y="{y + 0.35 * shape.size:g}"'
    return f'<text {place} font-size="{shape.size:g}" fill="{shape.colour}">{escape(shape.text)}</text>'


def _listed(*points: Point) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _squares(cells: Cells) -> str:
    """One path for each colour, a run of cells at a time."""
    outlines: dict[str, list[str]] = {}
    for y, row in enumerate(cells.rows):
        x = 0
        for colour, run in groupby(row, cells.colours.__getitem__):
            length = len(list(run))
            outlines.setdefault(colour, []).append(f"M{x} {y}h{length}v1h-{length}z")
            x += length
    paths = "".join(f'<path d="{"".join(runs)}" fill="{colour}"/>' for colour, runs in outlines.items())
    return f'<g transform="scale({cells.side})" shape-rendering="crispEdges">{paths}</g>'


def _bitmap(cells: Cells) -> str:
    """A PNG whose palette is indexed by the cells' own ASCII codes.

    Pillow would write it, but is 23 MB to install, and SVG and notebooks must work with no extra.
    """

    def chunk(name: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    height, width = len(cells.rows), len(cells.rows[0])
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0))
    pixels = zlib.compress("".join("\0" + row for row in cells.rows).encode(), 1)
    png += chunk(b"PLTE", cells.palette()) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    size = f'width="{width * cells.side}" height="{height * cells.side}"'
    data = base64.b64encode(png).decode()
    return f'<image {size} image-rendering="pixelated" href="data:image/png;base64,{data}"/>'


def for_a_notebook(puzzle: Puzzle) -> str:
    return as_svg(lay_out(drawing_of(puzzle).pictures(puzzle, ""), ""))
