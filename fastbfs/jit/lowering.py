"""The primitives of jit/bits.py and jit/vectors.py as LLVM instructions. Nothing here names a CPU.

Each is a function from the types of the arguments to the result's type and an `emit(code, *values)`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from fastbfs.jit import bits, vectors
from fastbfs.jit.numba_extension import I1, I8, I32, I64, I128, Code, Vector, lowers


def _suffix(vector: Vector) -> str:
    return f"v{vector.lanes}i{vector.width}"


def _on_words(function: Any, emit: Callable[..., Any]) -> None:
    lowers(function)(lambda *_: (types.int64, emit))


_on_words(bits.shift_down, Code.lshr)
_on_words(bits.wrapping_add, Code.add)
_on_words(bits.wrapping_multiply, Code.mul)
_on_words(bits.count_bits, Code.ctpop)
_on_words(bits.reverse_bits, Code.bitreverse)
_on_words(bits.reverse_bytes, Code.bswap)
_on_words(bits.lowest_bit, lambda code, word: code.cttz(word, I1(0)))


def _folded_multiply(code: Code, a: Any, b: Any) -> Any:
    product = code.mul(code.zext(a, I128), code.zext(b, I128))
    return code.xor(code.trunc(product, I64), code.trunc(code.lshr(product, I128(64)), I64))


_on_words(bits.folded_multiply, _folded_multiply)


@lowers(bits.prefetch)
def _prefetch(array_type: Any, _at: Any) -> Any:
    def emit(code: Code, array: Any, at: Any) -> None:
        pointer = code.gep(code.context.make_array(array_type)(code.context, code, array).data, [at])
        for_reading, every_level, as_data = I32(0), I32(3), I32(1)
        code.intrinsic("prefetch.p0", ir.VoidType(), pointer, for_reading, every_level, as_data)

    return types.none, emit


@lowers(bits.is_raised)
def _is_raised(_flag: Any) -> Any:
    def emit(code: Code, flag: Any) -> Any:
        return code.icmp_unsigned(
            "!=", code.load_atomic(code.address(flag, I64(0), I8, 1), "monotonic", 1), I8(0)
        )

    return types.boolean, emit


def _lanewise(function: Any, instruction: Callable[..., Any], *, compares: bool = False) -> None:
    @lowers(function, (Vector, Vector), (Vector, types.Integer), (types.Integer, Vector))
    def rule(*args: Any) -> Any:
        found = {arg for arg in args if not isinstance(arg, types.Integer)}
        vector = found.pop() if len(found) == 1 else None
        if not isinstance(vector, Vector):
            return None
        return (
            Vector(1, vector.lanes) if compares else vector,
            lambda code, *values: instruction(code, *(code.spread(value, vector.llvm) for value in values)),
        )


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda code, a, b: code.icmp_unsigned(sign, a, b)


for _name in ("add", "sub", "and_", "or_", "xor", "lshift", "rshift"):
    _instruction = getattr(Code, {"lshift": "shl", "rshift": "lshr"}.get(_name, _name))
    _lanewise(getattr(operator, _name), _instruction)
    _lanewise(getattr(operator, f"i{_name.rstrip('_')}"), _instruction)
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _lanewise(getattr(operator, _name), _comparison(_sign), compares=True)


@lowers(operator.invert, (Vector,))
def _invert(vector: Any) -> Any:
    return (vector, Code.not_) if isinstance(vector, Vector) else None


@lowers(vectors.load)
def _load(array: Any, _at: Any, lanes: Any) -> Any:
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(array.dtype.bitwidth, lanes.literal_value)
    return vector, lambda code, array, at, _: code.read(
        array, at, vector.llvm, vector.lanes * vector.width // 8
    )


@lowers(vectors.store)
def _store(_array: Any, _at: Any, vector: Vector) -> Any:
    def emit(code: Code, array: Any, at: Any, value: Any) -> None:
        code.store(value, code.address(array, at, vector.llvm, vector.lanes * vector.width // 8), align=1)

    return types.none, emit


@lowers(vectors.load_rows)
def _load_rows(*_: Any) -> Any:
    def emit(code: Code, array: Any, at: Any, pitch: Any) -> Any:
        def row(number: int) -> Any:
            return code.read(array, code.add(at, code.mul(pitch, I64(number))), I64, 8)

        return code.bitcast(code.build(ir.VectorType(I64, 8), row), Vector(8, 64).llvm)

    return Vector(8, 64), emit


@lowers(vectors.gather)
def _gather(_array: Any, vector: Vector) -> Any:
    lane, size = vector.llvm.element, vector.width // 8

    def emit(code: Code, array: Any, indices: Any) -> Any:
        if code.context.enable_boundscheck:
            for number in range(vector.lanes):
                code.address(array, code.zext(code.extract_element(indices, I32(number)), I64), lane, size)
        first = code.address(array, I64(0), lane, size)
        pointers = code.gep(first, [indices], source_etype=lane)
        pointers.type = ir.VectorType(first.type, vector.lanes)  # llvmlite expects one pointer
        every_lane = Vector(1, vector.lanes).llvm([1] * vector.lanes)
        name = f"masked.gather.{_suffix(vector)}.v{vector.lanes}p0"
        return code.intrinsic(name, vector.llvm, pointers, I32(size), every_lane, vector.llvm(None))

    return vector, emit


@lowers(vectors.permute)
def _permute(vector: Vector, _indices: Vector) -> Any:
    def emit(code: Code, value: Any, indices: Any) -> Any:
        # LLVM knows this pattern, and makes one instruction of it where the CPU has one.
        return code.build(
            vector.llvm, lambda n: code.extract_element(value, code.extract_element(indices, I32(n)))
        )

    return vector, emit


@lowers(vectors.select)
def _select(mask: Any, yes: Any, no: Any) -> Any:
    if not isinstance(mask, Vector):
        return types.int64, Code.select
    vector = yes if isinstance(yes, Vector) else no
    return vector, lambda code, mask, *both: code.select(mask, *(code.spread(v, vector.llvm) for v in both))


@lowers(vectors.to_bits)
def _to_bits(mask: Vector) -> Any:
    return types.int64, lambda code, value: code.zext(code.bitcast(value, ir.IntType(mask.lanes)), I64)


@lowers(vectors.from_bits)
def _from_bits(_bits: Any, lanes: Any) -> Any:
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    mask = Vector(1, lanes.literal_value)
    return mask, lambda code, word, _: code.bitcast(code.trunc(word, ir.IntType(mask.lanes)), mask.llvm)


@lowers(vectors.widen)
def _widen(vector: Vector, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    wide = Vector(width.literal_value, vector.lanes)
    return wide, lambda code, value, _: code.zext(value, wide.llvm)


@lowers(vectors.interleave)
def _interleave(vector: Vector, _odd: Vector) -> Any:
    order = [lane + half for lane in range(vector.lanes) for half in (0, vector.lanes)]
    return Vector(vector.width, 2 * vector.lanes), lambda code, even, odd: code.shuffle(even, odd, order)


def _scan(function: Any, sign: str, toward: int, neutral: int) -> None:
    @lowers(function)
    def rule(vector: Vector, stride: Any) -> Any:
        if not isinstance(stride, types.IntegerLiteral):
            return None

        def emit(code: Code, value: Any, _: Any) -> Any:
            filler = code.spread(I64(neutral), vector.llvm)
            for reach in (1, 2, 4):
                sources = (lane + toward * reach * stride.literal_value for lane in range(vector.lanes))
                moved = code.shuffle(
                    value, filler, [n if 0 <= n < vector.lanes else vector.lanes for n in sources]
                )
                value = code.select(code.icmp_unsigned(sign, moved, value), moved, value)
            return value

        return vector, emit


_scan(vectors.max_before, ">", toward=-1, neutral=0)
_scan(vectors.min_after, "<", toward=1, neutral=-1)


@lowers(vectors.union)
def _union(vector: Vector) -> Any:
    name, lane = f"vector.reduce.or.{_suffix(vector)}", vector.llvm.element
    return types.int64, lambda code, value: code.zext(code.intrinsic(name, lane, value), I64)


@lowers(vectors.count_all_bits)
def _count_all_bits(vector: Vector) -> Any:
    def emit(code: Code, value: Any) -> Any:
        counts = code.intrinsic(f"ctpop.{_suffix(vector)}", vector.llvm, value)
        return code.zext(
            code.intrinsic(f"vector.reduce.add.{_suffix(vector)}", vector.llvm.element, counts), I64
        )

    return types.int64, emit
