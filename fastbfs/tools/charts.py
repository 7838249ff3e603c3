"""What the charts of `bench` and `tally` share. They are drawn by matplotlib, with no window."""

import io
import os
from collections.abc import Callable
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output
from fastbfs.core.lazy import require

SUFFIXES = (".png", ".svg", ".pdf")
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a name with two dollar signs is no formula
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
}


def painter_for(path: str) -> Callable[[Callable[[Any], object]], bytes]:
    """A function that turns a drawing function into a picture. A bad name is refused before any work."""
    if (suffix := os.path.splitext(path)[1].lower()) not in SUFFIXES:
        raise InputError(f"a chart's name must end in one of {', '.join(SUFFIXES)}", file=path)
    matplotlib, figures = require("matplotlib", "bench"), require("matplotlib.figure", "bench")

    def paint(draw: Callable[[Any], object]) -> bytes:
        with matplotlib.rc_context(STYLE):
            draw(figure := figures.Figure(layout="constrained"))
            figure.savefig(picture := io.BytesIO(), format=suffix[1:], dpi=120)
        return picture.getvalue()

    return paint


def save(path: PathLike, draw: Callable[[Any], object]) -> None:
    picture = painter_for(name := local_path(path))(draw)
    with output(name) as file:
        file.write(picture)


def label_logarithms(axis: Any) -> None:
    axis.set_major_formatter(lambda number, _: abbreviated(number))
    axis.set_minor_formatter("")


def abbreviated(number: float) -> str:
    """To two digits, such as 8.5M."""
    number = float(f"{number:.2g}")
    size, unit = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if number >= pair[0]), (1, ""))
    return f"{number / size:g}{unit}"
