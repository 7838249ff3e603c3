"""From a Python function to an object file, by numba. Imported only when the cache misses."""

import functools
import gc
import itertools
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

import fastbfs.jit.compiling.lowering  # noqa: F401 (teaches numba the primitives)
from fastbfs.core.errors import FastbfsError
from fastbfs.jit.arrays import ArrayType, Parameter, Workspace, parameters_of
from fastbfs.jit.cache import ENTRY, RAISED, ObjectFiles, slot_symbol
from fastbfs.jit.compiling.numba_extension import Code, HelperPipeline, KernelPipeline, Meaning, lowers
from fastbfs.jit.inline import unregistered_helpers

# Without numba's runtime there are no reference counts to pay for, and the code needs nothing of numba
# to run. The numpy error model drops the test for a zero divisor.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
LOCK = global_compiler_lock
WORD = ir.IntType(64)
ENTRY_TYPE = ir.FunctionType(WORD, [WORD.as_pointer()])
SLOT_TYPE = ir.LiteralStructType([ENTRY_TYPE.as_pointer(), ir.FunctionType(ir.VoidType(), []).as_pointer()])


def object_files(
    function: Callable[..., int], callees: Iterable[Any], machine: llvm.TargetMachine
) -> ObjectFiles:
    for callee in callees:
        _allow_calls_to(callee)
    compiled = compile_function(function, pipeline_class=KernelPipeline)
    _, _, (object_file, _) = compiled.library.serialize_using_object_code()
    return ObjectFiles(object_file, machine.emit_object(llvm.parse_assembly(str(_entry_point(compiled)))))


def compile_function(function: Callable[..., int], **options: object) -> CompileResult:
    if numba.config.DISABLE_JIT:
        raise FastbfsError("kernels cannot run under NUMBA_DISABLE_JIT: unset it, or use the reference")
    while unregistered_helpers:
        register = register_jitable(forceinline=True, pipeline_class=HelperPipeline, **OPTIONS)
        register(unregistered_helpers.pop())
    signature = _signature_of(function)
    collects = gc.isenabled()
    gc.disable()  # numba makes millions of objects, and looking through them takes a sixth of its time
    try:
        return numba.njit(types.int64(*signature), **options, **OPTIONS)(function).overloads[signature]
    finally:
        if collects:
            gc.enable()


def optimises() -> bool:
    return numba.config.OPT >= 3


def _signature_of(function: Callable[..., int]) -> tuple[types.Type, ...]:
    return tuple(map(_numba_type, parameters_of(function).values()))


@functools.cache
def _allow_calls_to(callee: Any) -> None:
    """A kernel calls another as Python does: it writes the arguments as words, and calls its ENTRY."""
    signature = _signature_of(callee.function)

    def words_at(code: Code, kinds: Iterable[types.Type], values: Iterable[ir.Value]) -> ir.Value:
        words = []
        for kind, value in zip(kinds, values, strict=True):
            if isinstance(kind, types.BaseTuple):
                words.append(code.ptrtoint(words_at(code, kind, cgutils.unpack_tuple(code, value)), WORD))
            elif isinstance(kind, types.Array):
                array = code.context.make_array(kind)(code.context, code, value)
                words += [code.ptrtoint(array.data, WORD), *cgutils.unpack_tuple(code, array.shape)]
            else:
                words.append(value)
        first_word = cgutils.alloca_once(code, WORD, len(words))
        for at, word in enumerate(words):
            code.store(word, code.gep(first_word, [WORD(at)]))
        return first_word

    def emit(code: Code, *values: ir.Value) -> ir.Value:
        name = slot_symbol(callee.name)
        slot = code.module.globals.get(name) or ir.GlobalVariable(code.module, SLOT_TYPE, name)
        entry, link = (cgutils.gep_inbounds(code, slot, 0, field) for field in range(2))
        with cgutils.if_unlikely(code, cgutils.is_null(code, code.load(entry))):
            code.call(code.load(link), [])
            with cgutils.if_unlikely(code, cgutils.is_null(code, code.load(entry))):
                code.context.call_conv.return_exc(code)
        result = code.call(code.load(entry), [words_at(code, signature, values)])
        with cgutils.if_unlikely(code, code.icmp_signed("==", result, WORD(RAISED))):
            code.context.call_conv.return_exc(code)
        return result

    @lowers(callee)
    def rule(*args: types.Type) -> Meaning:
        given = tuple(types.int64 if isinstance(arg, types.Integer) else arg for arg in args)
        return (types.int64, emit) if given == signature else None


def _numba_type(kind: Parameter) -> types.Type:
    """Inside a kernel, a workspace is a named tuple."""
    if isinstance(kind, ArrayType):
        return types.Array(types.Integer(f"int{kind.bits}"), kind.dimensions, "C")
    if kind is int:
        return types.int64
    return _tuple_type(kind)  # type: ignore[arg-type]


@functools.cache
def _tuple_type(kind: type[Workspace]) -> types.Type:
    """One type for all kernels, so that they share the helpers that take it."""
    fields = parameters_of(kind)
    as_tuple = namedtuple(kind.__name__, fields)  # type: ignore[misc]
    return types.BaseTuple.from_types([_numba_type(field) for field in fields.values()], as_tuple)


def _entry_point(compiled: CompileResult) -> ir.Module:
    """A module with the C function ENTRY, which builds numba's arguments from words and calls the kernel."""
    context = compiled.target_context
    signature = compiled.signature.args
    module = context.create_module(ENTRY)
    entry = ir.Function(module, ENTRY_TYPE, ENTRY)
    builder = Code(context, ir.IRBuilder(entry.append_basic_block()), ())

    def arguments(kinds: Iterable[types.Type], first_word: ir.Value) -> list[ir.Value]:
        words = (builder.load(builder.gep(first_word, [WORD(at)]), align=1) for at in itertools.count())
        return [argument(kind, words) for kind in kinds]

    def argument(kind: types.Type, words: Iterator[ir.Value]) -> ir.Value:
        if isinstance(kind, types.BaseTuple):
            fields = arguments(kind, builder.inttoptr(next(words), WORD.as_pointer()))
            return context.make_tuple(builder, kind, fields)
        if not isinstance(kind, types.Array):
            return next(words)
        address = builder.inttoptr(next(words), context.get_data_type(kind.dtype).as_pointer())
        return array_at(builder, kind, address, [next(words) for _ in range(kind.ndim)])

    result, has_raised = call(builder, compiled, arguments(signature, entry.args[0]))
    builder.ret(builder.select(has_raised, WORD(RAISED), result))
    return module


def array_at(code: Code, kind: types.Array, address: ir.Value, shape: list[ir.Value]) -> ir.Value:
    array = code.context.make_array(kind)(code.context, code)
    size = WORD(kind.dtype.bitwidth // 8)
    strides = list(itertools.accumulate(shape[:0:-1], code.mul, initial=size))[::-1]
    code.context.populate_array(
        array, data=address, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return array._getvalue()


def call(code: Code, compiled: CompileResult, arguments: list[ir.Value]) -> tuple[ir.Value, ir.Value]:
    """Returns the result, and whether it has raised instead."""
    callee = code.context.declare_function(code.module, compiled.fndesc)
    kinds = compiled.signature.args
    status, result = code.context.call_conv.call_function(code, callee, types.int64, kinds, arguments)
    return result, status.is_error
