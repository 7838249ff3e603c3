"""The types that a kernel's parameters may have, and how each is passed as 64-bit words.

    int            one word
    an array       its address, and then its shape
    a Workspace    the address of the words of its fields

Every integer is an int64 and every array is signed, because numba turns a mix of signed and unsigned into
floats. jit/bits.py has the operations for which the sign would matter.
"""

import array
import ctypes
import functools
import math
import mmap
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, NamedTuple, TypeAlias, TypeVar, get_type_hints

import numpy as np

from fastbfs.core.cores import thread_count

T = TypeVar("T")

CACHE_LINE, SPARE_BYTES = 64, 2**28
# glibc keeps freed blocks of these sizes, for each thread. Those that we map ourselves are given back.
KEPT_BY_MALLOC = range(2**18, 2**25)
BYTES_HEADER = bytes.__basicsize__ - 1  # from the address of a `bytes` to its first byte
ARRAY_HEADER = object.__basicsize__  # from that of an array to its pointer, as numpy's C interface promises

_word_at = ctypes.c_size_t.from_address


class ArrayType(NamedTuple):
    bits: int
    dimensions: int


Bytes: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int8]], ArrayType(8, 1)]
Text: TypeAlias = Annotated[bytes | np.ndarray[Any, np.dtype[np.int8]], ArrayType(8, 1)]  # only read
Shorts: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int16]], ArrayType(16, 1)]
Ints: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int32]], ArrayType(32, 1)]
Words: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int64]], ArrayType(64, 1)]
Table: TypeAlias = Annotated[np.ndarray[Any, np.dtype[np.int64]], ArrayType(64, 2)]  # a row of words each
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.signedinteger[Any]]]  # any of these, for helpers


class Workspace:
    """A kernel's working arrays under one name. A subclass is a frozen dataclass of arrays and integers."""

    def __post_init__(self) -> None:
        """`_words` are the fields as a kernel gets them. They are checked here, once."""
        words = [word for name, encode in self._encoders() for word in encode(getattr(self, name))]
        vars(self)["_words"] = array.array("q", words)

    @classmethod
    @functools.cache
    def _encoders(cls) -> "list[tuple[str, Encoder]]":
        return [(name, encoder(name, kind)) for name, kind in parameters_of(cls).items()]

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is built from the fields, because `_words` holds the addresses of the original's arrays."""
        return type(self), tuple(getattr(self, name) for name, _ in self._encoders())


class Spares(Generic[T]):
    """Workspaces that calls borrow, one each: `with spares.borrow() as space`.

    Making one for each call, and touching its pages, would take longer than a short search. Between calls,
    one is kept for each core and one more, as long as they fit in SPARE_BYTES.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._idle: list[_Loan[T]] = []

    def borrow(self) -> "_Loan[T]":
        try:
            return self._idle.pop()
        except IndexError:
            space = self._make()
            fitting = max(SPARE_BYTES // _bytes_of(space), 1)
            return _Loan(space, self._idle, min(thread_count(None) + 1, fitting))


class _Loan(Generic[T]):
    def __init__(self, space: T, idle: "list[_Loan[T]]", most_idle: int) -> None:
        self._space = space
        self._idle = idle
        self._most_idle = most_idle

    def __enter__(self) -> T:
        return self._space

    def __exit__(self, error_type: object, _error: object, _traceback: object) -> None:
        if error_type is None and len(self._idle) < self._most_idle:  # after an error it may be half written
            self._idle.append(self)


def _bytes_of(space: object) -> int:
    if isinstance(space, Workspace):
        space = [*vars(space).values()]
    return sum(map(_bytes_of, space)) if isinstance(space, tuple | list) else getattr(space, "nbytes", 1)


Parameter: TypeAlias = type[int] | ArrayType | type[Workspace]
Encoder: TypeAlias = Callable[[Any], Sequence[int]]


def scratch(
    shape: int | tuple[int, ...], dtype: type[np.signedinteger[Any]], *, zeroed: bool = False
) -> Integers:
    """Working memory for a kernel. It starts on a cache line, and costs only the pages that get used."""
    size = (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    if int(size) in KEPT_BY_MALLOC:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
    raw = (np.zeros if zeroed else np.empty)(size + CACHE_LINE, np.int8)
    skip = -raw.ctypes.data % CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def parameters_of(annotated: Callable[..., object]) -> dict[str, Parameter]:
    """The parameters of a kernel, or the fields of a workspace."""
    parameters: dict[str, Parameter] = {}
    for name, hint in get_type_hints(annotated, include_extras=True).items():
        if hint is int or (isinstance(hint, type) and issubclass(hint, Workspace)):
            parameters[name] = hint
        elif isinstance(kind := getattr(hint, "__metadata__", [None])[0], ArrayType):
            parameters[name] = kind
        else:
            raise TypeError(f"{annotated.__name__}: a kernel cannot take {name}: {hint}")
    parameters.pop("return", None)
    return parameters


def word_count(kind: Parameter) -> int:
    return 1 + kind.dimensions if isinstance(kind, ArrayType) else 1


def encoder(name: str, kind: Parameter) -> Encoder:
    """A function from an argument to its words. It raises TypeError unless the argument is of that kind."""
    if isinstance(kind, ArrayType):
        return _array_encoder(name, kind)
    if kind is int:
        return lambda number: (number,)  # packing it checks it

    def encode(space: Workspace) -> Sequence[int]:
        if type(space) is not kind:
            raise TypeError(f"{name} must be a {kind.__name__}, not {type(space).__name__}")
        return vars(space)["_words"].buffer_info()[:1]

    return encode


def _array_encoder(name: str, kind: ArrayType) -> Encoder:
    dtype = np.dtype(f"int{kind.bits}")
    dimensions = kind.dimensions
    takes_text = kind == (8, 1)

    def encode(data: Any) -> Sequence[int]:
        if type(data) is bytes and takes_text:
            return id(data) + BYTES_HEADER, len(data)
        if not isinstance(data, np.ndarray):
            raise TypeError(f"{name} must be an array, not {type(data).__name__}")
        if data.dtype != dtype or data.ndim != dimensions or not data.flags.c_contiguous:
            found = f"{data.dtype} with the shape {data.shape} and the strides {data.strides}"
            raise TypeError(f"{name} must be contiguous {dtype} in {dimensions} dimensions, not {found}")
        return _word_at(id(data) + ARRAY_HEADER).value, *data.shape  # `data.ctypes.data` is ten times slower

    return encode
