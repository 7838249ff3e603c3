"""From a Python function to an object file, by numba. Imported only when the cache misses."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

import fastbfs.core.lowering  # noqa: F401 (teaches numba the primitives)
from fastbfs.core.cache import MachineCode
from fastbfs.core.errors import FastbfsError

# Without numba's runtime there are no reference counts to pay for, and the code needs nothing of numba
# to run. The numpy error model drops the test for a zero divisor.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def register(helper: Callable[..., Any]) -> None:
    register_jitable(forceinline=True, **OPTIONS)(helper)


def machine_code(
    function: Callable[..., int], signature: tuple[tuple[int, int] | None, ...], word_count: int
) -> MachineCode:
    if numba.config.DISABLE_JIT:
        raise FastbfsError("kernels cannot run under NUMBA_DISABLE_JIT: unset it, or use the reference")
    types = tuple(
        numba.types.Array(numba.types.Integer(f"int{8 * arg[0]}"), arg[1], "C") if arg else numba.int64
        for arg in signature
    )
    compiled = numba.njit(numba.int64(*types), **OPTIONS)(function).overloads[types]
    symbol = compiled.fndesc.llvm_func_name
    if len(list(compiled.library.get_function(symbol).arguments)) != 2 + word_count:
        raise FastbfsError(f"numba {numba.__version__} has a calling convention that fastbfs does not know")
    _, _, (object_file, _) = compiled.library.serialize_using_object_code()
    return MachineCode(symbol, object_file)
