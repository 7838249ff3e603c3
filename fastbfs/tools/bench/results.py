"""What `bench` makes of its results: a table, JSON, a file for pyperf, and a chart."""

import io
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from typing import Any

from fastbfs.core.errors import InputError
from fastbfs.core.lazy import require
from fastbfs.core.version import VERSION
from fastbfs.tools.bench.measure import COMMAND, KERNELS, TEXTBOOK, Entry, Result
from fastbfs.tools.bench.timing import NOISY, rounded

HEADING = (
    f"{'workload':15}{'solver':22}{'puzzles':>11}{'per second':>13}{'spread':>8}{'start-up':>10}  notes\n"
)
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
VECTOR_BITS = {"avx512f": 512, "avx2": 256}


def label_of(entry: Entry) -> str:
    if entry.name == KERNELS:
        return f"{KERNELS}, {entry.threads} thread{'s' * (entry.threads > 1)}"
    return "textbook C" if entry.name == TEXTBOOK else entry.name


def as_rows(result: Result) -> str:
    one, lines = result.kernels[0], []
    for entry in (*result.kernels, *result.others):
        start = f"{result.name if entry is one else '':14} {label_of(entry):21} "
        if entry.fault:
            lines.append(f"{start}no time: {entry.fault}\n")
            continue
        samples, note = entry.samples, ""
        if entry is one:
            speedup = rounded(result.reference_seconds / samples.median, 2)
            note = f"{speedup}x the reference; checksum {result.checksum}"
        elif entry.name == KERNELS:
            note = f"{rounded(one.samples.median / samples.median, 2)}x one thread"
        elif entry in result.rivals():
            ours = KERNELS if entry.name == TEXTBOOK else COMMAND
            note = f"{ours} is {rounded(result.speedup_over(entry), 2)}x as fast"
        start_up = "" if entry.start_up is None else f"{rounded(1000 * entry.start_up, 2)} ms"
        spread = f"{samples.spread:.0%}" if len(samples.values) > 1 else ""
        rate = samples.rounded(1 / samples.median)
        row = f"{start}{entry.puzzles:11,}{rate:>13}{spread:>8}{start_up:>10}  {note}"
        lines.append(row.rstrip() + "\n")
    return "".join(lines)


def noisy(results: Sequence[Result]) -> list[str]:
    return [
        result.name
        for result in results
        if any(
            not entry.fault and entry.samples.spread > NOISY for entry in (*result.kernels, *result.others)
        )
    ]


def as_object(result: Result) -> dict[str, Any]:
    def described(entry: Entry) -> dict[str, Any]:
        if entry.fault:
            return {"name": entry.name, "error": entry.fault}
        found = {"name": entry.name, "per_second": 1 / entry.samples.median, "spread": entry.samples.spread}
        speedup = result.speedup_over(entry) if entry in result.rivals() else None
        return found | {"puzzles": entry.puzzles, "start_up_seconds": entry.start_up, "speedup": speedup}

    one, most = result.kernels[0], result.kernels[-1]
    return {
        "name": result.name,
        "puzzles": one.puzzles,
        "per_second": 1 / one.samples.median,
        "per_second_all_threads": 1 / most.samples.median,
        "threads": most.threads,
        "speedup": result.reference_seconds / one.samples.median,
        "checksum": result.checksum,
        **({"against": list(map(described, result.others))} if result.others else {}),
    }


def as_pyperf(results: Sequence[Result]) -> bytes:
    """A benchmark for each workload and solver. Its values are seconds for one puzzle."""
    import llvmlite.binding as llvm

    pyperf, features = require("pyperf", "bench"), llvm.get_host_cpu_features()
    machine = {
        "fastbfs_version": VERSION,
        "cpu_model_name": llvm.get_host_cpu_name(),
        "vector_bits": next((bits for name, bits in VECTOR_BITS.items() if features.get(name)), 128),
        "platform": platform.platform(),
        "python_version": platform.python_version(),
        "unit": "second",
    }
    benchmarks = []
    for result in results:
        for entry in (entry for entry in (*result.kernels, *result.others) if not entry.fault):
            name = " ".join(f"{result.name}: {label_of(entry)}".split())
            own = {
                "name": name,
                "threads": entry.threads,
                "checksum": result.checksum,
                "loops": entry.puzzles,
            }
            runs = [
                pyperf.Run([value], metadata=machine | own, collect_metadata=False)
                for value in entry.samples.values
            ]
            benchmarks.append(pyperf.Benchmark(runs))
    pyperf.BenchmarkSuite(benchmarks).dump(text := io.StringIO())
    return text.getvalue().encode()


def earlier_run(path: str) -> bytes:
    """Read first, so that a bad file costs no run, and so that -o may replace it."""
    with open(path, "rb") as file:
        saved = file.read()
    try:
        require("pyperf", "bench").BenchmarkSuite.loads(saved.decode())
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("this is not a run that bench -o has saved", file=path) from None
    return saved


def compared(before: bytes, now: bytes) -> str:
    with tempfile.TemporaryDirectory(prefix="fastbfs-") as folder:
        for name, run in (("before.json", before), ("now.json", now)):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(run)
        command = [sys.executable, "-m", "pyperf", "compare_to", "--table", "before.json", "now.json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(
            f"pyperf cannot compare the runs: {(done.stderr or done.stdout).strip().splitlines()[-1]}"
        )
    return done.stdout


def as_chart(results: Sequence[Result], suffix: str, by_threads: bool) -> bytes:
    figure = require("matplotlib.figure", "bench").Figure(layout="constrained")
    axes = figure.subplots()
    (_draw_scaling if by_threads else _draw_speedups)(axes, results)
    axes.spines[["top", "right"]].set_visible(False)
    with require("matplotlib", "bench").rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture := io.BytesIO(), format=suffix[1:], dpi=120)
    return picture.getvalue()


def _draw_speedups(axes: Any, results: Sequence[Result]) -> None:
    """Over each rival, or with none, over the reference."""
    bars = [
        (result.name, label_of(one), result.speedup_over(one))
        for result in results
        for one in result.rivals()
    ]
    bars = bars or [
        (one.name, "the reference", one.reference_seconds / one.kernels[0].samples.median) for one in results
    ]
    names = list(dict.fromkeys(name for _, name, _ in bars))
    labels = [_as_text(workload if len(names) == 1 else f"{workload}: {name}") for workload, name, _ in bars]
    colours = [f"C{names.index(name)}" for _, name, _ in bars]
    drawn = axes.barh(range(len(bars)), [speedup for *_, speedup in bars], color=colours, tick_label=labels)
    axes.bar_label(drawn, [f"{rounded(speedup, 2)}x" for *_, speedup in bars], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.set_xlabel(
        _as_text(f"speed-up of fastbfs over {names[0] if len(names) == 1 else 'each'}, on one thread")
    )
    axes.figure.set_size_inches(7, 1 + 0.26 * len(bars))


def _draw_scaling(axes: Any, results: Sequence[Result]) -> None:
    threads = [entry.threads for entry in results[0].kernels]
    axes.plot(threads, threads, color="grey", linestyle=":", label="ideal")
    for result in results:
        speedups = [result.kernels[0].samples.median / entry.samples.median for entry in result.kernels]
        axes.plot(threads, speedups, marker="o", label=_as_text(result.name))
    axes.set(xlabel="threads", ylabel="speed-up over one thread", xticks=threads, ylim=0)
    axes.figure.legend(loc="outside right upper", fontsize="small")


def _as_text(label: str) -> str:
    """matplotlib would set what stands between dollar signs as a formula."""
    return label.replace("$", r"\$")
