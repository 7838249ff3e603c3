"""Run with `TEST_PROCESSES=0 scripts/test benchmarks`."""

import contextlib
import itertools
import shutil

import learning
import numpy as np
import pyarrow.parquet as pq
import pytest

import fastbfs
from fastbfs import tilt, walk
from fastbfs.racing import measure, rivals
from fastbfs.racing.workloads import WORKLOADS


@pytest.fixture(scope="module", params=WORKLOADS)
def case(request):
    work = fastbfs.workload(request.param)
    return WORKLOADS[request.param], work.puzzles, work.answers


@pytest.mark.parametrize("threads", [1, None], ids=["one-thread", "all-threads"])
def test_kernels(benchmark, case, threads):
    workload, puzzles, answers = case
    benchmark.group = workload.name
    assert np.array_equal(benchmark(workload.run, puzzles, threads), answers)


def test_textbook_c(benchmark, case):
    """The time is the whole process's, text included; that of its search alone is in `extra_info`."""
    workload, puzzles, _ = case
    if workload.every_start or not any(map(shutil.which, rivals.COMPILERS)):
        pytest.skip("there is no C compiler, or the baseline cannot do this workload")
    benchmark.group = workload.name
    with contextlib.ExitStack() as stack:
        run = measure.textbook_timer(workload, stack)  # it raises if any answer differs
        benchmark.extra_info["search_seconds"] = benchmark.pedantic(run, rounds=3) * len(puzzles)
    assert benchmark.extra_info["search_seconds"] > 0


@pytest.mark.benchmark(group="text")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_parse(benchmark, line_end):
    boards = fastbfs.workload("random").puzzles
    assert benchmark(tilt.parse, boards.to_text().replace("\n", line_end).encode()) == boards


@pytest.mark.benchmark(group="text")
def test_generate(benchmark):
    assert benchmark(tilt.generate, 200_000, threads=1) == fastbfs.workload("random").puzzles


@pytest.mark.benchmark(group="data set")
def test_data_set(benchmark, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    benchmark.pedantic(
        lambda: fastbfs.write_dataset(next(folders), "tilt", 1_000_000), rounds=3, warmup_rounds=1
    )
    assert pq.read_table(tmp_path / "0", columns=["index"]).num_rows == 1_000_000


@pytest.mark.benchmark(group="learning")
@pytest.mark.parametrize("kind", [tilt, walk], ids=["tilt", "walk"])
@pytest.mark.parametrize("name", ["solve", "fingerprints", "move_costs", "score"])
def test_labels_beside_solving(benchmark, kind, name):
    batch = kind.generate(20_000, size=(10, 10))
    moves = [learning.spoiled(kind.paths(batch))] if name == "score" else []
    result = benchmark(getattr(kind, name), batch, *moves, threads=1)
    assert len(result.verdicts if moves else result) == len(batch)
