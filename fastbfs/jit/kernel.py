"""The decorator that makes a Python function machine code.

A `@kernel` is called from Python, or by another kernel. It takes what its annotations say (jit/arrays.py) and
nothing else, allocates nothing, runs without the GIL and returns an integer.

Its first call looks for the machine code in the cache and links that with llvmlite, which is several times
quicker than starting numba. Only a miss goes to the compiler. Each kernel is compiled and cached apart, so
a call from one to another goes through a *slot*: a word that gets the callee's address when that is linked.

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
from fastbfs.jit import cache, linker
from fastbfs.jit.arrays import encoder, parameters_of, word_count
from fastbfs.jit.sources import Sources

P = ParamSpec("P")

COMPILING = "compiling kernels, which takes a few seconds and is done once"

_using_llvm = threading.RLock()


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
        found, functions = [], [self.function]
        for function in functions:
            for value in map(function.__globals__.get, function.__code__.co_names):
                found.append(value)
                if inspect.isfunction(value) and value not in functions:
                    functions.append(value)
        return found

    def is_cached(self) -> bool:
        with no_fork(), _using_llvm:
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
        linker.start()
        return cache.load(self.name, self._sources)


class Kernel(Compiled, Generic[P]):
    def __init__(self, function: Callable[P, int], needs_callees: bool = True) -> None:
        super().__init__(function)
        self.needs_callees = needs_callees
        self.slot = ctypes.c_void_p()
        self._entry: Callable[[bytes], int] | None = None

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> int:
        entry = self._entry or self.link()
        if keywords or len(args) != len(self._encoders):
            raise TypeError(f"{self.name} takes {len(self._encoders)} arguments, all by position")
        words: list[int] = []
        for encode, arg in zip(self._encoders, args):  # noqa: B905 (a keyword would slow every call)
            words += encode(arg)
        try:
            result = entry(self._pack(*words))
        except struct.error as error:
            raise TypeError(f"{self.name} takes 64-bit integers: {error}") from None
        if result == cache.RAISED:
            raise IndexError(f"the kernel {self.name} failed a bounds check")
        for place, flag_in in self._cancel_flags:
            if flag_in(args[place])[0]:
                raise Cancelled
        return result

    def callees(self) -> "list[Kernel[Any]]":
        return list(dict.fromkeys(value for value in self.uses() if isinstance(value, Kernel)))

    def is_ready(self) -> bool:
        """Whether it needs no compiling. Its callees may."""
        return self._entry is not None or self.is_cached()

    def link(self) -> Callable[[bytes], int]:
        """Make the kernel ready to call, from the cache or by the compiler."""
        if self._entry is not None:
            return self._entry
        parameters = parameters_of(self.function)
        self._encoders = [encoder(f"{self.name}: {name}", kind) for name, kind in parameters.items()]
        self._pack = struct.Struct(f"{sum(map(word_count, parameters.values()))}q").pack
        self._cancel_flags: list[tuple[int, Callable[[Any], Any]]] = [
            (place, (lambda flag: flag) if name == "cancel" else attrgetter("cancel"))
            for place, (name, kind) in enumerate(parameters.items())
            if "cancel" in (name, *getattr(kind, "__dataclass_fields__", ()))
        ]
        for callee in self.callees() if self.needs_callees else ():
            callee.link()
        # LLVM's callbacks swallow Ctrl-C, so the thread that must hear it only waits. But a thread that
        # is inside numba holds numba's lock, and would wait for ever.
        return self._link() if _is_inside_numba() else in_background(self._link)

    def _translate(self) -> cache.ObjectFiles:
        from fastbfs.jit.compiling import compiler

        self._declare_callees()
        return compiler.object_files(self.function, self.callees(), linker.target_machine())

    def _declare_callees(self) -> None:
        for callee in self.callees():
            linker.declare(callee.name, callee.slot)

    @no_fork()
    def _link(self) -> Callable[[bytes], int]:
        objects = self.compile()
        with _using_llvm:
            if self._entry is None:
                self._declare_callees()
                self.slot.value = linker.link(objects)
                self._entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(self.slot.value)
            return self._entry


def kernel(function: Callable[P, int]) -> Kernel[P]:
    """Run `function` as machine code."""
    return Kernel(function)


def router(function: Callable[P, int]) -> Kernel[P]:
    """A kernel whose callees are compiled only when needed. Its caller tells it which ones are ready."""
    return Kernel(function, needs_callees=False)


def has_compiled() -> bool:
    """Whether this process has missed a kernel in the cache."""
    return "fastbfs.jit.compiling.compiler" in sys.modules


def _is_inside_numba() -> bool:
    lock = getattr(sys.modules.get("numba.core.compiler_lock"), "global_compiler_lock", None)
    return lock is not None and lock.is_locked()
