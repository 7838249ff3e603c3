"""Every checker, on every kind of source, must fail for every fault; and must pass with none."""

import contextlib
import ctypes
import shlex
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, cli

import fastbfs
from fastbfs import tilt, walk
from fastbfs.checking.judge import report
from fastbfs.checking.stress import one_by_one, session, shrink
from fastbfs.cli.main import main
from fastbfs.problems import KINDS
from fastbfs.racing import measure, rivals, sides
from fastbfs.tilt.search.tree import search_tree

PROBLEM = ["--problem", 15644]  # ten tilts, and the moves
PLACES = {"first": 0, "middle": 3, "last": 6}
FAULTS = ["none", *PLACES, "too few", "too many", "limit", "moves"]


def boards():
    return tilt.parse(tilt.generate(7, answer="3,4,17,5,-1,6,7").to_text())


def claims(fault):
    """An answer and moves for each board."""
    paths = list(tilt.paths(boards(), limit=None if fault == "limit" else 10))
    if fault in PLACES:
        paths[PLACES[fault]] = None
    paths[1] = "UUUU" if fault == "moves" else paths[1]
    paths = {"too few": paths[:-1], "too many": [*paths, None]}.get(fault, paths)
    return [(len(path) if path else -1, path) for path in paths]


def printed(claims):
    return "".join(f"{answer}\n{moves or ''}\n" for answer, moves in claims)


def one_case_each(claims):
    """The output for each board alone. What is left over goes to the last."""
    return [printed(claims[at : at + 1] if at < 6 else claims[6:]) for at in range(7)]


def save_table(path, puzzles, claims=None, like=None):
    columns = {"puzzle": list(map(str, puzzles))}
    if claims:
        answers, moves = zip(*[*claims, (None, None)][: len(puzzles)], strict=True)
        columns |= {"answer": answers, "moves": moves}
    path.parent.mkdir(exist_ok=True)
    pq.write_table(
        pa.table({"index": range(len(puzzles)), **columns}, like) if like else pa.table(columns), path
    )


def source(kind, folder, puzzles, claims=None):
    """The words that give it to `verify`."""
    (folder / "answers").write_text(printed(claims or []))
    answers = ["--answers", folder / "answers"] if claims else []
    if kind in ("text", "text with --answers"):
        (folder / "a.in").write_text(puzzles.to_text())
        if claims and kind == "text":
            (folder / "answers").rename(folder / "a.out")
        return [folder / "a.in", *answers * (kind != "text")]
    if kind == "cases":
        for at, puzzle in enumerate(puzzles):
            (folder / f"{at}.in").write_text(str(puzzle))
            if claims:
                (folder / f"{at}.out").write_text(one_case_each(claims)[at])
        return [folder]
    if kind == "data set":
        fastbfs.write_dataset(folder / "set", "tilt", len(puzzles))
        save_table(shard := folder / "set" / "part-00000.parquet", puzzles, claims, pq.read_schema(shard))
        return [folder / "set"]
    save_table(path := folder / "sub" / "a.parquet", puzzles, None if "--answers" in kind else claims)
    return {"table": [path], "table with --answers": [path, *answers], "folder of tables": [folder]}[kind]


def verify(*flags):
    def check(kind, fault, folder):
        return cli("verify", *source(kind, folder, boards(), claims(fault)), *PROBLEM, *flags).returncode

    return check


def verify_in_python(kind, fault, _):
    answers = [answer for answer, _ in claims(fault)]
    with contextlib.suppress(fastbfs.InputError):
        given = {"answers": answers} if kind == "answers" else {"solver": lambda _: answers.pop(0)}
        return int(not fastbfs.verify(boards(), **given))
    return 2


def check(_, fault, folder):
    def code(board, output):
        (folder / "out").write_text(output)
        return cli("check", *PROBLEM, "-", folder / "out", stdin=str(board)).returncode

    return max(map(code, boards(), one_case_each(claims(fault))))


def replayer(claims, folder):
    """A program that looks each board up in a file."""
    outputs = one_case_each(claims)
    folder.mkdir(exist_ok=True)
    (folder / "outputs").write_text(repr(dict(zip(map(str, boards()), outputs, strict=True))))
    return [
        sys.executable,
        "-S",
        "-E",
        str(ROOT / "tests" / "programs" / "replayer.py"),
        str(folder / "outputs"),
    ]


def run_stress(kind, fault, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "core_cases", lambda _: list(boards()))
        patch.setattr(shrink, "SHRINK_SECONDS", 0)
        patch.setattr(report, "DIAGNOSIS_SECONDS", 0)
        patch.setattr(one_by_one, "distinct_cases", lambda *_: [])
        flags = ["--batch", "-n", 0] if kind == "batch" else []
        return cli("stress", *PROBLEM, "--seed", 1, *flags, "--", *replayer(claims(fault), folder)).returncode


def bench(_, fault, folder):
    """Every timed input is a sample of two boards, so only the check of all can find most faults."""
    (folder / "a.in").write_text(boards().to_text())
    command = shlex.join(replayer([(answer, None) for answer, _ in claims(fault)], folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sides.Side, "grow", lambda self, *_: self.load(np.array([1, 5])))
        patch.setattr(
            rivals,
            "solve_command",
            lambda _: replayer([(one, None) for one, _ in claims("none")], folder / "ours"),
        )
        patch.setattr(measure, "REFERENCE_SECONDS", 0.01)
        patch.setattr(measure, "_hard_cases", lambda *_: [])  # the program knows only these boards
        return cli(
            "bench", "--input", folder / "a.in", "--against", command, "--rounds", 1, "--threads", 1
        ).returncode


SOURCES = [
    "text",
    "text with --answers",
    "cases",
    "table",
    "table with --answers",
    "folder of tables",
    "data set",
]
CHECKERS = {
    "verify": (verify(), SOURCES),
    "verify --no-reference": (verify("--no-reference"), SOURCES),
    "fastbfs.verify": (verify_in_python, ["answers", "solver"]),
    "check": (check, ["case"]),
    "stress": (run_stress, ["one at a time", "batch"]),
    "bench": (bench, ["--input"]),
}
# A row has room for one answer, a function returns one, and these three give no moves.
IMPOSSIBLE = {
    "too many": ["table", "folder of tables", "data set", "solver"],
    "too few": ["solver"],
    "moves": ["answers", "solver", "--input"],
}


@pytest.mark.parametrize(
    ("checker", "kind", "fault"),
    [
        (checker, kind, fault)
        for checker, (_, kinds) in CHECKERS.items()
        for kind in kinds
        for fault in FAULTS
        if kind not in IMPOSSIBLE.get(fault, ())
    ],
)
def test_a_wrong_answer_never_passes(checker, kind, fault, tmp_path):
    code = CHECKERS[checker][0](kind, fault, tmp_path)
    is_unreadable = checker in ("check", "fastbfs.verify") and fault.startswith("too")
    assert code == (0 if fault == "none" else 2 if is_unreadable else 1)


def break_search(name, search, monkeypatch):
    """It answers 99 to everything, but only where it is asked for by name: no batch is routed to it."""
    right, dispatch = KINDS[name].solving.answers, getattr(fastbfs, name).search.dispatch
    broken = lambda *args: np.full(len(args[0]), 99, np.int32) if args[3:] == (search,) else right(*args)  # noqa: E731
    monkeypatch.setattr(dispatch, "SOLVING", dispatch.SOLVING._replace(answers=broken))


@pytest.mark.parametrize("kind", ["text", "cases", "table", "folder of tables", "--random", "python"])
@pytest.mark.parametrize(
    ("name", "search"), [(name, one) for name in KINDS for one in KINDS[name].solving.searches]
)
def test_a_broken_search_never_passes_and_is_named(name, search, kind, tmp_path, monkeypatch, capfd):
    module = tilt if name == "tilt" else walk
    puzzles = module.concatenate(module.generate(1, size=(side, side)) for side in (6, 12))
    break_search(name, search, monkeypatch)
    if kind == "python":
        assert set(fastbfs.verify(puzzles).searches) == {search}
        return
    problem = 13460 if name == "tilt" else 27453
    words = [kind, 40, "--seed", 1] if kind == "--random" else source(kind, tmp_path, puzzles)
    assert main(list(map(str, ["verify", *words, "--problem", problem, "--threads", 1]))) == 1
    assert f"the kernels 99 (wrong searches: {search})" in capfd.readouterr().out


def test_a_broken_kernel_that_few_boards_are_never_routed_to_is_found(monkeypatch):
    @ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))
    def answers_99(words):
        address, count = words[5:7]  # after the records, the limit and the depth
        (ctypes.c_int32 * count).from_address(address)[:] = [99] * count
        return 0

    search_tree.link()
    monkeypatch.setattr(
        ctypes.c_void_p.from_buffer(search_tree._slot),
        "value",
        ctypes.cast(answers_99, ctypes.c_void_p).value,
    )
    assert "tree" in fastbfs.verify(tilt.generate(1)).searches[0]
