"""With no option, nothing gives a wrong result, a false "ok" or lost work."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import BOARD, HOPELESS, ONE_MOVE, cli, output_of, refusal

import fastbfs
from fastbfs import InputError, tilt

SMALL, LARGE = (tilt.parse(tilt.generate(12, size=size, answer=12).to_text()) for size in ("10x10", "11x10"))
BOTH = tilt.concatenate([SMALL[:2], LARGE[:1], SMALL[:1]])
ANSWERS = [-1, -1, 12, -1]


def test_only_boards_that_the_judge_could_set_have_its_limit():
    assert tilt.solve(BOTH).tolist() == list(map(tilt.solve, BOTH)) == ANSWERS
    assert (
        list(map(tilt.reference.solve, BOTH)) == [len(one or "") or -1 for one in tilt.paths(BOTH)] == ANSWERS
    )
    assert (tilt.solve(BOTH, limit=10).tolist(), tilt.solve(BOTH, limit=None).tolist()) == (
        [-1] * 4,
        [12] * 4,
    )


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_solve_follows_the_size_a_data_set_or_a_flag(engine, tmp_path):
    def answers(*words):
        return list(map(int, output_of("solve", "--engine", engine, *words, stdin=BOTH.to_text()).split()))

    assert (answers(), answers("--problem", 13460), answers("--limit", "none")) == (
        ANSWERS,
        [-1] * 4,
        [12] * 4,
    )
    fastbfs.write_dataset(tmp_path, "tilt", 3, answer=12)
    assert (answers(tmp_path), answers(tmp_path, "--limit", 10)) == ([12] * 3, [-1] * 3)


def test_bench_takes_the_limits_that_solve_does(tmp_path):
    fastbfs.write_dataset(tmp_path / "set", "tilt", 3, answer=12)
    (tmp_path / "both").write_text(BOTH.to_text())
    for name, answers in (("set", [12] * 3), ("both", ANSWERS)):
        output_of("bench", "--input", tmp_path / name, "--export", tmp_path)
        assert list(map(int, (tmp_path / f"{name}.out").read_text().split())) == answers


def test_show_has_no_limit():
    caption = output_of("show", stdin=str(SMALL[0])).splitlines()[0]
    assert caption.startswith("12 tilts: ") and "judge" in caption


def test_verify_refuses_to_compare_mostly_cut_off_boards(tmp_path):
    with pytest.raises(InputError, match="12 of the first 12"):
        fastbfs.verify(SMALL, lambda _: -1)
    assert fastbfs.verify(SMALL, lambda _: -1, limit=10).ok and not fastbfs.verify(LARGE, lambda _: -1).ok
    (tmp_path / "a.in").write_text(SMALL.to_text())
    for answer in (-1, 12):
        assert "12 of the first 12" in refusal(
            "verify", tmp_path / "a.in", "--answers", "-", stdin=f"{answer}\n" * 12
        )


def test_a_mismatch_names_the_limit_that_would_explain_it(tmp_path):
    (tmp_path / "a.in").write_text(BOTH.to_text())
    for answers, limit in (([12] * 4, "none"), ([-1] * 4, "10"), ([12, 12, 13, 12], None)):
        done = cli("verify", tmp_path / "a.in", "--answers", "-", stdin=" ".join(map(str, answers)))
        assert (done.returncode, f"--limit {limit or ''}" in done.stdout) == (1, bool(limit))
        text = str(fastbfs.verify(BOTH, answers=answers)).lower()
        assert (f"right with limit={limit or ''}" in text) == bool(limit)


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader(), writer.writerows(rows)
    return text.getvalue()


WRITERS = {
    "a.parquet": lambda path, rows: pq.write_table(pa.Table.from_pylist(rows), path),
    "a.jsonl": lambda path, rows: path.write_text("\n".join(map(json.dumps, rows))),
    "a.ndjson": lambda path, rows: path.write_text(
        "\n".join(["```json", "// mine", *map(json.dumps, rows), "```"])
    ),
    "a.json": lambda path, rows: path.write_text(json.dumps(rows, indent=2), "utf-16"),
    "a.csv": lambda path, rows: path.write_text(as_csv(rows), "utf-8-sig", newline=""),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("column", "right", "wrong"), [("answer", [1, -1], [2, -1]), ("moves", ["R", None], ["L", None])]
)
def test_verify_checks_the_answers_in_every_table(name, column, right, wrong, tmp_path):
    for values, code in ((right, 0), (wrong, 1)):
        rows = [
            {"puzzle": one, column: value} for one, value in zip((ONE_MOVE, HOPELESS), values, strict=True)
        ]
        WRITERS[name](path := tmp_path / name, rows)
        runs = [cli("verify", path), cli("verify", tmp_path)]
        runs += [] if name == "a.parquet" else [cli("verify", stdin=path.read_bytes())]
        assert {(done.returncode, "answers right: 2" in done.stdout) for done in runs} == {(code, not code)}


@pytest.mark.parametrize("answer", [-1, 12])
def test_a_table_from_elsewhere_may_have_either_limit(answer, tmp_path):
    WRITERS["a.parquet"](tmp_path / "a.parquet", [{"puzzle": str(SMALL[0]), "answer": answer}])
    summary = output_of("verify", tmp_path / "a.parquet")
    assert f"limit: {'none' if answer > 0 else 10};" in summary and "puzzles: 1;" in summary


def test_a_table_with_no_rows_is_refused(tmp_path):
    pq.write_table(pa.table({"puzzle": pa.array([], "string")}), tmp_path / "a.parquet")
    assert "no rows" in refusal("verify", tmp_path / "a.parquet")
    assert "no rows" in refusal("verify", stdin="puzzle,answer\n")


@pytest.mark.parametrize("path", ["1.txt", ".", "./1.txt"])
def test_answers_are_found_from_inside_the_folder_of_inputs(path, tmp_path):
    for folder, text in (("in", BOARD), ("out", "8")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.txt").write_text(text)
    assert cli("verify", path, cwd=tmp_path / "in").returncode == 1


@pytest.mark.parametrize(
    "words",
    [
        "solve",
        "solve -o",
        "show -o",
        "verify --answers",
        "score - -o",
        "generate tilt --cases",
        "tally tilt -n 9 --checkpoint",
        "tally tilt -n 9 --plot",
        "dataset tilt -n 9 -o",
        "census 4x5 -o",
        "bench small --compare",
        "bench small --export",
        "stress --problem 13460 true -o",
    ],
)
def test_an_empty_name_is_refused(words):
    assert "empty" in refusal(*words.split(), "", stdin=BOARD)
