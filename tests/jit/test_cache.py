"""The cache never runs stale or foreign code, and its failures cost only time."""

import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BOARD, ROOT, python

from fastbfs.jit import cache, sources
from fastbfs.model.generating.rng import draw

RIGHT = str(draw(1, 2))
CALL = 'import sys; from probing import drawn; print(drawn(), "numba" in sys.modules)'


def probe(folder, env=(), **options):
    """The result of a quick kernel that reads a constant of another file, and whether it was compiled."""
    path = os.pathsep.join(map(str, [*options.pop("path", []), ROOT / "tests" / "jit"]))
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder), "PYTHONPATH": path, **dict(env)}
    result, compiled = python(CALL, env=env, **options).split()
    return result, compiled == "True"


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    assert probe(folder) == (RIGHT, True)
    return folder


@pytest.fixture
def warm(filled, tmp_path):
    """`tmp_path` has the kernel already."""
    shutil.copytree(filled, tmp_path, dirs_exist_ok=True)


def test_a_warm_start_needs_no_numba_and_a_damaged_entry_heals(tmp_path, warm):
    assert probe(tmp_path) == (RIGHT, False)
    (entry,) = tmp_path.rglob("*.kernel")
    whole = entry.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-99] + bytes(99)):
        entry.write_bytes(damaged)
        assert [probe(tmp_path), probe(tmp_path)] == [(RIGHT, True), (RIGHT, False)]


def test_an_entry_that_others_could_have_written_is_not_run(tmp_path, warm):
    next(tmp_path.rglob("*.kernel")).chmod(0o666)
    assert probe(tmp_path) == (RIGHT, True)


def test_an_unwritable_cache(tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder in this
    assert probe(tmp_path / "file" / "cache") == (RIGHT, True)
    assert probe(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))) == (
        RIGHT,
        True,
    )
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["file"]


def test_four_processes_fill_the_cache_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert {walls for walls, _ in pool.map(probe, [tmp_path] * 4)} == {RIGHT}
    assert probe(tmp_path) == (RIGHT, False)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "fastbfs", tmp_path / "copy" / "fastbfs")
    return tmp_path / "copy"


def append(path, text):
    path.write_text(path.read_text() + text)


def test_only_a_change_that_can_shape_a_kernel_compiles_it_again(tmp_path, checkout, warm):
    append(checkout / "fastbfs" / "cli" / "solve.py", "# another help string\n")
    assert probe(tmp_path, cwd=checkout) == (RIGHT, False)
    append(checkout / "fastbfs" / "model" / "generating" / "rng.py", "SECRET = 5\n")
    assert probe(tmp_path, cwd=checkout)[0] != RIGHT


def test_every_kernel_depends_on_the_compiler_and_on_no_command():
    behind = sources.modules_behind("fastbfs.tilt.search.waves.search", sources.read_once)
    assert {"fastbfs.jit.compiling.lowering", "fastbfs.jit.bits", "fastbfs.tilt.packed"} <= behind
    assert not [module for module in behind if module.split(".")[1] in ("cli", "solving", "walk")]


def test_two_versions_in_zips_keep_their_own_kernels(tmp_path, checkout):
    first = shutil.make_archive(tmp_path / "first", "zip", checkout)
    append(checkout / "fastbfs" / "model" / "generating" / "rng.py", "SECRET = 5\n")
    second = shutil.make_archive(tmp_path / "second", "zip", checkout)
    assert probe(tmp_path, path=[first], cwd=tmp_path) == (RIGHT, True)
    assert probe(tmp_path, path=[second], cwd=tmp_path)[0] != RIGHT
    assert probe(tmp_path, path=[first], cwd=tmp_path) == (RIGHT, False)


def test_numbas_settings_file_is_in_the_key(tmp_path, checkout, warm):
    (checkout / cache.SETTINGS_FILE).write_text("opt: 0\n")
    assert [probe(tmp_path, cwd=checkout), probe(tmp_path)] == [(RIGHT, True), (RIGHT, False)]
    assert len(list(tmp_path.rglob("*.kernel"))) == 2


def test_a_relative_cache_home_is_ignored(monkeypatch, tmp_path):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    assert cache.folder().is_absolute()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache.folder() == tmp_path / "fastbfs"


@pytest.mark.parametrize(
    ("sabotage", "words"),
    [
        (
            "import ctypes; sys.exit(77) if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) else 0",
            "executable memory",
        ),
        (
            "import numpy, resource; used = int(open('/proc/self/statm').read().split()[0]) * 4096;"
            "resource.setrlimit(resource.RLIMIT_AS, (used + 2**25, used + 2**25))",
            "not enough memory",
        ),
    ],
    ids=["no executable memory", "no room for LLVM"],
)
def test_a_system_that_cannot_run_kernels_is_told_why(sabotage, words):
    program = f"import sys; from fastbfs.cli.main import main; {sabotage}\n"
    program += "sys.exit(main(['solve', '--engine', 'native']))"
    done = subprocess.run([sys.executable, "-c", program], input=BOARD, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("this Linux has no PR_SET_MDWE")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
