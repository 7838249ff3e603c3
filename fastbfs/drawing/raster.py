"""Sheets of pictures as PNG or GIF, by Pillow."""

import functools
import io
from collections.abc import Iterable
from typing import Any

from fastbfs.core.lazy import require
from fastbfs.drawing.picture import PAPER, Cells, Disc, Point, Polygon, Shape, Sheet, Trail

# Pillow's edges are jagged, so a sheet is painted larger and scaled down, as far as these pixels allow.
SMOOTHING, MOST_SMOOTHED_PIXELS = 3, 1_500_000


def as_png(sheet: Sheet) -> bytes:
    level = 6 if sheet.width * sheet.height <= MOST_SMOOTHED_PIXELS else 1
    file = io.BytesIO()
    _paint(sheet).save(file, "PNG", compress_level=level)
    return file.getvalue()


def as_gif(sheets: Iterable[Sheet]) -> bytes:
    quickest = require("PIL.Image", "pictures").Quantize.FASTOCTREE
    frames = [(_paint(sheet).quantize(method=quickest), sheet.placed[0][1].milliseconds) for sheet in sheets]
    images, durations = zip(*frames, strict=True)
    file = io.BytesIO()
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=list(durations), loop=0)
    return file.getvalue()


def _paint(sheet: Sheet) -> Any:
    scale = SMOOTHING if sheet.width * sheet.height <= MOST_SMOOTHED_PIXELS else 1
    image = require("PIL.Image", "pictures").new("RGB", (sheet.width * scale, sheet.height * scale), PAPER)
    for label in sheet.labels:
        _draw(image, label, (0, 0), scale)
    for origin, picture in sheet.placed:
        for shape in picture.shapes:
            _draw(image, shape, origin, scale)
    return image.reduce(scale) if scale > 1 else image


def _draw(image: Any, shape: Shape, origin: Point, scale: int) -> None:
    from PIL import Image, ImageDraw

    def moved(point: Point) -> Point:
        return (origin[0] + point[0]) * scale, (origin[1] + point[1]) * scale

    pen = ImageDraw.Draw(image)
    if isinstance(shape, Cells):
        tile = Image.frombytes("P", (len(shape.rows[0]), len(shape.rows)), "".join(shape.rows).encode())
        tile.putpalette(shape.palette())
        side = shape.side * scale
        left, top = moved((0, 0))
        enlarged = tile.resize((tile.width * side, tile.height * side), Image.Resampling.NEAREST)
        image.paste(enlarged, (int(left), int(top)))
    elif isinstance(shape, Polygon):
        pen.polygon([moved(point) for point in shape.points], shape.colour)
    elif isinstance(shape, Trail):
        width = max(round(shape.width * scale), 1)
        pen.line(list(map(moved, shape.points)), shape.colour, width, "curve" if width > 4 else None)
    elif isinstance(shape, Disc):
        x, y = moved(shape.centre)
        radius = shape.radius * scale
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), shape.colour)
    else:
        pen.text(moved(shape.centre), shape.text, shape.colour, _font(shape.size * scale), "mm")


@functools.cache
def _font(size: float) -> Any:
    return require("PIL.ImageFont", "pictures").load_default(size)
