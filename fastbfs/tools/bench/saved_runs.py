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
from fastbfs.core.version import VERSION
from fastbfs.tools.bench.measure import PROGRAM, TEXTBOOK, Entry, Result
from fastbfs.tools.bench.timing import Samples, rounded

VECTOR_BITS = {"avx512f": 512, "avx2": 256}
GZIP_MARK = b"\x1f\x8b"
TEXTBOOK_SEARCH = Entry(TEXTBOOK, TEXTBOOK)
SURE = statistics.NormalDist().inv_cdf(0.95)


class Saved(NamedTuple):
    checksum: str | None
    samples: Samples


class Change(NamedTuple):
    """One solver on one workload. Times are `ratio` as long as before, to within the factor `uncertainty`."""

    workload: str
    entry: Entry
    before: Samples | None = None
    ratio: float = math.nan
    uncertainty: float = math.inf
    is_relative: bool = False  # to the textbook C
    obstacle: str | None = None  # why there is no comparison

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
    pyperf, benchmarks = require("pyperf", "bench"), {}
    for result in results:
        search = (
            [TEXTBOOK_SEARCH._replace(samples=result.textbook_search, puzzles=1)]
            if result.textbook_search
            else []
        )
        for entry in (*search, *result.timed()):
            own = {
                "threads": entry.threads,
                "checksum": result.checksum,
                "loops": entry.puzzles,
                "unit": "second",
            }
            metadata = machine() | own | {"name": (name := _name_of(result, entry))}
            runs = [
                pyperf.Run([one], metadata=metadata, collect_metadata=False) for one in entry.samples.values
            ]
            benchmarks[name] = pyperf.Benchmark(runs)
    pyperf.BenchmarkSuite(list(benchmarks.values())).dump(text := io.StringIO())
    return gzip.compress(text.getvalue().encode()) if path.endswith(".gz") else text.getvalue().encode()


def read(path: str) -> dict[str, Saved]:
    """By the names of its benchmarks. Some saved runs are named .gz and are not compressed."""
    with open(path, "rb") as file:
        data = file.read()
    try:
        text = (gzip.decompress(data) if data.startswith(GZIP_MARK) else data).decode()
        return {
            one.get_name(): Saved(one.get_metadata().get("checksum"), Samples(list(one.get_values())))
            for one in require("pyperf", "bench").BenchmarkSuite.loads(text)
        }
    except (ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, zlib.error):
        raise InputError("this is not a run that bench -o has saved", file=path) from None


def changes(saved: dict[str, Saved], result: Result) -> list[Change]:
    """Where both runs raced the textbook C, rounds are taken relative to it, so the machine cancels out."""
    found, textbook = [], saved.get(_name_of(result, TEXTBOOK_SEARCH))
    for entry in result.timed():
        before = saved.get(_name_of(result, entry))
        if before is None or before.checksum != result.checksum:
            obstacle = "the checksums differ, so the work did" if before else "it is not in the saved run"
            found.append(Change(result.name, entry, obstacle=obstacle))
            continue
        old, new, is_relative = _logarithms(before.samples), _logarithms(entry.samples), False
        if textbook and result.textbook_search and entry.role != TEXTBOOK:
            old, new = (
                _logarithms(before.samples, textbook.samples),
                _logarithms(entry.samples, result.textbook_search),
            )
            is_relative = True
        ratio = math.exp(statistics.mean(new) - statistics.mean(old))
        found.append(
            Change(result.name, entry, before.samples, ratio, math.exp(_margin(old, new)), is_relative)
        )
    return found


def gated(found: Sequence[Change], has_programs: bool) -> list[Change]:
    """What --fail-if-slower judges. It must not pass what it could not judge."""
    judged = [
        one
        for one in found
        if (one.entry.role == PROGRAM if has_programs else one.entry.label == "fastbfs, 1 thread")
    ]
    if not judged:
        raise InputError("--fail-if-slower has nothing to judge: no program could take these workloads")
    for change in judged:
        if change.uncertainty == math.inf:
            cause = change.obstacle or "each run needs two rounds or more"
            raise InputError(
                f"--fail-if-slower cannot judge {change.workload}: {change.entry.label}: {cause}"
            )
    return judged


def as_table(found: Sequence[Change]) -> str:
    width = max(len(f"{change.workload}: {change.entry.label}") for change in found) + 2
    lines = [f"\n{'Benchmark':{width}}{'per second before':>18}{'now':>13}  change"]
    for change in found:
        rates = (one.rounded(1 / one.median) if one else "" for one in (change.before, change.entry.samples))
        name = f"{change.workload}: {change.entry.label}"
        lines.append("{:{}}{:>18}{:>13}  {}".format(name, width, *rates, in_words(change)))
    return "".join(f"{line}\n" for line in lines)


def in_words(change: Change) -> str:
    if change.obstacle:
        return f"not compared: {change.obstacle}"
    size = max(change.ratio, 1 / change.ratio)
    words = (
        f"{rounded(size)}x {'slower' if change.ratio > 1 else 'faster'}"
        + " relative to C" * change.is_relative
    )
    if change.uncertainty == math.inf:
        return f"{words}, by one round: not significant"
    return f"{words}, give or take {change.uncertainty - 1:.0%}" + ": not significant" * (
        size <= change.uncertainty
    )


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


def _margin(old: list[float], new: list[float]) -> float:
    """By Welch's test: chance raises the difference of the means by more than this one time in twenty."""
    if min(len(old), len(new)) < 2:
        return math.inf
    variances = [statistics.variance(own) / len(own) + 1e-12 for own in (old, new)]
    freedom = sum(variances) ** 2 / (variances[0] ** 2 / (len(old) - 1) + variances[1] ** 2 / (len(new) - 1))
    # Student's quantile, by the first terms of its series.
    quantile = (
        SURE + (SURE**3 + SURE) / 4 / freedom + (5 * SURE**5 + 16 * SURE**3 + 3 * SURE) / 96 / freedom**2
    )
    return quantile * math.sqrt(sum(variances))
