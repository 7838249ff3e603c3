"""The decorator that makes a Python function a kernel for a GPU.

Such a kernel is written as any other (jit/kernel.py), with two differences. Its parameters `thread` and
`threads` say which of how many threads runs it. And it may call only helpers that use no vectors.
"""

import inspect
from collections.abc import Callable

from fastbfs.jit import cache, vectors
from fastbfs.jit.kernel import Compiled

BLOCK = 64  # threads. Their arrays in shared memory must fit in 48 KB together.
OLDEST_GPU = 7, 5  # the compute capability. The driver translates PTX for any later one.


class GpuKernel(Compiled):
    def __init__(self, function: Callable[..., int], shared: dict[str, int]) -> None:
        super().__init__(function)
        self.shared = shared

    def ptx(self) -> bytes:
        return self.compile().kernel

    def _translate(self) -> cache.ObjectFiles:
        from fastbfs.jit.compiling.ptx import ptx_of

        for value in self.uses():
            # A vector's instructions are chosen by what this machine's CPU has.
            if isinstance(value, Compiled) or inspect.getmodule(value) is vectors:
                raise TypeError(f"{self.name} cannot run on a GPU: it uses {value.__name__}")
        ptx = ptx_of(self.function, self.shared, BLOCK, "sm_{}{}".format(*OLDEST_GPU))
        return cache.ObjectFiles(ptx.encode(), b"")


def gpu_kernel(**shared: int) -> Callable[[Callable[..., int]], GpuKernel]:
    """`shared` gives the lengths of the parameters that lie in a block's shared memory."""
    return lambda function: GpuKernel(function, shared)
