"""From a Python function to an object file, by numba. Imported only when the cache misses."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.extending import register_jitable

import fastbfs.jit.lowering  # noqa: F401 (teaches numba the primitives)
from fastbfs.core.errors import FastbfsError
from fastbfs.jit.cache import ENTRY, RAISED, ObjectFiles

# Without numba's runtime there are no reference counts to pay for, and the code needs nothing of numba
# to run. The numpy error model drops the test for a zero divisor.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def register(helper: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **OPTIONS)(helper)


def object_files(
    function: Callable[..., int], signature: Sequence[tuple[int, int] | None], machine: Any
) -> ObjectFiles:
    if numba.config.DISABLE_JIT:
        raise FastbfsError("kernels cannot run under NUMBA_DISABLE_JIT: unset it, or use the reference")
    types = tuple(
        numba.types.Array(numba.types.Integer(f"int{arg[0]}"), arg[1], "C") if arg else numba.int64
        for arg in signature
    )
    compiled = numba.njit(numba.int64(*types), **OPTIONS)(function).overloads[types]
    _, _, (object_file, _) = compiled.library.serialize_using_object_code()
    return ObjectFiles(object_file, machine.emit_object(llvm.parse_assembly(str(_entry_point(compiled)))))


def _entry_point(compiled: Any) -> Any:
    """A module with the C function ENTRY, which builds numba's arguments from words and calls the kernel."""
    context, types = compiled.target_context, compiled.signature.args
    module = context.create_module(ENTRY)
    word = ir.IntType(64)
    entry = ir.Function(module, ir.FunctionType(word, [word.as_pointer()]), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    words = (builder.load(builder.gep(entry.args[0], [word(at)]), align=1) for at in itertools.count())

    def argument(kind: Any) -> Any:
        if not isinstance(kind, numba.types.Array):
            return next(words)
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        shape = [next(words) for _ in range(kind.ndim)]
        size = word(kind.dtype.bitwidth // 8)
        strides = list(itertools.accumulate(shape[:0:-1], builder.mul, initial=size))[::-1]
        context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
        return array._getvalue()

    callee = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(
        builder, callee, numba.int64, types, [argument(kind) for kind in types]
    )
    builder.ret(builder.select(status.is_error, word(RAISED), result))
    return module
