"""Data sets in an S3 server on loopback: moto's, or the one at TEST_S3_PORT. conftest.py has the keys."""

import contextlib
import os
import socket
import subprocess
import sys
import uuid

import pytest
import s3fs
from clusters import running_cluster, worker
from support import FASTBFS, output_of, refusal, started, wait_until

import fastbfs
from fastbfs import tilt
from fastbfs.formats.storage import places

JOB = ["dataset", "tilt", "-n", "2020", "--seed", "1", "--shard-size"]


def free_port():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        return ours.getsockname()[1]


def is_listening(port):
    with socket.socket() as ours:
        return ours.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def moto(**settings):
    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with started(command, 3600, env=os.environ | settings, **quiet) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield process, port
        finally:
            process.kill()


@pytest.fixture(scope="session")
def shared_port():
    """Each test has a bucket of its own there. A page of a listing is short, so that few shards fill two."""
    if port := os.environ.get("TEST_S3_PORT"):
        yield port
        return
    with moto(MOTO_S3_DEFAULT_MAX_KEYS="10") as (_, port):
        yield port


@pytest.fixture
def server(request, monkeypatch):
    """A test that gives settings gets a server to itself."""
    with contextlib.ExitStack() as stack:
        if hasattr(request, "param"):
            process, port = stack.enter_context(moto(**request.param))
        else:
            process, port = None, request.getfixturevalue("shared_port")
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        s3fs.S3FileSystem.clear_instance_cache()
        yield process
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


def test_a_cache_in_front_of_the_store_changes_nothing(store, url):
    for _ in range(2):
        fastbfs.write_dataset(f"simplecache::{url}", "tilt", 9, shard_size=5)
    assert (tilt.read(f"simplecache::{url}"), len(names_in(store, url))) == (tilt.generate(9), 2)


def test_a_killed_job_resumes_past_one_page_of_a_listing(store, url):
    with started([*FASTBFS, *JOB, "70", "-o", url]) as run:
        wait_until(lambda: store.exists(f"{url}/part-00002.parquet"))
        run.kill()
    assert "unfinished" in refusal("solve", url)
    assert "another job" in refusal(*JOB, 3, "-o", url)
    output_of(*JOB, 70, "-o", url)
    assert (
        os.environ.get("TEST_S3_PORT")
        or store.call_s3("list_objects_v2", Bucket=url.split("/")[2])["IsTruncated"]
    )
    assert names_in(store, url) == [f"part-{number:05}.parquet" for number in range(29)]
    store.rm(f"{url}/part-00025.parquet")
    assert tilt.read(f"{url}/part-00028.parquet") == tilt.generate(60, seed=1, start=1960)


def test_empty_objects_that_a_kill_left_are_written_again(store, url):
    output_of(*JOB, 1000, "-o", url)
    for name in ("part-00001.parquet", "_fastbfs-job.json"):
        store.pipe_file(f"{url}/{name}", b"")
    assert "unfinished" in refusal("solve", url)
    output_of(*JOB, 1000, "-o", url)
    assert tilt.read(url) == tilt.generate(2020, seed=1)


@pytest.mark.parametrize("name", ["notes.txt", "part-00003.parquet"])
def test_an_empty_object_that_is_no_shard_of_the_job_has_the_folder_refused(name, store, url):
    store.pipe_file(f"{url}/{name}", b"")
    with pytest.raises(fastbfs.InputError, match=name):
        fastbfs.write_dataset(url, "tilt", 9, shard_size=3)
    assert names_in(store, url) == [name]


def test_verify_names_an_empty_object_that_it_passes_over(store, url):
    fastbfs.write_dataset(url, "tilt", 9)
    store.pipe_file(f"{url}/notes.txt", b"")
    assert f"passed over: {url}/notes.txt" in output_of("verify", url)


def test_of_two_jobs_at_once_one_is_refused(url):
    one, other = (
        started([*FASTBFS, *JOB, size, "-o", url], stderr=subprocess.DEVNULL) for size in (200, 300)
    )
    with one as first, other as second:
        assert sorted([first.wait(), second.wait()]) == [0, 2]
    assert tilt.read(url) == tilt.generate(2020, seed=1)


@pytest.mark.parametrize("chain", ["", "simplecache::"])
@pytest.mark.parametrize("habit", ["ignores the condition", "has its own words"])
def test_a_claim_is_never_overwritten(habit, chain, store, url, monkeypatch):
    claim = f"{url}/_fastbfs-job.json"

    def beaten_to_it(*_, **__):
        store.pipe_file(claim, b"another")
        raise OSError("At least one of the pre-conditions you specified did not hold (412)")

    with places.store_of(url) as (own, _):
        if habit == "ignores the condition":
            store.pipe_file(claim, b"another")
            monkeypatch.setattr(own, "pipe_file", lambda *args, mode: store.pipe_file(*args))
        else:
            monkeypatch.setattr(own, "pipe_file", beaten_to_it)
    with pytest.raises(fastbfs.InputError, match="another job"):
        fastbfs.write_dataset(chain + url, "tilt", 5)
    assert store.cat(claim) == b"another"


@pytest.mark.parametrize("server", [{}], indirect=True)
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
        with started([*FASTBFS, *JOB, "60", "-o", url, "--scheduler", address]) as run:
            wait_until(lambda: store.exists(f"{url}/part-00008.parquet"))
            doomed.kill()
            assert run.poll() is None
        assert run.returncode == 0
    assert tilt.read(url) == tilt.generate(2020, seed=1)


def test_a_sieve_keeps_the_same_rows_in_an_object_store(url):
    output_of("dataset", "tilt", "-n", 3000, "--keep", "12..", "--shard-size", 700, "-o", url)
    boards = tilt.generate(3000)
    assert tilt.read(url) == boards[tilt.solve(boards, limit=None) >= 12]
    assert output_of("verify", url).startswith("ok")
