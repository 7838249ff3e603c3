"""Solving and sifting boards on a GPU. The CPU solves what the GPU leaves, and checks the rest.

Of every launch, the CPU solves a sample again, and each board that is picked out. Counts must add up, and
checksums guard what is copied.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastbfs.core.checks import BY_SIZE, JUDGE_LIMIT
from fastbfs.core.cores import thread_count
from fastbfs.core.errors import GpuError
from fastbfs.core.threads import in_background
from fastbfs.jit.arrays import Bytes, Ints, Table, Words
from fastbfs.jit.gpu.driver import Gpu, gpu_numbered
from fastbfs.jit.kernel import Cancelled
from fastbfs.jit.ranges import even_ranges, run_ranges
from fastbfs.model.batch import Batch, inner, wrap
from fastbfs.model.generating.options import Answers
from fastbfs.model.generating.request import Request
from fastbfs.model.generating.sifting import Sifted
from fastbfs.model.packed import Packed
from fastbfs.model.puzzle import Puzzle
from fastbfs.tilt.batch import Boards
from fastbfs.tilt.generators.generator import GENERATOR
from fastbfs.tilt.generators.uniform import inner_cells, is_plain_and_small
from fastbfs.tilt.gpu import kernels
from fastbfs.tilt.gpu.kernels import CHECKSUM, COUNT_ROWS, PICKED
from fastbfs.tilt.gpu.search import LEFT_TO_THE_CPU, RESULTS, RUNS, search
from fastbfs.tilt.packed import is_small
from fastbfs.tilt.search import dispatch

TASKS_AT_ONCE = 4  # one has its turn on the GPU, while the CPU checks the results of the others
# In one launch, for each multiprocessor. That is a moment's work: Windows ends a launch after 2 s.
BOARDS_FOR_A_MULTIPROCESSOR = 2**19
MOST_BOARDS = 2**27  # in one launch. Places and counters have 32 bits.
COPIED_AT_ONCE = 2**22  # boards
LAUNCHES_IN_A_TURN, PICKED_IN_A_TURN = 16, 2**20  # a turn ends after either
SAMPLE = 4096  # boards of each launch, or up to twice as many
UNANSWERED = LEFT_TO_THE_CPU - 1

# A board's part of each array: its shape and its dtype.
RECORDS = (2,), np.int64
RESULT = (), np.int8
PICK = (), np.int64


class Launch(NamedTuple):
    """What the GPU says of some generated boards."""

    tried: range
    counters: Ints
    picked: Words


def name_of(number: int) -> str:
    """Raises unless this process can use that GPU."""
    return gpu_numbered(number).name


def can_make(request: Request) -> bool:
    return is_plain_and_small(request)


def answers(number: int, boards: Batch[Puzzle], limit: int, threads: int | None) -> Ints:
    """Small boards are passed as plain slices, because numpy's indexing would take longer than the GPU."""
    gpu = in_background(lambda: gpu_numbered(number))
    found = np.empty(len(boards), np.int32)
    limit = inner(boards).limit if limit == BY_SIZE else limit
    unanswered = [np.empty(0, np.int64)]

    def ask(small: Packed, indices: Sequence[int] | Words, claimed: Ints, cancel: Bytes) -> None:
        for first, results in _results(gpu, small.records, limit, cancel):
            np.subtract(results, 1, out=claimed[first : first + len(results)])
            sample = slice(first, first + len(results), _stride(len(results)))
            right = dispatch.answers(wrap(Boards, small[sample]), limit, 1)
            _compare(gpu, indices[sample], claimed[sample], right)

    def work(start: int, stop: int, cancel: Bytes) -> None:
        part = inner(boards)[start:stop]
        claimed = found[start:stop]
        if part.has_pool():
            small = np.flatnonzero(is_small(*part.sizes()))
            of_small = np.empty(len(small), np.int32)
            ask(part[small], start + small, of_small, cancel)
            claimed[:] = UNANSWERED
            claimed[small] = of_small
        else:
            ask(part, range(start, stop), claimed, cancel)
        unanswered.append(start + np.flatnonzero(claimed == UNANSWERED))

    at_once = min(thread_count(threads), TASKS_AT_ONCE)
    run_ranges(work, even_ranges(len(boards), COPIED_AT_ONCE), at_once, slow=True)
    left = np.concatenate(unanswered)
    found[left] = dispatch.answers(wrap(Boards, inner(boards)[left]), limit, threads)
    return found


def unchecked_answers(number: int, boards: Batch[Puzzle], limit: int) -> tuple[Words, Ints]:
    """The places of the boards that the GPU answers, and its answers, for a caller that checks them all."""
    small = np.flatnonzero(is_small(*inner(boards).sizes()))
    launches = _results(gpu_numbered(number), inner(boards)[small].records, limit, np.zeros(1, np.int8))
    found = np.concatenate([np.empty(0, np.int32), *(results - 1 for _, results in launches)])
    return small[found != UNANSWERED], found[found != UNANSWERED]


def _results(gpu: Gpu, records: Table, limit: int, cancel: Bytes) -> Iterator[tuple[int, Bytes]]:
    """For each launch, the place of its first board and its results. They are checked after the turn."""
    launches = []
    with gpu.turn(search, kernels.sum_boards):
        runs = gpu.copy_of(RUNS)
        checksum = gpu.empty((1,), np.int32)
        all_records, all_results = gpu.columns(min(len(records), _most_boards(gpu)), RECORDS, RESULT)
        for start, stop in even_ranges(len(records), all_records.shape[0]):
            if cancel[0]:
                raise Cancelled
            on_gpu = gpu.write(all_records, records[start:stop])
            results = all_results.head(stop - start)
            gpu.clear(checksum)
            gpu.launch(search, runs, on_gpu, _limit_for(limit), results)
            gpu.launch(kernels.sum_boards, on_gpu, results, checksum)
            launches.append((start, gpu.read(results), int(gpu.read(checksum)[0])))
    for start, found, theirs in launches:
        if (kernels.sum_boards_here(records[start : start + len(found)], found) - theirs) % 2**32:
            raise _faulty(gpu, "its results do not match their checksum")
        yield start, found


def sift(number: int, request: Request, limit: int, wanted: Answers) -> Iterator[Sifted]:
    """The GPU makes the boards too. They must be plain random small ones."""
    gpu = gpu_numbered(number)
    left = request.indices
    is_wanted = wanted.flags(RESULTS)
    is_wanted[LEFT_TO_THE_CPU] = 1
    while left:
        for launch in _one_turn(gpu, request.part(left), limit, is_wanted):
            left = left[len(launch.tried) :]
            yield _settled(gpu, request, limit, wanted, is_wanted, launch)


def _one_turn(gpu: Gpu, request: Request, limit: int, is_wanted: Bytes) -> list[Launch]:
    launches = list[Launch]()
    left = request.indices
    with gpu.turn(kernels.make, search, kernels.count_and_pick):
        runs = gpu.copy_of(RUNS)
        flags = gpu.copy_of(is_wanted)
        drawing = gpu.copy_of(inner_cells(request.rows, request.cols)), request.rows, request.cols
        counters = gpu.empty((CHECKSUM + 1,), np.int32)
        arrays = gpu.columns(min(len(left), _most_boards(gpu)), RECORDS, RESULT, PICK)
        while left and len(launches) < LAUNCHES_IN_A_TURN:
            tried = left[: arrays[0].shape[0]]
            left = left[arrays[0].shape[0] :]
            records, results, picked = (array.head(len(tried)) for array in arrays)
            gpu.clear(counters)
            gpu.launch(kernels.make, request.key, tried.start, *drawing, request.chance, records)
            gpu.launch(search, runs, records, _limit_for(limit), results)
            gpu.launch(kernels.count_and_pick, results, flags, _stride(len(tried)), counters, picked)
            counted = gpu.read(counters)
            if not 0 <= counted[PICKED] <= len(tried):
                raise _faulty(gpu, "it has picked more boards than there are")
            launches.append(Launch(tried, counted, gpu.read(picked.head(int(counted[PICKED])))))
            if sum(len(launch.picked) for launch in launches) > PICKED_IN_A_TURN:
                break
    return launches


def _settled(
    gpu: Gpu, request: Request, limit: int, wanted: Answers, is_wanted: Bytes, launch: Launch
) -> Sifted:
    """Check a launch, and put the CPU's answers in the place of those that are missing."""
    tried = launch.tried
    places, results = np.divmod(np.sort(launch.picked), RESULTS)
    counts = launch.counters[:PICKED].reshape(COUNT_ROWS, RESULTS).sum(axis=0, dtype=np.int64)
    checksum = sum(count * kernels.hash_of_result(result) for result, count in enumerate(counts.tolist()))
    is_sampled = places % _stride(len(tried)) == 0
    stride = _stride(len(tried))
    is_sound = (
        counts.sum() == len(tried)
        and (checksum - int(launch.counters[CHECKSUM])) % 2**32 == 0
        and (np.diff(places, prepend=-1, append=len(tried)) > 0).all()
        and is_sampled.sum() == len(tried[::stride])
        and (np.bincount(results, minlength=RESULTS) == counts)[is_wanted != 0].all()
    )
    if not is_sound:
        raise _faulty(gpu, f"its counts of the boards from index {tried.start} on do not add up")
    indices = tried.start + places
    right = dispatch.answers(GENERATOR.make(request, 1, indices), limit, 1)
    _compare(gpu, indices, results - 1, right)
    total = np.bincount(right[results == LEFT_TO_THE_CPU] + 1, minlength=RESULTS)
    total[:LEFT_TO_THE_CPU] += counts[:LEFT_TO_THE_CPU]
    is_kept = wanted.flags(len(total))[right + 1] != 0
    return Sifted(tried, total, indices[is_kept], right[is_kept])


def _compare(gpu: Gpu, indices: Sequence[int] | Words, claimed: np.ndarray, right: Ints) -> None:
    if (is_wrong := (claimed != right) & (claimed != UNANSWERED)).any():
        at = int(is_wrong.argmax())
        raise _faulty(gpu, f"it answers {claimed[at]} for board {indices[at]}, and the CPU {right[at]}")


def _faulty(gpu: Gpu, cause: str) -> GpuError:
    return GpuError(f"{gpu.name} is faulty: {cause}; use another device")


def _most_boards(gpu: Gpu) -> int:
    return min(BOARDS_FOR_A_MULTIPROCESSOR * gpu.multiprocessors, MOST_BOARDS)


def _stride(boards: int) -> int:
    """Between the boards of the sample. It is odd, so that the sample comes from all threads alike."""
    return max(boards // SAMPLE - 1, 0) | 1


def _limit_for(limit: int) -> int:
    return JUDGE_LIMIT if limit == BY_SIZE else min(limit, RESULTS)
