"""The chart of a tally, or of a sweep."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastbfs.core.lazy import load
from fastbfs.drawing.charts import label_logarithms
from fastbfs.model.generating.options import BY_CHANCE
from fastbfs.model.generating.request import Request
from fastbfs.problems import KINDS
from fastbfs.solving.tally.found import Found
from fastbfs.solving.tally.settings import flags_of, spelled

Counted = tuple[Request, Found]

MOST_BINS, MOST_LABELS, LEGEND_ROWS = 100, 12, 16
MARKERS = "osD^v"
DASHES = ("-", "--", ":", "-.")
HATCHES = ("", "//", "..", "xx")


def draw(figure: Any, counted: Sequence[Counted], swept: Sequence[str], limit: int | None) -> None:
    first = counted[0][0]
    kind = KINDS[first.puzzle]
    within = "" if limit is None else f" within {limit} {kind.moves_name}"
    if swept:
        _draw_sweep(figure, counted, swept, kind.moves_name, within)
    else:
        _draw_answers(figure, counted[0][1], kind.moves_name, within)
    flags = [*flags_of(first, swept), "--seed", str(first.seed), *(["--limit", str(limit)] if within else [])]
    noun = f"{first.puzzle} {kind.syntax.noun}s{' for each setting' if swept else ''}"
    figure.suptitle(f"{len(first.indices):,} {noun} ({' '.join(flags)})", fontsize="medium", wrap=True)


def _draw_answers(figure: Any, found: Found, moves: str, within: str) -> None:
    axes = figure.subplots()
    if solved := {answer: count for answer, count in found.counts.items() if answer >= 0}:
        width = (max(solved) - min(solved)) // MOST_BINS + 1
        edges = [edge - 0.5 for edge in range(min(solved), max(solved) + width + 1, width)]
        axes.hist(list(solved), edges, weights=list(solved.values()), rwidth=0.85, log=True)
        axes.set_ylim(bottom=0.5)
        label_logarithms(axes.yaxis)
    unsolved = f"{found.counts.get(-1, 0):,} of {sum(found.counts.values()):,}"
    cause = f"cannot be won{within}" if within else "have no solution"
    axes.set_title(f"{unsolved} {cause}, and are not drawn", fontsize="small")
    axes.set(xlabel=f"the least number of {moves}", ylabel="puzzles (logarithmic)")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(axis="y")
    figure.set_size_inches(7, 4)


def _draw_sweep(
    figure: Any, counted: Sequence[Counted], swept: Sequence[str], moves: str, within: str
) -> None:
    """The first swept option is along the axis. Each setting of the others is a *series*."""
    shares, means = figure.subplots(1, 2)
    requests = [request for request, _ in counted]
    along, *others = swept
    title, places = _scale(along, requests)
    is_scale = along != "shape" and len(set(places.values())) == len(places)
    if not is_scale:  # nothing lies between two shapes, or between two sizes of one area
        title = along
        places = {value: place for place, value in enumerate(places)}
    others.sort(key=lambda name: name == "shape")  # so that the colours go to an option that has an order
    orders = {name: list(_scale(name, requests)[1]) for name in others}
    series = _series_of(counted, along, places, orders)
    styles = sorted({ranks[1:] for ranks in series})
    for number, (ranks, points) in enumerate(sorted(series.items())):
        x, _, solvable, least, most, mean, _ = np.array(sorted(points)).T
        ranked = list(zip(others, ranks, strict=True))
        label = ", ".join(f"{name} {spelled(orders[name][rank])}" for name, rank in ranked)
        colour = _colour(*ranked[0], len(orders[others[0]])) if others else "C0"
        style = styles.index(ranks[1:])
        if is_scale:
            look = {"color": colour, "marker": MARKERS[style % 5], "markersize": 4, "ls": DASHES[style % 4]}
            shares.plot(x, solvable, label=label, **look)
            shares.fill_between(x, least, most, color=colour, alpha=0.2, linewidth=0)
            means.plot(x, mean, **look)
        else:
            width = 0.8 / len(series)
            x = x - 0.4 + (number + 0.5) * width
            look = {"color": colour, "hatch": HATCHES[style % 4]}
            errors = np.abs([solvable - least, most - solvable])
            shares.bar(x, solvable, width, yerr=errors, label=label, **look)
            means.bar(x, mean, width, **look)
    shares.set(ylabel=f"solvable{within}, with its 95% interval", ylim=(0, 1.02))
    shares.yaxis.set_major_formatter("{x:.0%}")
    means.set(ylabel=f"mean {moves}, of the solvable{within}", ylim=0)
    for axes in (shares, means):
        axes.set_xlabel(title)
        _mark_the_axis(axes, along, places, is_scale)
    columns = -(-len(series) // LEGEND_ROWS)
    if others:
        figure.legend(loc="outside right center", fontsize="small", ncols=columns)
    figure.set_size_inches(7.5 + 1.5 * columns, 4)


def _series_of(
    counted: Sequence[Counted], along: str, places: dict[object, float], orders: dict[str, list[object]]
) -> dict[tuple[int, ...], list[tuple[float, ...]]]:
    """The points of each series, under the rank that each of its values has in `orders`."""
    series: dict[tuple[int, ...], list[tuple[float, ...]]] = {}
    for request, found in counted:
        options = dict(request.options())
        ranks = tuple(order.index(options[name]) for name, order in orders.items())
        series.setdefault(ranks, []).append((places[options[along]], *found.summary()))
    return series


def _mark_the_axis(axes: Any, along: str, places: dict[object, float], is_scale: bool) -> None:
    axes.grid(axis="both" if is_scale else "y")
    has_few_sizes = along == "size" and len(places) <= MOST_LABELS
    if has_few_sizes or not is_scale:
        labels = list(map(spelled, places))
        axes.set_xticks(list(places.values()), labels, rotation=90 if along == "size" else 0)
    elif along != "walls":
        axes.xaxis.get_major_locator().set_params(integer=True)


def _scale(name: str, requests: Sequence[Request]) -> tuple[str, dict[object, float]]:
    """What an axis for this option measures, and where each of its values lies on that, in order."""
    are_squares = all(request.rows == request.cols for request in requests)

    def place(request: Request) -> float:
        if name == "size":
            return request.rows if are_squares else request.rows * request.cols
        if name == "walls":
            return request.walls if request.wall_count != BY_CHANCE else request.walls_used
        return request.extras[0] if name == "k" else 0

    title = name
    if name == "size":
        title += ", by its side" if are_squares else ", by its number of cells"
    return title, {dict(request.options())[name]: place(request) for request in sorted(requests, key=place)}


def _colour(name: str, rank: int, count: int) -> object:
    """From dark to light, for values that have an order."""
    if name == "shape":
        return f"C{rank}"
    return load("matplotlib").colormaps["viridis"](0.85 * rank / max(count - 1, 1))
