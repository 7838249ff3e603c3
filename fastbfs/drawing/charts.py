"""What the charts of `bench` and `tally` share. They are drawn by matplotlib, with no window."""

import io
import os
from collections.abc import Callable
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.files import PathLike, local_path, output
from fastbfs.core.lazy import load, require

SUFFIXES = (".png", ".svg", ".pdf")


def check_name(path: PathLike) -> str:
    """The format that a chart's name asks for. A bad name, or a missing extra, is refused before any work."""
    name = local_path(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix not in SUFFIXES:
        raise InputError(f"a chart's name must end in one of {', '.join(SUFFIXES)}", file=name)
    require("matplotlib", "bench")
    return suffix.removeprefix(".")


def plot(draw: Callable[[Any], object], path: PathLike | None = None) -> Any:
    """A Figure with that drawing. With a `path`, it is saved too."""
    require("matplotlib.figure", "bench")
    figure = load("fastbfs.drawing.figure").drawn(draw)
    if path is not None:
        picture = as_picture(figure, path)
        with output(local_path(path)) as file:
            file.write(picture)
    return figure


def as_picture(figure: Any, path: PathLike) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=check_name(path), dpi=120)
    return picture.getvalue()


def label_logarithms(axis: Any) -> None:
    axis.set_major_formatter(lambda number, _: abbreviated(number))
    axis.set_minor_formatter("")


def abbreviated(number: float) -> str:
    """To two digits, such as 8.5M."""
    number = float(f"{number:.2g}")
    size, unit = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if number >= pair[0]), (1, ""))
    return f"{number / size:g}{unit}"
