"""The measurements behind the docs' tables. Run by scripts/bench-table."""

import functools
import os
import platform
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import baseline
import cpuinfo
import numpy as np
from timing import race, rounded, table, timed

from fastbfs import tilt
from fastbfs.core.cores import thread_count
from fastbfs.tools.bench.measure import measure
from fastbfs.tools.bench.workloads import WORKLOADS

ROOT = Path(__file__).parent.parent
FASTBFS = Path(sys.executable).with_name("fastbfs")
HEADLINE = ("random", "unlimited", "walk-hazard", "walk-small", "walk-maze")


def process(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    return lambda: timed(subprocess.run, list(map(str, command)), **quiet, **options)


def workload_row(workload):
    result, puzzles, over_c = measure(workload), workload.prepare(), ""
    if baseline.can_run(workload):
        run = baseline.prepare(puzzles, workload.limit)
        assert np.array_equal(run()[1], workload.run(puzzles, 1))
        theirs, ours = race(lambda: run()[0], lambda: timed(workload.run, puzzles, 1))
        over_c = f"{rounded(theirs / ours)}x"
    rates = map(rounded, (result.per_second, result.per_second_all_threads))
    return [f"`{workload.name}`", workload.about, *rates, over_c, f"{rounded(result.speedup)}x"]


def text_rows():
    boards = WORKLOADS["random"].make()
    text = boards.to_text().encode()
    jobs = {
        "`tilt.parse`": functools.partial(tilt.parse, text),
        "`tilt.parse`, CRLF": functools.partial(tilt.parse, text.replace(b"\n", b"\r\n")),
        "`tilt.generate`": functools.partial(tilt.generate, len(boards), threads=1),
        "`tilt.paths`": functools.partial(tilt.paths, boards, threads=1),
    }
    for name, job in jobs.items():
        yield [
            name,
            "10x10, one thread",
            f"{rounded(race(functools.partial(timed, job))[0] / len(boards) * 1e9)} ns",
        ]
    messy = boards[:5000].to_text().lower()
    yield [
        "`tilt.parse`",
        "10x10, lower case",
        f"{rounded(race(lambda: timed(tilt.parse, messy))[0] / 5000 * 1e9)} ns",
    ]


def process_rows(folder):
    def seconds(*timers, rounds=3):
        return [f"{rounded(best)} s" for best in race(*timers, rounds=rounds)]

    inputs = {
        "one board": ["tilt"],
        "3 million boards": ["tilt", "-n", 3_000_000],
        "one 1000x1000 grid, 1,900 steps": ["walk", "--size", "1000x1000", "--answer", 1900, "--k", 18],
    }
    for number, (about, flags) in enumerate(inputs.items()):
        path = folder / f"{number}.txt"
        process(FASTBFS, "generate", *flags, "--seed", 1, "-o", path)()
        yield [
            "`solve`",
            about,
            *seconds(process(FASTBFS, "solve", path), process(baseline.program(), path, 10)),
        ]
        if number:
            empty = {**os.environ, "NUMBA_CACHE_DIR": str(folder / f"cache-{number}")}
            yield [
                "`solve`",
                "the same, compiling first",
                *seconds(process(FASTBFS, "solve", path, env=empty), rounds=1),
                "",
            ]
    yield ["`python -c pass`", "", *seconds(process(sys.executable, "-c", "pass"), rounds=9), ""]
    for words in (
        "generate tilt -n 100000 --answer 10 --seed 1",
        "generate tilt -n 100 --answer 40 --seed 1",
        "census 6x6",
    ):
        yield [
            f"`{words.split()[0]}`",
            f"`{words.partition(' ')[2]}`",
            *seconds(process(FASTBFS, *words.split())),
            "",
        ]
    sets = (
        process(FASTBFS, "dataset", "tilt", "-n", 10**7, "--seed", 1, "-o", folder / f"set-{n}")
        for n in range(3)
    )
    yield ["`dataset`", "10 million boards", *seconds(lambda: next(sets)()), ""]


def rewrite(path, name, text):
    pattern = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    path.write_text(pattern.sub(lambda match: match[1] + text + match[2], path.read_text()))


def main():
    if baseline.program() is None:
        sys.exit("the tables need a C compiler, cc")
    page, cpu = ROOT / "docs" / "performance.md", cpuinfo.get_cpu_info()
    vectors = next(
        (name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in cpu["flags"]), "no AVX2"
    )
    software = f"{platform.system()}, Python {platform.python_version()}, numba {version('numba')}"
    rewrite(page, "machine", f"{cpu['brand_raw']}, {thread_count(None)} cores, {vectors}; {software}.\n")
    heading = ["Workload", "Puzzles", "A second, one thread", "All threads", "Over C", "Over the reference"]
    rows = {name: workload_row(workload) for name, workload in WORKLOADS.items()}
    rewrite(page, "workloads", table(heading, rows.values()))
    rewrite(ROOT / "README.md", "headline", table(heading[:5], [rows[name][:5] for name in HEADLINE]))
    rewrite(page, "text", table(["Call", "Boards", "A board"], text_rows()))
    with tempfile.TemporaryDirectory() as folder:
        rewrite(
            page,
            "processes",
            table(["Command", "Input", "Time", "The C program"], process_rows(Path(folder))),
        )


if __name__ == "__main__":
    main()
