"""The figure of a chart. Only a chart imports this, because it needs matplotlib."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.figure

STYLE: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, which publishers ask for
    "text.parse_math": False,  # a name with two dollar signs is no formula
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
}


class Figure(matplotlib.figure.Figure):
    """matplotlib reads some settings only when it saves. So this keeps ours when a user saves it again."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with matplotlib.rc_context(STYLE):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows a figure by itself only after pyplot has been used."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def drawn(draw: Callable[[Figure], object]) -> Figure:
    with matplotlib.rc_context(STYLE):
        figure = Figure(layout="constrained")
        draw(figure)
    return figure
