"""Marking the helpers that kernels call."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

unregistered_helpers: list[Callable[..., Any]] = []  # the compiler takes them from here


def inline(function: F) -> F:
    """Let kernels call `function`, at no cost. It stays a plain function too."""
    unregistered_helpers.append(function)
    return function
