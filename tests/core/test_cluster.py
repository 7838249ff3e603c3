"""Real Dask processes on loopback."""

import os
import signal
import socket
import subprocess
import threading

import pyarrow.parquet as pq
import pytest
from clusters import running_cluster, worker
from distributed import Client
from support import FASTBFS, output_of, python, refusal, started, wait_until

import fastbfs
from fastbfs import tilt
from fastbfs.core import cluster
from fastbfs.core.errors import FastbfsError


@pytest.fixture
def scheduler(tmp_path):
    with running_cluster(tmp_path) as running:
        yield running


@pytest.fixture
def client(scheduler):
    _, address = scheduler
    with Client(address, set_as_default=False) as client:
        yield client


def test_a_cluster_gives_one_machines_results_though_a_worker_dies(client, tmp_path):
    address = client.scheduler.address
    words = ["dataset", "tilt", "-n", "120000", "--seed", "1", "--shard-size", "2000", "-o"]
    output_of(*words, tmp_path / "alone")
    with worker(address, tmp_path), worker(address, tmp_path) as doomed:
        client.wait_for_workers(2, timeout=120)
        with started([*FASTBFS, *words, tmp_path / "shared", "--scheduler", address]) as run:
            wait_until(lambda: len(list(tmp_path.glob("shared/*.parquet"))) >= 6)
            doomed.kill()
            assert run.poll() is None
        assert run.returncode == 0
        assert sorted(os.listdir(tmp_path / "shared")) == sorted(os.listdir(tmp_path / "alone"))
        assert pq.read_table(tmp_path / "shared") == pq.read_table(tmp_path / "alone")

        assert output_of("census", "6x6", "--scheduler", address, "-o", tmp_path / "ranges") == output_of(
            "census", "6x6"
        )
        fastbfs.write_dataset(tmp_path / "api", "tilt", 30, shard_size=7, executor=client.get_executor())
        assert tilt.read(tmp_path / "api") == tilt.generate(30)
        assert tilt.census((5, 5), executor=client.get_executor()) == tilt.census((5, 5))
        assert output_of("tally", "tilt", "-n", 9999, "--seed", 1, "--scheduler", address) == output_of(
            "tally", "tilt", "-n", 9999, "--seed", 1
        )
        assert "puzzles: 30;" in output_of("verify", tmp_path / "api", "--scheduler", address)
        impossible = [*words[:-1], "--size", "4x4", "--answer", 9, "-o", tmp_path / "none"]
        assert "cannot make" in refusal(*impossible, "--scheduler", address)


def test_a_worker_without_the_package(client, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['fastbfs'] = None\n")
    with worker(client.scheduler.address, tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)}):
        client.wait_for_workers(1, timeout=120)
        assert "cannot import fastbfs" in refusal("census", "5x5", "--scheduler", client.scheduler.address)


def test_a_scheduler_that_goes_away(scheduler, tmp_path):
    process, address = scheduler
    command = [*FASTBFS, "census", "7x7", "-o", tmp_path / "ranges", "--scheduler", address]
    with worker(address, tmp_path), started(command, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: any(tmp_path.glob("ranges/*.json")))
        process.kill()
        message = run.communicate(timeout=120)[1]
    assert (run.returncode, message.count("\n"), "the cluster failed" in message) == (2, 1, True)


def test_an_unreachable_scheduler(tmp_path):
    impatient = "from fastbfs.core import cluster; cluster.CONNECT_SECONDS = 0.2"
    (tmp_path / "sitecustomize.py").write_text(impatient)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # taken, and not listening
        words = "census", "5x5", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "cannot reach" in refusal(*words, env={"PYTHONPATH": str(tmp_path)})


def test_a_local_cluster_does_not_take_this_processs_threads():
    program = """
import os
from distributed import LocalCluster
from fastbfs.core.cores import thread_count
os.sched_getaffinity = lambda _: {0, 1}
with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None):
    print(os.environ["OMP_NUM_THREADS"], thread_count(None))
"""
    env = {name: value for name, value in os.environ.items() if not name.endswith("NUM_THREADS")}
    assert python(program, env=env) == "1 2\n"


def test_a_frozen_worker_is_named_and_a_dead_one_is_not_accused(client, tmp_path, monkeypatch):
    with worker(client.scheduler.address, tmp_path) as frozen:
        client.wait_for_workers(1, timeout=120)
        frozen.send_signal(signal.SIGSTOP)
        with monkeypatch.context() as patch, pytest.raises(FastbfsError, match="has not answered"):
            patch.setattr(cluster, "ANSWER_SECONDS", 0.5)
            cluster.check_executor(client.get_executor())
        threading.Timer(0.5, frozen.kill).start()
        cluster.check_executor(client.get_executor())
