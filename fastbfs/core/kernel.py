"""The two decorators that make a Python function machine code.

A `@kernel` is called from Python. It takes integers and C-contiguous arrays, allocates nothing, runs
without the GIL and returns an integer. An `@inline` helper is called from kernels only.

Neither imports numba. A kernel's first call looks for its machine code in the cache and links that with
llvmlite, which is several times quicker than starting numba; only a miss goes to the compiler.

Every integer in a kernel is an int64 and every array is signed, because numba turns a mix of signed and
unsigned into floats. core/bits.py has the operations for which the sign would matter.
"""

import ctypes
import functools
import math
import operator
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from fastbfs.core import cache, progress
from fastbfs.core.threads import in_background

if TYPE_CHECKING:
    from numpy.typing import NDArray

Bytes: TypeAlias = "NDArray[np.int8]"
Shorts: TypeAlias = "NDArray[np.int16]"
Ints: TypeAlias = "NDArray[np.int32]"
Words: TypeAlias = "NDArray[np.int64]"

# For each argument, None for an integer or (bytes an element, dimensions) for an array.
Signature: TypeAlias = tuple[tuple[int, int] | None, ...]

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

CACHE_LINE = 64
NO_OWNER = 0  # numba's arrays begin with two pointers to what keeps them alive; here the caller does

_unregistered_helpers: list[Callable[..., Any]] = []
_linking = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A child forked in the middle of linking would inherit this lock, and LLVM's, held for ever.
    os.register_at_fork(
        before=_linking.acquire, after_in_parent=_linking.release, after_in_child=_linking.release
    )


def inline(function: F) -> F:
    """Let kernels call `function`, at no cost."""
    _unregistered_helpers.append(function)
    return function


def kernel(function: Callable[P, int]) -> Callable[P, int]:
    """Run `function` as machine code."""
    linked: dict[Signature, Callable[..., int]] = {}

    def link(signature: Signature, word_count: int) -> None:
        with _linking:
            if signature not in linked:
                linked[signature] = _link(function, signature, word_count)

    @functools.wraps(function)
    def call(*args: Any) -> int:
        signature, words = _flatten(args)
        if signature not in linked:
            # LLVM's callbacks swallow Ctrl-C, so the thread that must hear it only waits.
            in_background(lambda: link(signature, len(words)))
        result, exception = ctypes.c_int64(), ctypes.c_void_p()
        if linked[signature](ctypes.byref(result), ctypes.byref(exception), *words):
            raise IndexError(f"the kernel {function.__name__} failed a bounds check")
        return result.value

    return call  # type: ignore[return-value]


def scratch(shape: int | tuple[int, ...], dtype: type[np.signedinteger[Any]], *, zeroed: bool = False) -> Any:
    """Working memory for a kernel. It starts on a cache line, and costs only the pages that get used."""
    size = (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    raw = (np.zeros if zeroed else np.empty)(size + CACHE_LINE, np.int8)
    skip = -_address(raw) % CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def _flatten(args: tuple[Any, ...]) -> tuple[Signature, list[int]]:
    """The types of `args`, and their words in numba's calling convention."""
    signature: list[tuple[int, int] | None] = []
    words: list[int] = []
    for arg in args:
        if isinstance(arg, np.ndarray):
            if arg.dtype.kind != "i" or not (arg.flags.c_contiguous and arg.dtype.isnative):
                raise TypeError("a kernel takes C-contiguous arrays of signed integers")
            signature.append((arg.itemsize, arg.ndim))
            words += (NO_OWNER, NO_OWNER, arg.size, arg.itemsize, _address(arg), *arg.shape, *arg.strides)
        else:
            signature.append(None)
            words.append(operator.index(arg))
    return tuple(signature), words


def _address(array: Any) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # four times as quick
    except (TypeError, ValueError):  # read-only, or empty
        return array.ctypes.data


def _link(function: Callable[..., int], signature: Signature, word_count: int) -> Callable[..., int]:
    """The kernel as a C function of (result, exception, *words), which returns 0 unless it raised."""
    import llvmlite.binding as llvm

    name = f"{function.__module__}.{function.__name__}{signature}"
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    code = cache.load(name)
    if code is None:
        progress.announce("compiling kernels, which takes a few seconds and is done once")
        from fastbfs.core import compiler

        while _unregistered_helpers:
            compiler.register(_unregistered_helpers.pop())
        code = compiler.machine_code(function, signature, word_count)
        cache.store(name, code)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    address = engine.get_function_address(code.symbol)
    engine.detach()  # never freed: a thread may still be inside when Python shuts down
    pointers = [ctypes.c_void_p] * 2
    return ctypes.CFUNCTYPE(ctypes.c_int32, *pointers, *[ctypes.c_int64] * word_count)(address)
