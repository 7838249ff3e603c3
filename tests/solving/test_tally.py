import itertools
import json
import os
import pickle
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
from matplotlib.figure import Figure
from support import DATA, FASTBFS, cli, output_of, python, refusal, started, wait_until

import fastbfs
from fastbfs import tilt, walk
from fastbfs.core import cluster
from fastbfs.solving.tally import checkpoint
from fastbfs.solving.tally.found import NOTHING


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
def test_puzzles_that_are_made_and_solved_in_one_kernel_are_those_of_generate(kind, count, options):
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
    summary = NOTHING._replace(counts={-1: 9, 4: 1}).summary()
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
        ("--sweep walls=0..0.4", "by a step that fits"),
        ("--sweep size=9..5", "must rise"),
        ("--sweep size=5..9:0", "must rise"),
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
    program = "import fastbfs.solving.tally.checkpoint as c, fastbfs.cli.main as cli\n"
    program += "c.SECONDS_BETWEEN_SAVES = 0; cli.run()"
    with started(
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
        patch.setattr("fastbfs.solving.tasks.FIRST_REFERENCE_SECONDS", 0)  # so that the tasks are many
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


def test_python_and_the_command_are_one_tally(tmp_path):
    table = fastbfs.sweep("walk", 3e2, over={"k": "9..10,14", "size": ["5x5", (6, 8)]}, seed=3, walls=0.2)
    assert f"{table}\n" == output_of(*SWEEP)
    assert pl.from_arrow(table.to_arrow()).equals(pl.read_csv(output_of(*SWEEP, "--format", "csv").encode()))
    one = fastbfs.tally("walk", 300, **table[3].options)
    answers = walk.solve(walk.generate(300, **one.options))
    assert one == table[3] == counted(answers) == pickle.loads(pickle.dumps(one))
    assert (one.solvable, one.mean) == pytest.approx((np.mean(answers > 0), answers[answers > 0].mean()))
    assert one.to_arrow().to_pydict() == {"answer": list(one), "count": list(one.values())}
    for result in (one, table):
        result.plot(tmp_path / "a.png")
        assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_checkpoint_goes_between_python_and_the_command(tmp_path):
    words, path = ["tally", "tilt", "--size", "6x6", "--format", "json"], tmp_path / "a"
    (first,) = json.loads(output_of(*words, "-n", 1000, "--hardest", 9, "--checkpoint", path))
    assert fastbfs.tally("tilt", 2e3, size="6x6", checkpoint=path).options["seed"] == first["seed"]
    last = [*words, "-n", 3000, "--hardest", 9, "--seed", first["seed"]]
    assert output_of(*last, "--checkpoint", path) == output_of(*last)
    assert "hardest: 9" in refusal(*last, "--hardest", 10, "--checkpoint", path)


@pytest.mark.parametrize(
    ("name", "given", "values"),
    [
        ("walls", "0..0.3:0.1,.5", [0, 0.1, 0.2, 0.3, 0.5]),
        ("k", "10..15:2", [10, 12, 14]),
        ("k", np.arange(3), [0, 1, 2]),
        ("size", "5..7,4x9", [(5, 5), (6, 6), (7, 7), (4, 9)]),
        ("size", range(4, 9, 4), [(4, 4), (8, 8)]),
    ],
)
def test_a_sweep_takes_ranges_with_a_step(name, given, values):
    assert [one.options[name] for one in fastbfs.sweep("walk", 0, over={name: given})] == values


@pytest.mark.parametrize("keep", [1, 700, 30_000])
def test_many_hardest_are_those_of_a_sort(keep):
    boards = tilt.generate(20_000, size=(5, 6))
    order = np.argsort(-tilt.solve(boards, limit=None), stable=True)[:keep]
    hardest = fastbfs.tally("tilt", 20_000, size=(5, 6), hardest=keep, threads=3).hardest
    assert (hardest.indices.tolist(), hardest.puzzles) == (order.tolist(), boards[order])


def drawn(puzzle, **options):
    return fastbfs.sweep(puzzle, 50, **options).plot().axes[0]


@pytest.mark.parametrize("maker", ["tally", "sweep", "bench"])
def test_every_plot_returns_its_figure_and_a_pdf_has_truetype_fonts(maker, tmp_path):
    if maker == "bench":
        found = fastbfs.bench(tilt.generate(50), seconds=0.05)
    else:
        found = getattr(fastbfs, maker)("tilt", 50, **({"over": {"size": "5,6"}} if maker == "sweep" else {}))
    figure = found.plot(tmp_path / "first.pdf")
    assert isinstance(figure, Figure) and isinstance(found.plot(), Figure)
    figure.suptitle("My own title")
    figure.savefig(tmp_path / "again.pdf")
    for name in ("first.pdf", "again.pdf"):
        content = (tmp_path / name).read_bytes()
        assert b"/FontFile2" in content and b"/Type3" not in content


def test_a_chart_has_true_axes_bars_for_shapes_and_ordered_colours():
    assert drawn("tilt", over={"size": "10x10,5x5,8x8"}).lines[0].get_xdata().tolist() == [5, 8, 10]
    assert drawn("tilt", over={"size": "4x9,4x5"}).lines[0].get_xdata().tolist() == [20, 36]
    for over in ({"shape": "maze,random,loop"}, {"size": "4x9,6x6,9x4"}):
        assert len(drawn("walk", over=over).patches) == 3
    lines = drawn("walk", over={"k": "9,12", "size": "16,5..15"}).lines
    assert [line.get_label() for line in lines] == [f"size {side}x{side}" for side in range(5, 17)]
    greens = [line.get_color()[1] for line in lines]
    assert greens == sorted(set(greens))
    assert "cannot be won within 3 tilts" in drawn("tilt", over={}, limit=3).get_title()
    assert "solvable within 3 tilts" in drawn("tilt", over={"walls": "0,0.1"}, limit=3).get_ylabel()


def test_rounded_walls_are_named_and_never_counted_twice(tmp_path):
    words = ["tally", "tilt", "-n", 9, "--seed", 1]
    assert "both rounded to 0.00391" in refusal(*words, "--sweep", "walls=0.003,0.004")
    assert "both rounded" in refusal(*words, "--sweep", "walls=0.2,0.21", "--exact-walls")
    for command in (words, ["generate", *words[1:]], ["dataset", *words[1:], "-o", tmp_path / "a"]):
        assert "rounded from 0.001 to 0\n" in cli(*command, "--walls", 0.001).stderr
    assert cli(*words).stderr == ""
    (tmp_path / "old").write_bytes((DATA / "version-1" / "tally-rounded-walls.json").read_bytes())
    output_of(*words, "-n", 99, "--sweep", "walls=0.003,0.004", "--checkpoint", tmp_path / "old")


def test_a_second_tally_is_refused_and_a_killed_one_blocks_nothing(tmp_path):
    path, words = tmp_path / "a", ["tally", "tilt", "--seed", 1, "--checkpoint", tmp_path / "a"]
    (tmp_path / "link").symlink_to(path)
    with started([*FASTBFS, *words, "-n", "1e12"]) as first:
        wait_until(path.exists)
        assert "another tally" in refusal(*words, "-n", "1e12")
        with pytest.raises(fastbfs.InputError, match="another tally"):
            fastbfs.tally("tilt", 1e12, checkpoint=tmp_path / "link")
        first.kill()
    reached = max((stop for _, stop in json.loads(path.read_text())["progress"][0]["done"]), default=9)
    output_of(*words, "-n", reached)
    assert not list(tmp_path.glob("*.lock"))


@pytest.mark.parametrize("held", [{1, 3, 4, 5}, range(2, 999)])
def test_a_checkpoint_that_a_scanner_holds_ends_no_count(held, tmp_path, monkeypatch):
    saves, replace, words = itertools.count(1), os.replace, ["tally", "tilt", "-n", 9999, "--seed", 1]

    def replace_unless_held(draft, path):
        if str(path).endswith("count.json") and next(saves) in held:
            raise PermissionError(13, "Access is denied", draft)
        replace(draft, path)

    monkeypatch.setattr(os, "replace", replace_unless_held)
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_TRIES", 0)
    done = cli(*words, "--checkpoint", tmp_path / "count.json")
    assert (done.returncode, done.stdout) == (2 if 99 in held else 0, output_of(*words))
    assert os.listdir(tmp_path) == ["count.json"]
