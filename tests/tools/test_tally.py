import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from support import output_of, python, refusal

import fastbfs
from fastbfs import tilt, walk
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
