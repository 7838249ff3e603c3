"""The charts of `bench`."""

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastbfs.drawing.charts import abbreviated, label_logarithms
from fastbfs.racing.measure import Entry, Result
from fastbfs.racing.rivals import GPU, KERNELS, PROGRAM, SOLVE, TEXTBOOK
from fastbfs.racing.saved_runs import Change, machine
from fastbfs.racing.timing import Samples

LONGEST_NAME = 28
GAP = 1.3  # between two workloads, in heights of a bar. The next workload's name is written there.
IN_POINTS = {"textcoords": "offset points"}
COLOURS = {KERNELS: "#1f6fd6", SOLVE: "#1f6fd6", GPU: "#2e9e5b", TEXTBOOK: "#8a8f99", PROGRAM: "#e08a1e"}


class Bar(NamedTuple):
    name: str
    entry: Entry
    is_before: bool = False


def draw_rates(figure: Any, results: Sequence[Result], changes: Sequence[Change] | None = None) -> None:
    """A bar for each solver, all timed in the same way. A longer bar is a faster solver."""
    groups = [(result, _bars_of(result, changes)) for result in results]
    rates = [1 / one for _, bars in groups for bar in bars for one in bar.entry.samples.values] or [1.0]
    left = 10 ** math.floor(math.log10(min(rates) / 1.5))
    right = max(rates)
    axes = figure.subplots()
    place = 0.0
    ticks = {}
    for result, bars in groups:
        footing = ": whole processes" if result.ours().role == SOLVE else ""
        axes.annotate(result.name + footing, (left, place), (4, -4), weight="bold", **IN_POINTS)
        for bar in bars:
            place += 1
            ticks[place] = bar.name
            _draw_bar(axes, bar, place, left)
        place += GAP
    axes.set(xscale="log", xlim=(left, right * (right / left) ** 0.12), ylim=(place - GAP + 0.7, -0.7))
    axes.set_yticks(list(ticks), list(ticks.values()))
    label_logarithms(axes.xaxis)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.set_xlabel("puzzles a second (logarithmic): the median, and the range of all rounds")
    _finish(figure, 1.1 + 0.24 * place)


def draw_scaling(figure: Any, results: Sequence[Result]) -> None:
    axes = figure.subplots()
    threads = [entry.threads for entry in results[0].kernels]
    axes.plot(threads, threads, color="grey", linestyle=":", label="ideal")
    for result in results:
        speedups = [result.kernels[0].samples.median / entry.samples.median for entry in result.kernels]
        axes.plot(threads, speedups, marker="o", label=result.name)
    axes.set(xlabel="threads", ylabel="speed-up over one thread", xticks=threads, ylim=0)
    figure.legend(loc="outside right center", fontsize="small")
    _finish(figure, 4.8)


def _finish(figure: Any, height: float) -> None:
    title = "fastbfs {fastbfs_version} on {cpu_model_name}, with vectors of {vector_bits} bits"
    figure.suptitle(title.format_map(machine()), fontsize="medium", color="0.35")
    figure.set_size_inches(8, height)


def _bars_of(result: Result, changes: Sequence[Change] | None) -> list[Bar]:
    entries = [*result.others] if result.ours().role == SOLVE else result.entries()
    if not result.others and changes is None:
        entries.append(Entry(TEXTBOOK, "the reference", Samples([result.reference_seconds])))
    before = {change.entry.label: change.before for change in changes or () if change.workload == result.name}
    names = [_short_name(entry) for entry in entries]
    bars = []
    for number, (name, entry) in enumerate(zip(names, entries, strict=True)):
        if names.count(name) > 1:
            name += f" ({names[: number + 1].count(name)})"
        if samples := before.get(entry.label):
            earlier = entry._replace(samples=samples, is_steady=True, is_repeated=False)
            bars.append(Bar(f"{name}, before", earlier, is_before=True))
        bars.append(Bar(f"{name}, now" if samples else name, entry))
    return bars


def _short_name(entry: Entry) -> str:
    """A long command is shown without its folders. If it is still too long, its end is cut off."""
    name = entry.label.removesuffix(" as a process")
    if entry.role == PROGRAM and len(name) > LONGEST_NAME:
        name = " ".join(map(os.path.basename, name.split()))
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 3]}..."


def _draw_bar(axes: Any, bar: Bar, place: float, left: float) -> None:
    entry = bar.entry
    beside = {"xytext": (4, 0), "va": "center", **IN_POINTS}
    if not entry.samples.values:
        words = f"failed: {entry.fault[:60]}" if entry.fault else "not raced"
        axes.annotate(words, (left, place), color="#c0271f" if entry.fault else "0.4", **beside)
        return
    rate = 1 / entry.samples.median
    slowest = 1 / max(entry.samples.values)
    fastest = 1 / min(entry.samples.values)
    axes.barh(place, rate - left, 0.8, left, color=COLOURS[entry.role], alpha=0.4 if bar.is_before else 1)
    if fastest > slowest:
        reach = [[rate - slowest], [fastest - rate]]
        axes.errorbar(rate, place, xerr=reach, color="black", lw=0.9, capsize=2)
    remarks = "" if entry.is_steady else " and rising"
    if entry.is_repeated:
        remarks += ", repeated"
    axes.annotate(abbreviated(rate) + remarks, (fastest, place), **beside)
