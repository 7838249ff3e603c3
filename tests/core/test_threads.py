"""Any function may be called from any thread, and gives what one thread would."""

from support import python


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
