"""Extending numba: a vector type, primitives made of LLVM instructions, and a quicker way with helpers."""

import copy
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.datamodel import DataModelManager
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global
from numba.extending import models, register_model

from fastbfs.jit.arrays import CACHE_LINE

Emit = Callable[..., ir.Value]
Meaning = tuple[types.Type, Emit] | None  # None where the arguments do not fit
Rule = Callable[..., Meaning]
NEEDLESS_PASSES = ("inline_closure_likes", "nopython_rewrites")
I32, I64 = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, width: int, lanes: int) -> None:
        self.width = width
        self.lanes = lanes
        self.size = width * lanes // 8  # in bytes
        super().__init__(f"vector{lanes}x{width}")

    @property
    def llvm(self) -> ir.VectorType:
        return ir.VectorType(ir.IntType(self.width), self.lanes)


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


class Code(ir.IRBuilder):
    """An IR builder with the few steps that primitives share."""

    def __init__(self, context: BaseContext, builder: ir.IRBuilder, arg_types: Sequence[types.Type]) -> None:
        self.__dict__ = builder.__dict__  # one position, shared with numba's builder
        self.context = context
        self.arg_types = arg_types

    def intrinsic(self, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
        shape = ir.FunctionType(result, [arg.type for arg in args])
        return self.call(cgutils.get_or_insert_function(self.module, shape, f"llvm.{name}"), args)

    def choose(self, condition: ir.Value, yes: ir.Value, no: ir.Value) -> ir.Value:
        choice = self.select(condition, yes, no)
        choice.set_metadata("unpredictable", self.module.add_metadata([]))  # or LLVM may make it a branch
        return choice

    def shuffle(self, first: ir.Value, second: ir.Value, order: Sequence[int]) -> ir.Value:
        return self.shuffle_vector(first, second, ir.VectorType(I32, len(order))(list(order)))

    def lane(self, vector: ir.Value, number: int) -> ir.Value:
        return self.extract_element(vector, I32(number))

    def spread(self, value: ir.Value, vector: ir.VectorType) -> ir.Value:
        """`value` if it is a vector, or else a vector with it in every lane."""
        if isinstance(value.type, ir.VectorType):
            return value
        single = self.insert_element(vector(None), self.trunc(value, vector.element), I32(0))
        return self.shuffle(single, single, [0] * vector.count)

    def address(self, array: ir.Value, at: ir.Value, target: ir.Type, size: int) -> ir.Value:
        """A pointer to `size` bytes at `array.flat[at]`, checked under NUMBA_BOUNDSCHECK as indexing is."""
        fields = self.context.make_array(self.arg_types[0])(self.context, self, array)
        if self.context.enable_boundscheck:
            elements = -(-size * 8 // self.arg_types[0].dtype.bitwidth)
            for index in (at, self.add(at, I64(elements - 1))):
                cgutils.do_boundscheck(self.context, self, index, fields.nitems)
        return self.bitcast(self.gep(fields.data, [at]), target.as_pointer())

    def read(self, array: ir.Value, at: ir.Value, target: ir.Type, size: int) -> ir.Value:
        return self.load(self.address(array, at, target, size), align=1)

    def build(self, vector: ir.VectorType, lane: Callable[[int], ir.Value]) -> ir.Value:
        result = vector(None)
        for number in range(vector.count):
            result = self.insert_element(result, lane(number), I32(number))
        return result


def cpu_has(feature: str) -> bool:
    """Whether the CPU that numba makes code for has this feature, by LLVM's name for it."""
    return f"+{feature}" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def lowers(function: Callable[..., object], *patterns: tuple[object, ...]) -> Callable[[Rule], Rule]:
    """Make the decorated rule the meaning of `function` in kernels. Integers reach `emit` as int64."""

    def register(rule: Rule) -> Rule:
        class Typing(AbstractTemplate):
            key = function
            prefer_literal = True

            def generic(self, args: Sequence[types.Type], _keywords: object) -> Signature | None:
                meaning = rule(*args)
                return meaning and meaning[0](*args)

        def lower(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
        ) -> ir.Value:
            meaning = rule(*signature.args)
            assert meaning
            values = [
                context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value
                for value, kind in zip(values, signature.args, strict=True)
            ]
            result = meaning[1](Code(context, builder, signature.args), *values)
            return context.get_dummy_value() if signature.return_type == types.none else result

        infer_global(function)(Typing)
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return rule

    return register


class KernelPipeline(Compiler):
    """Leaves out passes that are for closures and array expressions, which kernels do not have."""

    def library_for(self, name: str) -> JITCodeLibrary:
        return _KernelLibrary(self.state.targetctx.codegen(), name)

    def compile_extra(self, function: Callable[..., object]) -> object:
        self.state.library = self.library_for(function.__qualname__)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[object]:
        (manager,) = super().define_pipelines()
        manager.passes = [step for step in manager.passes if step[0].name() not in NEEDLESS_PASSES]
        return [manager]


class HelperPipeline(KernelPipeline):
    """Compiles a helper (jit/inline.py) as far as LLVM's own language, and no further.

    Left to itself, numba optimises each helper and makes machine code of it, and does that again in every
    helper that calls it. Only the kernel ever runs, so doing it once, there, saves a third of the wait.
    """

    def library_for(self, name: str) -> JITCodeLibrary:
        return _HelperLibrary(self.state.targetctx.codegen(), name)


class _KernelLibrary(JITCodeLibrary):
    def __init__(self, codegen: object, name: str) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()

    def add_ir_module(self, module: ir.Module) -> None:
        """Vectors that LLVM keeps on the stack would otherwise straddle cache lines, or even pages."""
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.alignstack = CACHE_LINE
                # llvmlite drops `alignstack` unless there is another attribute. This one is true anyway.
                function.attributes.add("nounwind")
        super().add_ir_module(module)


class _HelperLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> object:
        """Without `set_env`, which would write an address into machine code that does not exist."""
        codegen = copy.copy(self._codegen)
        codegen.set_env = lambda *_: None
        return codegen
