"""The two decorators that make a Python function machine code.

A `@kernel` is called from Python. It takes integers and C-contiguous arrays, allocates nothing, runs
without the GIL and returns an integer. An `@inline` helper is called from kernels only.

Neither imports numba. A kernel's first call looks for its machine code in the cache and links that with
llvmlite, which is several times quicker than starting numba; only a miss goes to the compiler.

Every integer in a kernel is an int64 and every array is signed, because numba turns a mix of signed and
unsigned into floats. jit/bits.py has the operations for which the sign would matter.
"""

import array
import ctypes
import functools
import math
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from fastbfs.core import progress
from fastbfs.core.threads import in_background
from fastbfs.jit import cache

if TYPE_CHECKING:
    from numpy.typing import NDArray

Bytes: TypeAlias = "NDArray[np.int8]"
Ints: TypeAlias = "NDArray[np.int32]"
Words: TypeAlias = "NDArray[np.int64]"

# For each argument, None for an integer or (bits an element, dimensions) for an array.
Signature: TypeAlias = tuple[tuple[int, int] | None, ...]

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

CACHE_LINE = 64
_WIDTHS = {np.dtype(f"int{bits}"): bits for bits in (8, 16, 32, 64)}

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
    linked: dict[Signature, Callable[[bytes], int]] = {}

    def link(signature: Signature) -> None:
        with _linking:
            if signature not in linked:
                linked[signature] = _link(function, signature)

    @functools.wraps(function)
    def call(*args: Any) -> int:
        signature, words = _flatten(args)
        if signature not in linked:
            # LLVM's callbacks swallow Ctrl-C, so the thread that must hear it only waits.
            in_background(lambda: link(signature))
        result = linked[signature](words)
        if result == cache.RAISED:
            raise IndexError(f"the kernel {function.__name__} failed a bounds check")
        return result

    return call  # type: ignore[return-value]


def scratch(shape: int | tuple[int, ...], dtype: type[np.signedinteger[Any]], *, zeroed: bool = False) -> Any:
    """Working memory for a kernel. It starts on a cache line, and costs only the pages that get used."""
    size = (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    raw = (np.zeros if zeroed else np.empty)(size + CACHE_LINE, np.int8)
    skip = -_address(raw) % CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def _flatten(args: tuple[Any, ...]) -> tuple[Signature, bytes]:
    """The types of `args`, and their words: an integer as it is, an array as its address and its shape."""
    signature: list[tuple[int, int] | None] = []
    words: list[int] = []
    for arg in args:
        if isinstance(arg, np.ndarray):
            if arg.dtype not in _WIDTHS or not arg.flags.c_contiguous:
                raise TypeError("a kernel takes C-contiguous arrays of signed integers")
            signature.append((_WIDTHS[arg.dtype], arg.ndim))
            words.append(_address(arg))
            words += arg.shape
        else:
            signature.append(None)
            words.append(arg)
    return tuple(signature), array.array("q", words).tobytes()


def _address(data: Any) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(data))  # four times as quick
    except (TypeError, ValueError):  # read-only, or empty
        return data.ctypes.data


def _link(function: Callable[..., int], signature: Signature) -> Callable[[bytes], int]:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    name = f"{function.__module__}.{function.__name__}{signature}"
    objects = cache.load(name)
    if objects is None:
        progress.announce("compiling kernels, which takes a few seconds and is done once")
        from fastbfs.jit import compiler

        while _unregistered_helpers:
            compiler.register(_unregistered_helpers.pop())
        objects = compiler.object_files(function, signature, machine)
        cache.store(name, objects)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    for object_file in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    address = engine.get_function_address(cache.ENTRY)
    engine.detach()  # never freed: a thread may still be inside when Python shuts down
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(address)
