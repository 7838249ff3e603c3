"""Runs of `bench` in pyperf's format, and comparing a run with a saved one."""

import gzip
import io
import math
import platform
import statistics
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.core.tabular import aligned
from fastbfs.core.version import VERSION
from fastbfs.racing.measure import Entry, Result
from fastbfs.racing.rivals import TEXTBOOK
from fastbfs.racing.timing import Samples, rounded

VECTOR_BITS = {"avx512f": 512, "avx2": 256}
GZIP_MARK = b"\x1f\x8b"
TEXTBOOK_SEARCH = Entry(TEXTBOOK, TEXTBOOK, puzzles=1)
FALSE_ALARMS = 0.02  # the chance that any row of a comparison claims a change where there is none
# Two runs differ by more than their rounds show, as memory lies differently and neighbours come and go.
# This is the standard deviation of that, in the logarithm of the time.
BETWEEN_RUNS = 0.07


class Saved(NamedTuple):
    checksum: str | None
    samples: Samples
    machine_seconds: float | None
    cpu: str | None
    start_up: float | None


class Change(NamedTuple):
    """One solver on one workload. Times are `ratio` as long as before, to within the factor `uncertainty`."""

    workload: str
    entry: Entry
    before: Samples | None = None
    ratio: float = math.nan
    uncertainty: float = math.inf
    is_relative: bool = False  # to the textbook C
    obstacle: str | None = None  # why there is no comparison
    machine_ratio: float = 1  # how much longer a fixed piece of work takes than before
    start_up_before: float | None = None

    @property
    def name(self) -> str:
        return f"{self.workload}: {self.entry.label}"

    def is_surely_slower(self, percent: float = 0) -> bool:
        return self.ratio / self.uncertainty > 1 + percent / 100


def machine() -> dict[str, Any]:
    import llvmlite.binding as llvm

    features = llvm.get_host_cpu_features()
    return {
        "fastbfs_version": VERSION,
        "cpu_model_name": llvm.get_host_cpu_name(),
        "vector_bits": next((bits for name, bits in VECTOR_BITS.items() if features.get(name)), 128),
        "platform": platform.platform(),
        "python_version": platform.python_version(),
    }


def as_pyperf(results: Sequence[Result], path: str) -> bytes:
    """A benchmark for each workload and solver. Its values are seconds for one puzzle, one for each round."""
    pyperf = require("pyperf", "bench")
    benchmarks = {}
    for result in results:
        search = result.textbook_search and TEXTBOOK_SEARCH._replace(samples=result.textbook_search)
        for entry in filter(None, (search, *result.timed())):
            name = _name_of(result, entry)
            values = entry.samples.values
            metadata = machine() | {"name": name, "checksum": result.checksum, "unit": "second"}
            metadata |= {"threads": entry.threads, "loops": entry.puzzles}
            if entry.machine_seconds:
                metadata["machine_seconds"] = entry.machine_seconds
            if entry.start_up:
                metadata["start_up_seconds"] = entry.start_up
            runs = [pyperf.Run([one], metadata=metadata, collect_metadata=False) for one in values]
            benchmarks[name] = pyperf.Benchmark(runs)
    text = io.StringIO()
    pyperf.BenchmarkSuite(list(benchmarks.values())).dump(text)
    content = text.getvalue().encode()
    return gzip.compress(content) if path.endswith(".gz") else content


def read(path: str) -> dict[str, Saved]:
    """A saved run's benchmarks, by name. The file may be plain text even if its name ends in .gz."""
    with open(path, "rb") as file:
        data = file.read()
    try:
        text = (gzip.decompress(data) if data.startswith(GZIP_MARK) else data).decode()
        saved = {}
        for one in require("pyperf", "bench").BenchmarkSuite.loads(text):
            keys = "checksum", "machine_seconds", "cpu_model_name", "start_up_seconds"
            checksum, *others = map(one.get_metadata().get, keys)
            saved[one.get_name()] = Saved(checksum, Samples(list(one.get_values())), *others)
        return saved
    except (ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, zlib.error):
        raise InputError("this is not a run that bench -o has saved", file=path) from None


def other_cpu(saved: dict[str, Saved]) -> str | None:
    """A warning, if the saved run is from another model of CPU."""
    ours = machine()["cpu_model_name"]
    theirs = next((one.cpu for one in saved.values() if one.cpu not in (None, ours)), None)
    return theirs and f"the saved run is from another CPU: {theirs}, and this is {ours}"


def changes(saved: dict[str, Saved], results: Sequence[Result]) -> list[Change]:
    rows = [(result, entry) for result in results for entry in result.timed()]
    return [_change(saved, result, entry, len(rows)) for result, entry in rows]


def _change(saved: dict[str, Saved], result: Result, entry: Entry, rows: int) -> Change:
    """Where both runs raced the textbook C, rounds are taken relative to it, so the machine cancels out.

    Elsewhere, a change is only what goes beyond the change in the machine's own speed.
    """
    before = saved.get(_name_of(result, entry))
    textbook = saved.get(_name_of(result, TEXTBOOK_SEARCH))
    if before is None or before.checksum != result.checksum:
        obstacle = "the checksums differ, so the work did" if before else "it is not in the saved run"
        return Change(result.name, entry, obstacle=obstacle)
    is_relative = bool(textbook and result.textbook_search and entry.role != TEXTBOOK)
    old = _logarithms(before.samples, textbook.samples if textbook and is_relative else None)
    new = _logarithms(entry.samples, result.textbook_search if is_relative else None)
    change = statistics.mean(new) - statistics.mean(old)
    margin = _margin(old, new, rows)
    drift = 0.0
    if before.machine_seconds and entry.machine_seconds:
        drift = math.log(entry.machine_seconds / before.machine_seconds)
    if not is_relative or entry.threads > 1:  # C has one thread, so it says nothing of the other cores
        margin += max(drift if change > 0 else -drift, 0)
    compared = Change(result.name, entry, before.samples, math.exp(change), math.exp(margin), is_relative)
    return compared._replace(machine_ratio=math.exp(drift), start_up_before=before.start_up)


def as_table(found: Sequence[Change]) -> str:
    rows = [["Benchmark", "per second before", "now", "change"]]
    for change in found:
        rates = (one.rounded(1 / one.median) if one else "" for one in (change.before, change.entry.samples))
        rows.append([change.name, *rates, in_words(change)])
    return "\n" + aligned(rows, "<>><")


def in_words(change: Change) -> str:
    if change.obstacle:
        return f"not compared: {change.obstacle}"
    size = max(change.ratio, 1 / change.ratio)
    words = f"{rounded(size)}x {'slower' if change.ratio > 1 else 'faster'}"
    if change.is_relative:
        words += " relative to C"
    if change.uncertainty == math.inf:
        return f"{words}, by one round: not significant"
    doubt = ": not significant" if size <= change.uncertainty else ""
    return f"{words}, give or take {change.uncertainty - 1:.0%}{doubt}"


def as_object(change: Change) -> dict[str, Any]:
    if change.before is None:
        return {"name": change.entry.label, "not_compared": change.obstacle}
    return {
        "name": change.entry.label,
        "per_second_before": 1 / change.before.median,
        "time_ratio": change.ratio,
        "uncertainty": None if change.uncertainty == math.inf else change.uncertainty - 1,
        "relative_to_c": change.is_relative,
    }


def _name_of(result: Result, entry: Entry) -> str:
    return " ".join(f"{result.name}: {entry.label}".split())


def _logarithms(samples: Samples, unit: Samples | None = None) -> list[float]:
    units = unit.values if unit else [1.0] * len(samples.values)
    return [math.log(value / own) for value, own in zip(samples.values, units, strict=False)]


def _margin(old: list[float], new: list[float], rows: int) -> float:
    """How far chance may move the difference of the means: by Welch's test, shared out among the rows."""
    if min(len(old), len(new)) < 2:
        return math.inf
    variances = [statistics.variance(own) / len(own) + 1e-12 for own in (old, new)]
    total = sum(variances) + BETWEEN_RUNS**2
    freedom = total**2 / (variances[0] ** 2 / (len(old) - 1) + variances[1] ** 2 / (len(new) - 1))
    return require("scipy.stats", "bench").t.isf(FALSE_ALARMS / 2 / rows, freedom) * math.sqrt(total)
