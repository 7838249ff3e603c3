"""From object files to a function that Python can call, by llvmlite alone."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from fastbfs.core.errors import FastbfsError
from fastbfs.jit.cache import ENTRY, ObjectFiles, slot_symbol

if TYPE_CHECKING:
    from llvmlite.binding import TargetMachine


OUT_OF_MEMORY = ("failed to map", "cannot allocate memory", "cannot map")


@functools.cache
def start() -> None:
    """Load LLVM, and make sure that this process may run code that it has made."""
    try:
        import llvmlite.binding as llvm
    except OSError as error:
        # llvmlite blames a missing library, whatever the loader said.
        if any(words in str(error.__context__).lower() for words in OUT_OF_MEMORY):
            raise MemoryError("there is no room to load LLVM") from error
        raise
    try:
        llvm.check_jit_execution()
    except OSError as error:
        raise FastbfsError(
            "kernels need executable memory, which this system denies: allow it, or use the reference"
        ) from error
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()


def target_machine() -> TargetMachine:
    import llvmlite.binding as llvm

    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)


def declare(name: str, slot: int) -> None:
    """Let machine code find the slot of the kernel `name`."""
    import llvmlite.binding as llvm

    llvm.add_symbol(slot_symbol(name), slot)


def link(objects: ObjectFiles) -> int:
    """Returns the address of the C function that calls the kernel."""
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    for object_file in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY)
    engine.detach()  # never freed: a thread may still be inside when Python shuts down
    return address
