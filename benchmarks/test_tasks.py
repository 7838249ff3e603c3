"""What one task of a cluster costs."""

import itertools

import pytest
from distributed import Client, LocalCluster

import fastbfs
from fastbfs import tilt
from fastbfs.core.cluster import run_tasks
from fastbfs.tilt.records.census import count_range

pytestmark = pytest.mark.benchmark(group="tasks")


def test_a_hundred_empty_tasks_through_dask(benchmark):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        executor = client.get_executor(pure=False)
        results = benchmark.pedantic(lambda: sorted(run_tasks(abs, range(100), executor)), rounds=3)
    assert results == list(range(100))


def test_a_shard(benchmark, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    benchmark.pedantic(
        lambda: fastbfs.write_dataset(next(folders), "tilt", 250_000), rounds=3, warmup_rounds=1
    )
    assert len(tilt.read(tmp_path / "0")) == 250_000


def test_a_range_of_the_8x8_census(benchmark):
    tilt.census((4, 4))
    assert benchmark.pedantic(count_range, (8, 8, 5000), rounds=1)[1]["tilts"] > 34
