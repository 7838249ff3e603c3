"""The measurements behind the docs' tables. Run by scripts/bench-table."""

import ctypes
import functools
import os
import platform
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import cpuinfo
import learning
import sweep
from markdown_table import table

import fastbfs
from fastbfs import tilt, walk
from fastbfs.cli import main as cli
from fastbfs.core.cores import thread_count
from fastbfs.core.progress import timed
from fastbfs.drawing.charts import plot
from fastbfs.racing import rivals
from fastbfs.racing.chart import draw_rates
from fastbfs.racing.measure import RaceSettings, measure
from fastbfs.racing.rivals import TEXTBOOK, Rival
from fastbfs.racing.timing import race, rounded
from fastbfs.racing.workloads import WORKLOADS

ROOT = Path(__file__).parent.parent
FASTBFS = Path(sys.executable).with_name("fastbfs")
TRIVIAL_SECONDS = 3e-6
HEADLINES = {
    "tilt": {"random": "Tilt, random boards of 10x10", "large": "Tilt, random boards of 32x32"},
    "walk": {
        "walk-10x10": "Walk, random grids of 10x10",
        "walk-small": "Walk, random grids of 8x8 to 32x32",
        "walk-hazard": "Walk, across open ground of 400x400",
        "walk-maze": "Walk, through a maze of 400x400",
    },
}


def process(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    return lambda: timed(subprocess.run, list(map(str, command)), **quiet, **options)[1]


def medians(*timers, **options):
    return [samples.median for samples in race(*timers, **options)]


def workload_row(result):
    one, every = (rounded(1 / entry.samples.median, 2) for entry in (result.kernels[0], result.kernels[-1]))
    assert not any(entry.fault for entry in result.others)
    over_c = "".join(
        f"{rounded(result.speedup_over(entry), 2)}x" for entry in result.others if not entry.skipped
    )
    over_reference = rounded(result.reference_seconds / result.kernels[0].samples.median, 2)
    return [f"`{result.name}`", WORKLOADS[result.name].about, one, every, over_c, f"{over_reference}x"]


def headline_rows(rows, swept):
    """The worst is that of the whole sweep."""
    for puzzle, names in HEADLINES.items():
        yield from ([words, rows[name][2], rows[name][4]] for name, words in names.items())
        ratio, case, _, ours = swept[puzzle][0]
        yield [
            f"{puzzle.title()}, the worst case that we found ({case.split()[1]})",
            rounded(1 / ours, 2),
            f"{rounded(ratio, 2)}x",
        ]


def sweep_rows(swept):
    for puzzle, rows in swept.items():
        for title, is_long in (("under", False), ("over", True)):
            ratios = [ratio for ratio, _, theirs, _ in rows if (theirs > TRIVIAL_SECONDS) == is_long]
            counts = len(ratios), sum(ratio < 1 for ratio in ratios)
            speeds = (f"{rounded(ratio, 2)}x" for ratio in (ratios[0], ratios[len(ratios) // 2], ratios[-1]))
            yield [puzzle, f"{title} {TRIVIAL_SECONDS * 1e6:g} \u00b5s", *map(str, counts), *speeds]


def call_rows():
    boards, grid = WORKLOADS["random"].make(), walk.generate(1, size=(8, 8))[0]
    board, text = boards[0], boards.to_text().encode()
    texts = {
        "clean text": text,
        "CRLF": text.replace(b"\n", b"\r\n"),
        "lower case and trailing blanks": text.lower().replace(b"\n", b"  \n"),
        "a note before each board": text.replace(b"10 10", b"// case 1\n10 10"),
    }
    jobs = [
        ("`tilt.parse`", about, functools.partial(tilt.parse, one), len(boards))
        for about, one in texts.items()
    ]
    commented = "".join(f"// {line}\n" for line in boards[:3000].to_text().splitlines())
    jobs += [
        (
            "`tilt.parse`",
            "`//` before each row, read in Python",
            lambda: tilt.parse(commented),
            3000,
        ),
        ("`tilt.parse`", "a list of str", functools.partial(tilt.parse, list(map(str, boards))), len(boards)),
        ("`tilt.from_array`", "uint8", functools.partial(tilt.from_array, boards.to_array()), len(boards)),
        ("`to_array`", "a batch", boards.to_array, len(boards)),
        ("`tilt.generate`", "a batch", lambda: tilt.generate(len(boards), threads=1), len(boards)),
        ("`tilt.solve`", "a batch", lambda: tilt.solve(boards, threads=1), len(boards)),
        ("`tilt.paths`", "a batch", lambda: tilt.paths(boards, threads=1), len(boards)),
        ("`tilt.solve`", "one board", lambda: [tilt.solve(board) for _ in range(999)], 999),
        ("`tilt.step`", "one board", lambda: [tilt.step(board, "U") for _ in range(999)], 999),
        ("`walk.solve`", "one grid of 8x8", lambda: [walk.solve(grid) for _ in range(999)], 999),
    ]
    for name, about, job, count in jobs:
        yield [name, about, f"{rounded(medians(lambda job=job: timed(job)[1])[0] / count * 1e9)} ns"]


def core_rows(path):
    """Each job's time on one thread, over the part of it that holds the GIL."""
    assert sys.version_info < (3, 12), "gil_probe.c needs Python 3.11"
    library = path.with_name("gil_probe.so")
    process("cc", "-shared", "-fPIC", "-O2", "-o", library, ROOT / "benchmarks" / "gil_probe.c")()
    probe = ctypes.CDLL(str(library)).held_share
    probe.restype = ctypes.c_double

    def share_of(job):
        stop = ctypes.c_int(0)
        with ThreadPoolExecutor(1) as pool:
            share = pool.submit(probe, ctypes.byref(stop))
            job()
            stop.value = 1
        return share.result()

    boards, grids = tilt.generate(3_000_000), walk.generate(3_000_000, size=(10, 10))
    jobs = {
        "`tilt.solve`, 3 million boards": lambda: tilt.solve(boards, threads=1),
        "`tilt.paths`, the same": lambda: tilt.paths(boards, threads=1),
        "`walk.solve`, 3 million grids of 10x10": lambda: walk.solve(grids, threads=1),
        "`tally`, 4 million boards": lambda: fastbfs.tally("tilt", 4_000_000, threads=1),
        "`tally`, 8 million boards of 6x6": lambda: fastbfs.tally("tilt", 8_000_000, size=(6, 6), threads=1),
        "`tally`, 20,000 grids of 100x100": lambda: fastbfs.tally("walk", 20_000, threads=1),
        "`solve FILE`, 10 million boards": lambda: cli.main(
            ["solve", str(path), "--threads", "1", "-o", os.devnull]
        ),
    }
    for about, job in jobs.items():
        job()
        (share,) = medians(functools.partial(share_of, job))
        yield [about, f"{share:.1%}", f"{rounded(1 / share, 2)}x"]


def process_rows(folder):
    def seconds(*timers, rounds=3):
        return [f"{rounded(best)} s" for best in medians(*timers, rounds=rounds)]

    inputs = {
        "one board": ["tilt"],
        "10 million boards": ["tilt", "-n", 10**7],
        "one 1000x1000 grid, 1,900 steps": ["walk", "--size", "1000x1000", "--answer", 1900, "--k", 18],
    }
    for number, (about, flags) in enumerate(inputs.items()):
        path = folder / f"{number}.txt"
        process(FASTBFS, "generate", *flags, "--seed", 1, "-o", path)()
        yield [
            "`solve`",
            about,
            *seconds(process(FASTBFS, "solve", path), process(rivals.textbook_program(), path, 10), rounds=2),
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
    piped = f"'{FASTBFS}' generate tilt -n 10000000 --seed 1 | '{FASTBFS}' solve"
    yield ["`generate \\| solve`", "10 million boards", *seconds(process("sh", "-c", piped)), ""]
    for words in ("tally tilt -n 1000000000 --seed 1", "verify --random 100 --seed 1", "compile"):
        empty = {**os.environ, "NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
        name, _, flags = words.partition(" ")
        about = f"`{flags}`, compiling first" if flags else "every kernel"
        yield [f"`{name}`", about, *seconds(process(FASTBFS, *words.split(), env=empty), rounds=1), ""]
    sets = (
        process(FASTBFS, "dataset", "tilt", "-n", 10**7, "--seed", 1, "-o", folder / f"set-{n}")
        for n in range(3)
    )
    yield ["`dataset`", "10 million boards", *seconds(lambda: next(sets)()), ""]


def rewrite(path, name, text):
    pattern = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    path.write_text(pattern.sub(lambda match: match[1] + text + match[2], path.read_text()))


def main():
    page, cpu = ROOT / "docs" / "performance.md", cpuinfo.get_cpu_info()
    vectors = next(
        (
            name
            for flag, name in (("avx512_vbmi2", "AVX-512 VBMI2"), ("avx512f", "AVX-512"), ("avx2", "AVX2"))
            if flag in cpu["flags"]
        ),
        "no AVX2",
    )
    software = f"{platform.system()}, Python {platform.python_version()}, numba {version('numba')}"
    rewrite(page, "machine", f"{cpu['brand_raw']}, {thread_count(None)} cores, {vectors}; {software}.\n")
    heading = ["Workload", "Puzzles", "Puzzles per second", "The same, on all cores"]
    heading += ["Speed-up over C", "Speed-up over the reference"]
    settings = RaceSettings(sorted({1, thread_count(None)}), 5, [Rival(TEXTBOOK, TEXTBOOK)])
    results, swept = (
        {name: measure(workload, settings) for name, workload in WORKLOADS.items()},
        sweep.ratios(),
    )
    rows = {name: workload_row(result) for name, result in results.items()}
    drawn = [
        results[name]._replace(name=words, kernels=results[name].kernels[:1])
        for names in HEADLINES.values()
        for name, words in names.items()
    ]
    plot(lambda figure: draw_rates(figure, drawn), ROOT / "docs" / "speed.png")
    rewrite(page, "workloads", table(heading, rows.values()))
    heading = ["Puzzles", "Solved in a second", "Times as fast as C"]
    rewrite(ROOT / "README.md", "headline", table(heading, headline_rows(rows, swept), 1))
    heading = ["Puzzle", "Time for one puzzle in C", "Cases", "Slower than C", "Worst", "Median", "Best"]
    rewrite(page, "sweep", table(heading, sweep_rows(swept)))
    rewrite(page, "calls", table(["Call", "Input", "Time for one puzzle"], call_rows()))
    rewrite(page, "costs", learning.cost_table())
    rewrite(page, "environments", learning.environment_table())
    with tempfile.TemporaryDirectory() as folder:
        heading = ["Command", "Input", "Time", "Time of the C program"]
        rewrite(page, "processes", table(heading, process_rows(Path(folder))))
        heading = ["Job", "Holds the GIL", "The most that cores could gain"]
        rewrite(page, "cores", table(heading, core_rows(Path(folder, "1.txt")), 1))


if __name__ == "__main__":
    main()
