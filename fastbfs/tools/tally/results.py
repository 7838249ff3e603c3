"""A tally as text, CSV, JSON or a chart. `swept` names the options that differ between its settings."""

import json
import math
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastbfs.problems import KINDS
from fastbfs.tools.charts import label_logarithms
from fastbfs.tools.generate import unusual
from fastbfs.tools.tally.counting import Found, Options, Tally

Z_FOR_95_PERCENT = 1.959964
MOST_BINS = 100


class Summary(NamedTuple):
    """A figure is NaN if there is no puzzle to work it out from."""

    puzzles: int
    solvable: float
    least_share: float  # Wilson's interval for that share
    most_share: float
    mean: float
    largest: float


def summary_of(found: Found) -> Summary:
    solved = {answer: n for answer, n in found.counts.items() if answer >= 0}
    if not (total := sum(found.counts.values())):
        return Summary(0, *[math.nan] * 5)
    share, weight = sum(solved.values()) / total, Z_FOR_95_PERCENT**2 / total
    middle, reach = share + weight / 2, math.sqrt(weight * (share * (1 - share) + weight / 4))
    mean = sum(answer * n for answer, n in solved.items()) / sum(solved.values()) if solved else math.nan
    least, most = max((middle - reach) / (1 + weight), 0), min((middle + reach) / (1 + weight), 1)
    return Summary(total, share, least, most, mean, max(solved, default=math.nan))


def spelled(value: object) -> str:
    """An option's value as its flag takes it."""
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")


def as_text(tally: Tally, swept: Sequence[str]) -> str:
    if not swept:
        return "".join(f"{answer} {count}\n" for answer, count in sorted(tally.found[0].counts.items()))
    rows = [[*swept, "puzzles", "solvable", "95% interval", "mean", "largest"]]
    for options, found in zip(tally.settings, tally.found, strict=True):
        total, share, least, most, mean, largest = summary_of(found)
        digits = min(max(len(str(total)) // 2 - 1, 1), 4)  # about as many as are certain
        interval = f"{least:.{digits}%} to {most:.{digits}%}"
        figures = f"{total}", f"{share:.{digits}%}", interval, f"{mean:.2f}", f"{largest}"
        setting = [spelled(options[name]) for name in swept]
        rows.append(setting + ["-" if "nan" in one else one for one in figures])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.rjust, row, widths)) + "\n" for row in rows)


def as_csv(tally: Tally, swept: Sequence[str]) -> str:
    rows = [
        [*(spelled(options[name]) for name in swept), str(answer), str(count)]
        for options, found in zip(tally.settings, tally.found, strict=True)
        for answer, count in sorted(found.counts.items())
    ]
    return "".join(",".join(row) + "\n" for row in [[*swept, "answer", "count"], *rows])


def as_json(tally: Tally, hardest: int) -> str:
    def described(number: int) -> dict[str, Any]:
        options, summary = dict(tally.settings[number]), summary_of(tally.found[number])
        indices, answers, puzzles = tally.hardest(number, hardest)
        return {
            "puzzle": tally.puzzle,
            "seed": options.pop("seed"),
            "options": options,
            "limit": tally.limit,
            "count": summary.puzzles,
            "counts": sorted(tally.found[number].counts.items()),
            "solvable": None if math.isnan(summary.solvable) else summary.solvable,
            "mean": None if math.isnan(summary.mean) else summary.mean,
            "hardest": [
                {"index": index, "answer": answer, "puzzle": str(puzzle)}
                for index, answer, puzzle in zip(indices.tolist(), answers.tolist(), puzzles, strict=True)
            ],
        }

    lines = (json.dumps(described(number)) for number in range(len(tally.settings)))
    return "[\n" + ",\n".join(lines) + "\n]\n"


def hardest_in_words(tally: Tally) -> str | None:
    """The hardest of all settings, with the command that makes it."""
    settings = zip(tally.found, tally.settings, strict=True)
    if not (firsts := [(found.hardest[0], options) for found, options in settings if found.hardest]):
        return None
    (answer, index), options = max(firsts, key=lambda first: first[0][0])
    words = ["fastbfs", "generate", tally.puzzle, "--seed", str(options["seed"]), "--start", str(index)]
    command = shlex.join(words + _flags(tally, options, ["seed", "start"]))
    return f"index {index}, with the answer {answer}: {command}"


def _flags(tally: Tally, options: Options, left_out: Sequence[str]) -> list[str]:
    words = []
    for name, value in unusual(KINDS[tally.puzzle], options).items():
        if name not in left_out:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [spelled(value)])]
    return words


def draw(figure: Any, tally: Tally, swept: Sequence[str]) -> None:
    (_draw_sweep if swept else _draw_answers)(figure, tally, swept)
    flags = [*_flags(tally, tally.settings[0], ["seed", *swept]), "--seed", str(tally.settings[0]["seed"])]
    flags += [] if tally.limit is None else ["--limit", str(tally.limit)]
    noun = f"{tally.puzzle} {KINDS[tally.puzzle].SYNTAX.noun}s{' for each point' * bool(swept)}"
    figure.suptitle(f"{len(tally.indices):,} {noun} ({' '.join(flags)})", fontsize="medium", wrap=True)


def _draw_answers(figure: Any, tally: Tally, _swept: Sequence[str]) -> None:
    axes, (found,), summary = figure.subplots(), tally.found, summary_of(tally.found[0])
    if solved := {answer: count for answer, count in found.counts.items() if answer >= 0}:
        width = (max(solved) - min(solved)) // MOST_BINS + 1
        edges = [edge - 0.5 for edge in range(min(solved), max(solved) + width + 1, width)]
        axes.hist(list(solved), edges, weights=list(solved.values()), rwidth=0.85, log=True)
        axes.set_ylim(bottom=0.5)
        label_logarithms(axes.yaxis)
    unsolved = f"{found.counts.get(-1, 0):,} of {summary.puzzles:,}"
    axes.set_title(f"{unsolved} have no solution, and are not drawn", fontsize="small")
    axes.set(xlabel=f"the least number of {KINDS[tally.puzzle].MOVES_NAME}", ylabel="puzzles (logarithmic)")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.grid(axis="y")
    figure.set_size_inches(7, 4)


def _draw_sweep(figure: Any, tally: Tally, swept: Sequence[str]) -> None:
    shares, means = figure.subplots(1, 2)
    lines: dict[str, list[tuple[Any, Summary]]] = {}
    for options, found in zip(tally.settings, tally.found, strict=True):
        label, value = ", ".join(f"{name} {spelled(options[name])}" for name in swept[1:]), options[swept[0]]
        place = value if isinstance(value, int | float) else spelled(value)
        lines.setdefault(label, []).append((place, summary_of(found)))
    for number, (label, points) in enumerate(lines.items()):
        places, summaries = zip(*(points if isinstance(points[0][0], str) else sorted(points)), strict=True)
        _, solvable, least, most, mean, _ = zip(*summaries, strict=True)
        style = {"color": f"C{number}", "marker": "osD^v"[number // 10 % 5], "markersize": 4}
        shares.plot(places, solvable, label=label, **style)
        shares.fill_between(places, least, most, color=style["color"], alpha=0.2, linewidth=0)
        means.plot(places, mean, **style)
    shares.set(xlabel=swept[0], ylabel="solvable, with its 95% interval", ylim=(-0.02, 1.02))
    shares.yaxis.set_major_formatter("{x:.0%}")
    means.set(xlabel=swept[0], ylabel=f"mean {KINDS[tally.puzzle].MOVES_NAME}, of the solvable", ylim=0)
    for axes in (shares, means):
        axes.grid()
        if isinstance(tally.settings[0][swept[0]], int):
            axes.xaxis.get_major_locator().set_params(integer=True)
    if swept[1:]:
        figure.legend(loc="outside right center", fontsize="small")
    figure.set_size_inches(9, 3.8)
