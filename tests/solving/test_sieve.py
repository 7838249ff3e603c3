"""Data sets that keep only some answers."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import DATA, output_of, refusal

import fastbfs
from fastbfs import InputError, tilt, walk
from fastbfs.formats.tables import shards
from fastbfs.solving import dataset

WORDS = ["dataset", "tilt", "-n", 3000, "--seed", 1, "--keep", "14..", "--shard-size", 500, "-o"]


def contents(folder):
    return {path.name: pq.read_table(path).to_pydict() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("kind", "options", "keep", "is_kept"),
    [
        (tilt, {"start": 77}, "12..", lambda answers: answers >= 12),
        (
            tilt,
            {"size": (11, 6)},
            "9..,-1,3,10..11",
            lambda answers: np.isin(answers, [-1, 3]) | (answers > 8),
        ),
        (tilt, {"size": (6, 6), "split": "test"}, [2, 1], lambda answers: np.isin(answers, [1, 2])),
        (walk, {"size": (9, 9), "k": 13}, (10, 12), lambda answers: (answers >= 10) & (answers <= 12)),
        (walk, {"size": (5, 5)}, -1, lambda answers: answers < 0),
    ],
)
def test_it_keeps_exactly_those_rows_of_the_whole_set(kind, options, keep, is_kept, tmp_path):
    job = kind.__name__[-4:], 5e3
    fastbfs.write_dataset(tmp_path / "all", *job, **options)
    fastbfs.write_dataset(tmp_path / "some", *job, keep=keep, shard_size=700, **options)
    with ThreadPoolExecutor(3) as executor:
        fastbfs.write_dataset(tmp_path / "one", *job, keep=keep, executor=executor, **options)
    whole = pq.read_table(tmp_path / "all")
    due = whole.filter(is_kept(whole["answer"].to_numpy()))
    assert 0 < len(due) < len(whole)
    assert pq.read_table(tmp_path / "some") == pq.read_table(tmp_path / "one") == due
    assert kind.read(tmp_path / "some") == kind.parse(due["puzzle"])


def test_it_resumes_and_is_verified(tmp_path):
    printed = output_of(*WORDS, tmp_path)
    before, rows = contents(tmp_path), len(tilt.read(tmp_path))
    assert printed == f"kept {rows} of 3,000 puzzles\n"
    assert f"puzzles: {rows}; stored answers right: {rows}" in output_of("verify", tmp_path)
    for name in ("part-00001.parquet", "part-00005.parquet"):
        os.remove(tmp_path / name)
    assert "unfinished, with 4 of 6" in refusal("verify", tmp_path)
    assert "another job" in refusal(*WORDS, tmp_path, "--keep", "15..")
    assert (output_of(*WORDS, tmp_path, "--keep", "20..,14..19"), contents(tmp_path)) == (printed, before)


@pytest.mark.parametrize("count", [0, 3000])
def test_a_set_with_no_rows_is_valid(count, tmp_path):
    assert output_of(*WORDS, tmp_path, "--keep", "99..", "-n", count) == f"kept 0 of {count:,} puzzles\n"
    assert len(tilt.read(tmp_path)) == len(pq.read_table(tmp_path)) == 0
    assert "puzzles: 0" in output_of("verify", tmp_path)


@pytest.mark.parametrize("keep", ["14..", "99.."])
def test_a_shard_in_the_wrong_place_or_with_a_lost_row_is_refused(keep, tmp_path):
    output_of(*WORDS, tmp_path, "--keep", keep)
    first, second = tmp_path / "part-00000.parquet", tmp_path / "part-00001.parquet"
    damaged = [pq.read_table(first), *([pq.read_table(second)[1:]] if keep == "14.." else [])]
    for table in damaged:
        pq.write_table(table, second)
        assert "part-00001.parquet" in refusal(*WORDS, tmp_path, "--keep", keep)
        with pytest.raises(InputError, match="its name promises other rows"):
            tilt.read(tmp_path)


def test_only_a_sieve_has_format_2_and_a_stored_one_still_opens(tmp_path):
    fastbfs.write_dataset(tmp_path / "all", "tilt", 9)
    assert (
        json.loads(pq.read_schema(tmp_path / "all" / "part-00000.parquet").metadata[b"fastbfs"])[
            "format_version"
        ]
        == 1
    )
    output_of(*WORDS, tmp_path / "some", "--shard-size", 2000)
    stored = DATA / "version-2" / "tilt"
    assert tilt.read(stored) == tilt.read(tmp_path / "some")
    for name in os.listdir(stored):
        metadata = pq.read_schema(stored / name).metadata
        assert json.loads(metadata[b"fastbfs"])["format_version"] == 2
        assert pq.read_schema(tmp_path / "some" / name).metadata == metadata


@pytest.mark.parametrize(
    ("count", "keep", "files"), [(10**9, "25..", 63), (10**12, "60..", 64), (10**7, "1..", 35)]
)
def test_shards_are_neither_many_nor_huge(count, keep, files):
    request = tilt.api.GENERATOR.request(count, seed=1)
    assert shards.count(dataset._job(request, None, dataset.check_kept(keep), None)) == files


@pytest.mark.parametrize(
    "flags", ["--keep=", "--keep 0", "--keep 9..3", "--keep ..5", "--keep x", "--limit 13"]
)
def test_a_bad_keep_is_refused_before_any_work(flags, tmp_path):
    refusal(*WORDS, tmp_path / "a", "-n", "1e15", *flags.split())
    assert os.listdir(tmp_path) == []
