"""`look_up` and `compress` (jit/vectors.py): an instruction of AVX-512 VBMI each, and elsewhere a loop.

The loops are slow. They are there so that code which uses these can be tested on any CPU.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastbfs.jit import vectors
from fastbfs.jit.numba_extension import I8, I64, Code, Meaning, Vector, lowers

FEATURES = "avx512f", "avx512bw", "avx512vbmi", "avx512vbmi2"
LANES = 64
BYTES = Vector(8, LANES)


@lowers(vectors.has_byte_permutes)
def _has_byte_permutes() -> Meaning:
    return types.int64, lambda code: I64(int(code.cpu_has(*FEATURES)))


@lowers(vectors.look_up)
def _look_up(table_type: Vector, indices_type: Vector) -> Meaning:
    def one_lane(
        loop: ir.IRBuilder, table: ir.Value, index: ir.Value, _: ir.Value
    ) -> tuple[ir.Value, ir.Value]:
        return loop.load(loop.gep(table, [loop.and_(index, I64(table_type.lanes - 1))])), I64(1)

    def emit(code: Code, table: ir.Value, indices: ir.Value) -> ir.Value:
        if not code.cpu_has(*FEATURES):
            return _in_a_loop(code, f"look_up_{table_type.lanes}", one_lane, table, indices)
        if table_type == BYTES:
            return code.intrinsic("x86.avx512.permvar.qi.512", BYTES.llvm, table, indices)
        low, high = (code.shuffle(table, table, list(range(at, at + LANES))) for at in (0, LANES))
        return code.intrinsic("x86.avx512.vpermi2var.qi.512", BYTES.llvm, low, indices, high)

    return (BYTES, emit) if indices_type == BYTES and table_type in (BYTES, Vector(8, 2 * LANES)) else None


@lowers(vectors.compress)
def _compress(vector_type: Vector, _mask: Vector) -> Meaning:
    def one_lane(
        loop: ir.IRBuilder, source: ir.Value, is_kept: ir.Value, lane: ir.Value
    ) -> tuple[ir.Value, ir.Value]:
        return loop.mul(loop.load(loop.gep(source, [lane])), loop.trunc(is_kept, I8)), is_kept

    def emit(code: Code, vector: ir.Value, mask: ir.Value) -> ir.Value:
        if not code.cpu_has(*FEATURES):
            return _in_a_loop(code, "compress", one_lane, vector, code.zext(mask, BYTES.llvm))
        return code.intrinsic("x86.avx512.mask.compress.v64i8", BYTES.llvm, vector, BYTES.llvm(None), mask)

    return (BYTES, emit) if vector_type == BYTES else None


def _in_a_loop(
    code: Code,
    name: str,
    one_lane: Callable[..., tuple[ir.Value, ir.Value]],
    source: ir.Value,
    control: ir.Value,
) -> ir.Value:
    """For each lane of `control`, `one_lane` gives a byte of the result, and how far to move on after it.

    The loop is a function of its own, or LLVM would spend seconds unrolling every use.
    """
    pointer = I8.as_pointer()
    shape = ir.FunctionType(ir.VoidType(), [pointer] * 3)
    function = cgutils.get_or_insert_function(code.module, shape, f"fastbfs_{name}")
    if function.is_declaration:
        function.linkage = "internal"
        function.attributes.add("noinline")
        loop = ir.IRBuilder(function.append_basic_block())
        sources, controls, results = function.args
        at = cgutils.alloca_once_value(loop, I64(0))
        with cgutils.for_range(loop, I64(LANES)) as lane:
            own = loop.zext(loop.load(loop.gep(controls, [lane.index])), I64)
            byte, step = one_lane(loop, sources, own, lane.index)
            loop.store(byte, loop.gep(results, [loop.load(at)]))
            loop.store(loop.add(loop.load(at), step), at)
        loop.ret_void()
    slots = [cgutils.alloca_once_value(code, value) for value in (source, control, BYTES.llvm(None))]
    code.call(function, [code.bitcast(slot, pointer) for slot in slots])
    return code.load(slots[-1])
