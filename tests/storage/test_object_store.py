"""Data sets in a real S3 server on loopback: moto's. conftest.py has the dummy keys."""

import os
import socket
import subprocess
import sys
import uuid

import pytest
import s3fs
from clusters import running_cluster, worker
from support import FASTBFS, output_of, refusal, wait_until

import fastbfs
from fastbfs import tilt

JOB = ["dataset", "tilt", "-n", "2020", "--seed", "1", "--shard-size"]


def free_port():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        return ours.getsockname()[1]


def is_listening(port):
    with socket.socket() as ours:
        return ours.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def server(request, monkeypatch):
    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, env=os.environ | getattr(request, "param", {}), **quiet) as process:
        try:
            wait_until(lambda: is_listening(port))
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
            s3fs.S3FileSystem.clear_instance_cache()
            yield process
        finally:
            process.kill()
            s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def store(server):
    return s3fs.S3FileSystem(use_listings_cache=False)


@pytest.fixture
def url(store):
    store.mkdir(bucket := uuid.uuid4().hex)
    return f"s3://{bucket}/boards"


def names_in(store, url):
    return [name.rpartition("/")[2] for name in store.find(url)]


def test_every_command_takes_a_url(store, url, tmp_path):
    for place in (url, tmp_path):
        fastbfs.write_dataset(place, "tilt", 90, seed=1, shard_size=40)
    assert {name: store.cat(f"{url}/{name}") for name in names_in(store, url)} == {
        path.name: path.read_bytes() for path in tmp_path.iterdir()
    }
    for words in ("solve", "verify", "score", "show --index 50"):
        assert output_of(*words.split(), url) == output_of(*words.split(), tmp_path)
    store.pipe(f"{url}.txt", tilt.read(url).to_text().encode())
    assert tilt.read(f"{url}.txt") == tilt.generate(90, seed=1)
    assert (
        tilt.census((5, 5), folder=f"{url}-5")
        == tilt.census((5, 5), folder=f"{url}-5")
        == tilt.census((5, 5))
    )
    assert "another job" in refusal(*JOB, 40, "-o", url)
    assert len(names_in(store, url)) == 3


def test_a_killed_job_resumes_past_one_page_of_a_listing(store, url):
    with subprocess.Popen([*FASTBFS, *JOB, "2", "-o", url]) as run:
        wait_until(lambda: store.exists(f"{url}/part-00005.parquet"))
        run.kill()
    assert "unfinished" in refusal("solve", url)
    assert "another job" in refusal(*JOB, 3, "-o", url)
    output_of(*JOB, 2, "-o", url)
    assert names_in(store, url) == [f"part-{number:05}.parquet" for number in range(1010)]
    store.rm(f"{url}/part-01005.parquet")
    assert tilt.read(f"{url}/part-01009.parquet") == tilt.generate(2, seed=1, start=2018)


def test_of_two_jobs_at_once_one_is_refused(url):
    runs = [
        subprocess.Popen([*FASTBFS, *JOB, size, "-o", url], stderr=subprocess.DEVNULL)
        for size in ("200", "300")
    ]
    assert sorted(run.wait() for run in runs) == [0, 2]
    assert tilt.read(url) == tilt.generate(2020, seed=1)


def test_a_missing_bucket_and_a_server_that_has_gone(server, url):
    for words in (["solve"], [*JOB, 999, "-o"]):
        assert "no such bucket" in refusal(*words, "s3://no-such-bucket/boards")
    server.kill()
    server.wait()
    assert url in refusal(*JOB, 999, "-o", url)


@pytest.mark.parametrize("server", [{"INITIAL_NO_AUTH_ACTION_COUNT": "0"}], indirect=True)
def test_denied_access_shows_no_secret(server):
    for words in (["solve"], [*JOB, 999, "-o"]):
        message = refusal(*words, "s3://bucket/boards")
        assert "denied" in message and os.environ["AWS_SECRET_ACCESS_KEY"] not in message
    assert "hidden-word" not in refusal("solve", "ftp://me:hidden-word@127.0.0.1:1/boards")


def test_workers_write_to_the_store_though_one_dies(store, url, tmp_path):
    with (
        running_cluster(tmp_path) as (_, address),
        worker(address, tmp_path),
        worker(address, tmp_path) as doomed,
    ):
        with subprocess.Popen([*FASTBFS, *JOB, "20", "-o", url, "--scheduler", address]) as run:
            wait_until(lambda: store.exists(f"{url}/part-00020.parquet"))
            doomed.kill()
            assert run.poll() is None
        assert run.returncode == 0
    assert tilt.read(url) == tilt.generate(2020, seed=1)
