"""A GPU, through NVIDIA's own bindings of its driver.

Other libraries in the process, such as PyTorch, use the same GPU and the same context. So work is done in
*turns*. A turn pushes the context, takes the memory that it needs, and at its end gives back both. The
context itself stays until the process ends.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import os
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastbfs.core.errors import GpuError
from fastbfs.core.lazy import require
from fastbfs.core.threads import PATIENCE
from fastbfs.jit.arrays import ArrayType, parameters_of
from fastbfs.jit.cache import ENTRY
from fastbfs.jit.gpu.kernel import BLOCK, OLDEST_GPU, GpuKernel

ADVICE = "or use the device cpu"
AFTER_A_FORK = "CUDA does not work after a fork: start the process with 'spawn'"
# By the names of the driver's statuses. The last four are faults of the installation.
CAUSES = {
    "NO_DEVICE": "there is no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES",
    "OUT_OF_MEMORY": "it has too little free memory: free some",
    "STUB_LIBRARY": (
        "the CUDA toolkit's stub was loaded in place of the driver: "
        "install NVIDIA's driver, and take the folder `stubs` out of the library path"
    ),
    "SYSTEM_NOT_READY": "a service that the driver needs is not running: check nvidia-fabricmanager",
    "SYSTEM_DRIVER_MISMATCH": (
        "the driver's library and its kernel module have different versions: "
        "reboot if the driver was just updated, and otherwise install it again"
    ),
    "COMPAT_NOT_SUPPORTED_ON_DEVICE": (
        "this GPU cannot use the package cuda-compat: take it out of the library path and update the driver"
    ),
}
# Blocks for each one that the GPU can hold at once, so that it has others to start when some end early.
ROUNDS_OF_BLOCKS = 2

_process: int | None = None  # the one that has started CUDA
_opening = threading.Lock()


class OutOfGpuMemory(GpuError):
    pass


class GpuArray(NamedTuple):
    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def head(self, count: int) -> GpuArray:
        assert count <= self.shape[0]
        return self._replace(shape=(count, *self.shape[1:]))


def gpu_numbered(number: int) -> Gpu:
    global _process
    require("cuda.bindings.driver", "cuda")
    _process = _process or os.getpid()
    if _process != os.getpid():  # asked before the lock is, which a thread of the parent may have held
        raise GpuError(f"cuda:{number}: {AFTER_A_FORK}")
    with _opening:
        return _opened(number)


class Gpu:
    def __init__(self, number: int) -> None:
        self._driver = require("cuda.bindings.driver", "cuda")
        self.name = f"cuda:{number}"
        self._lock = threading.Lock()
        self._loaded = dict[GpuKernel, tuple[Any, int]]()
        self._held: list[Any] = []  # the addresses of this turn's arrays
        self._call("cuInit", 0)
        if number >= (count := self._call("cuDeviceGetCount")):
            raise GpuError(f"there is no {self.name}: the last GPU is cuda:{count - 1}")
        device = self._call("cuDeviceGet", number)
        model = self._call("cuDeviceGetName", 100, device).partition(b"\0")[0].decode(errors="replace")
        self.name += f" ({model})"

        def attribute(name: str) -> int:
            which = getattr(self._driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return self._call("cuDeviceGetAttribute", which, device)

        if (attribute("COMPUTE_CAPABILITY_MAJOR"), attribute("COMPUTE_CAPABILITY_MINOR")) < OLDEST_GPU:
            needed = "compute capability {}.{} or later".format(*OLDEST_GPU)
            raise GpuError(f"{self.name} is too old: use a GPU of {needed}, {ADVICE}")
        self.multiprocessors = attribute("MULTIPROCESSOR_COUNT")
        self._context = self._call("cuDevicePrimaryCtxRetain", device)

    @contextlib.contextmanager
    def turn(self, *kernels: GpuKernel) -> Iterator[None]:
        """All other methods work only in here. Threads take turns, since one launch fills the GPU."""
        code = {kernel: kernel.ptx() for kernel in kernels if kernel not in self._loaded}
        while not self._lock.acquire(timeout=PATIENCE):
            pass
        with contextlib.ExitStack() as undo:
            undo.callback(self._lock.release)
            self._call("cuCtxPushCurrent", self._context)
            undo.callback(self._driver.cuCtxPopCurrent)
            undo.callback(self._free_after, 0)
            for kernel in code.keys() - self._loaded.keys():
                self._loaded[kernel] = self._load(code[kernel])
            yield

    def empty(self, shape: tuple[int, ...], dtype: Any) -> GpuArray:
        """It is freed when the turn ends."""
        address = self._call("cuMemAlloc", max(math.prod(shape) * np.dtype(dtype).itemsize, 1))
        self._held.append(address)
        return GpuArray(int(address), shape, np.dtype(dtype))

    def columns(self, most: int, *rows: tuple[tuple[int, ...], Any]) -> list[GpuArray]:
        """An array for each shape and dtype of a row, all of one length: `most`, or what fits.

        They take half of the free memory at most, so that other programs can still grow.
        """
        row_bytes = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in rows)
        length = max(min(most, self._call("cuMemGetInfo") // 2 // row_bytes), 1)
        while True:
            held = len(self._held)
            try:
                return [self.empty((length, *shape), dtype) for shape, dtype in rows]
            except OutOfGpuMemory:  # the driver rounds sizes up, and other programs allocate too
                self._free_after(held)
                if not (length := length // 2):
                    raise

    def _free_after(self, kept: int) -> None:
        while len(self._held) > kept:
            self._driver.cuMemFree(self._held.pop())

    def copy_of(self, values: np.ndarray) -> GpuArray:
        return self.write(self.empty(values.shape, values.dtype), values)

    def write(self, array: GpuArray, values: np.ndarray) -> GpuArray:
        """Returns the part that was written."""
        written = array.head(len(values))
        values = np.ascontiguousarray(values, array.dtype)
        self._call("cuMemcpyHtoD", written.address, values.ctypes.data, values.nbytes)
        return written

    def clear(self, array: GpuArray) -> None:
        self._call("cuMemsetD8", array.address, 0, math.prod(array.shape) * array.dtype.itemsize)

    def read(self, array: GpuArray) -> np.ndarray:
        """It waits for the launches before it."""
        values = np.empty(array.shape, array.dtype)
        if values.size:
            self._call("cuMemcpyDtoH", values.ctypes.data, array.address, values.nbytes)
        return values

    def launch(self, kernel: GpuKernel, *args: GpuArray | int) -> None:
        """`args` are its parameters after those in shared memory."""
        function, blocks = self._loaded[kernel]
        words = list[int]()
        for kind, arg in zip(_parameters_given(kernel), args, strict=True):
            given = ArrayType(8 * arg.dtype.itemsize, len(arg.shape)) if isinstance(arg, GpuArray) else int
            if given != kind:
                raise TypeError(f"{kernel.name} takes {kind}, not {given}")
            words += [arg.address, *arg.shape] if isinstance(arg, GpuArray) else [arg]
        parameters = tuple(words), (ctypes.c_int64,) * len(words)
        self._call("cuLaunchKernel", function, blocks, 1, 1, BLOCK, 1, 1, 0, 0, parameters, 0)

    def _load(self, ptx: bytes) -> tuple[Any, int]:
        """The function, and how many blocks to launch."""
        text = np.frombuffer(ptx + b"\0", np.uint8)
        module = self._call("cuModuleLoadData", text.ctypes.data)
        function = self._call("cuModuleGetFunction", module, ENTRY.encode())
        fitting = self._call("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, BLOCK, 0)
        return function, ROUNDS_OF_BLOCKS * max(fitting, 1) * self.multiprocessors

    def _call(self, function: str, *args: Any) -> Any:
        """The first value that it returns after its status."""
        try:
            status, *values = getattr(self._driver, function)(*args)
        except RuntimeError as error:  # the bindings have not found the driver, or this function in it
            needed = "NVIDIA's driver is missing or too old for cuda-bindings"
            raise GpuError(f"{self.name}: {needed}: install the current one, {ADVICE}") from error
        except ValueError as error:  # the driver is newer than the bindings
            if "CUresult" not in str(error):
                raise
            unknown = f"{function} failed with a status that cuda-bindings does not know ({error})"
            raise GpuError(f"{self.name}: {unknown}: update cuda-bindings, {ADVICE}") from error
        if status.name != "CUDA_SUCCESS":
            raise self._failure(function, status.name)
        return values[0] if values else None

    def _failure(self, function: str, status: str) -> GpuError:
        name = status.removeprefix("CUDA_ERROR_")
        if name == "NOT_INITIALIZED":
            return GpuError(f"{self.name}: {AFTER_A_FORK}")
        cause = CAUSES.get(name, f"{function} failed with {status}: start again")
        error_type = OutOfGpuMemory if name == "OUT_OF_MEMORY" else GpuError
        return error_type(f"{self.name}: {cause}, {ADVICE}")


_opened = functools.cache(Gpu)


@functools.cache
def _parameters_given(kernel: GpuKernel) -> list[object]:
    parameters = parameters_of(kernel.function).items()
    return [kind for name, kind in parameters if name not in ("thread", "threads", *kernel.shared)]
