import json
import random
import re
import shlex
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from support import DATA, FASTBFS, cli, output_of, python, refusal, wait_until

import fastbfs
from fastbfs import tilt, walk
from fastbfs.core import cluster
from fastbfs.tools.tally import checkpoint, counting, results
from fastbfs.walk.search import chain


def counted(answers):
    return dict(sorted(Counter(answers.tolist()).items()))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_tally_counts_what_generate_and_solve_give(threads):
    boards = tilt.generate(200_000, seed=4, start=9)
    assert list(fastbfs.tally("tilt", 200_000, seed=4, start=9, threads=threads).items()) == list(
        counted(tilt.solve(boards, limit=None)).items()
    )
    options = {"size": (7, 9), "k": 12, "split": "test"}
    assert fastbfs.tally("walk", np.int8(99), threads=threads, **options) == counted(
        walk.solve(walk.generate(99, **options))
    )
    assert fastbfs.tally("tilt", 0) == {}


def test_the_command_and_any_executor_agree():
    expected = counted(tilt.solve(tilt.generate(5000, seed=1, size=(7, 7)), limit=3))
    printed = output_of("tally", "tilt", "-n", 5000, "--seed", 1, "--size", "7x7", "--limit", 3)
    assert printed == "".join(f"{answer} {count}\n" for answer, count in expected.items())
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert fastbfs.tally("tilt", 5000, seed=1, size=(7, 7), limit=3, executor=executor) == expected
    assert (
        output_of("tally", "tilt", "-n", 4, "--seed", 1, "--answer", "-1,5", "--exact-walls") == "-1 2\n5 2\n"
    )
    assert "no move limit" in refusal("tally", "walk", "-n", 1, "--seed", 1, "--limit", 3)


def test_after_compile_nothing_needs_numba():
    assert "kernels are ready" in output_of("compile")
    program = """
import sys, fastbfs
from fastbfs import tilt, walk
for kind in (tilt, walk):
    batch = kind.parse(kind.generate(500, size=(12, 12), exact_walls=True).to_text().lower())
    kind.score(batch, kind.paths(batch)), kind.render(batch)
    kind.distances(batch[0]), kind.fingerprints(batch)
print("numba" in sys.modules)
"""
    assert python(program) == "False\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_the_hardest_are_kept_and_ties_go_to_the_lower_index(threads, tmp_path):
    boards = tilt.generate(600_000, size=(6, 6), seed=2)
    flags = f"-n 6e5 --size 6x6 --seed 2 --hardest 300 --threads {threads}"
    output_of("tally", "tilt", *flags.split(), "-o", tmp_path / "out")
    assert (
        tilt.read(tmp_path / "out") == boards[np.argsort(-tilt.solve(boards, limit=None), stable=True)[:300]]
    )


def test_batches_come_in_order():
    puzzles, answers = zip(*fastbfs.batches("tilt", 600_000, seed=3, start=5, limit=4), strict=True)
    assert len(puzzles) > 1
    assert (whole := tilt.concatenate(puzzles)) == tilt.generate(600_000, seed=3, start=5)
    assert np.array_equal(np.concatenate(answers), tilt.solve(whole, limit=4))


def test_ctrl_c_prints_the_counts_so_far():
    program = """
import os, signal, sys
from fastbfs.cli.main import main
from fastbfs.core.progress import Progress
signal.signal(signal.SIGINT, signal.default_int_handler)
Progress.advance = lambda *_: os.kill(os.getpid(), signal.SIGINT)
sys.stderr = sys.stdout
print(main(["tally", "tilt", "-n", "1e12", "--seed", "1"]))
"""
    printed = python(program)
    covered = sum(map(int, re.findall(r"^-?\d+ (\d+)$", printed, re.MULTILINE)))
    assert covered and f"cover {covered:,} of" in printed and printed.endswith("130\n")
    answer, command = re.search(r"so far is .* answer (\d+): fastbfs (.*)", printed).groups()
    assert output_of("solve", "--limit", "none", stdin=output_of(*command.split())) == f"{answer}\n"


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("kind", "count", "options"),
    [
        (tilt, 40_003, {"size": (7, 9), "walls": 0.3, "start": 2**63 - 40_004}),
        (tilt, 300, {"size": (11, 9)}),
        (tilt, 300, {"exact_walls": True}),
        (walk, 9001, {"size": (10, 10), "exact_walls": True, "start": 2**63 - 9002}),
        (walk, 333, {"k": 12}),
        (walk, 3, {"size": (1100, 1000), "k": 13}),
    ],
)
def test_puzzles_that_are_made_and_solved_in_one_kernel_are_those_of_generate(
    kind, count, options, monkeypatch
):
    monkeypatch.setattr(chain, "_linked", set())  # as in a new process
    found = fastbfs.tally(kind.__name__[-4:], count, seed=5, threads=1, **options)
    no_limit = {"limit": None} if kind is tilt else {}
    assert found == counted(kind.solve(kind.generate(count, seed=5, **options), **no_limit))


SWEEP = [
    "tally",
    "walk",
    "-n",
    "300",
    "--seed",
    "3",
    "--sweep",
    "k=9..10,14",
    "--sweep",
    "size=5x5,6x8",
    "--walls",
    "0.2",
]
SETTINGS = [{"k": k, "size": size, "walls": 0.2} for k in (9, 10, 14) for size in ((5, 5), (6, 8))]


def test_each_setting_of_a_sweep_is_a_tally_of_its_own():
    answers = [walk.solve(walk.generate(300, seed=3, **options)) for options in SETTINGS]
    objects, (heading, *rows) = (
        json.loads(output_of(*SWEEP, "--format", "json")),
        output_of(*SWEEP).splitlines(),
    )
    assert heading.split()[:3] == ["k", "size", "puzzles"]
    for own, found, row in zip(answers, objects, rows, strict=True):
        assert (
            dict(found["counts"])
            == counted(own)
            == fastbfs.tally("walk", 300, seed=found["seed"], **found["options"])
        )
        assert (found["solvable"], found["mean"]) == pytest.approx((np.mean(own > 0), own[own > 0].mean()))
        assert row.split()[3::4] == [f"{np.mean(own > 0):.1%}", f"{own[own > 0].mean():.2f}"]
    table = pl.read_csv(output_of(*SWEEP, "--format", "csv").encode())
    assert table.columns == ["k", "size", "answer", "count"]
    assert dict(table.filter(k=10, size="6x8")[["answer", "count"]].rows()) == counted(answers[3])


def test_the_interval_is_wilsons():
    summary = results.summary_of(counting.Found([], {-1: 9, 4: 1}, []))
    assert (summary.least_share, summary.most_share) == pytest.approx((0.01788, 0.40415), abs=1e-5)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--sweep size=6x6,99x99", "past the limit"),
        ("--sweep walls=0.1,2", "from 0 to 1"),
        ("--sweep walls=0.1,many", "cannot be 'many'"),
        ("--sweep k=1", "no option 'k'"),
        ("--sweep seed=1,2", "NAME is one of"),
        ("--sweep walls=0,0.0", "twice"),
        ("--sweep walls=0 --walls 0.1", "twice"),
        ("--sweep k=0..999999999999", "10,000 settings"),
        ("--plot a.jpg", "must end in"),
        ("--hardest 1 -o a --checkpoint a", "different files"),
    ],
)
def test_every_setting_is_checked_before_the_first_runs(flags, words, tmp_path):
    assert words in refusal("tally", "tilt", "-n", "1e15", "--seed", 1, *flags.split(), cwd=tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        "tilt -n 0",
        "tilt -n 999",
        "walk -n 9 --answer -1",
        "walk -n 9 --sweep shape=maze,random --sweep k=0,9",
    ],
)
def test_a_tally_is_drawn(flags, tmp_path):
    output_of("tally", *flags.split(), "--seed", 1, "--plot", tmp_path / "a.svg")
    assert ("k 9" if "sweep" in flags else "no solution") in (tmp_path / "a.svg").read_text()


def test_the_hardest_can_be_found_again():
    options = {"size": (6, 7), "exact_walls": True, "split": "test", "start": 50}
    boards = tilt.generate(3000, seed=-2, **options)
    answers = tilt.solve(boards, limit=None)
    places, found = (
        np.argsort(-answers, stable=True)[:40],
        fastbfs.tally("tilt", 3000, seed=-2, hardest=40, **options),
    )
    assert (found.hardest.indices.tolist(), found.hardest.puzzles) == ((places + 50).tolist(), boards[places])
    assert (found.hardest.answers.tolist(), repr(found)) == (answers[places].tolist(), repr(counted(answers)))
    assert (
        len(fastbfs.tally("tilt", 5).hardest.puzzles)
        == 0
        < len(fastbfs.tally("tilt", 5, hardest=9).hardest.puzzles)
        == 5
    )
    flags = "-n 3000 --seed -2 --size 6x7 --exact-walls --split test --start 50 --hardest 2 --format json"
    done = cli("tally", "tilt", *flags.split())
    first = {"index": places[0] + 50, "answer": answers.max(), "puzzle": str(boards[places[0]])}
    assert json.loads(done.stdout)[0]["hardest"][0] == first
    assert output_of(*shlex.split(done.stderr.rpartition(": fastbfs ")[2])) == first["puzzle"]


def test_a_killed_count_ends_as_an_unbroken_one(tmp_path):
    words = [
        "tally",
        "tilt",
        "--size",
        "6x6",
        "--sweep",
        "walls=0.1,0.3",
        "--hardest",
        "5",
        "--format",
        "json",
    ]
    path = tmp_path / "count.json"
    program = "import fastbfs.tools.tally.checkpoint as c, fastbfs.cli.main as cli\n"
    program += "c.SECONDS_BETWEEN_SAVES = 0; cli.run()"
    with subprocess.Popen(
        [FASTBFS[0], "-c", program, *words, "-n", "1e7", "--checkpoint", path], stderr=subprocess.DEVNULL
    ) as run:
        wait_until(lambda: path.exists() and json.loads(path.read_text())["progress"][0]["done"])
        run.kill()
    stored = json.loads(path.read_text())
    assert stored["progress"][1]["done"] != [[0, 10**7]]
    for count in ("1e7", "1.1e7"):  # the seed is the checkpoint's
        assert output_of(*words, "-n", count, "--checkpoint", path) == output_of(
            *words, "-n", count, "--seed", stored["job"]["seed"]
        )


def test_a_count_goes_on_after_tasks_that_ended_out_of_order(tmp_path, monkeypatch):
    def some_in_any_order(work, tasks, *_):
        yield from map(work, random.Random(0).sample(list(tasks), 200))
        raise KeyboardInterrupt

    words = [*SWEEP, "--hardest", 3, "--format", "json"]
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "run_tasks", some_in_any_order)
        assert "cover 800 of 1,800" in cli(*words, "--checkpoint", tmp_path / "a").stderr
    assert output_of(*words, "--checkpoint", tmp_path / "a") == output_of(*words)


def test_a_damaged_or_foreign_checkpoint_is_left_alone(tmp_path):
    path, words = tmp_path / "a", ["tally", "tilt", "-n", 100, "--seed", 1, "--checkpoint", tmp_path / "a"]
    output_of(*words)
    sound = path.read_text()
    for flags, cause in {
        "--seed 2": "seed: 1",
        "--walls 0.3": "options",
        "--limit 4": "limit",
        "-n 99": "100 or more",
    }.items():
        assert (cause in refusal(*words, *flags.split()), path.read_text()) == (True, sound)
    newer = sound.replace('"format_version": 1', f'"format_version": {checkpoint.FORMAT_VERSION + 1}')
    for text in ("", "[]", "{}", sound[:-9], sound.replace("[-1, ", "[-1, 1"), newer):
        path.write_text(text)
        assert (("newer" if text is newer else "damaged") in refusal(*words), path.read_text()) == (
            True,
            text,
        )


def test_a_checkpoint_of_format_1_goes_on(tmp_path):
    (tmp_path / "a").write_bytes((DATA / "version-1" / "tally-checkpoint.json").read_bytes())
    assert output_of(*SWEEP, "--checkpoint", tmp_path / "a") == output_of(*SWEEP)


@pytest.mark.parametrize("kind", [tilt, walk])
def test_a_batch_becomes_a_column(kind):
    batch = kind.concatenate(kind.generate(40, size=(side, 7)) for side in (5, 12))[::-3]
    column = batch.to_arrow()
    column.validate(full=True)
    assert (column.type, column.to_pylist()) == (pa.large_string(), list(map(str, batch)))
    assert kind.parse(pl.Series(column)) == kind.parse(column.to_pandas()) == batch
    assert len(batch[:0].to_arrow()) == 0
