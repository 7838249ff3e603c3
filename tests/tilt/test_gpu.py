"""The real PTX through the real bindings: on a GPU where there is one, and otherwise on the emulator."""

import json
import os
import signal
import subprocess

import gpus
import pyarrow.parquet as pq
import pytest
from clusters import running_cluster, worker
from support import FASTBFS, cli, output_of, python, refusal, started, wait_until

from fastbfs import tilt
from fastbfs.jit.arrays import Bytes
from fastbfs.jit.gpu.kernel import gpu_kernel
from fastbfs.jit.vectors import load, look_up, store

CUDA = ["--device", "cuda"]
TALLY = ["tally", "tilt", "--seed", 1, "--format", "json"]
HEAD = "import os, re, numpy as np, fastbfs\nfrom fastbfs import tilt\nfrom fastbfs.tilt.gpu import jobs\n"


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    return gpus.emulated(tmp_path_factory.mktemp("gpu"))


@pytest.fixture(scope="module")
def gpu(request):
    return {} if gpus.has_a_real_one() else request.getfixturevalue("emulator")


def run(program, env):
    return python(HEAD + program, env=os.environ | env)


def test_its_own_answers_are_those_of_the_reference(gpu):
    program = """
import pathlib
from fastbfs.core.checks import move_limit
records = pathlib.Path("docs/records.md").read_text().split("```text")[1].split("```")[0]
sizes = (3, 5), (5, 3), (4, 4), (6, 6), (4, 10), (10, 7), (10, 10)
parts = [tilt.generate(40, size=size, walls=walls) for size in sizes for walls in (0, 0.15, 0.4)]
boards = tilt.concatenate([*parts, tilt.generate(20, answer="9..12"), tilt.parse(records)])
right = np.array([tilt.reference.solve(board, limit=None) for board in boards])
for limit in (None, 0, 1, 2, 3, 10, 11, 126, 127, 128):
    places, answers = jobs.unchecked_answers(0, boards, move_limit(limit))
    assert len(places) > 0.99 * len(boards)
    assert (answers == np.where(right <= move_limit(limit), right, -1)[places]).all(), limit
"""
    run(program, gpu)


def test_any_batch_is_solved_also_from_many_threads(gpu):
    program = """
from concurrent.futures import ThreadPoolExecutor
many = tilt.generate(30_000, walls=0.3)
assert len(jobs.unchecked_answers(0, many, 99)[0]) < len(many), "some must overflow the queue"
mixed = tilt.concatenate([many[:500], tilt.generate(30, size=(20, 11))])[np.arange(530) * 7 % 530]
def agree(boards):
    return np.array_equal(tilt.solve(boards, limit=None, device="cuda"), tilt.solve(boards, limit=None))
with ThreadPoolExecutor(6) as pool:
    assert all(pool.map(agree, [many, mixed, mixed[:0], mixed[0], list(mixed[:9]), many[::-7], mixed[1:2]]))
assert type(tilt.solve(mixed[0], device="cuda:0")) is int
"""
    run(program, gpu)


@pytest.mark.parametrize(
    "flags",
    [
        "-n 3e5 --hardest 50 --walls 0.3",
        "-n 2e4 --hardest 3 --limit 10 --sweep size=3x5,6x6,7x10 --sweep walls=0,0.5,1 --start 1e18",
        "-n 0",
    ],
)
def test_a_tally_is_exactly_that_of_the_cpu(gpu, flags):
    assert output_of(*TALLY, *flags.split(), *CUDA, env=gpu) == output_of(*TALLY, *flags.split())


def test_a_checkpoint_goes_from_one_device_to_the_other(gpu, tmp_path):
    words = [*TALLY, "--hardest", 5, "--checkpoint", tmp_path / "a"]
    for count, device in ((10_000, CUDA), (20_000, []), (30_000, CUDA)):
        printed = output_of(*words, "-n", count, *device, env=gpu)
    assert printed == output_of(*TALLY, "--hardest", 5, "-n", 30_000)


def test_a_sieve_and_a_cluster_give_the_same_rows(gpu, tmp_path):
    words = ["dataset", "tilt", "-n", 50_000, "--keep", "17..", "--shard-size", 20_000, "-o"]
    output_of(*words, tmp_path / "cpu")
    output_of(*words, tmp_path / "gpu", *CUDA, env=gpu)
    with running_cluster(tmp_path) as (_, address), worker(address, tmp_path, env=os.environ | gpu):
        on_workers = [*CUDA, "--scheduler", address]
        output_of(*words, tmp_path / "dask", *on_workers, env={"CUDA_VISIBLE_DEVICES": ""})
        assert output_of(*TALLY, "-n", 9999, *on_workers) == output_of(*TALLY, "-n", 9999)
    cpu, *others = (pq.read_table(tmp_path / name) for name in ("cpu", "gpu", "dask"))
    assert len(cpu) and others == [cpu, cpu]


def test_verify_and_bench_say_what_the_gpu_did(gpu):
    printed = output_of("verify", "--random", 200, "--seed", 1, *CUDA, env=gpu)
    assert printed.startswith("ok") and "cuda:0" in printed
    (result,) = json.loads(output_of("bench", "small", "--rounds", 1, "--json", *CUDA, env=gpu))
    assert result["per_second_on_device"] > 0 and "cuda:0" in result["device"]


@pytest.mark.parametrize("every", [1, 7, 4099, 10**9])
def test_a_flipped_bit_is_an_error_that_names_the_gpu(emulator, every, tmp_path):
    (tmp_path / "a").write_text(tilt.generate(300).to_text())
    for words in ([*TALLY, "-n", 50_000], ["verify", tmp_path / "a"], ["bench", "small"]):
        done = cli(*words, *CUDA, env=emulator | {"GPU_FLIP": str(every)})
        assert (done.returncode, "cuda:0 (Emulated GPU) is faulty" in done.stderr) == (2, True)
        assert "ok" not in done.stdout


def test_a_search_that_is_wrong_with_right_checksums_is_caught(emulator):
    program = """
jobs._limit_for = lambda limit: 8
boards = tilt.generate(100_000)
for work in (lambda: tilt.solve(boards, device="cuda"), lambda: fastbfs.tally("tilt", 1e5, device="cuda")):
    try:
        work()
    except RuntimeError as error:
        print(bool(re.match(r"cuda:0 .* is faulty: it answers -1 for board \\d+, and the CPU", str(error))))
report = fastbfs.verify(boards[:300], device="cuda")
print(report.ok, set(report.searches))
"""
    assert run(program, emulator) == "True\nTrue\nFalse {'cuda:0 (Emulated GPU)'}\n"


def test_it_is_a_good_neighbour(emulator, tmp_path):
    program = """
from cuda.bindings import driver
driver.cuInit(0)
driver.cuCtxSetCurrent(theirs := driver.cuDevicePrimaryCtxRetain(0)[1])
boards = tilt.generate(400_000, size=(5, 5))
assert (tilt.solve(boards, device="cuda:1") == tilt.solve(boards)).all()
jobs.unchecked_answers(1, boards[:9], 10)  # on this very thread
assert int(driver.cuCtxGetCurrent()[1]) == int(theirs)
options = {"size": "5x5", "hardest": 2}
assert fastbfs.tally("tilt", 1e6, device="cuda:1", **options) == fastbfs.tally("tilt", 1e6, **options)
"""
    run(program, emulator | {"GPUS": "2", "GPU_BYTES": str(4 * 2**20), "GPU_REPORT": str(tmp_path / "a")})
    launches, never_freed = map(int, (tmp_path / "a").read_text().split())
    assert launches > 20 and never_freed == 0


def test_ctrl_c_ends_a_count_with_its_checkpoint(gpu, tmp_path):
    path = tmp_path / "a"
    words = [*FASTBFS, *map(str, TALLY), "-n", "1e15", "--checkpoint", path, *CUDA]
    with started(words, env=os.environ | gpu, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        wait_until(lambda: path.exists() and json.loads(path.read_text())["progress"][0]["done"])
        child.send_signal(signal.SIGINT)
        (printed,) = json.loads(child.communicate()[0])
    assert child.returncode == -signal.SIGINT
    assert printed["counts"] == json.loads(path.read_text())["progress"][0]["counts"]


@pytest.mark.parametrize(
    ("words", "env", "cause"),
    [
        ("tally tilt -n 9 --device cuda:1", {}, "the last GPU is cuda:0"),
        ("tally tilt -n 9 --device cuda", {"CUDA_VISIBLE_DEVICES": ""}, "there is no GPU"),
        ("tally tilt -n 9 --seed 1 --device cuda", {"GPU_BYTES": "9"}, "too little free memory"),
        ("tally tilt -n 9 --device cuda", {"GPU_STATUS": "34"}, "`stubs` out of the library path"),
        ("tally tilt -n 9 --device cuda", {"GPU_STATUS": "802"}, "check nvidia-fabricmanager"),
        ("tally tilt -n 9 --device cuda", {"GPU_STATUS": "803"}, "different versions: reboot"),
        ("tally tilt -n 9 --device cuda", {"GPU_STATUS": "804"}, "cannot use the package cuda-compat"),
        ("tally tilt -n 9 --device cuda", {"GPU_STATUS": "9876"}, "cuda-bindings does not know (9876"),
        ("tally tilt -n 9 --device gpu", {}, "cpu, cuda or cuda:N"),
        ("tally walk -n 9 --device cuda", {}, "only tilt"),
        ("tally tilt -n 9 --answer 5 --device cuda", {}, "only random boards"),
        ("tally tilt -n 9 --sweep size=10..11 --device cuda", {}, "up to 10x10"),
        ("dataset tilt -n 9 -o a --device cuda", {}, "only with keep"),
        ("verify --random 9 --seed 1 --problem 27453 --device cuda", {}, "only tilt"),
        ("bench walk-open --device cuda", {}, "cannot run walk-open"),
    ],
)
def test_what_it_cannot_do_is_refused_in_one_line(emulator, words, env, cause, tmp_path):
    assert cause in refusal(*words.split(), env=emulator | env, cwd=tmp_path)


def test_no_driver_and_no_extra_say_what_to_do(tmp_path):
    (tmp_path / "cuda.py").write_text("raise ImportError('no cuda')")
    assert "'.[cuda]'" in refusal("tally", "tilt", "-n", 9, *CUDA, env={"PYTHONPATH": str(tmp_path)})
    if not gpus.has_a_real_one():
        assert "or use the device cpu" in refusal("tally", "tilt", "-n", 9, *CUDA, env={})


def test_use_after_a_fork_says_what_to_do(gpu):
    program = """
boards = tilt.generate(9)
tilt.solve(boards, device="cuda")
if not os.fork():
    try:
        tilt.solve(boards, device="cuda")
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "start the process with 'spawn'" in run(program, gpu)


def test_a_primitive_of_the_cpu_is_an_error_and_no_crash():
    @gpu_kernel()
    def shuffle(thread: int, threads: int, table: Bytes) -> int:
        store(table, 0, look_up(load(table, 0, 64), load(table, 0, 64)))
        return 0

    with pytest.raises(TypeError, match="cannot run on a GPU"):
        shuffle.ptx()
