"""The errors that users meet."""

import contextlib
import re
from collections.abc import Iterator


def without_secrets(text: str) -> str:
    """A URL may hold a user and a password, or a signature after its `?`."""
    return re.sub(r"(://)(?:[^/\s]*@)?([^\s?]*)(?:\?\S*[^\s:\"')])?", r"\1\2", text)


class FastbfsError(Exception):
    """A failure that is not a bug here, and that one line explains."""

    def __str__(self) -> str:
        return without_secrets(super().__str__())


class InputError(FastbfsError, ValueError):
    """A puzzle, file or argument that cannot be used. `line` counts from 1, or is None."""

    def __init__(self, cause: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.file = file

    def __str__(self) -> str:
        parts = self.file and without_secrets(self.file), self.line and f"line {self.line}", self.cause
        return ": ".join(part for part in parts if part)


class MissingExtraError(FastbfsError, ImportError):
    """An optional dependency is not installed."""


class GpuError(FastbfsError, RuntimeError):
    """A GPU cannot be used, or has given a wrong result."""


class MixedSizesError(InputError):
    """An array was asked of a batch whose puzzles differ in size."""


@contextlib.contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name on any InputError in the block that has none."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise
