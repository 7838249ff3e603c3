import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from fastbfs.drawing.picture import Cells, Disc, Label, Picture, lay_out
from fastbfs.drawing.raster import as_gif, as_png
from fastbfs.drawing.svg import as_svg

RED, GREEN, BLUE = "#ff0000", "#00ff00", "#0000ff"


def picture(colour=BLUE, title=""):
    return Picture(title, 80, 40, [Cells(["ab"], {"a": RED, "b": GREEN}, 40), Disc((60, 20), 10, colour)])


def pixels_of(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGB"))


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_pictures_lie_apart_and_inside_their_sheet(count):
    sheet = lay_out([picture(title="a")] * count, "a caption", widest=300)
    corners = [corner for corner, _ in sheet.placed]
    assert len(corners) == count
    assert all(0 <= x <= sheet.width - 80 and 0 <= y <= sheet.height - 40 for x, y in corners)
    assert all(abs(a[0] - b[0]) >= 80 or abs(a[1] - b[1]) >= 40 for a, b in combinations(corners, 2))


def test_a_png_has_each_shape_in_its_place():
    sheet = lay_out([picture()], "")
    (left, top), pixels = map(int, sheet.placed[0][0]), pixels_of(as_png(sheet))
    found = [pixels[top + 20, left + x].tobytes().hex() for x in (20, 44, 60)]
    assert found == [RED[1:], GREEN[1:], BLUE[1:]]


def test_a_gif_has_a_frame_for_each_sheet():
    film = as_gif(lay_out([picture(colour)], "") for colour in (RED, BLUE, RED))
    assert Image.open(io.BytesIO(film)).n_frames == 3


def test_text_stays_text_in_an_svg():
    text = "<b>&</b>"
    sheet = lay_out([Picture("", 200, 40, [Label((100, 20), text, 12, RED)])], "")
    assert text in "".join(ElementTree.fromstring(as_svg(sheet)).itertext())
