"""The decorator that makes a Python function machine code.

A `@kernel` is called from Python, or by another kernel. It takes what its annotations say (jit/arrays.py) and
nothing else, allocates nothing, runs without the GIL and returns an integer.

Its first call looks for the machine code in the cache and links that with llvmlite, which is several times
quicker than starting numba. Only a miss goes to the compiler. Each kernel is compiled and cached apart, so
a call from one to another goes through a *slot*, which gets the callee's address when that is linked. A call
through an empty slot has Python link the callee first. So a job compiles only the kernels that it runs.

A long kernel watches a flag named `cancel`, which is a parameter or a field of a workspace. If that flag is
set when the kernel returns, the call raises Cancelled, so nothing ever reads what it left half done.
"""

import ctypes
import functools
import inspect
import pkgutil
import struct
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Generic, ParamSpec

from fastbfs.core import progress
from fastbfs.core.forks import no_fork
from fastbfs.core.threads import in_background
from fastbfs.jit import cache, first_run, linker
from fastbfs.jit.arrays import encoder, parameters_of, word_count
from fastbfs.jit.sources import Sources

P = ParamSpec("P")

COMPILING = "compiling kernels, which takes a few seconds and is done once"

_using_llvm, _in_kernel = threading.RLock(), threading.local()


class Cancelled(Exception):
    """The result of this work is no longer wanted."""


class Compiled(ABC):
    """A function that is compiled once, and then comes from the cache."""

    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self.name = f"{function.__module__}:{function.__name__}"
        functools.update_wrapper(self, function)  # type: ignore[arg-type]
        self._sources = Sources(function.__module__)
        self._objects: cache.ObjectFiles | None = None  # if this process has compiled it

    def __reduce__(self) -> tuple[object, ...]:
        """It is pickled by its name, as a function is."""
        return pkgutil.resolve_name, (self.name,)

    def uses(self) -> list[Any]:
        """The values of the global names in its own body and in its helpers'."""
        found = []
        functions = [self.function]
        for function in functions:
            for value in map(function.__globals__.get, function.__code__.co_names):
                found.append(value)
                if inspect.isfunction(value) and value not in functions:
                    functions.append(value)
        return found

    def is_cached(self) -> bool:
        return self._cached() is not None

    @no_fork()
    def compile(self) -> cache.ObjectFiles:
        """Its code, from the cache or else by the compiler. It leaves its callees alone."""
        with _using_llvm:
            if objects := self._objects or self._cached():
                return objects
            progress.announce(COMPILING)
            from fastbfs.jit.compiling import compiler
        with compiler.LOCK, _using_llvm:  # always in this order
            if self._objects is None:
                self._objects = self._translate()
                cache.store(self.name, self._sources, self._objects, compiler.optimises())
            return self._objects

    @abstractmethod
    def _translate(self) -> cache.ObjectFiles: ...

    def _cached(self) -> cache.ObjectFiles | None:
        with no_fork(), _using_llvm:
            linker.start()
            return cache.load(self.name, self._sources)


class Kernel(Compiled, Generic[P]):
    def __init__(self, function: Callable[P, int], suits_the_cpu: Callable[[], bool] = lambda: True) -> None:
        super().__init__(function)
        self.suits_the_cpu = suits_the_cpu
        self._slot = (ctypes.c_void_p * 2)()  # its address, and that of a function that links it
        self._entry: Callable[[bytes], int] | None = None

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> int:
        entry = self._entry or self.link()
        if keywords or len(args) != len(self._encoders):
            raise TypeError(f"{self.name} takes {len(self._encoders)} arguments, all by position")
        words: list[Any] = []
        for encode, arg in zip(self._encoders, args):  # noqa: B905 (a keyword would slow every call)
            if encode:
                words += encode(arg)
            else:
                words.append(arg)  # an integer: packing it checks it
        try:
            result = entry(self._pack(*words))
        except struct.error as error:
            raise TypeError(f"{self.name} takes 64-bit integers: {error}") from None
        if result == cache.RAISED:
            raise vars(_in_kernel).pop("error", None) or IndexError(f"{self.name} failed a bounds check")
        for place, flag_in in self._cancel_flags:
            if flag_in(args[place])[0]:
                raise Cancelled
        return result

    def callees(self) -> "list[Kernel[Any]]":
        return list(dict.fromkeys(value for value in self.uses() if isinstance(value, Kernel)))

    def link(self) -> Callable[[bytes], int]:
        """Make the kernel ready to call, from the cache or by the compiler."""
        if self._entry is not None:
            return self._entry
        parameters = parameters_of(self.function)
        self._encoders = [
            None if kind is int else encoder(f"{self.name}: {name}", kind)
            for name, kind in parameters.items()
        ]
        self._pack = struct.Struct(f"{sum(map(word_count, parameters.values()))}q").pack
        self._cancel_flags: list[tuple[int, Callable[[Any], Any]]] = [
            (place, (lambda flag: flag) if name == "cancel" else attrgetter("cancel"))
            for place, (name, kind) in enumerate(parameters.items())
            if "cancel" in (name, *getattr(kind, "__dataclass_fields__", ()))
        ]
        # LLVM's callbacks swallow Ctrl-C, so the thread that must hear it only waits. But a thread that
        # is inside numba holds numba's lock, and would wait for ever.
        return self._link() if _is_inside_numba() else in_background(self._link)

    def _translate(self) -> cache.ObjectFiles:
        from fastbfs.jit.compiling import compiler

        self._declare_callees()
        return compiler.object_files(self.function, self.callees(), linker.target_machine())

    def _declare_callees(self) -> None:
        for callee in self.callees():
            callee._declare()

    def _declare(self) -> None:
        if not self._slot[1]:
            self._callback = ctypes.CFUNCTYPE(None)(self._link_for_a_caller)
            self._slot[1] = ctypes.cast(self._callback, ctypes.c_void_p)
            linker.declare(self.name, ctypes.addressof(self._slot))

    def _link_for_a_caller(self) -> None:
        """If the slot stays empty, the caller gives up. The error is raised when that has returned."""
        try:
            self.link()
        except BaseException as error:
            _in_kernel.error = error

    def _link(self) -> Callable[[bytes], int]:
        if (objects := self._objects or self._cached()) is None:
            first_run.plan.before_compiling(self)
            objects = self.compile()
        with no_fork(), _using_llvm:
            if self._entry is None:
                self._declare_callees()
                address = linker.link(objects)
                self._slot[0] = address
                self._entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(address)
            return self._entry


class OptionalKernel(Kernel[P]):
    """A kernel that only saves time. Its caller has a slower way too."""

    _puzzles_put_off = 0

    def is_put_off(self, puzzles: int) -> bool:
        """Whether to take the slower way with these puzzles, because compiling would cost far more."""
        self._puzzles_put_off += puzzles
        is_linked = self._entry is not None
        return not is_linked and first_run.plan.is_brief(self._puzzles_put_off) and not self.is_cached()


def kernel(function: Callable[P, int]) -> Kernel[P]:
    """Run `function` as machine code."""
    return Kernel(function)


def kernel_if(suits_the_cpu: Callable[[], bool]) -> Callable[[Callable[P, int]], Kernel[P]]:
    """As `kernel`, for one that only some CPUs choose. The others can run it, but do not compile it ahead."""
    return lambda function: Kernel(function, suits_the_cpu)


def optional_kernel(function: Callable[P, int]) -> OptionalKernel[P]:
    """As `kernel`, for one that a brief job can do without."""
    return OptionalKernel(function)


def _is_inside_numba() -> bool:
    lock = getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None)
    return lock is not None and lock.is_locked()
