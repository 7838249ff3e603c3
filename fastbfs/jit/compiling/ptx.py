"""From a Python function to PTX, by numba's own LLVM. NVIDIA's driver makes machine code of that."""

import itertools
from collections.abc import Callable, Mapping

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.compiler import CompileResult

from fastbfs.jit.arrays import parameters_of
from fastbfs.jit.cache import ENTRY
from fastbfs.jit.compiling.compiler import WORD, array_at, call, compile_function
from fastbfs.jit.compiling.numba_extension import I32, Code, HelperPipeline

TRIPLE = "nvptx64-nvidia-cuda"
GLOBAL, SHARED = 1, 3  # LLVM's address spaces


def ptx_of(function: Callable[..., int], shared: Mapping[str, int], block: int, oldest_gpu: str) -> str:
    # As a helper, it is not optimised for this machine's CPU.
    compiled = compile_function(function, pipeline_class=HelperPipeline, forceinline=True)
    module = llvm.parse_assembly(str(_entry_point(compiled, list(parameters_of(function)), shared, block)))
    module.link_in(llvm.parse_assembly(compiled.library.get_llvm_str()))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(oldest_gpu, opt=3)
    module.triple = TRIPLE
    module.data_layout = str(machine.target_data)
    for symbol in itertools.chain(module.functions, module.global_variables):
        if symbol.name.startswith(("llvm.x86.", "llvm.aarch64.")):  # LLVM would end the process
            raise TypeError(f"{function.__name__} cannot run on a GPU: it uses the CPU's {symbol.name}")
        if symbol.name != ENTRY and not symbol.is_declaration:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_assembly(module)


def _entry_point(
    compiled: CompileResult, names: list[str], shared: Mapping[str, int], block: int
) -> ir.Module:
    """A module with the function ENTRY. Its parameters are words, as jit/arrays.py describes them."""
    kinds = dict(zip(names, compiled.signature.args, strict=True))
    given = [kind for name, kind in kinds.items() if name not in ("thread", "threads", *shared)]
    parameters = [WORD] * sum(1 + getattr(kind, "ndim", 0) for kind in given)
    module = compiled.target_context.create_module(ENTRY)
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), ENTRY)
    entry.calling_convention = "ptx_kernel"
    code = Code(compiled.target_context, ir.IRBuilder(entry.append_basic_block()), ())
    words = iter(entry.args)

    def register(name: str) -> ir.Value:
        return code.zext(code.intrinsic(f"nvvm.read.ptx.sreg.{name}.x", I32), WORD)

    def argument(name: str, kind: types.Type) -> ir.Value:
        if name == "thread":
            return code.add(code.mul(register("ctaid"), WORD(block)), register("tid"))
        if name == "threads":
            return code.mul(register("nctaid"), WORD(block))
        if not isinstance(kind, types.Array):
            return next(words)
        element = ir.IntType(kind.dtype.bitwidth)
        if name in shared:
            data = ir.GlobalVariable(module, ir.ArrayType(element, shared[name]), name, SHARED)
            data.initializer = ir.Constant(data.value_type, ir.Undefined)
            data.align = 16
            shape = [WORD(shared[name])]
        else:
            data = code.inttoptr(next(words), element.as_pointer(GLOBAL))
            shape = [next(words) for _ in range(kind.ndim)]
        return array_at(code, kind, code.addrspacecast(data, element.as_pointer()), shape)

    call(code, compiled, [argument(name, kind) for name, kind in kinds.items()])
    code.ret_void()
    return module
