"""Any function may be called from any thread, and gives what one thread would."""

import contextlib
import os
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import ROOT, python

from fastbfs import tilt, walk
from fastbfs.core.cores import thread_count
from fastbfs.core.threads import Threads, bounded_map, map_on
from fastbfs.jit.arrays import SPARE_BYTES, Spares
from fastbfs.jit.ranges import even_ranges, run_ranges, shares

WITH_CALLS = {**os.environ, "PYTHONPATH": str(ROOT / "tests")}


def test_a_thread_that_has_ended_leaves_no_workspace_to_two_others():
    program = """
import threading
from concurrent.futures import ThreadPoolExecutor
from fastbfs import tilt
batch = tilt.generate(200_000, seed=1)
right, boards = tilt.solve(batch, threads=1), list(batch[:5000])
first = threading.Thread(target=tilt.solve, args=(boards[0],))
first.start()
first.join()
with ThreadPoolExecutor(2) as pool:
    singly = pool.submit(lambda: [tilt.solve(board) for board in boards])
    together = pool.submit(tilt.solve, batch, threads=1)
print((together.result() != right).sum(), (singly.result() != right[:5000]).sum())
"""
    assert python(program) == "0 0\n"


def test_many_threads_call_at_once():
    def work(seed):
        boards, grids = tilt.generate(20_000, seed=seed % 2), walk.generate(20, seed=seed % 2)
        return tilt.solve(boards).tolist(), tilt.distances(boards[0]).tolist(), list(walk.paths(grids))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == [work(0), work(1)] * 12


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pools_after_the_parent_has_used_threads(method):
    program = f"""
import multiprocessing
from fastbfs import tilt, walk
boards, grids = tilt.generate(80_000), walk.generate(50)
expected = tilt.solve(boards, threads=2).tolist()
with multiprocessing.get_context("{method}").Pool(2) as pool:
    assert [answers.tolist() for answers in pool.map(tilt.solve, [boards] * 4)] == [expected] * 4
    assert pool.map(walk.solve, list(grids)) == walk.solve(grids).tolist()
print("done")
"""
    assert python(program) == "done\n"


def test_every_public_function_from_threads_that_come_and_go():
    """In a process of its own, so that no other test has left workspaces lying ready."""
    program = """
import random
from concurrent.futures import ThreadPoolExecutor
from every_call import CALLS, as_plain_data, unused_names
assert unused_names() == []
right = {name: as_plain_data(call(1)) for name, call in CALLS.items()}
rng, wrong = random.Random(0), set()
def check(name, threads):
    if as_plain_data(CALLS[name](threads)) != right[name]:
        wrong.add(name)
for kind in ("tilt", "walk") * 4:
    singly, together = f"{kind}.solve one at a time", f"{kind}.solve"
    for names in ([singly], [singly, together, together], rng.sample(sorted(CALLS), len(CALLS))):
        with ThreadPoolExecutor(min(len(names), rng.randint(2, 4))) as pool:
            list(pool.map(check, names, rng.choices([1, 1, 2, 3], k=len(names))))
print(sorted(wrong))
"""
    assert python(program, env=WITH_CALLS) == "[]\n"


def test_a_fork_waits_for_whatever_a_first_call_imports():
    program = """
import sys, threading
from fastbfs.core import forks
unguarded = []
class Watcher:
    def find_spec(name, *_):
        if threading.get_ident() not in forks._holders and name != "every_call":
            unguarded.append(name)
import numpy, pickle, tempfile
sys.meta_path.insert(0, Watcher)
from every_call import CALLS
for call in CALLS.values():
    call(2)
print(unguarded)
"""
    assert python(program, env=WITH_CALLS) == "[]\n"


@pytest.mark.parametrize("delay", [0.002, 0.02, 0.05, 0.1])
def test_a_fork_during_another_threads_first_call(delay):
    program = f"""
import os, signal, threading, time
import fastbfs
def call():
    return fastbfs.tilt.solve(fastbfs.tilt.parse("3 5\\n#####\\n#ROB#\\n#####\\n" * 9999)).sum()
threading.Thread(target=call).start()
time.sleep({delay})
if not os.fork():
    signal.alarm(60)
    os._exit(int(call() != 9999))
print(os.wait()[1])
"""
    assert python(program) == "0\n"


def test_a_fork_waits_for_an_import_that_needs_the_lock_of_logging():
    program = """
import os, signal, threading, time
import fastbfs, logging
from fastbfs.core.forks import no_fork
signal.alarm(20)
def importing():
    with no_fork():
        inside.set(), time.sleep(0.2), logging.getLogger("numba")
inside = threading.Event()
threading.Thread(target=importing).start()
inside.wait()
print(os.wait()[1] if os.fork() else os._exit(0))
"""
    assert python(program) == "0\n"


def test_batches_go_on_in_the_child_of_a_fork():
    program = """
import os, signal, fastbfs
found = fastbfs.batches("tilt", 900_000, threads=2)
first = [next(found)[0] for _ in range(8)]
child = os.fork()
signal.alarm(60)
is_right = fastbfs.tilt.concatenate([*first, *(one for one, _ in found)]) == fastbfs.tilt.generate(900_000)
print(is_right, os.wait()[1]) if child else os._exit(not is_right)
"""
    assert python(program) == "True 0\n"


def test_every_function_from_a_thread_that_outlives_the_main_one(tmp_path):
    program = f"""
import threading, fastbfs
def late():
    threading.main_thread().join()
    print(sum(fastbfs.tally("tilt", 9).values()), len(list(fastbfs.batches("walk", 1))))
    fastbfs.write_dataset({str(tmp_path)!r}, "tilt", 3)
    print(fastbfs.verify(fastbfs.tilt.read({str(tmp_path)!r})).ok, fastbfs.tilt.census((4, 4)).counts[1] > 0)
threading.Thread(target=late).start()
"""
    assert python(program) == "9 1\nTrue True\n"


@pytest.mark.parametrize(("size", "most"), [(8, thread_count(None) + 1), (SPARE_BYTES // 2 + 1, 1)])
def test_few_workspaces_are_kept_after_many_were_borrowed(size, most):
    made = []
    spares = Spares(lambda: made.append(weakref.ref(space := np.empty(size, np.int8))) or (space,))
    with contextlib.ExitStack() as stack:
        for _ in range(thread_count(None) + 5):
            stack.enter_context(spares.borrow())
    assert sum(one() is not None for one in made) == most


def test_threads_are_kept_between_calls():
    boards, met = tilt.generate(20_000), set()
    for _ in range(50):
        tilt.solve(boards, threads=2)
        run_ranges(lambda *_: met.add(threading.current_thread()), [(0, 1)], 1, slow=True)
    assert len(met) < 10


def test_work_on_the_pool_may_use_the_pool():
    boards = tilt.generate(20_000)

    def nested(depth):
        return sum(map_on(2)(nested, [depth - 1] * 3)) if depth else int(tilt.solve(boards, threads=2).sum())

    assert nested(3) == 27 * tilt.solve(boards, threads=1).sum()


def test_python_exits_while_the_pool_is_busy():
    program = "import time\nfrom fastbfs.core.threads import Threads\nThreads(1).submit(time.sleep, 999)"
    assert subprocess.run([sys.executable, "-c", program], timeout=100).returncode == 0


def test_an_executor_keeps_to_its_number_of_threads():
    running, most = [], []

    def work(_):
        running.append(1)
        time.sleep(0.002)
        most.append(len(running))
        running.pop()

    list(map_on(3)(work, range(60)))
    assert max(most) <= 3


def test_a_map_holds_little_and_raises_after_the_results_before():
    taken, results, spread = [], [], map_on(3)

    def items():
        for item in range(50):
            taken.append(item)
            yield item
        raise KeyError

    with pytest.raises(KeyError):
        for result in spread(str, spread(abs, items())):
            results.append(result)
            assert len(taken) - len(results) <= 10
    assert results == list(map(str, range(50)))


def test_an_unordered_map_does_not_wait_for_its_first_item():
    last_is_out = threading.Event()

    def work(item):
        return item if item or last_is_out.wait(100) else None

    results = []
    for result in bounded_map(Threads(2), lambda: 4, work, range(20), ordered=False):
        results.append(result)
        if len(results) == 19:
            last_is_out.set()
    assert (results[-1], sorted(results)) == (0, list(range(20)))


@pytest.mark.parametrize("slow", [False, True])
def test_each_range_runs_once(slow):
    ranges, done = even_ranges(20_000, 3), []
    run_ranges(lambda start, stop, _: done.append((start, stop)), ranges, 8, slow=slow)
    assert sorted(done) == ranges


@pytest.mark.parametrize("count", [0, 1, 19, 20, 21, 199, 200, 201, 12_345])
@pytest.mark.parametrize("threads", [1, 2, 7])
def test_shares_cover_everything(count, threads):
    ranges = shares(count, threads, 10, 100)
    assert [index for start, stop in ranges for index in range(start, stop)] == list(range(count))
    assert all(stop - start <= 100 for start, stop in ranges)
