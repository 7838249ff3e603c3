"""The errors that users meet."""

from __future__ import annotations


class FastbfsError(Exception):
    """A failure that is not a bug here, and that one line explains."""


class InputError(FastbfsError, ValueError):
    """A puzzle, file or argument that cannot be used. `line` counts from 1, or is None."""

    def __init__(self, cause: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.file = file

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.line and f"line {self.line}", self.cause) if part)


class MissingExtraError(FastbfsError, ImportError):
    """An optional dependency is not installed."""
