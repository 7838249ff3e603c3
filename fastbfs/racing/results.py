"""The results of `bench` as a table, and as JSON."""

import textwrap
from collections.abc import Sequence
from typing import Any

from fastbfs.core.tabular import aligned
from fastbfs.racing.measure import Entry, Result
from fastbfs.racing.rivals import GPU, KERNELS
from fastbfs.racing.timing import NOISY, rounded

LAYOUT = "<13", "<22", ">9", ">11", ">6", ">8", "<"
HEADING = aligned([["workload", "solver", "puzzles", "per second", "spread", "start-up", "notes"]], LAYOUT)


def as_rows(result: Result) -> str:
    lines: list[str] = []
    for entry in result.entries():
        samples = entry.samples
        figures = ["", "", "", ""]
        notes = [f"no time: {entry.fault}" if entry.fault else f"not raced: {entry.skipped}"]
        if samples.values:
            start_up = "" if entry.start_up is None else f"{rounded(1000 * entry.start_up, 2)} ms"
            spread = f"{samples.spread:.0%}" if len(samples.values) > 1 else ""
            figures = [f"{entry.puzzles:,}", samples.rounded(1 / samples.median), spread, start_up]
            notes = _notes_on(entry, result)
        lines.append(
            aligned([["" if lines else result.name, entry.label, *figures, "; ".join(notes)]], LAYOUT)
        )
        if entry.explanation:
            lines.append(textwrap.indent(entry.explanation, " " * 4) + "\n")
    return "".join(lines)


def _notes_on(entry: Entry, result: Result) -> list[str]:
    one = result.kernels[0]
    seconds = entry.samples.median
    if entry is one:
        gain = rounded(result.reference_seconds / seconds, 2)
        return [f"{gain}x the reference", f"checksum {result.checksum}"]
    if entry.role == KERNELS:
        return [f"{rounded(one.samples.median / seconds, 2)}x one thread"]
    if entry.role == GPU:
        most = result.kernels[-1]
        return [f"{rounded(most.samples.median / seconds, 2)}x {most.label}", "with the copying"]
    speedup = result.speedup_over(entry)
    notes = [f"{result.ours().name} is {rounded(speedup, 2)}x as fast"] if speedup else []
    notes.append(f"checked {entry.checked:,} of {max(one.puzzles, entry.checked):,}")
    if entry.is_repeated:
        notes.append("repeated: it got puzzles that it had seen, so a cache would make it look faster")
    if not entry.is_steady:
        notes.append("not steady: it is faster in longer runs, so raise --seconds")
    return notes


def noisy(results: Sequence[Result]) -> list[str]:
    return [one.name for one in results if any(entry.samples.spread > NOISY for entry in one.timed())]


def as_object(result: Result) -> dict[str, Any]:
    def described(entry: Entry) -> dict[str, Any]:
        if not entry.samples.values:
            if entry.fault:
                return {"name": entry.name, "error": entry.fault, "explanation": entry.explanation}
            return {"name": entry.name, "skipped": entry.skipped}
        return {
            "name": entry.name,
            "per_second": 1 / entry.samples.median,
            "spread": entry.samples.spread,
            "puzzles": entry.puzzles,
            "start_up_seconds": entry.start_up,
            "speedup": result.speedup_over(entry),
            "checked": entry.checked,
            "steady": entry.is_steady,
            "repeated": entry.is_repeated,
        }

    one = result.kernels[0]
    most = result.kernels[-1]
    on_gpu = result.on_gpu
    whole: dict[str, Any] = {
        "name": result.name,
        "puzzles": one.puzzles,
        "per_second": 1 / one.samples.median,
        "per_second_all_threads": 1 / most.samples.median,
        "threads": most.threads,
        "speedup": result.reference_seconds / one.samples.median,
        "checksum": result.checksum,
    }
    if on_gpu:
        whole |= {"device": on_gpu.name, "per_second_on_device": 1 / on_gpu.samples.median}
    if result.others:
        whole["against"] = list(map(described, result.others))
    return whole
