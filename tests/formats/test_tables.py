"""Rows of tables and of Python columns: each is one puzzle, and none goes missing."""

import json
import random
import shutil
import subprocess

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import BOARD, DATA, FASTBFS, GRID, ONE_MOVE, cli, output_of, refusal

import fastbfs
from fastbfs import InputError, tilt, walk
from fastbfs.formats.tables import parquet, rows

TABLES = DATA / "tables"
COLUMNS = {
    "list": list,
    "generator": iter,
    "bytes": lambda cells: [cell.encode() for cell in cells],
    "lists of rows": lambda cells: [cell.splitlines() for cell in cells],
    "pandas": pd.Series,
    "pandas, categories": lambda cells: pd.Series(cells, dtype="category"),
    "polars": pl.Series,
    "Arrow, sliced": lambda cells: pa.array(["", *cells])[1:],
    "Arrow, in chunks": lambda cells: pa.chunked_array([cells[:2], cells[2:]]),
}


@pytest.fixture
def data_set(tmp_path):
    fastbfs.write_dataset(tmp_path / "set", "tilt", 900, seed=1, shard_size=300)
    return tmp_path / "set"


@pytest.mark.parametrize("kind", [tilt, walk])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_gives_its_puzzles_in_order(kind, name):
    rng = random.Random(1)
    puzzles = [one for side in (5, 12, 9) for one in kind.generate(30, size=(side, 7), seed=side)]
    habits = [str, str, str.rstrip, str.lower, lambda text: text.replace("\n", "\r\n"), "\n{}\n".format]
    assert list(kind.parse(COLUMNS[name]([rng.choice(habits)(str(one)) for one in puzzles]))) == puzzles


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("cell", ["", None, BOARD * 2, BOARD[:-8], GRID, BOARD.replace("O", "."), "5 7\n"])
def test_a_cell_that_is_not_one_puzzle_is_refused_by_its_row(column, cell):
    with pytest.raises(InputError, match="row 2: "):
        tilt.parse(column([BOARD, cell, BOARD[4:], BOARD]))


@pytest.mark.parametrize("name", ["no-final-newline", "lists-of-rows", "binary"])
def test_each_kind_of_cell_is_solved(name):
    assert output_of("solve", TABLES / f"{name}.parquet") == "7\n2\n"


@pytest.mark.parametrize("name", ["empty-cell", "two-in-a-cell"])
def test_a_bad_row_keeps_its_place(name):
    path = TABLES / f"{name}.parquet"
    assert "row " in refusal("solve", path)
    done = cli("solve", path, "--keep-going", "--format", "jsonl")
    assert (done.returncode, done.stdout.count("\n")) == (2, pq.read_metadata(path).num_rows)


@pytest.mark.parametrize(
    "words",
    [
        "null-as-nan.jsonl",
        "null-left-out.jsonl",
        "array.json",
        "nested.jsonl --puzzle-column doc.puzzle",
        "several-samples.jsonl --extract",
    ],
)
def test_tables_as_other_tools_write_them_are_scored(words):
    last = output_of("score", *words.split(), cwd=TABLES).splitlines()[-1].split()
    assert (last[0], last[2]) == ("all", "100.0%")


def test_samples_are_never_joined_and_a_wrong_type_gets_one_line(tmp_path):
    assert output_of("score", TABLES / "several-samples.jsonl").split()[-7:-4] == ["all", "2", "100.0%"]
    pq.write_table(pa.table({"puzzle": [1.5], "moves": ["U"]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"puzzle": [BOARD], "answer": ["seven"]}), tmp_path / "b.parquet")
    for command in ("solve", "verify", "score"):
        assert "row 1" in refusal(command, tmp_path / "a.parquet")
    assert "answer" in refusal("verify", tmp_path / "b.parquet")


def test_a_flipped_bit_is_refused_by_shard_name_or_harmless(data_set):
    shard, rng, boards = data_set / "part-00001.parquet", random.Random(1), tilt.read(data_set)
    sound, footer = shard.read_bytes(), pq.read_metadata(shard)
    pages = [footer.row_group(0).column(at).data_page_offset for at in range(4)]
    flips = [(page + at, bit) for page in pages for at in range(12) for bit in (0, 1, 2)]
    flips += [(-rng.randrange(1, footer.serialized_size), rng.randrange(8)) for _ in range(400)]
    for at, bit in flips:
        damaged = bytearray(sound)
        damaged[at] ^= 1 << bit
        shard.write_bytes(damaged)
        try:
            assert tilt.read(data_set) == boards, (at, bit)
        except InputError as error:
            assert "part-0000" in str(error), (at, bit)


def test_every_reader_misses_the_rows_of_a_skipped_page(data_set):
    shard = data_set / "part-00001.parquet"
    damaged = bytearray(shard.read_bytes())
    damaged[pq.read_metadata(shard).row_group(0).column(1).data_page_offset + 1] ^= 1
    shard.write_bytes(damaged)
    for words in ("solve", "verify", "score", "dataset tilt -n 900 --seed 1 --shard-size 300 -o"):
        assert shard.name in refusal(*words.split(), data_set)


def test_a_rewritten_folder_is_a_plain_table_and_an_unfinished_one_is_refused(data_set, tmp_path):
    boards, table = tilt.read(data_set), pq.read_table(data_set)
    renamed, wider, packed = (tmp_path / name for name in ("renamed", "wider", "packed"))
    for folder in (renamed, wider, packed):
        folder.mkdir()
    for number, shard in enumerate(sorted(data_set.iterdir())):
        shutil.copy(shard, renamed / f"train-{number:05}.parquet")
        pq.write_table(pq.read_table(shard).append_column("fold", [[number] * 300]), wider / shard.name)
    pq.write_table(table, packed / "part-00000.parquet")
    assert tilt.read(renamed) == tilt.read(wider) == tilt.read(packed) == boards
    (data_set / "part-00002.parquet").unlink()
    assert "unfinished" in refusal("solve", data_set)


def test_a_table_that_lost_its_limit_is_told_of_the_flag(tmp_path):
    fastbfs.write_dataset(tmp_path / "set", "tilt", 900, seed=1, limit=6)
    duckdb.sql(f"copy (select * from '{tmp_path}/set/*.parquet') to '{tmp_path}/a.parquet'")
    done = cli("verify", tmp_path / "a.parquet")
    assert (done.returncode, "--limit 6" in done.stdout) == (1, True)
    assert "right: 900" in output_of("verify", tmp_path / "a.parquet", "--limit", 6, "--no-reference")


def test_batches_are_sized_by_decoded_bytes(tmp_path):
    pq.write_table(pa.table({"puzzle": [str(walk.generate(1, size=(300, 300))[0])] * 600}), tmp_path / "a")
    batches = [one.nbytes for one in parquet.batches_in(parquet.described(str(tmp_path / "a")), ["puzzle"])]
    assert max(batches) < 2 * parquet.BYTES_AT_ONCE < sum(batches) / 4


def test_score_refuses_past_its_limits(monkeypatch):
    assert "NUL" in refusal("score", "/dev/zero")
    assert "no column" in refusal("score", "-", stdin="x" * 200_000 + ",y\n")
    monkeypatch.setattr(rows, "LONGEST_TEXT", 2**20)
    for start in ("{", "[\n"):
        assert "limit of 1 MB" in refusal("score", "-", stdin=start + " " * 2**20 + "\n")


def test_score_never_replaces_its_input(data_set, tmp_path):
    (tries := tmp_path / "tries.jsonl").write_text(text := json.dumps({"puzzle": ONE_MOVE, "moves": "R"}))
    for source, target in [(tries, tries), (data_set, data_set / "part-00001.parquet")]:
        assert "input's place" in refusal("score", source, "-o", target)
    with tries.open() as file:
        done = subprocess.run(
            [*FASTBFS, "score", "-", "-o", tries], stdin=file, capture_output=True, timeout=300
        )
    assert b"input's place" in done.stderr
    assert (tries.read_text(), len(tilt.read(data_set))) == (text, 900)


def test_the_tables_of_a_folder_are_found_at_any_depth_and_in_natural_order(tmp_path):
    assert output_of("solve", TABLES / "numbered-parts", "--limit", "none").split() == list(
        map(str, range(1, 12))
    )
    assert output_of("solve", TABLES / "subfolder") == "7\n2\n"
    assert "puzzles: 2;" in output_of("verify", TABLES / "subfolder")
    for name, limit in (("a", 3), ("b", None)):
        fastbfs.write_dataset(tmp_path / name, "tilt", 50, limit=limit)
    assert "limit: 3 and none" in output_of("verify", tmp_path)
    shutil.copy(TABLES / "binary.parquet", tmp_path / "no-suffix")
    assert len(tilt.read(tmp_path)) == 102


def test_the_names_of_a_partition_are_a_column(tmp_path):
    assert output_of("solve", TABLES / "by-answer") == "7\n"
    done = cli("verify", TABLES / "by-answer")
    assert (done.returncode, "expected 7, got 3" in done.stdout) == (1, True)
    columns = {"puzzle": [BOARD, ONE_MOVE], "moves": ["U", "R"], "answer": [7, 1], "model": ["a/b c", None]}
    pq.write_to_dataset(pa.table(columns), tmp_path / "arrow", ["answer", "model"])
    pl.DataFrame(columns).write_parquet(tmp_path / "polars", partition_by=["answer", "model"])
    for folder in ("arrow", "polars"):
        groups = json.loads(output_of("score", tmp_path / folder, "--by", "model", "--json"))["groups"]
        assert [(group["value"], group["optimal"]) for group in groups] == [(None, 1), ("a/b c", 0)]


@pytest.mark.parametrize("shards", [1, 3])
@pytest.mark.parametrize("column", parquet.COLUMNS)
@pytest.mark.parametrize("is_dropped", [True, False])
def test_a_shard_must_have_its_columns_and_their_types(is_dropped, column, shards, tmp_path):
    fastbfs.write_dataset(tmp_path, "tilt", 6, shard_size=6 // shards)
    table = pq.read_table(shard := tmp_path / "part-00000.parquet")
    other = table[column].cast("binary" if table[column].type == "string" else "float64")
    table = table.drop_columns(column)
    pq.write_table(table if is_dropped else table.append_column(column, other), shard)
    with pytest.raises(InputError, match=f"column '{column}'"):
        fastbfs.write_dataset(tmp_path, "tilt", 6, shard_size=6 // shards)
    assert f"column '{column}'" in refusal("verify", tmp_path)


def test_a_kept_column_keeps_its_type_and_values(tmp_path):
    given = pq.read_table(TABLES / "kept-types.parquet").drop_columns(["puzzle", "moves"])
    flags = [word for name in given.column_names for word in ("--keep", name)]
    output_of("score", TABLES / "kept-types.parquet", *flags, "-o", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet", columns=given.column_names).equals(given)


def test_a_kept_column_of_json_gets_the_type_of_all_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "CHARACTERS_AT_ONCE", 1)

    def kept(*values):
        text = "\n".join(json.dumps({"puzzle": ONE_MOVE, "moves": "R", "x": value}) for value in values)
        return cli("score", "-", "--keep", "x", "-o", tmp_path / "out.parquet", stdin=text)

    assert kept(None, 1, 2.5).returncode == 0
    assert pq.read_table(tmp_path / "out.parquet")["x"].to_pylist() == [None, 1, 2.5]
    assert "no one type" in kept("one", 2).stderr


def as_csv(records, **options):
    return pd.DataFrame(records).to_csv(index=False, **options)


TEXT_TABLES = {
    "JSON Lines": lambda records: "".join(json.dumps(record) + "\n" for record in records),
    "an array": json.dumps,
    "an indented array": lambda records: json.dumps(records, indent=2),
    "CSV": as_csv,
    "CSV of a spreadsheet": lambda records: "My boards\r\n" + as_csv(records, sep=";", lineterminator="\r\n"),
}


@pytest.mark.parametrize("form", TEXT_TABLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("padding", [0, 100_000])
def test_a_table_of_text_is_read_by_its_rows(form, encoding, padding, tmp_path):
    """Each prompt holds its puzzle too. A long one hides the column from the start of the file."""
    records = [{"prompt": f"{'x' * padding} Solve:\n{text}", "puzzle": text} for text in (BOARD, ONE_MOVE)]
    data = TEXT_TABLES[form](records).encode(encoding)
    (tmp_path / "a").write_bytes(data)
    assert output_of("solve", tmp_path / "a") == output_of("solve", stdin=data) == "7\n1\n"
    assert tilt.read(tmp_path / "a").to_text() == tilt.parse(data).to_text() == BOARD + ONE_MOVE
    assert output_of("show", stdin=data) == output_of("show", stdin=BOARD + ONE_MOVE)


def test_the_tables_that_were_misread_as_text():
    assert output_of("solve", TABLES / "puzzle-and-prompt.jsonl") == "2\n"
    assert "row 2: this is not CSV, or it was cut short" in refusal("solve", TABLES / "cut-in-a-cell.csv")


@pytest.mark.parametrize("form", TEXT_TABLES)
def test_a_table_that_is_cut_inside_its_last_row_is_refused(form):
    text = TEXT_TABLES[form]([{"id": number, "puzzle": GRID} for number in (8, 9)]).rstrip()
    for cut in range(text.rindex("3 4 12") - 2, len(text)):
        with pytest.raises(InputError):
            walk.parse(text[:cut])


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_each_bad_row_of_text_gets_a_record(engine):
    good, words = json.dumps({"puzzle": BOARD}), ["solve", "--keep-going", "--engine", engine]
    lines = [good, good[:-9], "[1]", '{"id": 1}', '{"puzzle": null}', good]
    assert cli(*words, stdin="\n".join(lines)).stdout.split() == ["7", *["error"] * 4, "7"]
    assert (
        cli(*words, stdin=f'id,puzzle\n1,"{BOARD}"\n2\n3,"a"b\n4,"{BOARD}"').stdout == "7\nerror\nerror\n7\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "Puzzle\n" + BOARD,
        "puzzle, as posted\n" + BOARD,
        json.dumps({"input": BOARD, "about": {"puzzle": "tilt"}}),
        json.dumps({"puzzle": "tilt", "input": BOARD}, indent=1),
        json.dumps({"note": 'a "puzzle": this', "input": BOARD}),
    ],
)
def test_other_text_stays_text(text):
    assert output_of("solve", stdin=text) == "7\n"


@pytest.mark.parametrize("form", ["JSON Lines", "CSV"])
@pytest.mark.parametrize("prefix", ["", "// "])
def test_a_puzzle_above_a_table_is_not_taken_for_its_title(form, prefix):
    above = "".join(f"{prefix}{line}\n" for line in ONE_MOVE.splitlines())
    done = cli("solve", stdin=above + TEXT_TABLES[form]([{"puzzle": BOARD}]))
    assert done.stdout == "1\n7\n"
