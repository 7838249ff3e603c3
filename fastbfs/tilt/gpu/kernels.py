"""What a GPU does before and after its search: making boards, and summing up their results."""

from fastbfs.jit.arrays import Bytes, Ints, Table, Words
from fastbfs.jit.bits import add_atomically, uint32, unsigned
from fastbfs.jit.gpu.kernel import gpu_kernel
from fastbfs.jit.inline import inline
from fastbfs.jit.kernel import kernel
from fastbfs.model.generating.rng import LOW_HALF, below, chance_bits, draw
from fastbfs.tilt.generators.uniform import FIRST_WALL_DRAW
from fastbfs.tilt.gpu.search import RESULTS
from fastbfs.tilt.packed import METADATA, WALLS, inside_of, pack_metadata

COUNT_ROWS = 256  # threads add to different rows of the counts, so that few of them want one counter at once
PICKED, CHECKSUM = COUNT_ROWS * RESULTS, COUNT_ROWS * RESULTS + 1  # two more counters, after those rows


@gpu_kernel()
def make(
    thread: int,
    threads: int,
    key: int,
    first: int,
    cells: Words,
    rows: int,
    cols: int,
    chance: int,
    records: Table,
) -> int:
    """The boards of `draw_small`, from the index `first` on."""
    outside = ~inside_of(rows, cols)
    while thread < len(records):
        stream = draw(key, first + thread)
        bits = draw(stream, 0)
        one, two = below(bits, len(cells)), (bits & LOW_HALF) * (len(cells) - 1) >> 32
        three = below(draw(stream, 1), len(cells) - 2)
        two += two >= one
        three += three >= min(one, two)
        three += three >= max(one, two)
        red, blue, hole = cells[unsigned(one)], cells[unsigned(two)], cells[unsigned(three)]
        walls = chance_bits(stream, FIRST_WALL_DRAW, chance) | outside
        records[unsigned(thread), WALLS] = walls & ~(1 << red | 1 << blue | 1 << hole)
        records[unsigned(thread), METADATA] = pack_metadata(rows, cols, red, blue, hole)
        thread += threads
    return 0


@gpu_kernel()
def count_and_pick(
    thread: int, threads: int, results: Bytes, is_wanted: Bytes, stride: int, counters: Ints, picked: Words
) -> int:
    """Pick the wanted results, and one in every `stride`: as `place * RESULTS + result`, in any order."""
    row, checksum = (thread & COUNT_ROWS - 1) * RESULTS, 0
    while thread < len(results):
        result = results[unsigned(thread)] & RESULTS - 1
        add_atomically(counters, row + result, 1)
        checksum += hash_of_result(result)
        if is_wanted[unsigned(result)] or uint32(thread) % uint32(stride) == 0:
            picked[unsigned(add_atomically(counters, PICKED, 1))] = thread * RESULTS + result
        thread += threads
    add_atomically(counters, CHECKSUM, checksum)
    return 0


@inline
def hash_of_result(result: int) -> int:
    return draw(1, result) & LOW_HALF


@gpu_kernel()
def sum_boards(thread: int, threads: int, records: Table, results: Bytes, checksum: Ints) -> int:
    """A checksum of what the GPU has got and what it has found, so that a fault in either copy shows."""
    add_atomically(checksum, 0, checksum_of(thread, threads, records, results))
    return 0


@kernel
def sum_boards_here(records: Table, results: Bytes) -> int:
    return checksum_of(0, 1, records, results)


@inline
def checksum_of(place: int, step: int, records: Table, results: Bytes) -> int:
    checksum = 0
    while place < len(results):
        walls, metadata = records[unsigned(place), WALLS], records[unsigned(place), METADATA]
        checksum += draw(walls, metadata ^ place * RESULTS + results[unsigned(place)]) & LOW_HALF
        place += step
    return checksum
