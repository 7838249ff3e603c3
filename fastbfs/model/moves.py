"""Many solutions in one buffer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from fastbfs.jit.kernel import Bytes, Ints, Words

# Kernels number the directions in this order. `direction ^ 1` is the opposite one.
LEFT, RIGHT, UP, DOWN = range(4)
ROW_STEPS, COL_STEPS = (0, 0, -1, 1), (-1, 1, 0, 0)
LETTERS = np.frombuffer(b"LRUD", np.int8)


class Paths(Sequence[str | None]):
    """The moves that solve each puzzle, such as "LDRDL", or None where there are none."""

    def __init__(self, answers: Ints) -> None:
        """Room for paths of these lengths, which a kernel then fills."""
        self._answers = answers
        self._ends: Words = np.cumsum(np.maximum(answers, 0), dtype=np.int64)
        self._letters: Bytes = np.zeros(self._ends[-1] if len(answers) else 0, np.int8)

    @classmethod
    def _of(cls, paths: Sequence[str | None]) -> Paths:
        packed = cls(np.array([-1 if path is None else len(path) for path in paths], np.int32))
        packed._letters[:] = np.frombuffer("".join(path or "" for path in paths).encode(), np.int8)
        return packed

    def __len__(self) -> int:
        return len(self._answers)

    @overload
    def __getitem__(self, index: int) -> str | None: ...
    @overload
    def __getitem__(self, index: slice) -> Paths: ...
    def __getitem__(self, index: Any) -> str | Paths | None:
        if isinstance(index, slice) or np.ndim(index):
            return self._of([self[at] for at in np.arange(len(self))[index]])
        length, end = self._answers[index], self._ends[index]
        return None if length < 0 else self._letters[end - length : end].tobytes().decode()

    def __iter__(self) -> Iterator[str | None]:
        letters = self._letters.tobytes().decode()
        for length, end in zip(self._answers, self._ends, strict=True):
            yield None if length < 0 else letters[end - length : end]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paths | list | tuple) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"Paths({list(self)})" if len(self) <= 10 else f"<Paths of {len(self):,}>"
