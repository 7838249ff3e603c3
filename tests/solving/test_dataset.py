import json
import os
import resource
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA, FASTBFS, cli, output_of, refusal, started, wait_until

import fastbfs
from fastbfs import InputError, tilt, walk


def snapshot(folder):
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


@pytest.fixture
def small(tmp_path):
    fastbfs.write_dataset(tmp_path / "set", "tilt", 250, seed=1, shard_size=100)
    return tmp_path / "set"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (tilt, {}),
        (tilt, {"size": (12, 5), "walls": 0.1, "start": 10**15}),
        (tilt, {"answer": (10, 12)}),
        (walk, {"size": (7, 9), "k": 12}),
        (walk, {"size": (7, 9), "shape": "loop"}),
    ],
)
def test_rows_are_what_generate_and_solve_give(kind, options, tmp_path):
    fastbfs.write_dataset(tmp_path, kind.__name__.split(".")[1], 250, seed=5, shard_size=64, **options)
    batch, table = kind.generate(250, seed=5, **options), pq.read_table(tmp_path)
    unlimited = {"limit": None} if kind is tilt else {}
    assert table.schema.types == [pa.int64(), pa.string(), pa.int32(), pa.string()]
    assert table.to_pydict() == {
        "index": [options.get("start", 0) + index for index in range(250)],
        "puzzle": list(map(str, batch)),
        "answer": kind.solve(batch, **unlimited).tolist(),
        "moves": list(kind.paths(batch, **unlimited)),
    }
    assert kind.read(tmp_path) == batch
    assert "stored answers right: 250" in output_of("verify", tmp_path)


def test_other_tools_open_the_folder(small):
    boards = tilt.generate(250, seed=1)
    answers = tilt.solve(boards, limit=None).tolist()
    assert pd.read_parquet(small)["answer"].tolist() == answers
    query = f"select answer from '{small}/*.parquet' order by index"
    assert [answer for (answer,) in duckdb.sql(query).fetchall()] == answers
    assert output_of("solve", small, "--limit", "none").split() == list(map(str, answers))
    assert tilt.read(small / "part-00002.parquet") == boards[200:]
    with pytest.raises(InputError):
        walk.read(small)


def test_a_limit_is_kept_and_recorded(tmp_path):
    output_of("dataset", "tilt", "-n", 300, "--seed", 1, "--limit", 3, "--size", "8x9", "-o", tmp_path)
    table = pq.read_table(tmp_path)
    assert set(table["answer"].to_pylist()) == {-1, 1, 2, 3}
    job = json.loads(table.schema.metadata[b"fastbfs"])
    assert (job["format_version"], job["generator_version"], job["seed"], job["limit"]) == (1, 1, 1, 3)
    assert job["options"] == {"size": [8, 9], "walls": 51 / 256, "answer": None, "start": 0}
    output_of("verify", tmp_path)


@pytest.mark.parametrize(
    "words", ["tilt --limit 10 --answer 8..11", "walk --limit 10", "tilt --k 3", "tilt --size 2x2"]
)
def test_a_contradiction_writes_nothing(words, tmp_path):
    refusal("dataset", *words.split(), "-n", 5, "--seed", 1, "-o", tmp_path / "set")
    assert not any(tmp_path.iterdir())


def test_an_empty_data_set(tmp_path):
    fastbfs.write_dataset(tmp_path, "walk", 0)
    assert pq.read_table(tmp_path).num_rows == len(walk.read(tmp_path)) == 0


@pytest.mark.parametrize(("column", "value"), [("answer", 99), ("moves", "UUUU"), ("moves", None)])
def test_verify_checks_what_is_stored(small, column, value):
    path = small / "part-00001.parquet"
    table = pq.read_table(path)
    columns = table.to_pydict()
    row = columns["answer"].index(4)
    columns[column][row] = value
    pq.write_table(pa.table(columns, table.schema), path)
    done = cli("verify", small)
    assert done.returncode == 1
    assert f"part-00001.parquet: puzzle {100 + row}:" in done.stdout


def test_only_missing_shards_are_redone(small):
    before = snapshot(small)
    (small / "part-00001.parquet").unlink()
    assert "unfinished" in refusal("solve", small)
    output_of("dataset", "tilt", "-n", 250, "--seed", 1, "--shard-size", 100, "--walls", 0.2, "-o", small)
    after = snapshot(small)
    assert after.pop("part-00001.parquet")[1] == before.pop("part-00001.parquet")[1]
    assert after == before


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"count": 251}, {"shard_size": 50}, {"limit": 10}, {"walls": 0.3}, {}]
)
def test_a_folder_of_anything_else_is_left_untouched(small, change):
    if not change:
        (small / "notes.txt").write_text("mine")
    before = snapshot(small)
    with pytest.raises(InputError, match="another job" if change else "other files"):
        fastbfs.write_dataset(small, "tilt", **{"count": 250, "seed": 1, "shard_size": 100, **change})
    assert snapshot(small) == before


def test_a_damaged_or_newer_shard_is_named(small):
    path = small / "part-00000.parquet"
    table, whole = pq.read_table(path), path.read_bytes()
    for damaged in (whole[:500], whole[:1000] + bytes(20) + whole[1020:]):
        path.write_bytes(damaged)
        assert "part-00000.parquet: this is not a readable shard" in refusal("verify", small)
    pq.write_table(table.replace_schema_metadata({"fastbfs": '{"format_version": 3}'}), path)
    assert "newer fastbfs" in refusal("solve", small)


def test_the_same_command_finishes_after_a_kill_and_a_full_disk(tmp_path):
    words = ["dataset", "tilt", "-n", "600000", "--seed", "1", "--shard-size", "10000", "-o"]
    output_of(*words, tmp_path / "unbroken")
    folder = tmp_path / "broken"
    with started([*FASTBFS, *words, folder]) as process:
        wait_until(lambda: len(list(folder.glob("*.parquet"))) >= 3)
        process.kill()
    whole = list(folder.glob("*.parquet"))
    assert len(whole) < 60
    assert {pq.read_table(path).num_rows for path in whole} == {10_000}
    refusal(*words, folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert len(list(folder.glob("*.parquet"))) == len(whole)
    output_of(*words, folder)
    assert sorted(os.listdir(folder)) == sorted(os.listdir(tmp_path / "unbroken"))
    assert pq.read_table(folder) == pq.read_table(tmp_path / "unbroken")


class Counting(ThreadPoolExecutor):
    def __init__(self):
        super().__init__(2)
        self.futures, self.most_in_flight = [], 0

    def submit(self, *args):
        self.futures.append(super().submit(*args))
        self.most_in_flight = max(self.most_in_flight, sum(not future.done() for future in self.futures))
        return self.futures[-1]


def test_few_tasks_are_in_flight(tmp_path):
    with Counting() as executor:
        fastbfs.write_dataset(tmp_path, "tilt", 100, shard_size=1, executor=executor)
    assert (len(executor.futures), executor.most_in_flight <= 4) == (100, True)


def test_any_executor_gives_the_same(small, tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        fastbfs.write_dataset(tmp_path / "other", "tilt", 250, seed=1, shard_size=100, executor=executor)
        assert tilt.census((5, 6), executor=executor) == tilt.census((5, 6))
    assert pq.read_table(tmp_path / "other") == pq.read_table(small)


def test_a_census_resumes(tmp_path):
    expected = tilt.census((6, 6), folder=tmp_path)
    (tmp_path / "range-00007.json").unlink()
    with Counting() as executor:
        assert tilt.census((6, 6), folder=tmp_path, executor=executor) == expected
    assert len(executor.futures) == 1
    assert "another job" in refusal("census", "5x5", "-o", tmp_path)


@pytest.mark.parametrize(("kind", "options"), [(tilt, {}), (walk, {"size": (4, 5)})])
def test_version_1_data_sets_still_open(kind, options):
    folder = DATA / "version-1" / kind.__name__.split(".")[1]
    assert kind.read(folder) == kind.generate(6, seed=1, **options)
    assert "stored answers right: 6" in output_of("verify", folder)


def test_version_1_census_ranges_still_count(tmp_path):
    stored = DATA / "version-1" / "census-5x6" / "range-00002.json"
    (tmp_path / stored.name).write_bytes(stored.read_bytes())
    with Counting() as executor:
        assert tilt.census((5, 6), folder=tmp_path, executor=executor) == tilt.census((5, 6))
    assert len(executor.futures) == 3


def test_new_options_are_stored_only_where_they_are_used(small, tmp_path):
    options = {"answer": "3,5..6", "split": "test", "exact_walls": True, "walls": 0.2265, "size": (12, 10)}
    fastbfs.write_dataset(
        tmp_path / "new", "tilt", np.int8(9), shard_size=np.int8(4), start=np.int8(125), **options
    )
    assert tilt.read(tmp_path / "new") == tilt.generate(9, start=125, **options)
    with pytest.raises(InputError, match="another job"):
        fastbfs.write_dataset(small, "tilt", 250, seed=1, shard_size=100, split="train")


@pytest.mark.parametrize(("kind", "options"), [(tilt, {}), (walk, {"size": (4, 5)})])
def test_version_1_data_sets_still_resume(kind, options, tmp_path):
    name = kind.__name__.split(".")[1]
    first, *others = sorted((DATA / "version-1" / name).iterdir())
    job = json.loads(pq.read_schema(first).metadata[b"fastbfs"])
    for shard in [first, *others[1:]]:
        (tmp_path / shard.name).write_bytes(shard.read_bytes())
    fastbfs.write_dataset(
        tmp_path, name, 6, seed=1, shard_size=job["shard_size"], limit=job["limit"], **options
    )
    assert pq.read_table(tmp_path) == pq.read_table(first.parent)


class Waiting(ThreadPoolExecutor):
    """Calls `meanwhile` while its job owns the folder."""

    def __init__(self, meanwhile):
        super().__init__(1)
        self.meanwhile = [meanwhile]

    def submit(self, *args):
        while self.meanwhile:
            self.meanwhile.pop()()
        return super().submit(*args)


def test_one_job_owns_a_folder_at_a_time(tmp_path):
    def rivals():
        (tmp_path / ".fastbfs-0.draft").touch()
        for words in (
            ["dataset", "tilt", "-n", 9, "--seed", 2],
            ["dataset", "tilt", "-n", 9, "--seed", 0],
            ["census", "4x4"],
        ):
            assert "another job is writing" in refusal(*words, "-o", tmp_path)
        with pytest.raises(InputError, match="another job is writing"):
            tilt.census((4, 4), folder=tmp_path)
        assert "another job is writing" in refusal("census", "4x4", "-o", tmp_path)
        assert (tmp_path / ".fastbfs-0.draft").exists()

    with Waiting(rivals) as executor:
        fastbfs.write_dataset(tmp_path, "tilt", 9, executor=executor)
    assert (executor.meanwhile, os.listdir(tmp_path)) == ([], ["part-00000.parquet"])


def test_a_shard_under_anothers_name_is_refused(small):
    (small / "part-00001.parquet").write_bytes((small / "part-00000.parquet").read_bytes())
    resume = "dataset", "tilt", "-n", 250, "--seed", 1, "--shard-size", 100, "-o"
    for words in (["verify"], ["solve"], resume):
        assert "part-00001.parquet: this holds 100 rows from index 0" in refusal(*words, small)


def test_a_repeated_row_is_refused(small):
    table = pq.read_table(small / "part-00001.parquet")
    pq.write_table(table.take([0, 1, 1, *range(3, 100)]), small / "part-00001.parquet")
    assert "missing or repeated" in refusal("verify", small)


@pytest.mark.parametrize("job", ['{"format_version": 1}', "[]", "{", '{"format_version": 1, "count": "9"}'])
def test_a_damaged_footer_is_named(small, job):
    path = small / "part-00000.parquet"
    pq.write_table(pq.read_table(path).replace_schema_metadata({"fastbfs": job}), path)
    assert "not a readable shard" in refusal("verify", small)


@pytest.mark.parametrize("spoil", ["count", "tilts", "hardest", "copy", "type"])
def test_an_altered_census_range_is_refused(spoil, tmp_path):
    tilt.census((5, 6), folder=tmp_path)
    stored = json.loads((tmp_path / "range-00001.json").read_text())
    stored["counts"][1][1] += spoil == "count"
    stored |= {
        "tilts": {"tilts": 99},
        "hardest": {"hardest": ["#####", "#ROB#", "#####"]},
        "copy": json.loads((tmp_path / "range-00000.json").read_text()),
        "type": {"counts": 5},
    }.get(spoil, {})
    (tmp_path / "range-00001.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=r"range-00001\.json: this is not the result"):
        tilt.census((5, 6), folder=tmp_path)


def test_what_other_tools_leave_in_a_folder_is_ignored(small):
    for name in (".DS_Store", "_SUCCESS", "._part-00000.parquet"):
        (small / name).touch()
    (small / ".ipynb_checkpoints").mkdir()
    (small / "part-00002.parquet").unlink()
    fastbfs.write_dataset(small, "tilt", 250, seed=1, shard_size=100)
    assert tilt.read(small) == tilt.generate(250, seed=1)


def test_a_task_checks_the_version_where_it_runs(tmp_path, monkeypatch):
    with (
        Waiting(lambda: monkeypatch.setattr("fastbfs.core.version.VERSION", "0.1")) as late,
        pytest.raises(Exception, match=r"has fastbfs 0\.1"),
    ):
        fastbfs.write_dataset(tmp_path, "tilt", 9, executor=late)
    assert not any(tmp_path.iterdir())


def test_the_closing_line_says_when_rows_repeat(tmp_path):
    words = ["dataset", "tilt", "-n", 500, "--size", "6x6"]
    assert "24 of the first 500 puzzles are distinct" in output_of(
        *words, "--answer", 15, "-o", tmp_path / "a"
    )
    assert output_of(*words, "-o", tmp_path / "b") == ""
    kept = output_of("dataset", "tilt", "-n", 5000, "--size", "4x5", "--keep", 3, "-o", tmp_path / "c")
    assert "kept " in kept and "; 12 of the first " in kept and kept.count("\n") == 1
